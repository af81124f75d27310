"""A SPEC, `NAME[:LEVEL][,key=value...]`: a back end, and how to run it."""

import importlib.util
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.plugin.driver import installed_backends
from tensorsmith.backends.torch.translation import TRAITS
from tensorsmith.backends.worker.driver import suggestion
from tensorsmith.backends.worker.registry import DRIVERS
from tensorsmith.graphgen.errors import BadInput

COMMON_KEYS = ("device", "python", "disable", "precision", "name")
BUILD_KEYS = ("python", "name")
KEY_PREFIXES = ("env.", "option.")
CHOICES = {
    "precision": ("float16", "bfloat16", "tf32"),
    "asserts": ("always", "on-failure"),
    "dynamic": ("true", "false"),
    "grad": ("true", "false"),
    "llvm": ("0", "1", "2", "3"),
    "reload": ("onnx", "ort", "no"),
}
DEVICE = re.compile(r"cpu|cuda(?::([0-9]{1,3}))?")
CUDA_PROVIDERS = ("CUDAExecutionProvider", "TensorrtExecutionProvider")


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
        return self.name in DRIVERS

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
        implied = self.name == "onnxruntime" and self.get("provider") in CUDA_PROVIDERS
        kind, _, number = (self.get("device") or ("cuda" if implied else "cpu")).partition(":")
        return int(number or 0) if kind == "cuda" else None

    @property
    def environment(self) -> dict[str, str]:
        """The variables that its worker, and so its repro, must have."""
        is_exact = self.gpu is not None and self.precision != "tf32"
        return ({"NVIDIA_TF32_OVERRIDE": "0"} if is_exact else {}) | self.under("env.")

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

    def get(self, key: str) -> str | None:
        return dict(self.keys).get(key)

    def listed(self, key: str) -> tuple[str, ...]:
        """The items of a key such as `passes=A+B`."""
        return tuple(filter(None, (self.get(key) or "").split("+")))

    def under(self, prefix: str) -> dict[str, str]:
        """The keys that start with `env.` or `option.`, without it."""
        return {k.removeprefix(prefix): v for k, v in self.keys if k.startswith(prefix)}

    def at(self, level: str | None) -> "Spec":
        return replace(self, level=level)

    def with_key(self, key: str, value: str | None) -> "Spec":
        """None removes the key."""
        others = [pair for pair in self.keys if pair[0] != key]
        return replace(
            self, keys=tuple(sorted(others if value is None else [*others, (key, value)]))
        )

    def with_list(self, key: str, items: Iterable[str]) -> "Spec":
        return self.with_key(key, "+".join(items) or None)

    def with_default(self, key: str, value: str | None) -> "Spec":
        return self if self.get(key) else self.with_key(key, value)

    def on(self, build: "Spec") -> "Spec":
        """The same test on another build, whose keys replace any that said where this one is."""
        own = {k: v for k, v in self.keys if k not in BUILD_KEYS and not k.startswith("env.")}
        return Spec(build.name, self.level, tuple(sorted((own | dict(build.keys)).items())))

    def without_passes(self, names: Iterable[str]) -> "Spec":
        """This SPEC with these passes switched off as well."""
        return self.with_list("disable", sorted({*self.disabled, *names}))


def parse_spec(text: str) -> Spec:
    """What only the build can tell, such as a user's levels, is checked by `Workers.describe`."""
    return checked(read_spec(text))


def read_spec(text: str) -> Spec:
    """Only the syntax, for a stored SPEC whose back end may no longer be there."""
    head, *pairs = (part.strip() for part in text.split(","))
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


def checked(spec: Spec) -> Spec:
    if spec.is_builtin:
        _check_builtin(spec)
    else:
        _check_exists(spec)
    _check_choice(spec, "precision")
    _check_device(spec)
    return spec


def _check_device(spec: Spec) -> None:
    device = spec.get("device")
    if device and not DEVICE.fullmatch(device):
        raise BadInput(f"device cannot be {device!r}. Choose from cpu, cuda, cuda:1 ...")
    provider = spec.get("provider") if spec.name == "onnxruntime" else None
    if device and provider and (provider in CUDA_PROVIDERS) != (spec.gpu is not None):
        raise BadInput(f"provider={provider} does not run on device={device}; give one of them")


def _check_builtin(spec: Spec) -> None:
    driver = DRIVERS[spec.name]
    if spec.level not in (None, *driver.LEVELS):
        hint = suggestion(spec.level or "", driver.LEVELS)
        raise BadInput(f"{spec.name} has no level {spec.level!r}. {hint}")
    for key in spec.own_keys:
        if key not in driver.KEYS:
            hint = suggestion(key, [*driver.KEYS, *COMMON_KEYS, "env.NAME", "option.NAME"])
            raise BadInput(f"{spec.name} has no key {key!r}. {hint}")
        _check_choice(spec, key)
    for trait in spec.listed("spelling"):
        if trait not in TRAITS:
            raise BadInput(f"unknown spelling {trait!r}. {suggestion(trait, TRAITS)}")


def _check_choice(spec: Spec, key: str) -> None:
    value = spec.get(key)
    if value is not None and key in CHOICES and value not in CHOICES[key]:
        raise BadInput(f"{key} cannot be {value!r}. {suggestion(value, CHOICES[key])}")


def _check_exists(spec: Spec) -> None:
    if spec.name.endswith(".py"):
        if not Path(spec.name).is_file():
            raise BadInput(f"the back end {spec.name} does not exist")
        return
    installed, parts = installed_backends(), spec.name.split(".")
    if spec.name in installed or spec.get("python") or spec.get("env.PYTHONPATH"):
        return  # only the worker can look there
    if all(part.isidentifier() for part in parts):
        found_here = Path(parts[0]).is_dir() or Path(f"{parts[0]}.py").is_file()
        if found_here or importlib.util.find_spec(parts[0]):
            return
    hint = suggestion(spec.name, [*DRIVERS, *installed])
    raise BadInput(f"unknown back end {spec.name!r}. {hint} Your own is a .py file or a module.")
