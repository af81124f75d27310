"""Quantise and dequantise, around the operators that have integer kernels."""

from typing import Any, NamedTuple

import numpy as np

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import (
    BOOL,
    FLOAT16,
    FLOAT32,
    INT4,
    INT8,
    INT16,
    INT32,
    UINT4,
    UINT8,
    UINT16,
    DType,
    to_code,
)
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.values import MODERATE, between

SCALED = (FLOAT32, FLOAT32, FLOAT16)
MOVERS = ("MaxPool", "Reshape", "Transpose", "Squeeze", "Unsqueeze", "Slice", "Gather", "Flatten")
MORE_MOVERS = ("Expand", "Tile", "Split", "Resize", "DepthToSpace", "ReduceMax", "ReduceMin", "Abs")
KERNELS = ("AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax", "ArgMax", "Pad")


class Grid(NamedTuple):
    """A scale and a zero point."""

    scale: Any
    zero: Any
    dtype: DType
    settings: dict[str, int]

    def quantise(self, g: Composer, x: Expression) -> Expression:
        return g.QuantizeLinear(x, *self._operands(g), **self.settings)

    def dequantise(self, g: Composer, q: Expression) -> Expression:
        return g.DequantizeLinear(q, *self._operands(g), **self.settings)

    def round(self, g: Composer, x: Expression) -> Expression:
        return self.dequantise(g, self.quantise(g, x))

    def _operands(self, g: Composer) -> list[Expression]:
        zero = [] if self.zero is None else [g.constant(self.zero, self.dtype)]
        return [g.constant(self.scale), *zero]


def _grid(g: Composer, dtype: DType | None = None, coarseness: float = 1) -> Grid:
    dtype = dtype or g.choice(UINT8, UINT8, UINT8, INT8, INT8, *[INT16, UINT16] * (g.opset >= 21))
    scale = coarseness * g.choice(2**-5, 2**-4, 0.02, 0.037, 0.11)
    middle = 128 if dtype.kind == "u" else 0
    zero = g.choice(middle, middle, middle + 9, middle - 128, middle - 100)
    return Grid(scale, None if dtype == UINT8 and g.chance(0.07) else zero, dtype, {})


def _weights(g: Composer, shape: list[int], axis: int) -> tuple[Expression, Any]:
    """Dequantised constants, and their scale. They keep to 7 bits, as x86 kernels need."""
    dtype = g.choice(INT8, INT8, UINT8)
    zero = 0 if dtype == INT8 else g.choice(0, 30)
    grid = Grid(0.03, zero, dtype, {})
    if g.chance(0.4):
        scales = g.builder.data.uniform(0.01, 0.05, shape[axis]).astype(FLOAT32)
        grid = Grid(scales, [zero] * shape[axis], dtype, {"axis": axis})
    steps = g.weights(*shape, dtype=dtype, domain=between(-30 * (dtype == INT8), 30))
    return grid.dequantise(g, steps), grid.scale


def _bias(g: Composer, count: int, scale: Any) -> Expression:
    """Integer kernels take its scale to be the product of the other two."""
    if g.chance(0.3):
        return g.weights(count)
    steps = g.weights(count, dtype=INT32, domain=between(-500, 500))
    return g.DequantizeLinear(steps, np.float32(scale), **({"axis": 0} if np.ndim(scale) else {}))


def _finish(g: Composer, grid: Grid, y: Expression) -> Expression:
    if y.dtype != g.dtype:
        return y
    y = g.random(g.choice("Relu", "Clip"), y) if g.chance(0.2) else y
    return grid.round(g, y) if g.chance(0.6) else grid.quantise(g, y)


@pattern(rank=range(1, 5), dtypes=SCALED, domain=MODERATE, weight=4)
def quantised_operator(g: Composer, x: Expression) -> Expression:
    grid = _grid(g)
    op = g.choice(*MOVERS, *MORE_MOVERS, *KERNELS, *KERNELS)
    after = grid if op not in KERNELS and g.chance(0.7) else _grid(g, grid.dtype)
    return _finish(g, after, g.random(op, grid.round(g, x)))


@pattern(rank=range(1, 5), dtypes=SCALED, domain=MODERATE, weight=2)
def quantised_pair(g: Composer, x: Expression) -> Expression:
    grid = _grid(g)
    a, b = grid.round(g, x), _grid(g, grid.dtype).round(g, g.operand(*x.shape))
    y = g.choice(
        lambda: a + b,
        lambda: a * b,
        lambda: g.Concat(a, b, axis=g.axis(x)),
        lambda: g.Where(g.input(*x.shape, dtype=BOOL), a, b),
        lambda: g.Where(g.input(*x.shape, dtype=BOOL), a, g.weights()),
    )()
    return _finish(g, _grid(g, grid.dtype), y)


