"""`onnxsim.simplify`."""

from typing import Any

from ..optimizer.driver import OptimizerDriver
from ..worker.driver import Settings

STEPS = ("constant_folding", "shape_inference")


def simplify_arguments(disabled: list[str]) -> dict[str, Any]:
    passes = [name for name in disabled if name not in STEPS]
    steps: dict[str, Any] = {f"skip_{name}": True for name in disabled if name in STEPS}
    return steps | ({"skipped_optimizers": passes} if passes else {})


class OnnxSimDriver(OptimizerDriver):
    INSTALL = 'From the checkout: pip install ".[onnxsim]"'
    PROBED = ("onnxsim.onnx_simplifier",)

    def __init__(self, name: str) -> None:
        import onnxsim
        from onnxsim.onnxsim_cpp2py_export import _list_optimizers

        self.module, self.passes = onnxsim, [*_list_optimizers(), *STEPS]

    def optimise(self, model: Any, settings: Settings) -> Any:
        return self.module.simplify(model, **simplify_arguments(list(settings.disabled)))[0]
