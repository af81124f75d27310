"""OpenVINO's CPU plugin, through its ONNX front end."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from ..worker.driver import Defaults, Driver, Executable, Refusal, Request, Settings, require_known
from ..worker.fingerprint import fingerprint
from ..worker.wire import Tensor
from .messages import REFUSAL, brief

NUMPY_TYPES = {"boolean", "dynamic", "f16", "f32", "f64"}
NUMPY_TYPES |= {f"{kind}{bits}" for kind in "iu" for bits in (8, 16, 32, 64)}
COMPUTES_AS = {"float64": "float32", "int64": "int32", "uint64": "int32", "uint32": "int32"}
# The parts that a property switches off. `plain` is without them all.
SWITCHES = {
    "Snippets": ("SNIPPETS_MODE", "DISABLE"),
    "LowPrecisionTransformations": ("LP_TRANSFORMS_MODE", "NO"),
}


def properties(settings: Settings) -> dict[str, str]:
    """By default it computes in bfloat16 where the processor can, and quantises activations."""
    off = SWITCHES if settings.level == "plain" else settings.disabled
    exact = {"EXECUTION_MODE_HINT": "ACCURACY", "INFERENCE_PRECISION_HINT": "f32"}
    if settings.options.get("EXECUTION_MODE_HINT") == "PERFORMANCE":
        exact.clear()  # the precision is then the plugin's to choose
    exact["INFERENCE_NUM_THREADS"] = "1"  # some bugs show in another way on more
    return exact | dict(SWITCHES[name] for name in off) | dict(settings.options)


class OpenVinoDriver(Driver):
    LEVELS = USUAL_LEVELS = ("plain", "default")
    DEFAULTS = Defaults(
        "default",
        keys=(("option.EXECUTION_MODE_HINT", "PERFORMANCE"), ("option.INFERENCE_NUM_THREADS", "0")),
        precision="bfloat16",
    )
    TRUSTS_SHAPES = True
    INSTALL = 'From the checkout: pip install ".[openvino]"'

    def __init__(self, name: str) -> None:
        # Or importing openvino would report that to Intel. It then uses a stub of its own.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        import openvino

        self.openvino, self.core = openvino, openvino.Core()

    def describe(self) -> dict[str, Any]:
        folder = Path(self.openvino.__file__).parent
        return {
            "version": self.openvino.__version__.partition("-")[0],
            "path": str(folder),
            "fingerprint": fingerprint(folder),
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "passes": list(SWITCHES),
            "watched": [],
            "computes_as": COMPUTES_AS,
        }

    def check(self, settings: Settings) -> None:
        require_known("pass", settings.disabled, list(SWITCHES))
        known = list(self.core.get_property("CPU", "SUPPORTED_PROPERTIES"))
        require_known("option", settings.options, known)

    def dry_run(self, request: Request) -> None:
        self.read(request)

    def read(self, request: Request) -> Any:
        request.enter("import")
        model = self.core.read_model(request.path or request.program)
        kinds = {port.element_type.get_type_name() for port in (*model.inputs, *model.outputs)}
        if unknown := sorted(kinds - NUMPY_TYPES):
            raise Refusal(f"OpenVINO's Python API has no arrays of {unknown[0]}")
        if request.settings.keys.get("reload") == "true":
            with tempfile.TemporaryDirectory() as folder:
                self.openvino.save_model(model, path := f"{folder}/m.xml", compress_to_fp16=False)
                model = self.core.read_model(path)
        request.enter("compile")
        return model

    def compile(self, request: Request) -> Executable:
        config = properties(request.settings)
        compiled = self.core.compile_model(self.read(request), "CPU", config)
        nodes = compiled.get_runtime_model().get_ordered_ops()
        request.rewrites += [node.get_rt_info()["layerType"].astype(str) for node in nodes]
        return lambda inputs: compiled(inputs).to_tuple()  # in order, since it renames some

    def to_native(self, tensor: Tensor) -> Any:
        return tensor.array().copy()

    def from_native(self, value: Any) -> Tensor:
        return Tensor.of(value.copy())

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        return REFUSAL.match(self.explain(error))

    def explain(self, error: BaseException) -> str:
        return brief(super().explain(error))
