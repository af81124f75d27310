"""Bounds that the allowances of several compilers share. Each compiler's folder lists its own."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.allowance import NodeContext
from tensorsmith.graphgen.onnx.dtypes import is_integer

LAYERS = ("Conv", "ConvTranspose", "Gemm")


def merged_grids(context: NodeContext) -> Any:
    """A QuantizeLinear of what is still on a grid: a step of its own, and half one of that grid."""
    origin = context.dequantised[0]
    if not origin or origin.since or not is_integer(context.call.result_dtypes[0]):
        return None
    return 1 + np.rint(origin.step / np.abs(context.call.operands[1]).min(initial=np.inf) / 2)


def overflowing_bias(context: NodeContext) -> Any:
    """A layer of dequantised operands, with a bias so large that a 32-bit sum may overflow."""
    bias = context.dequantised[2] if context.dequantised[2:] and all(context.dequantised) else None
    return np.inf if bias and bias.largest > 2**30 else None
