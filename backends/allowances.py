"""Bounds that the allowances of several compilers share. Each compiler's folder lists its own."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.allowance import Place
from tensorsmith.graphgen.onnx.dtypes import is_integer

LAYERS = ("Conv", "ConvTranspose", "Gemm")


def merged_grids(place: Place) -> Any:
    """A QuantizeLinear of what is still on a grid: a step of its own, and half one of that grid."""
    origin = place.dequantised[0]
    if not origin or origin.since or not is_integer(place.call.result_dtypes[0]):
        return None
    return 1 + np.rint(origin.step / np.abs(place.call.operands[1]).min(initial=np.inf) / 2)


def overflowing_bias(place: Place) -> Any:
    """A layer of dequantised operands, with a bias so large that a 32-bit sum may overflow."""
    bias = place.dequantised[2] if place.dequantised[2:] and all(place.dequantised) else None
    return np.inf if bias and bias.largest > 2**30 else None
