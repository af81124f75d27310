"""Results that the specification does not rule out, and that compilers have mended as bugs.

No compiler is granted these. A wrong result that one of them would excuse is of low severity.
"""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.allowance import Allowance, NodeContext
from tensorsmith.graphgen.onnx.arithmetic import MOST_CANCELLED, Arithmetic, Lazy
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.operators.microsoft.quantised import channels_first
from tensorsmith.graphgen.onnx.operators.pooling import overhangs
from tensorsmith.graphgen.onnx.reference.kernels import compute
from tensorsmith.oracles.numeric.noise import precision_of

NORMALISATIONS = (
    *("BatchNormalization", "GroupNormalization", "InstanceNormalization", "LayerNormalization"),
    *("MeanVarianceNormalization", "SkipLayerNormalization", "EmbedLayerNormalization"),
)


class _LosesTheVariance(Arithmetic):
    """Gives NaN for a variance that a difference of two sums may lose altogether."""

    def __init__(self, roundoff: float) -> None:
        self.roundoff = roundoff

    def cancelled(self, value: Array, error: Lazy, floor: float) -> Array:
        return np.where(self.roundoff * error() > MOST_CANCELLED * (value + floor), np.nan, value)


def _lost_variance(context: NodeContext) -> Any:
    roundoff = precision_of(context.call, context.operator.accuracy, None).roundoff
    results = compute(context.operator, context.call, _LosesTheVariance(roundoff))
    return tuple(np.where(y != y, np.inf, 0) for y in results)


def _counted_overhang(context: NodeContext) -> Any:
    if context.call.node.op == "AveragePool":
        return np.where(overhangs(context.call), np.inf, 0)
    return np.inf if np.any(overhangs(channels_first(context.call))) else None


DISPUTED = (
    Allowance(
        NORMALISATIONS,
        _lost_variance,
        "a variance taken as mean(x²) - mean(x)² is lost beside a large mean",
        "ONNX's function bodies take it so; microsoft/onnxruntime#28463",
    ),
    Allowance(
        ("AveragePool", "QLinearAveragePool"),
        _counted_overhang,
        "the part of a window that ceil_mode puts beyond the padding is counted",
        "onnx.reference counts it; microsoft/onnxruntime#29629",
    ),
)
