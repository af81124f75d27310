"""`onnxslim.slim`."""

from typing import Any

from ..optimizer.driver import OptimizerDriver
from ..worker.driver import OwnPattern, Settings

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
    PROBED = ("onnxslim",)

    def __init__(self, name: str) -> None:
        import onnxslim
        from onnxslim.core import OptimizationSettings
        from onnxslim.core.pattern.registry import DEFAULT_FUSION_PATTERNS

        self.module, self.matchers = onnxslim, DEFAULT_FUSION_PATTERNS
        self.passes = [*DEFAULT_FUSION_PATTERNS, *OptimizationSettings.keys()[::-1], INFERENCE]

    def optimise(self, model: Any, settings: Settings) -> Any:
        return self.module.slim(model, **slim_arguments(list(settings.disabled)))

    def patterns(self) -> list[OwnPattern]:
        return [
            OwnPattern(name, "onnx", _sketch(matcher.pattern))
            for name, matchers in self.matchers.items()
            for matcher in matchers
        ]


def _sketch(pattern: Any) -> list[Any]:
    nodes = [node for node in pattern.nodes if node.op not in ("input", "output")]
    places = {node.name: {"node": place} for place, node in enumerate(nodes)}
    return [[node.op, [places.get(name, {}) for name in node.input_names], {}] for node in nodes]
