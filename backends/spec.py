"""A SPEC, `NAME[:LEVEL][,key=value...]`: a back end, and how to run it."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote

from tensorsmith.backends.worker.driver import Settings
from tensorsmith.graphgen.errors import BadInput

BUILT_IN = tuple(
    sorted({path.parent.name for path in Path(__file__).parent.glob("*/compiler.py")} - {"plugin"})
)
COMMON_KEYS = ("device", "python", "disable", "precision", "name")
BUILD_KEYS = ("python", "name")
# Like `python=`, these say where a build is.
SEARCH_PATHS = ("PYTHONPATH", "PYTHONHOME", "PATH", "LD_LIBRARY_PATH", "TVM_LIBRARY_PATH")
KEY_PREFIXES = ("env.", "option.")
_FILE = re.compile(r"\.py(:[^/]*)?$")
_ESCAPES = str.maketrans({"+": "%2B", ",": "%2C", "%": "%25"})


@dataclass(frozen=True)
class Spec:
    name: str  # of a compiler, a file or a module
    level: str | None = None
    keys: tuple[tuple[str, str], ...] = ()  # sorted, so that equal SPECs are equal

    def __str__(self) -> str:
        head = f"{self.name}:{self.level}" if self.level else self.name
        return ",".join([head, *(f"{key}={value}" for key, value in self.keys)])

    @property
    def is_builtin(self) -> bool:
        return self.name in BUILT_IN

    @property
    def compiler(self) -> str:
        """What findings are grouped under: the same for every level and build of a compiler."""
        if self.is_builtin:
            return self.name
        return self.get("name") or Path(self.name).name.removesuffix(".py")

    @property
    def precision(self) -> str | None:
        return self.get("precision")

    @property
    def gpu(self) -> int | None:
        """The number of its CUDA device."""
        implied = _gpu_settings(self.name)
        is_implied = any(self.get(key) in values for key, values in implied.items())
        device = self.get("device") or ("cuda" if is_implied else "cpu")
        kind, _, number = device.partition(":")
        return int(number or 0) if kind == "cuda" else None

    @property
    def environment(self) -> dict[str, str]:
        """The variables that its worker must have."""
        is_exact = self.gpu is not None and self.precision != "tf32"
        return ({"NVIDIA_TF32_OVERRIDE": "0"} if is_exact else {}) | self.under("env.")

    @property
    def repro_environment(self) -> dict[str, str]:
        """A repro tests whichever build its interpreter finds."""
        return {name: text for name, text in self.environment.items() if name not in SEARCH_PATHS}

    @property
    def disabled(self) -> tuple[str, ...]:
        return self.listed("disable")

    @property
    def own_keys(self) -> dict[str, str]:
        """Those that only this back end understands."""
        return {
            key: value
            for key, value in self.keys
            if key not in COMMON_KEYS and not key.startswith(KEY_PREFIXES)
        }

    @property
    def settings(self) -> Settings:
        """What its driver is told."""
        options, tf32 = self.under("option."), self.precision == "tf32"
        return Settings(self.level, self.disabled, options, self.own_keys, self.gpu, tf32)

    def get(self, key: str) -> str | None:
        return dict(self.keys).get(key)

    def listed(self, key: str) -> tuple[str, ...]:
        """The items of a key such as `passes=A+B`."""
        return tuple(unquote(item) for item in (self.get(key) or "").split("+") if item)

    def under(self, prefix: str) -> dict[str, str]:
        """The keys that start with `env.` or `option.`, without it."""
        return {k.removeprefix(prefix): v for k, v in self.keys if k.startswith(prefix)}

    def at(self, level: str | None) -> "Spec":
        return replace(self, level=level)

    def with_key(self, key: str, value: str | None) -> "Spec":
        """None removes the key."""
        if value is None:
            return self.without_keys([key])
        return replace(self, keys=tuple(sorted({**dict(self.keys), key: value}.items())))

    def without_keys(self, keys: Collection[str]) -> "Spec":
        return replace(self, keys=tuple(pair for pair in self.keys if pair[0] not in keys))

    def with_list(self, key: str, items: Iterable[str]) -> "Spec":
        return self.with_key(key, "+".join(item.translate(_ESCAPES) for item in items) or None)

    def with_default(self, key: str, value: str | None) -> "Spec":
        return self if self.get(key) else self.with_key(key, value)

    def on(self, build: "Spec") -> "Spec":
        """The same test on another build, whose keys replace any that said where this one is."""
        own = {k: v for k, v in self.keys if k not in BUILD_KEYS and not k.startswith("env.")}
        return Spec(build.name, self.level, tuple(sorted((own | dict(build.keys)).items())))

    def with_whole_names(self, passes: Collection[str]) -> "Spec":
        """With each of these passes that has a `+` in its name as one item of `disable=`."""
        text = self.get("disable")
        for name in sorted((name for name in passes if "+" in name), key=len, reverse=True):
            text = text and f"+{text}+".replace(f"+{name}+", f"+{name.translate(_ESCAPES)}+")[1:-1]
        return self.with_key("disable", text)

    def without_passes(self, names: Iterable[str]) -> "Spec":
        """This SPEC with these passes switched off as well."""
        return self.with_list("disable", sorted({*self.disabled, *names}))


@cache
def _gpu_settings(name: str) -> Mapping[str, Collection[str]]:
    """The values of a compiler's own keys that mean `device=cuda`."""
    folder = import_module(f"{__package__}.{name}") if name in BUILT_IN else None
    return getattr(folder, "GPU_SETTINGS", {})


def read_spec(text: str) -> Spec:
    """Parse only the syntax, as for a stored SPEC whose back end may no longer be there."""
    head, *pairs = (part.strip() for part in _parts(text))
    name, level = head, None
    if ":" in head and not head.endswith(".py"):
        name, level = head.rsplit(":", 1)
    if not name or level == "":
        raise BadInput(f"{text!r} is not NAME[:LEVEL][,key=value...], such as onnxruntime:basic")
    keys: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or key in ("", *KEY_PREFIXES) or not (value or key.startswith("env.")):
            raise BadInput(f"{pair!r} in {text!r} is not key=value. Repeat --backend for several.")
        if key in keys:
            raise BadInput(f"{key}= is given twice in {text!r}")
        keys[key] = value
    return Spec(name, level, tuple(sorted(keys.items())))


def _parts(text: str) -> list[str]:
    """Split at each comma that is not inside a path, or the value of `env.` or `option.`."""
    parts: list[str] = []
    for piece in text.split(","):
        last, is_key = parts[-1].strip() if parts else "", re.match(r"\s*[\w.-]*=", piece)
        if len(parts) == 1:
            is_inside = not _FILE.search(last) and ("/" in last or (not is_key and ".py" in text))
        else:
            is_inside = not is_key and last.startswith(("python=", *KEY_PREFIXES))
        parts[-1:] = [f"{parts[-1]},{piece}"] if is_inside else [*parts[-1:], piece]
    return parts
