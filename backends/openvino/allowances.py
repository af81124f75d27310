"""Where OpenVINO does not keep to a model's letter, on purpose."""

import math
from typing import Any

import numpy as np

from tensorsmith.backends.allowances import LAYERS, merged_grids, overflowing_bias
from tensorsmith.graphgen.onnx.allowance import Allowance, NodeContext
from tensorsmith.graphgen.onnx.dtypes import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    INT8,
    Array,
    is_float,
    is_integer,
    roundoff,
    widen,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.kernels import compute

SCALE_SLOT = {"QuantizeLinear": 1, "QLinearMatMul": 6}
GELU_CONSTANTS = (math.sqrt(2), math.sqrt(0.5), math.sqrt(2 / math.pi), 0.044715)
ROUNDED = {float(dtype.type(x)) for x in GELU_CONSTANTS for dtype in (FLOAT16, BFLOAT16)}
SUMS, SCALINGS = ("Add", "Sub"), ("Mul", "Div", "Neg")
FAKE_QUANTIZE = "its ONNX front end writes QuantizeLinear as FakeQuantize, which takes a range"
LOW_PRECISION = "LowPrecisionTransformations"


def _integer_kernel(context: NodeContext) -> Any:
    origin = context.dequantised[0]
    return 1 if origin and origin.since and is_integer(context.call.result_dtypes[0]) else None


def _sixteen_bits(context: NodeContext) -> Any:
    return np.inf if context.call.result_dtypes[0].name in ("int16", "uint16") else None


def _rounded_range(context: NodeContext) -> Any:
    """Each end is at most all the steps from zero, and is rounded once."""
    call = context.call
    scale, dtype = call.dtypes[SCALE_SLOT[call.node.op]], call.result_dtypes[0]
    if scale not in (FLOAT16, BFLOAT16) or not is_integer(dtype):
        return None
    return np.ceil(256**dtype.itemsize * roundoff(scale))


def _fused_gelu(context: NodeContext) -> Any:
    """Neither function's slope times its operand is ever above a half."""
    nodes = context.wiring.before(context.call.node, through=(*SUMS, *SCALINGS))
    constants = (x for node in nodes for x in context.wiring.constants(node))
    is_rounded = any(x.size == 1 and x.itemsize > 2 and x.item() in ROUNDED for x in constants)
    return roundoff(BFLOAT16) / 2 if is_rounded else None


def _shifted_to_uint8(context: NodeContext) -> Any:
    """In 16 bits, such a shift would cost a visible part of a step."""
    call = context.call
    if (call.dtypes[0], call.result_dtypes[0]) != (INT8, FLOAT32):
        return None
    shift = np.full(call.operands[0].shape, 128.0)
    (size,) = compute(context.operator, call.on([shift, call.operands[1]]))
    return 4 * roundoff(FLOAT32) * np.abs(size)


def _folded_sum(context: NodeContext) -> Any:
    """(1 - x) * a + b may become (a + b) - x * a, so 1 - x is not exact even for a whole x."""
    call, wiring = context.call, context.wiring

    def adds_a_fraction(node: Node) -> bool:
        return node.op in SUMS and any(map(_is_fractional, wiring.constants(node)))

    if not (is_float(call.result_dtypes[0]) and wiring.constants(call.node)):
        return None
    if not any(map(adds_a_fraction, wiring.after(call.node, through=(*SUMS, *SCALINGS)))):
        return None
    return 4 * roundoff(call.result_dtypes[0]) * sum(map(np.abs, call.operands))


def _is_fractional(x: Array) -> bool:
    return is_float(x.dtype) and not np.array_equal(widen(x), widen(x).round())


ALLOWANCES = (
    Allowance(
        ("QuantizeLinear",),
        _integer_kernel,
        "what lies between a DequantizeLinear and this node may be computed in integers",
        LOW_PRECISION,
    ),
    Allowance(
        ("QuantizeLinear",), merged_grids, "two grids in a row may become one", LOW_PRECISION
    ),
    Allowance(LAYERS, overflowing_bias, "an integer kernel sums in 32 bits", LOW_PRECISION),
    Allowance(
        ("DequantizeLinear",), _shifted_to_uint8, "int8 may be shifted to uint8", LOW_PRECISION
    ),
    Allowance(
        tuple(SCALE_SLOT),
        _sixteen_bits,
        "it drops or approximates quantisation to 16 bits",
        FAKE_QUANTIZE,
    ),
    Allowance(
        tuple(SCALE_SLOT),
        _rounded_range,
        "it rounds the ends of a quantised range to the scale's 16 bits",
        FAKE_QUANTIZE,
    ),
    Allowance(
        ("Erf", "Tanh"),
        _fused_gelu,
        "it fuses Gelu though a constant is rounded to 16 bits",
        "GeluFusion, which compares constants with a tolerance",
    ),
    Allowance(
        SUMS,
        _folded_sum,
        "a later, fractional constant may be folded into this sum's own",
        "LinOpSequenceFusion",
    ),
)
