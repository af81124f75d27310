"""A user's file, module or entry point: `prepare(model).run(inputs)`, or `optimize(model)`."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import SkipTest

import numpy as np

from ...graphgen.containers import packed, unpacked
from ..optimizer.driver import OptimizerDriver
from ..probes.importing import file_name
from ..probes.session import whereabouts
from ..worker.driver import (
    Driver,
    Executable,
    Request,
    Settings,
    Unusable,
    WrongInterface,
    require_known,
)
from ..worker.fingerprint import fingerprint
from ..worker.wire import NUMPY_NAMES, Tensor
from .ownership import is_users

MODULE = "user_backend"  # the name under which a file is imported
ENTRY_POINTS = "tensorsmith.backends"
RETURNS = (
    "Return an onnx.ModelProto or an onnx-ir model that holds its weights, "
    "or change the model in place and return None."
)


def installed_backends() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group=ENTRY_POINTS)}


@cache
def _package_of(backend: str) -> str:
    entry = installed_backends().get(backend)
    return MODULE if backend.endswith(".py") else (entry.module if entry else backend).split(".")[0]


class _UsersOptimizer(OptimizerDriver):
    @classmethod
    def of(cls, module: ModuleType) -> "_UsersOptimizer | None":
        (optimizer := cls(module.__name__)).module = module
        return optimizer if callable(getattr(module, "optimize", None)) else None

    def optimise(self, model: Any, settings: Settings) -> Any:
        """One that returns nothing has changed the model in place."""
        import onnx

        result = self.module.optimize(model, **prepare_arguments(settings))
        result = result[0] if isinstance(result, tuple) and result else result
        if type(result).__module__.startswith("onnx_ir"):
            result = sys.modules["onnx_ir"].to_proto(getattr(result, "model", result))
        result = model if result is None else result
        if not isinstance(result, onnx.ModelProto):
            raise WrongInterface(f"its optimize() returned a {type(result).__name__}. {RETURNS}")
        if any(map(onnx.external_data_helper.uses_external_data, result.graph.initializer)):
            raise WrongInterface(f"its optimize() moved weights to another file. {RETURNS}")
        return result


class PluginDriver(Driver):
    def __init__(self, name: str) -> None:
        import onnx

        self.name, self.parse = name, onnx.load_model_from_string
        try:
            self.entry = installed_backends().get(name)
            self.module = _load(self.entry.module if self.entry else name)
            named = self.entry and self.entry.attr and self.entry.load()
            self.backend = _as_backend(named) if named else _find_backend(self.module)
        except (Exception, SystemExit) as error:
            raise Unusable(f"it does not load: {type(error).__name__}: {error}") from error
        self.optimizer = None if self.backend else _UsersOptimizer.of(self.module)
        if self.backend is None and self.optimizer is None:
            raise Unusable(
                "it has no prepare(model). Define that function, or one class that has it; "
                "what it returns needs run(list_of_inputs). An optimiser needs optimize(model)."
            )

    @classmethod
    def probed_file(cls, backend: str, module: str, path: str) -> str | None:
        package = module.partition(".")[0]
        is_own = package == _package_of(backend) or is_users(package, Path(path).parent)
        return file_name(module, path).replace(f"{MODULE}/", "") if is_own else None

    def sources(self, packages: Sequence[str]) -> dict[str, Any]:
        files = {name: getattr(m, "__file__", None) for name, m in list(sys.modules.items())}
        own = {
            name.partition(".")[0]
            for name, path in files.items()
            if isinstance(path, str) and self.probed_file(self.name, name, path)
        }
        roots = whereabouts(sorted({*own, *packages}))
        is_a_file = self.module.__name__ == MODULE
        main = Path(self.module.__file__ or "").name if is_a_file else ""
        return {
            "roots": roots,
            "probed": [name.removesuffix(".py") for name in roots],
            "main": main,
        }

    def declared(self, name: str, default: Any = None) -> Any:
        return getattr(self.backend, name, getattr(self.module, name, default))

    def names(self, declaration: str) -> list[str]:
        value = self.declared(declaration, ())
        return [value] if isinstance(value, str) else [str(name) for name in value]

    def describe(self) -> dict[str, Any]:
        path = Path(self.module.__file__ or "")
        package = sys.modules.get(self.module.__name__.partition(".")[0])
        folders = list(getattr(package, "__path__", ()))
        levels = self.names("LEVELS")
        require_known("level in USUAL_LEVELS", self.names("USUAL_LEVELS"), levels)
        version = self.declared("VERSION") or getattr(package, "__version__", "unknown")
        files = [path.parent / name for name in self.names("FILES")]
        if missing := [str(file) for file in files if not file.exists()]:
            raise Unusable(f"its FILES names {missing[0]}, which does not exist")
        numbers = {
            name: self.declared(name) for name in ("MAX_OPSET", "MAX_IR_VERSION", "MAX_WORKERS")
        }
        for name, number in numbers.items():
            if number is not None and not (isinstance(number, int) and number > 0):
                raise Unusable(f"its {name} must be a whole number above 0, not {number!r}")
        dtypes = {name: self.declared(name, {}) for name in ("COMPUTES_AS", "RETURNS_AS")}
        for name, pairs in dtypes.items():
            if not isinstance(pairs, Mapping):
                raise Unusable(f"its {name} must be a dict, such as {{'float64': 'float32'}}")
            require_known(
                f"dtype in {name}", map(str, [*pairs, *pairs.values()]), sorted(NUMPY_NAMES)
            )
        return {
            **{name.lower(): dict(pairs) for name, pairs in dtypes.items()},
            "is_optimizer": self.optimizer is not None,
            **{name.lower(): number for name, number in numbers.items()},
            "version": str(version),
            "path": str(path),
            "fingerprint": fingerprint(Path(folders[0]) if folders else path, *files),
            "levels": levels,
            "usual_levels": self.names("USUAL_LEVELS") or levels,
            "passes": self.names("PASSES"),
            "built_on": self.names("BUILT_ON"),
            "can_dry_run": False,
            "entry_point": self.entry.value if self.entry else "",
        }

    def use_gpu(self, number: int) -> str:
        """Only the back end knows whether it would quietly use the CPU."""
        supports = self.declared("supports_device")
        if getattr(supports, "__module__", "") == "onnx.backend.base" or not callable(supports):
            raise Unusable("device=cuda needs it to define supports_device(device)")
        if not supports(f"CUDA:{number}"):
            raise Unusable(f"its supports_device() declines CUDA:{number}")
        return f"cuda:{number}"

    def check(self, settings: Settings) -> None:
        require_known("key", settings.keys, self.names("KEYS"))
        require_known("pass", settings.disabled, self.names("PASSES"))
        name = "optimize" if self.optimizer else "prepare"
        try:
            inspect.signature(self.declared(name)).bind(None, **prepare_arguments(settings))
        except TypeError as error:
            raise Unusable(f"its {name}() cannot be called: {error}") from error
        except ValueError:
            pass  # native code may have no signature

    def compile(self, request: Request) -> Executable:
        if self.optimizer:
            return self.optimizer.compile(request)
        model, request.program = self.parse(request.program), b""  # one copy of it is enough
        prepared = self.backend.prepare(model, **prepare_arguments(request.settings))
        request.rewrites.extend(map(str, getattr(prepared, "rewrites", ())))

        def run(inputs: list[Any]) -> Sequence[Any]:
            result = prepared.run(inputs)
            if isinstance(result, Mapping):
                return [result[name] for name in request.output_names]
            return [result] if isinstance(result, np.ndarray | np.generic) else result

        return run

    def call(self, executable: Executable, request: Request) -> Sequence[Sequence[Tensor]]:
        return (self.optimizer.call if self.optimizer else super().call)(executable, request)

    def to_native(self, tensor: Tensor) -> Any:
        return unpacked(tensor.array().copy())

    def from_native(self, value: Any) -> Tensor:
        return Tensor.of(packed(value).copy())

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        # Back ends written for ONNX's own test suite decline a model by skipping it.
        return isinstance(error, NotImplementedError | SkipTest)


def prepare_arguments(settings: Settings) -> dict[str, Any]:
    """Only what the SPEC names, so that a plain `prepare(model)` is enough."""
    common = {
        "level": settings.level,
        "disable": tuple(settings.disabled),
        "options": dict(settings.options),
        "device": settings.gpu is not None and f"CUDA:{settings.gpu}",
    }
    return {**{name: value for name, value in common.items() if value}, **settings.keys}


def _load(name: str) -> ModuleType:
    if not name.endswith(".py"):
        sys.path.append(str(Path.cwd()))
        return importlib.import_module(name)
    path = Path(name).resolve()
    # Last, and under another name: a file called tvm.py must still be able to import tvm.
    sys.path.append(str(path.parent))
    spec = importlib.util.spec_from_file_location(MODULE, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _find_backend(module: ModuleType) -> Any:
    if callable(getattr(module, "prepare", None)):
        return module
    members = vars(module)
    own = [m for m in members.values() if getattr(m, "__module__", None) == module.__name__]
    imported = [members.get("backend"), members.get("Backend")]
    # Later definitions first: an instance follows its class, and a class its base.
    candidates = [members.get("backend"), *reversed(own), *imported]
    return next((found for found in map(_as_backend, candidates) if found is not None), None)


def _as_backend(candidate: Any) -> Any:
    if not callable(getattr(candidate, "prepare", None)):
        return None
    if not inspect.isclass(candidate):
        return candidate
    if candidate.__module__ == "onnx.backend.base":
        return None
    needs_self = inspect.isfunction(inspect.getattr_static(candidate, "prepare"))
    return candidate() if needs_self else candidate
