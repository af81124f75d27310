"""Apache TVM, through Relax's ONNX importer."""

import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .driver import (
    Driver,
    Executable,
    Refusal,
    Settings,
    Trial,
    Unusable,
    option_value,
    require_known,
)
from .fingerprint import fingerprint
from .messages import TVM_REFUSAL, brief_tvm
from .wire import STRING, Tensor

# The passes of `zero` that a model can be built without. The build legalises in any case.
OPTIONAL_PASSES = ("AnnotateTIROpPattern", "FoldConstant", "FuseOps", "FuseTIR")
USUAL_ARGUMENTS = {"ConvertLayout": ({"relax.nn.conv2d": ["NHWC", "OHWI"]},)}


class TvmDriver(Driver):
    LEVELS = USUAL_LEVELS = ("default", "zero")
    UNBUILT_LEVELS = ("random", "o0", "gpu-schedule", "cuda-codegen")
    KEYS = ("passes",)
    TIMEOUT_S = 90.0
    INSTALL = 'From the checkout: pip install ".[tvm]"'

    def __init__(self) -> None:
        # TVM imports torch if it can, which triples the time that every restart takes.
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
        import tvm
        from tvm import relax
        from tvm.relax.frontend.onnx import from_onnx

        import onnx  # isort: skip  (after tvm, whose absence is the one to report)

        warnings.simplefilter("ignore")
        self.tvm, self.relax, self.from_onnx = tvm, relax, from_onnx
        self.parse = onnx.load_model_from_string

    def describe(self) -> dict[str, Any]:
        folder = Path(self.tvm.__file__).parent
        return {
            "version": self.tvm.__version__,
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "passes": OPTIONAL_PASSES,
        }

    def check(self, settings: Settings) -> None:
        extra = _extra_passes(settings)
        require_known("pass", extra, [n for n in dir(self.relax.transform) if n[0].isupper()])
        require_known("pass", settings.disabled, [*OPTIONAL_PASSES, *extra])
        require_known(
            "option", settings.options, list(self.tvm.transform.PassContext.list_configs())
        )
        self.context(settings)
        for name in extra:
            try:
                self.make_pass(name)
            except TypeError as error:
                raise Unusable(
                    f"the pass {name} needs an argument, and has no usual one"
                ) from error

    def make_pass(self, name: str) -> Any:
        return getattr(self.relax.transform, name)(*USUAL_ARGUMENTS.get(name, ()))

    def context(self, settings: Settings) -> Any:
        return self.tvm.transform.PassContext(
            disabled_pass=[name for name in settings.disabled if name in OPTIONAL_PASSES],
            config={name: option_value(text) for name, text in settings.options.items()},
        )

    def import_model(self, trial: Trial) -> Any:
        trial.enter("import")
        module = self.from_onnx(self.parse(trial.program))
        trial.enter("compile")
        return module

    def optimise(self, module: Any, trial: Trial) -> Any:
        settings = trial.settings
        for name in _extra_passes(settings):
            if name not in settings.disabled:
                before, module = module, self.make_pass(name)(module)
                if not self.same(before, module):
                    trial.rewrites.append(name)
        if settings.level == "zero":
            module = self.relax.get_pipeline("zero")(module)
        return module

    def same(self, before: Any, after: Any) -> bool:
        import tvm_ffi

        return before.same_as(after) or tvm_ffi.structural_equal(before, after)

    def compile(self, trial: Trial) -> Executable:
        with self.context(trial.settings):
            module = self.optimise(self.import_model(trial), trial)
            executable = self.tvm.compile(module, target="llvm")
        main = self.relax.VirtualMachine(executable, self.tvm.cpu())["main"]

        def run(inputs: list[Any]) -> Sequence[Any]:
            result = main(*inputs)
            return [result] if len(trial.output_names) == 1 else list(result)

        return run

    def screen(self, trial: Trial) -> None:
        with self.context(trial.settings):
            self.relax.transform.LegalizeOps()(self.import_model(trial))

    def to_native(self, tensor: Tensor) -> Any:
        if tensor.dtype == STRING or re.search(r"int[24]$|float[46]_", tensor.dtype):
            raise Refusal(f"TVM cannot be given a tensor of {tensor.dtype}")
        return self.tvm.runtime.tensor(tensor.array())

    def from_native(self, value: Any) -> Tensor:
        if hasattr(value, "numpy"):
            return Tensor.of(value.numpy())
        # Shapes and sizes come back as Python integers; an empty shape is of integers too.
        array = np.array(value)
        return Tensor.of(array if array.size else array.astype(np.int64))

    def is_refusal(self, error: BaseException, trial: Trial) -> bool:
        return bool(TVM_REFUSAL.search(self.explain(error)))

    def explain(self, error: BaseException) -> str:
        return brief_tvm(super().explain(error))


def _extra_passes(settings: Settings) -> list[str]:
    return [name for name in settings.keys.get("passes", "").split("+") if name]
