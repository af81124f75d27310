"""The project that takes a compiler's bug reports, and its own words for a SPEC."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tensorsmith.backends.spec import Spec


@dataclass(frozen=True)
class Project:
    """Its words are Markdown. A level or a key that they lack is shown as it is."""

    name: str = ""  # by default, the back end's
    tracker: str = ""  # its repository on GitHub
    levels: Mapping[str, str] = field(default_factory=dict)
    # For each of its own keys, with {} for the value. Empty if only tensorsmith cares.
    keys: Mapping[str, str] = field(default_factory=dict)
    libraries: tuple[str, ...] = ("onnx", "numpy")  # whose versions matter beside its own
    form: str = "issue.md"  # the template of its reports

    def level_in_words(self, spec: Spec) -> str:
        return self.levels.get(spec.level, f"level `{spec.level}`") if spec.level else ""

    def keys_in_words(self, spec: Spec) -> list[str]:
        """Those that say how to run a test, and not where the build is."""
        words = [f"`{name}={value}`" for name, value in spec.under("option.").items()]
        variables = spec.under("env.").items() & spec.repro_environment.items()
        words += [f"`{name}={value}`" for name, value in sorted(variables) if "/" not in value]
        for key, value in spec.own_keys.items():
            items = ", ".join(f"`{item}`" for item in spec.listed(key))
            words.append(self.keys[key].format(items) if key in self.keys else f"`{key}={value}`")
        words += [f"without `{name}`" for name in spec.disabled]
        return [*filter(None, words), *["on CUDA"] * (spec.gpu is not None)]
