"""IREE: its ONNX importer, `iree-compile`, and its runtime on the CPU."""

import re
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ..worker.driver import (
    Defaults,
    Driver,
    Executable,
    Refusal,
    Request,
    Settings,
    Unusable,
    require_known,
)
from ..worker.fingerprint import fingerprint
from ..worker.wire import STRING, Tensor
from .messages import NO_FUNCTION, REFUSAL, brief

NARROWING = "iree-input-demote-f64-to-f32"
# The parts that a flag switches off.
SWITCHES = {
    "const-eval": "--iree-opt-const-eval=false",
    "const-expr-hoisting": "--iree-opt-const-expr-hoisting=false",
    "aggressive-fusion": "--iree-dispatch-creation-enable-aggressive-fusion=false",
    "transpose-propagation": "--iree-global-opt-propagate-transposes=false",
    "generalize-matmul": "--iree-opt-generalize-matmul=false",
}


def flags(settings: Settings) -> list[str]:
    return [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        f"--iree-llvmcpu-target-cpu={settings.keys.get('cpu', 'generic')}",
        f"--iree-opt-level={settings.level}",
        *(SWITCHES[name] for name in settings.disabled),
        *(f"--{name}={value}" for name, value in settings.options.items()),
    ]


class IreeDriver(Driver):
    LEVELS = ("O0", "O1", "O2", "O3")
    USUAL_LEVELS = ("O0", "O3")
    DEFAULTS = Defaults("O0")
    INSTALL = 'From the checkout: pip install ".[iree]"'
    FORKS = True

    def __init__(self, name: str) -> None:
        import iree.compiler
        import iree.runtime
        from iree.compiler import ir
        from iree.compiler.extras import onnx_importer

        import onnx  # isort: skip  (after iree, whose absence is the one to report)

        self.compiler, self.runtime, self.ir = iree.compiler, iree.runtime, ir
        self.importer, self.onnx = onnx_importer, onnx

    def describe(self) -> dict[str, Any]:
        folders = [Path(module.__file__).parent for module in (self.compiler, self.runtime)]
        return {
            "version": metadata.version("iree-base-compiler"),
            "path": str(folders[0].parent),
            "fingerprint": fingerprint(*folders),
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "passes": list(SWITCHES),
            "watched": [],
            "returns_as": {f"uint{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
        }

    def check(self, settings: Settings) -> None:
        require_known("pass", settings.disabled, list(SWITCHES))
        try:
            if settings.options:
                arguments = [*flags(settings), "--compile-to=input"]
                self.compiler.compile_str("module {}", extra_args=arguments)
        except self.compiler.CompilerToolError as error:
            raise Unusable(f"iree-compile does not take it: {self.explain(error)}") from error

    def imported(self, request: Request) -> str:
        request.enter("import")
        model = self.onnx.load_model_from_string(request.program)
        info = self.importer.ModelInfo(
            self.onnx.shape_inference.infer_shapes(model, data_prop=True)
        )
        module = info.create_module(context=self.ir.Context()).operation
        self.importer.NodeImporter.define_function(info.main_graph, module).import_all()
        self.entry = model.graph.name
        return str(module.get_asm())

    def built(self, request: Request, *more: str) -> bytes:
        source = self.imported(request)
        request.enter("compile")
        arguments = [*flags(request.settings), "--mlir-disable-threading", *more]
        return bytes(self.compiler.compile_str(source, input_type="onnx", extra_args=arguments))

    def dry_run(self, request: Request) -> None:
        self.built(request, "--compile-to=input")

    def compile(self, request: Request) -> Executable:
        binary = self.built(request)
        kinds = re.findall(rb"_dispatch_\d+_([a-z_]+?)_[\dDbfi]", binary)
        request.rewrites += sorted({f"dispatch {kind.decode()}" for kind in kinds})
        main = self.runtime.load_vm_flatbuffer(binary, driver="local-sync")[self.entry]

        def run(inputs: list[Any]) -> Any:
            result = main(*inputs)
            return [result] if len(request.output_names) == 1 else result

        return run

    def to_native(self, tensor: Tensor) -> Any:
        if tensor.is_bits or tensor.dtype == STRING:
            raise Refusal(f"IREE's Python API cannot be given an array of {tensor.dtype}")
        return tensor.array().copy()

    def from_native(self, value: Any) -> Tensor:
        return Tensor.of(np.array(value))

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        words = self.explain(error)
        keeps_float64 = request.settings.options.get(NARROWING) == "false"
        return bool(REFUSAL.match(words) or (keeps_float64 and NO_FUNCTION.search(words)))

    def explain(self, error: BaseException) -> str:
        return brief(super().explain(error))