@pattern(rank=range(2, 5), dtypes=SCALED, domain=MODERATE, weight=3)
def quantised_layer(g: Composer, x: Expression) -> Expression:
    grid, count = _grid(g), g.size(9)
    rounded = grid.round(g, x)
    if x.rank > 2 and g.chance(0.7):
        kernel = [g.size(min(3, length)) for length in x.shape[2:]]
        weights, scale = _weights(g, [count, x.shape[1], *kernel], 0)
        bias = _bias(g, count, scale * grid.scale) if g.chance(0.6) else None
        y = g.Conv(rounded, weights, *filter(None, [bias]))
    else:
        weights, scale = _weights(g, [x.shape[-1], count], 1)
        if x.rank == 2 and g.chance(0.6):
            factors = {"alpha": g.choice(1.0, 1.0, 0.5), "beta": g.choice(1.0, 1.0, 2.0)}
            y = g.Gemm(rounded, weights, _bias(g, count, scale * grid.scale), **factors)
        else:
            y = rounded @ weights
    return _finish(g, _grid(g, grid.dtype, coarseness=4), y) if g.chance(0.8) else y


@pattern(dtypes=SCALED, domain=MODERATE, weight=1.5)
def requantised(g: Composer, x: Expression) -> Expression:
    first = _grid(g)
    second = first if g.chance(0.3) else _grid(g, first.dtype if g.chance(0.8) else None)
    return second.round(g, first.round(g, x))


@pattern(dtypes=SCALED, domain=MODERATE, weight=1.5)
def clamp_and_quantise(g: Composer, x: Expression) -> Expression:
    grid = _grid(g)
    if g.chance(0.5):
        return grid.round(g, g.Relu(x))
    steps = np.array([np.iinfo(grid.dtype).min, np.iinfo(grid.dtype).max]) - (grid.zero or 0)
    return grid.round(g, g.Clip(x, *(steps * grid.scale).tolist()))


@pattern(rank=range(1, 5), dtypes=SCALED, domain=MODERATE, weight=1.5)
def moved_before_quantising(g: Composer, x: Expression) -> Expression:
    """The rounding may be copied to the other side of a node that only moves elements."""
    grid = _grid(g)
    if g.chance(0.5):
        return grid.quantise(g, g.random(g.choice(*MOVERS), x))
    shared = grid.round(g, x)
    g.random(g.choice(*MOVERS), shared)
    return g.follow(shared)


@pattern(rank=range(1, 4), dtypes=[FLOAT32], weight=2)
def integer_product(g: Composer, x: Expression) -> Expression:
    """As dynamic quantisation writes a MatMul."""
    count, dtype = g.size(9), g.choice(INT8, UINT8)
    if g.chance(0.6):
        steps, scale, zero = g.several("DynamicQuantizeLinear", 3, x)
    else:
        steps, scale = g.input(*x.shape, dtype=UINT8), g.constant(0.05)
        zero = g.weights(dtype=UINT8)
    columns = [count] if g.chance(0.4) else []
    weights = g.weights(x.shape[-1], count, dtype=dtype, domain=between(-30, 30))
    total = g.MatMulInteger(steps, weights, zero, g.weights(*columns, dtype=dtype))
    y = g.Cast(total, to=to_code(FLOAT32)) * (
        scale * g.weights(*columns, domain=between(0.01, 0.1))
    )
    return y + g.bias(y) if g.chance(0.5) else y


@pattern(
    shape=lambda g: [*[g.size(3)] * g.choice(0, 1), g.size(5), g.choice(16, 32, 40, 64)], weight=2
)
def low_bit_layer(g: Composer, x: Expression) -> Expression:
    """Weights of a few bits with a scale for each block, as language models are deployed."""
    if g.chance(0.3):
        y = g.random("MatMulNBits", x)
    else:
        dtype, size, count = g.choice(INT4, UINT4, INT8, UINT8), g.choice(16, 16, 32), g.size(9)
        codes = g.weights(x.shape[-1], count, dtype=dtype, domain=between(-8, 15))
        blocks = [-(-x.shape[-1] // size), count]
        grid = [g.weights(*blocks, domain=between(0.01, 0.2))]
        grid += [g.weights(*blocks, dtype=dtype, domain=between(-8, 15))] * g.choice(0, 1)
        y = x @ g.DequantizeLinear(codes, *grid, axis=0, block_size=size)
    return y + g.bias(y) if g.chance(0.6) else y
