"""`onnxslim.slim`."""

from typing import Any

from ..optimizer.driver import OptimizerDriver
from ..worker.driver import Settings

INFERENCE = "shape_infer"


def slim_arguments(disabled: list[str]) -> dict[str, Any]:
    """Its patterns have capitals, and its other optimisations have none."""
    arguments = {
        "skip_fusion_patterns": [name for name in disabled if name[0].isupper()],
        "skip_optimizations": [name for name in disabled if name.islower() and name != INFERENCE],
        "no_shape_infer": INFERENCE in disabled,
    }
    return {name: value for name, value in arguments.items() if value}


class OnnxSlimDriver(OptimizerDriver):
    INSTALL = 'From the checkout: pip install ".[onnxslim]"'

    def __init__(self, name: str) -> None:
        import onnxslim
        from onnxslim.core import OptimizationSettings
        from onnxslim.core.pattern.registry import DEFAULT_FUSION_PATTERNS

        self.module = onnxslim
        self.passes = [*DEFAULT_FUSION_PATTERNS, *OptimizationSettings.keys()[::-1], INFERENCE]

    def optimise(self, model: Any, settings: Settings) -> Any:
        return self.module.slim(model, **slim_arguments(list(settings.disabled)))
