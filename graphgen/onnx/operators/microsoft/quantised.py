"""The QLinear family: dequantise, one operator, and quantise again."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import Kernel, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, INT8, INT16, UINT8, Array
from tensorsmith.graphgen.onnx.operators._windows import IMAGES, random_windows
from tensorsmith.graphgen.onnx.operators.activations import leaky_relu, sigmoid
from tensorsmith.graphgen.onnx.operators.linear import matmul_shapes
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.pooling import AVERAGE, average_pool
from tensorsmith.graphgen.onnx.operators.quantisation import (
    REQUANTISED,
    WEIGHTS,
    ZERO_POINTS,
    matmul_integer,
    random_scale,
    to_steps,
    zero_points,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, replaced
from tensorsmith.graphgen.onnx.values import Domain, between, exactly


def _signature(name: str, tensors: str) -> str:
    """Each tensor has a scale and a zero point. The last is the result."""
    parts = [f"{x}: Q, {x}_scale: float32, {x}_zero_point: Q" for x in tensors]
    return f"{name}({', '.join(parts).replace(f'{tensors[-1]}: Q, ', '')}) -> ({tensors[-1]}: Q)"


def _real(x: Array, scale: Array, zero: Any, fp: Arithmetic) -> Array:
    """It may be computed as x * scale - zero_point * scale."""
    x, zero = x.astype(FLOAT64), 0.0 if zero is None else zero.astype(FLOAT64)
    return fp.summed((x - zero) * scale, lambda: (np.abs(x) + np.abs(zero)) * scale, 2)


def _requantising(count: int, function: Callable[..., Array]) -> Kernel:
    """`function` takes the call, the arithmetic, and so many dequantised tensors."""

    def kernel(*operands: Any, call: Call, fp: Arithmetic) -> Array:
        *given, scale, zero = map(call.operand, range(3 * count + 2))
        reals = (_real(*given[at : at + 3], fp) for at in range(0, len(given), 3))  # type: ignore[call-arg]
        return _steps(function(call, fp, *reals) / scale, zero, call, fp)

    return kernel


def _steps(real: Array, zero: Any, call: Call, fp: Arithmetic) -> Array:
    """The zero point may be added before the rounding, which then sends a tie the other way."""
    zero = 0.0 if zero is None else zero.astype(FLOAT64)
    return to_steps(fp.disturb(real, lambda: 4 * np.abs(zero)), zero, call.result_dtypes[0], fp)


def _random_grids(site: Site, tensors: str, may_lack_zero: bool = False) -> None:
    for name in tensors:
        random_scale(site, f"{name}_scale", [])
        if not may_lack_zero or site.maybe(f"{name}_zero_point", 0.8):
            site.setting(f"{name}_zero_point", [], zero_points(site, site.types["Q"]))


def _binary(site: Site) -> Shape:
    shape = site.broadcast_operand(site.operand().shape, "B")
    _random_grids(site, "ABC", may_lack_zero=True)
    return shape


def _unary(site: Site) -> Shape:
    shape = site.operand().shape
    site.option("alpha", 0.1, 0.5, 2.0)
    _random_grids(site, "XY", may_lack_zero=True)
    return shape


_ADD = _requantising(2, lambda call, fp, a, b: fp.add(a, b))
_MUL = _requantising(2, lambda call, fp, a, b: fp.rounded(a * b))
_SIGMOID = _requantising(1, lambda call, fp, x: fp.approximated(sigmoid(x), lambda: 1))
_LEAKY = reads("alpha")(_requantising(1, lambda call, fp, x: leaky_relu(x, call.node.get("alpha"))))
microsoft(_signature("QLinearAdd", "ABC"), _ADD, REQUANTISED, weight=2)(_binary)
microsoft(_signature("QLinearMul", "ABC"), _MUL, REQUANTISED, weight=2)(_binary)
microsoft(_signature("QLinearSigmoid", "XY"), _SIGMOID, REQUANTISED)(_unary)
microsoft(_signature("QLinearLeakyRelu", "XY"), _LEAKY, REQUANTISED, {"alpha": 0.01})(_unary)


def channels_first(call: Call) -> Call:
    x = call.operands[0]
    return call.on([np.moveaxis(x, -1, 1) if call.node.get("channels_last") else x])


def _pooling(pool: Callable[[Call, Arithmetic], Array]) -> Kernel:
    def function(call: Call, fp: Arithmetic, x: Array) -> Array:
        y = pool(channels_first(call.on([x])), fp)
        return np.moveaxis(y, 1, -1) if call.node.get("channels_last") else y

    return reads(*_WINDOWS)(_requantising(1, function))


def _mean(call: Call, fp: Arithmetic) -> Array:
    return fp.mean(call.operands[0], tuple(range(2, call.operands[0].ndim)))


def _average(call: Call, fp: Arithmetic) -> Array:
    return average_pool(call.operands[0], call, fp, call.node.get("count_include_pad"))


def _has_no_divisor(call: Call) -> bool:
    assert AVERAGE.undefined
    return bool(np.any(AVERAGE.undefined(channels_first(call))))


_WINDOWS: dict[str, Any] = dict.fromkeys(("channels_last", "ceil_mode", "count_include_pad"), 0)
_WINDOWS |= {"auto_pad": "NOTSET", **dict.fromkeys(("kernel_shape", "pads", "strides"), list[int])}


@microsoft(
    _signature("QLinearGlobalAveragePool", "XY"),
    _pooling(_mean),
    REQUANTISED,
    {"channels_last": 0},
    weight=2,
)
@microsoft(
    _signature("QLinearAveragePool", "XY"),
    _pooling(_average),
    REQUANTISED.but(undefined=_has_no_divisor),
    _WINDOWS,
    weight=3,
)
def _pool(site: Site) -> Shape:
    batch, *sizes = site.operand(rank=IMAGES).shape
    channels = sizes.pop(-1 if (is_last := site.flag("channels_last")) else 0)
    counts = [1] * len(sizes)
    if site.schema.has("kernel_shape"):
        site.flag("count_include_pad")
        counts = [axis.count for axis in random_windows(site, sizes, pooling=True)]
    _random_grids(site, "XY")
    return [batch, *counts, channels] if is_last else [batch, channels, *counts]


def qlinear_where(condition: Array, *operands: Any, call: Call, fp: Arithmetic) -> Array:
    x, y, (scale, zero) = _real(*operands[:3], fp), _real(*operands[3:6], fp), operands[6:]  # type: ignore[call-arg]
    return _steps((np.where(condition, x, y) + 0 * condition) / scale, zero, call, fp)


@microsoft(
    _signature("QLinearWhere", "XYZ").replace("(", "(condition: bool, ", 1),
    qlinear_where,
    REQUANTISED,
)
def _where(site: Site) -> Shape:
    shape = site.broadcast_operand(site.operand("X").shape, "Y")
    _random_grids(site, "XYZ")
    return site.broadcast_operand(shape, "condition")


def qlinear_concat(scale: Array, zero: Array, *given: Any, axis: int, call: Call, fp: Any) -> Array:
    reals = [_real(*given[at : at + 3], fp) for at in range(0, len(given), 3)]  # type: ignore[call-arg]
    return _steps(np.concatenate(reals, axis) / scale, zero, call, fp)


@microsoft(
    """QLinearConcat(Y_scale: float32, Y_zero_point: Q, A: Q, A_scale: float32, A_zero_point: Q,
    B: Q, B_scale: float32, B_zero_point: Q) -> (Y: Q)""",
    qlinear_concat,
    REQUANTISED,
    {"axis": int},
)
def _concat(site: Site) -> Shape:
    a = site.operand("A", rank=range(1, 5))
    axis = site.axis(a.rank)
    b = site.operand("B", shape=replaced(a.shape, axis, None))
    _random_grids(site, "ABY")
    return replaced(a.shape, axis, a.shape[axis] + b.shape[axis])


@reads("alpha", "transA", "transB")
def qgemm(*operands: Any, call: Call, fp: Arithmetic) -> Array:
    a, a_scale, a_zero, b, b_scale, b_zero, c, y_scale, y_zero = map(call.operand, range(9))
    if y_zero is None:
        raise NotImplementedError
    a, b = (x.T if call.node.get(flag) else x for x, flag in ((a, "transA"), (b, "transB")))
    total = matmul_integer(a, b, a_zero, b_zero) + (0 if c is None else c)
    real = fp.divided(total * call.node.get("alpha") * a_scale * b_scale / y_scale)
    return _steps(real, y_zero, call, fp)


def _weight_dtypes(site: Site) -> Any:
    """ONNX Runtime has no kernels for signed activations with unsigned weights."""
    return INT8 if site.types["Q"] == INT8 else None


@microsoft(
    """QGemm(A: Q, a_scale: float32, a_zero_point: Q, B: W, b_scale: float32, b_zero_point: W,
    C: int32, y_scale: float32, y_zero_point: R) -> (Y: R)""",
    qgemm,
    REQUANTISED,
    {"alpha": 1.0, "transA": 0, "transB": 0},
    {"W": (UINT8, INT8), "R": (UINT8, INT8)},
    weight=3,
)
def _qgemm(site: Site) -> Shape:
    a = site.operand(rank=[2])
    rows, inner = a.shape[:: -1 if site.flag("transA") else 1]
    columns = site.size()
    shape = [inner, columns][:: -1 if site.flag("transB") else 1]
    site.operand("B", shape=shape, dtype=_weight_dtypes(site), domain=WEIGHTS)
    site.types["R"], each = a.dtype, site.choice(([], [columns]))
    _random_grids(site, "ay")
    random_scale(site, "b_scale", each)
    site.setting("b_zero_point", each, exactly(site.choice((0, 1, 5))))
    if site.maybe("C"):
        site.broadcast_operand([rows, columns], "C", grows=False, domain=between(-100, 100))
    site.option("alpha", 0.5, 2.0)
    return [rows, columns]


def matmul_integer_to_float(*operands: Any, call: Call, fp: Arithmetic) -> Array:
    a, b, a_scale, b_scale, a_zero, b_zero, bias = map(call.operand, range(7))
    y = fp.divided(matmul_integer(a, b, a_zero, b_zero) * a_scale * b_scale)
    return y if bias is None else fp.add(y, bias)


@microsoft(
    """MatMulIntegerToFloat(A: Q, B: W, a_scale: float32, b_scale: float32, a_zero_point: Q,
    b_zero_point: W, bias: float32) -> (Y: float32)""",
    matmul_integer_to_float,
    COMPOSITE.but(structural=()),
    types={"W": (UINT8, INT8)},
    weight=2,
)
def _matmul_integer_to_float(site: Site) -> Shape:
    *rows, inner = site.operand(rank=range(2, 5)).shape
    columns = site.size()
    site.operand(shape=[inner, columns], dtype=_weight_dtypes(site), domain=WEIGHTS)
    each = site.choice(([], [columns]))
    for name, shape in (("a", []), ("b", each)):
        random_scale(site, f"{name}_scale", shape)
        if site.maybe(f"{name}_zero_point"):
            site.setting(f"{name}_zero_point", shape, ZERO_POINTS)
    site.optional_operand("bias", shape=[columns])
    return [*rows, columns]


@microsoft(
    "MatMulInteger16(A: S, B: S) -> (Y: int32)",
    matmul_integer,
    MOVED.but(structural=()),
    types={"S": (INT16,)},
)
def _matmul_integer16(site: Site) -> Shape:
    return matmul_shapes(site, weights=Domain(-300, 300))
