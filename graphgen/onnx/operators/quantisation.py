"""Linear quantisation, and the products of quantised tensors."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED, ROUNDED, Accuracy, Call, Masks, Reach
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT32,
    FLOAT64,
    INT8,
    INT32,
    NARROW,
    UINT8,
    Array,
    DType,
    is_integer,
    limits,
    to_code,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators._rules import along
from tensorsmith.graphgen.onnx.operators.convolution import GEOMETRY, conv_shapes, convolve
from tensorsmith.graphgen.onnx.operators.linear import matmul_shapes
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, ceil_div
from tensorsmith.graphgen.onnx.site import Site, replaced
from tensorsmith.graphgen.onnx.values import Custom, Domain, between, exactly

REQUANTISED = Accuracy(staircase=True, structural=(), single=True, overflows=False)
ZERO_POINTS = between(-8, 8)
# Without VNNI, x86 sums pairs of 8-bit products in 16 bits. Runtimes document that weights
# wider than 7 bits can then saturate, so a difference there would be no news.
WEIGHTS = Domain(-64, 63)


def scales_between(low: float, high: float) -> Custom:
    return Custom(make=lambda rng, shape: np.exp(rng.uniform(np.log(low), np.log(high), shape)))


def random_scale(site: Site, name: str, shape: Shape, dtype: DType | None = None) -> None:
    power_of_two = site.chance(0.3)
    domain = exactly(2.0 ** -site.choice(range(5))) if power_of_two else scales_between(0.02, 0.5)
    site.setting(name, shape, domain, dtype)


def _laid_over(parameter: Any, x: Array, node: Node) -> Any:
    """A scale or zero point: one for the tensor, for each slice of an axis, or for each block."""
    axis, block_size = node.get("axis", 1), node.get("block_size")
    if parameter is None:
        return 0.0
    if block_size:
        return 1.0 * parameter.repeat(block_size, axis).take(range(x.shape[axis]), axis)
    return 1.0 * (parameter.reshape(()) if parameter.size == 1 else along(parameter, axis, x.ndim))


def to_steps(real: Array, zero_point: Any, dtype: DType, fp: Arithmetic) -> Array:
    return np.clip(fp.quantised(fp.divided(real)) + zero_point, *limits(dtype))


@reads("axis", "block_size", "output_dtype", "precision", "saturate")
def quantize(x: Array, scale: Array, zero_point: Any = None, *, call: Call, fp: Arithmetic) -> Any:
    dtype = call.result_dtypes[0]
    scale, offset = (_laid_over(p, x, call.node) for p in (scale, zero_point))
    if is_integer(dtype):
        return to_steps(x / scale, offset, dtype, fp)
    if dtype not in NARROW or not call.node.get("saturate"):
        raise NotImplementedError
    return np.clip(fp.divided(x / scale) + offset, *limits(dtype)).astype(dtype).astype(FLOAT64)


def zero_points(site: Site, dtype: DType) -> Domain:
    """Near zero, in the middle of the range as quantisers mostly put it, or anywhere in it."""
    if not is_integer(dtype):
        return exactly(0)
    lowest, highest = limits(dtype)
    middle, end = exactly((lowest + highest + 1) // 2), exactly(site.choice((lowest, highest)))
    return site.choice((ZERO_POINTS, ZERO_POINTS, middle, middle, end, between(lowest, highest)))


def _granularity(site: Site, shape: Shape) -> Shape:
    if not (shape and site.schema.has("axis")) or site.chance(0.6):
        return []
    axis = site.axis(len(shape))
    if site.maybe("block_size", 0.3):
        size = site.attribute("block_size", site.choice((2, 2, 3, 4, 16)))
        return replaced(shape, axis, ceil_div(shape[axis], size))
    return [shape[axis]]


@operator("QuantizeLinear", quantize, REQUANTISED, weight=2.5, parallel=True)
def _quantize(site: Site) -> Shape:
    x = site.operand(dtype=[d for d in site.schema.allowed["T1"] if d != INT32])
    shape = _granularity(site, x.shape)
    random_scale(site, "y_scale", shape, x.dtype)
    dtype = site.result_dtype()
    if site.maybe("output_dtype", 0.25):
        site.attribute("output_dtype", to_code(dtype))
    elif dtype != UINT8 or site.chance(0.8):
        site.setting("y_zero_point", shape, zero_points(site, dtype), dtype)
    return x.shape


@reads("axis", "block_size", "output_dtype")
def dequantize(x: Array, scale: Array, zero_point: Array | None = None, *, call: Call) -> Array:
    scale, offset = (_laid_over(p, x, call.node) for p in (scale, zero_point))
    return np.asarray((x - offset) * scale)


def _dequantised(fp: Arithmetic, y: Array, call: Call, run: Any) -> Array:
    """It may be computed as x * scale - zero_point * scale."""
    x, scale, zero_point = map(call.operand, range(3))
    offset = -np.abs(0.0 * scale if zero_point is None else 1.0 * zero_point)
    return fp.summed(y, lambda: run(call.on([np.abs(1.0 * x), np.abs(scale), offset]))[0], 2)


_DEQUANTISED = ROUNDED.but(disturb=_dequantised, reach=Reach.KERNEL, structural=(), single=True)


@operator("DequantizeLinear", dequantize, _DEQUANTISED, weight=4, dequantises=True, parallel=True)
def _dequantize(site: Site) -> Shape:
    x = site.operand()
    shape = _granularity(site, x.shape)
    dtype = site.result_dtype() if site.opset >= 19 else FLOAT32
    random_scale(site, "x_scale", shape, dtype)
    if x.dtype != INT32 and site.maybe("x_zero_point", 0.7):
        site.setting("x_zero_point", shape, zero_points(site, x.dtype))
    if site.maybe("output_dtype", 0.2):
        site.attribute("output_dtype", to_code(dtype))
    return x.shape


def _fitted(x: Array) -> tuple[Array, Array]:
    """The scale that spreads x over a byte, and its zero point before rounding."""
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / 255 if high != low else np.ones_like(high)
    return scale, -low / scale


def dynamic_quantize(x: Array, fp: Arithmetic) -> tuple[Array, ...]:
    single = x.astype(FLOAT32)  # its only dtype; ONNX's tests rest on how that rounds at a tie
    scale, offset = _fitted(single)
    zero_point = np.clip(fp.quantised(offset), 0, 255)
    y = np.clip(fp.quantised(single / scale) + zero_point, 0, 255)
    return y.astype(UINT8), fp.divided(scale.astype(FLOAT64)), zero_point.astype(UINT8)


def near_a_step(low: Call, high: Call) -> Masks:
    lows, highs = low.operands[0], high.operands[0]
    x = (lows + highs) / 2
    scale, offset = _fitted(x)
    slack = 2e-4 + 2 * (highs - lows).max(initial=0) / scale
    # All zeros get a scale of 1, and the least error is spread over the whole byte.
    may_vanish = ((lows <= 0) & (highs >= 0)).all() & (lows != highs).any()
    unsure = may_vanish | ~(np.abs(offset % 1 - 0.5) > slack)
    return unsure | ~(np.abs(x / scale % 1 - 0.5) > slack), may_vanish, unsure


_DYNAMIC = Accuracy(
    reach=Reach.EVERYWHERE,
    steps=near_a_step,
    undefined=lambda call: near_a_step(call, call),
    either_way=True,
    overflows=False,
)


@operator("DynamicQuantizeLinear", dynamic_quantize, _DYNAMIC, weight=2)
def _dynamic_quantize(site: Site) -> tuple[Shape, ...]:
    site.result_dtype()
    return site.operand().shape, [], []


def _centred(x: Array, zero_point: Array | None, axis: int) -> Array:
    if zero_point is not None and zero_point.ndim == 1 and zero_point.size > 1:
        zero_point = along(zero_point, axis, x.ndim)
    return x.astype(FLOAT64) - (0 if zero_point is None else zero_point)


def matmul_integer(a: Array, b: Array, a_zero: Any = None, b_zero: Any = None) -> Array:
    return np.asarray(_centred(a, a_zero, -2) @ _centred(b, b_zero, -1))


@operator("MatMulInteger", matmul_integer, MOVED.but(structural=()), weight=4, parallel=True)
def _matmul_integer(site: Site) -> Shape:
    shape = matmul_shapes(site, "A", "B", WEIGHTS)
    b = site.operands[1]
    if site.maybe("a_zero_point"):
        site.setting("a_zero_point", [], zero_points(site, site.types["T1"]))
    if site.maybe("b_zero_point"):
        by_column = b is not None and b.rank == 2 and site.chance(0.4)
        site.setting("b_zero_point", shape[-1:] if by_column else [], ZERO_POINTS)
    return shape


@reads(*GEOMETRY)
def conv_integer(
    x: Array, w: Array, x_zero: Any = None, w_zero: Any = None, *, call: Call
) -> Array:
    return convolve(call.node, _centred(x, x_zero, 1), _centred(w, w_zero, 0))


@operator("ConvInteger", conv_integer, MOVED.but(structural=()), weight=6, window_operand=1)
def _conv_integer(site: Site) -> Shape:
    shape = conv_shapes(site, "w", WEIGHTS)
    if site.maybe("x_zero_point"):
        site.setting("x_zero_point", [], zero_points(site, site.types["T1"]))
    if site.maybe("w_zero_point"):
        site.setting("w_zero_point", [], ZERO_POINTS)
    return shape


def qlinear_matmul(*operands: Array, call: Call, fp: Arithmetic) -> Array:
    a, a_scale, a_zero, b, b_scale, b_zero, y_scale, y_zero = operands
    if not is_integer(call.result_dtypes[0]):
        raise NotImplementedError
    if a_scale.ndim == 1 and a_scale.size > 1:
        a_scale = a_scale[:, None]
    real = fp.divided(matmul_integer(a, b, a_zero, b_zero) * a_scale * b_scale / y_scale)
    return to_steps(real, y_zero, call.result_dtypes[0], fp)


@reads(*GEOMETRY)
def qlinear_conv(*operands: Any, call: Call, fp: Arithmetic) -> Array:
    x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias = map(call.operand, range(9))
    total = conv_integer(x, w, x_zero, w_zero, call=call)
    total = total + (0 if bias is None else along(bias, 1, total.ndim))
    real = fp.divided(total * x_scale * along(w_scale, 1, total.ndim) / y_scale)
    return to_steps(real, y_zero, call.result_dtypes[0], fp)


def _random_parameters(site: Site, names: str, weight_scales: Shape) -> None:
    dtype = site.result_dtype([site.types["T1"]] if site.chance(0.9) else [INT8, UINT8])
    for name, shape in zip(names, ([], weight_scales, []), strict=True):
        random_scale(site, f"{name}_scale", shape)
        # The same for every channel, as runtimes need.
        zero: Domain = exactly(site.choice((0, 0, 1, 5)))
        if name != names[1] and site.chance(0.4):
            zero = zero_points(site, dtype if name == "y" else site.types["T1"])
        site.setting(f"{name}_zero_point", shape, zero, dtype if name == "y" else None)


@operator("QLinearMatMul", qlinear_matmul, REQUANTISED, weight=4)
def _qlinear_matmul(site: Site) -> Shape:
    shape = matmul_shapes(site, "a", "b", WEIGHTS)
    site.require(all(map(is_integer, site.types.values())))
    _random_parameters(site, "aby", [])
    return shape


@operator("QLinearConv", qlinear_conv, REQUANTISED, weight=6, window_operand=3)
def _qlinear_conv(site: Site) -> Shape:
    shape = conv_shapes(site, "w", WEIGHTS)
    _random_parameters(site, "xwy", [shape[1]] if site.chance(0.4) else [])
    if site.maybe("B"):
        site.setting("B", [shape[1]], between(-100, 100))
    return shape
