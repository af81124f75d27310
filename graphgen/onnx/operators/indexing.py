"""Operators that read or write at positions given by a tensor."""

from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED, SUMMED, Call, Masks, jumps
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import INT32, INT64, Array
from tensorsmith.graphgen.onnx.operators._rules import along
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site, from_rank, replaced
from tensorsmith.graphgen.onnx.values import ANY, Custom, Domain, between, exactly


def gather(x: Array, indices: Array, axis: int) -> Array:
    positions = np.arange(x.shape[axis])[indices]  # `take` checks no bounds if x is empty
    return np.asarray(x.take(positions, axis))


@operator("Gather", gather, MOVED, weight=2.5, self_checking=True, parallel=True)
def _gather(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    rank = min(site.choice((0, 1, 1, 1, 2, 2, 3)), MAX_RANK + 1 - x.rank)
    shape = [0 if site.chance(0.02) else None for _ in range(rank)]
    indices = site.operand(shape=shape, domain=site.indices(x.shape[axis]))
    return replaced(x.shape, axis, *indices.shape)


def _element_positions(indices: Array, axis: int) -> tuple[Array, ...]:
    grid: list[Array] = list(np.indices(indices.shape, sparse=True))
    grid[axis] = indices
    return tuple(grid)


def _within(site: Site, shape: Shape, axis: int, length: Any) -> Shape:
    """A shape for indices that lies inside `shape` on every other axis."""
    return replaced([d if site.chance(0.8) else site.size(1, d) for d in shape], axis, length)


@operator(
    "GatherElements",
    lambda x, indices, axis: x[_element_positions(indices, axis)],
    MOVED,
    parallel=True,
)
def _gather_elements(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    shape = _within(site, x.shape, axis, None)
    return site.operand(shape=shape, domain=site.indices(x.shape[axis])).shape


def gather_nd(x: Array, indices: Array, batch_dims: int = 0) -> Array:
    batches = np.indices(indices.shape[:-1], sparse=True)[:batch_dims]
    return x[(*batches, *np.moveaxis(indices, -1, 0))]


def _coordinates(sizes: list[int], distinct: bool, negative: bool) -> Custom:
    def make(rng: np.random.Generator, shape: Any) -> Array:
        flat = rng.choice(prod(sizes), prod(shape[:-1]), replace=not distinct)
        points = np.stack(np.unravel_index(flat, sizes), -1)
        return points - negative * rng.integers(0, 2, points.shape) * np.array(sizes)

    return Custom(make=make)


@operator("GatherND", gather_nd, MOVED, parallel=True)
def _gather_nd(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    batch = site.option("batch_dims", *range(min(x.rank, 3))) or 0
    depth = site.rng.randint(1, x.rank - batch)
    sizes = [site.at_most(dim) for dim in x.shape[batch : batch + depth]]
    leading = [*x.shape[:batch], *(site.size() for _ in range(site.choice((0, 1, 1, 2))))]
    site.operand(shape=[*leading, depth], domain=_coordinates(sizes, False, site.chance(0.3)))
    return [*leading, *x.shape[batch + depth :]]


_COMBINE = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


@reads("axis", "reduction")
def scatter(x: Array, indices: Array, updates: Array, call: Call, fp: Arithmetic) -> Array:
    where, reduction = _positions(call), call.node.get("reduction", "none")

    def combined(start: Array, terms: Array) -> Array:
        y = start.copy()
        _COMBINE[reduction].at(y, where, terms)
        return y

    if reduction == "none":
        y = x.copy()
        y[where] = updates[()]  # or one string would be stored as an array
        return y
    if reduction not in _COMBINE:
        raise NotImplementedError
    y = combined(x, updates)
    if reduction == "add":
        terms = _most_writes(x, where) + 1
        return fp.summed(y, lambda: combined(np.abs(x), np.abs(updates)), terms)
    if reduction == "mul":
        return fp.disturb(
            y,
            lambda: 2 * _most_writes(x, where) * np.abs(y),
            lambda: combined(np.maximum(np.abs(x), 1), np.maximum(np.abs(updates), 1)),
        )
    return y


def _writes(x: Array, where: Any) -> Array:
    counts = np.zeros(x.shape, INT32)
    np.add.at(counts, where, 1)
    return counts


def _most_writes(x: Array, where: Any) -> int:
    return int(_writes(x, where).max(initial=0))


def _positions(call: Call) -> Any:
    indices = call.operands[1]
    if call.node.op == "ScatterND":
        return tuple(np.moveaxis(indices, -1, 0))
    return _element_positions(indices, call.node.get("axis"))


def _written_twice(call: Call) -> Masks:
    overwrites = call.node.get("reduction", "none") == "none"
    return overwrites and _writes(call.operands[0], _positions(call)) > 1


_SCATTER = SUMMED.but(undefined=_written_twice)


def _overwrites(site: Site, dtype: Any) -> bool:
    """Chooses the reduction, and says whether indices must therefore be distinct."""
    reductions = ["none", "add", "mul", *["max", "min"] * (site.opset >= 18)]
    reduction = site.option("reduction", *reductions) if dtype.kind not in "bO" else None
    return reduction in (None, "none") and not site.context.options.undefined


@operator("Scatter", scatter, _SCATTER)
@operator("ScatterElements", scatter, _SCATTER, strings=True, parallel=True)
def _scatter_elements(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    reach = site.at_most(x.shape[axis])
    overwrites = _overwrites(site, x.dtype)
    shape = _within(site, x.shape, axis, site.size(1, reach if overwrites else None))
    is_backward = site.counts_backward and site.chance(0.3)

    def distinct(rng: np.random.Generator, shape: Any) -> Array:
        order = rng.random(replaced(shape, axis, reach)).argsort(axis)
        return order.take(range(shape[axis]), axis) - is_backward * reach

    site.require(not (is_backward and overwrites) or x.shape[axis] == reach)
    domain = Custom(make=distinct) if overwrites else site.indices(x.shape[axis])
    site.operand(shape=shape, domain=domain)
    site.operand(shape=shape)
    return x.shape


@operator("ScatterND", scatter, _SCATTER, strings=True, parallel=True)
def _scatter_nd(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    depth = site.rng.randint(1, x.rank)
    sizes = [site.at_most(dim) for dim in x.shape[:depth]]
    leading = [site.size() for _ in range(site.choice((0, 1, 1, 1, 2)))]
    distinct = _overwrites(site, x.dtype)
    site.require(not distinct or prod(leading) <= prod(sizes))
    site.operand(shape=[*leading, depth], domain=_coordinates(sizes, distinct, site.chance(0.3)))
    site.operand(shape=[*leading, *x.shape[depth:]])
    return x.shape


def tensor_scatter(x: Array, update: Array, starts: Any = None, *, axis: int, mode: str) -> Array:
    starts = np.zeros(len(x), INT64) if starts is None else starts
    positions = along(starts, 0, x.ndim) + along(np.arange(update.shape[axis]), axis, x.ndim)
    positions = positions % x.shape[axis] if mode == "circular" else positions
    np.put_along_axis(y := x.copy(), positions, update, axis)
    return y


@operator("TensorScatter", tensor_scatter, MOVED, weight=1.5)
def _tensor_scatter(site: Site) -> Shape:
    x = site.operand(rank=from_rank(2))
    axis = site.axis(x.rank)
    site.require(axis > 0)
    room = site.at_most(x.shape[axis])
    length = site.rng.randint(1, room)
    site.operand(shape=replaced(x.shape, axis, length))
    last = room - 1 if site.option("mode", "linear", "circular") == "circular" else room - length
    site.optional_operand("write_indices", shape=[x.shape[0]], domain=between(0, last))
    return x.shape


def one_hot(indices: Array, depth: Array, values: Array, axis: int) -> Array:
    count = int(depth.item())
    whole = indices if indices.dtype.kind == "u" else indices.astype(INT64)
    whole = np.expand_dims(np.where(whole < 0, whole + np.array(count, whole.dtype), whole), axis)
    return np.where(whole == along(np.arange(count), axis, whole.ndim), values[1], values[0])


@operator("OneHot", one_hot, MOVED.but(structural=(0, 1)), parallel=True)
def _one_hot(site: Site) -> Shape:
    depth = site.rng.randint(1, 9) if site.chance(0.85) else site.choice((16, 33))
    dtype = (INT32, INT64) if site.chance(0.7) else None
    domain = Domain(-12 if site.counts_backward else 0, 12)
    x = site.operand(rank=range(1, MAX_RANK), dtype=dtype, domain=domain)
    site.setting("depth", [1] if site.chance(0.3) else [], exactly(depth), INT64 if dtype else None)
    site.setting("values", [2], exactly([0, 1]) if site.chance(0.4) else ANY, site.result_dtype())
    axis = site.axis(x.rank + 1)
    return [*x.shape[:axis], depth, *x.shape[axis:]]


def compress(x: Array, condition: Array, axis: int | None = None) -> Array:
    return np.compress(condition, x, axis)


@operator("Compress", compress, MOVED, weight=0.6, parallel=True)
def _compress(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank) if site.chance(0.8) else None
    length = prod(x.shape) if axis is None else x.shape[axis]
    site.operand(shape=[length if site.chance(0.8) else site.size(1, length)])
    kept = site.context.symbols.data_dependent()
    return [kept] if axis is None else replaced(x.shape, axis, kept)


def non_zero(x: Array) -> Array:
    return np.array(np.nonzero(x), INT64) if x.ndim else np.zeros((0, int(x != 0)), INT64)


@operator(
    "NonZero",
    non_zero,
    MOVED.but(structural=(0,), steps=jumps(np.sign)),
    weight=0.6,
    strings=False,
    parallel=True,
)
def _non_zero(site: Site) -> Shape:
    return [site.operand(rank=from_rank(1)).rank, site.context.symbols.data_dependent()]
