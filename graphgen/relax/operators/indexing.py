"""Slices, gathers and scatters. An index is negative only where Relax says what that means."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.builder import (
    FLOATS,
    NUMBERS,
    Arguments,
    FunctionBuilder,
    Var,
    call,
)
from tensorsmith.graphgen.relax.operators.layout import resized
from tensorsmith.graphgen.relax.registry import operator
from tensorsmith.graphgen.relax.sizes import Size, least
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require, require_room

REDUCTIONS = ("update", "add", "mul", "max", "min")


def _positions(indices: RelaxTensor) -> Any:
    require(
        indices.dtype.kind == "i" and indices.elements.min(initial=0) >= 0, "an index is negative"
    )
    return indices.elements


def _any(b: FunctionBuilder) -> Var:
    return b.tensor(ranks=range(1, 5))


def _bounds(b: FunctionBuilder, size: Size) -> tuple[Size, Size, int]:
    step, length = b.choice(1, 1, 1, 2, 3, -1, -2), least(size)
    low = b.rng.randrange(length)
    high: Size = b.choice(b.rng.randint(low + 1, length), size, 100, -1)
    low = b.choice(low, low, low - length, -100)
    return (low, high, step) if step > 0 else (high, low, step)


@operator("strided_slice", weight=3)
def strided_slice(
    g: Tracer,
    x: RelaxTensor,
    axes: list[int],
    begin: Any,
    end: Any,
    strides: Any = None,
    assume_inbound: bool = False,
) -> RelaxTensor:
    slices = [slice(None)] * x.rank
    for axis, *bounds in zip(axes, begin, end, strides or [1] * len(axes), strict=True):
        is_inside = all(0 <= bound <= x.shape[axis] for bound in bounds[:2])
        require(is_inside or not assume_inbound, "a bound is outside the tensor")
        slices[axis] = slice(*bounds)
    return x.moved(lambda at: at[tuple(slices)])


@strided_slice.rule
def _strided_slice(b: FunctionBuilder) -> Arguments:
    axes = b.axes(x := _any(b))
    begin, end, steps = map(list, zip(*(_bounds(b, x.shape[axis]) for axis in axes), strict=True))
    return call(x, axes, begin, end, strides=None if set(steps) == {1} else steps)


@operator("dynamic_strided_slice")
def dynamic_strided_slice(g: Tracer, x: RelaxTensor, *bounds: RelaxTensor) -> RelaxTensor:
    lists = (each.elements.tolist() for each in bounds)
    return strided_slice.meaning(g, x, list(range(x.rank)), *lists)


@dynamic_strided_slice.rule
def _dynamic_strided_slice(b: FunctionBuilder) -> Var:
    x = _any(b)
    columns = zip(*(_bounds(b, least(size)) for size in x.shape), strict=True)
    bounds = [b.new("int64", [x.rank], lambda _, its=its: its) for its in columns]  # type: ignore[misc]
    return b.cast(b.text("dynamic_strided_slice", call(x, *bounds)))


@operator("slice_scatter")
def slice_scatter(
    g: Tracer, x: RelaxTensor, src: RelaxTensor, start: int, end: int, step: int, axis: int = 0
) -> RelaxTensor:
    def scattered(at: Any, its: Any) -> Any:
        view = np.moveaxis(at, axis, 0)[start:end:step]
        require(view.shape == np.moveaxis(its, axis, 0).shape)
        view[...] = np.moveaxis(its, axis, 0)
        return at

    return g.moved(scattered, x, src)


@slice_scatter.rule
def _slice_scatter(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := _any(b))
    start = b.rng.randrange(length := least(x.shape[axis]))
    end, step = b.rng.randint(start + 1, length), b.choice(1, 1, 2, 3)
    source = b.like(x.dtype, resized(x, axis, len(range(start, end, step))))
    return call(x, source, start, end, step, axis)


@operator("take", weight=2)
def take(
    g: Tracer, x: RelaxTensor, indices: RelaxTensor, axis: Any = None, mode: Any = "fast"
) -> RelaxTensor:
    require(axis is not None or x.rank == 1)
    if mode == "fast":
        return g.Gather(x, _positions(indices), axis=axis or 0)
    return x.moved(lambda at: np.take(at, indices.elements, axis, mode=mode))


@take.rule
def _take(b: FunctionBuilder) -> Arguments:
    axis, mode = b.axis(x := _any(b)), b.maybe("wrap", "clip")
    shape = [b.size() for _ in range(b.rng.randint(0, 2))]
    indices = b.indices(shape, 20, -20) if mode else b.indices(shape, least(x.shape[axis]))
    return call(x, indices, axis=b.maybe(axis) if x.rank == 1 else axis, mode=mode)


@operator("gather_elements")
def gather_elements(
    g: Tracer, data: RelaxTensor, indices: RelaxTensor, axis: int = 0
) -> RelaxTensor:
    return g.GatherElements(data, _positions(indices), axis=axis)


@gather_elements.rule
def _gather_elements(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := _any(b))
    return call(x, b.indices(resized(x, axis, b.size()), least(x.shape[axis])), axis)


def _coordinates(b: FunctionBuilder, leading: Sequence[Size], ends: Sequence[Size]) -> Var:
    def values(shape: tuple[int, ...]) -> Any:
        return b.data.integers(0, [*map(least, ends)], shape)

    return b.new("int64", [*leading, len(ends)], values)


@operator("gather_nd")
def gather_nd(
    g: Tracer, data: RelaxTensor, indices: RelaxTensor, batch_dims: int = 0
) -> RelaxTensor:
    return g.GatherND(data, _positions(indices), batch_dims=batch_dims)


@gather_nd.rule
def _gather_nd(b: FunctionBuilder) -> Arguments:
    x = _any(b)
    batch = b.choice(0, b.rng.randrange(x.rank))
    leading = [*x.shape[:batch], *[b.size()] * b.choice(0, 1, 1)]
    indices = _coordinates(b, leading, x.shape[batch : b.rng.randint(batch + 1, x.rank)])
    return call(x, indices, batch_dims=batch or None)


@operator("index_tensor")
def index_tensor(g: Tracer, data: RelaxTensor, indices: Sequence[RelaxTensor]) -> RelaxTensor:
    return data.moved(lambda at: at[tuple(map(_positions, indices))])


@index_tensor.rule
def _index_tensor(b: FunctionBuilder) -> Arguments:
    x, shape = _any(b), [b.size() for _ in range(b.rng.randint(1, 2))]
    indexed = x.shape[: b.rng.randint(1, x.rank)]
    return call(x, tuple(b.indices([b.choice(n, n, 1) for n in shape], least(e)) for e in indexed))


def _named(reduction: str) -> str:
    require(reduction in REDUCTIONS)
    return reduction.replace("update", "none")


@operator("index_put")
def index_put(
    g: Tracer,
    data: RelaxTensor,
    indices: Sequence[RelaxTensor],
    values: RelaxTensor,
    accumulate: bool = False,
) -> RelaxTensor:
    where = np.stack([*map(_positions, indices)], -1)
    return g.ScatterND(data, where, values, reduction="add" if accumulate else "none")


@index_put.rule
def _index_put(b: FunctionBuilder) -> Arguments:
    x, count = b.tensor(NUMBERS, range(1, 4)), b.rng.randint(1, 4)
    indices = tuple(b.indices([count], least(size)) for size in x.shape)
    return call(x, indices, b.like(x.dtype, [count]), accumulate=b.maybe(True))


@operator("scatter_elements")
def scatter_elements(
    g: Tracer,
    data: RelaxTensor,
    indices: RelaxTensor,
    updates: RelaxTensor,
    axis: int = 0,
    reduction: str = "update",
) -> RelaxTensor:
    where = _positions(indices)
    return g.ScatterElements(data, where, updates, axis=axis, reduction=_named(reduction))


@scatter_elements.rule
def _scatter_elements(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := b.tensor(NUMBERS, range(1, 4)))
    indices = b.indices(resized(x, axis, b.choice(1, 1, 2, 3)), least(x.shape[axis]))
    return call(x, indices, b.like(x.dtype, indices.shape), axis, b.choice(*REDUCTIONS))


@operator("scatter_nd")
def scatter_nd(
    g: Tracer,
    data: RelaxTensor,
    indices: RelaxTensor,
    updates: RelaxTensor,
    reduction: str = "update",
) -> RelaxTensor:
    return g.ScatterND(data, _positions(indices), updates, reduction=_named(reduction))


@scatter_nd.rule
def _scatter_nd(b: FunctionBuilder) -> Arguments:
    x, count = b.tensor(NUMBERS, range(1, 4)), b.rng.randint(1, 3)
    indices = _coordinates(b, [count], x.shape[: (depth := b.rng.randint(1, x.rank))])
    return call(x, indices, b.like(x.dtype, [count, *x.shape[depth:]]), b.choice(*REDUCTIONS))


@operator("one_hot", weight=0.5)
def one_hot(
    g: Tracer, indices: RelaxTensor, on: RelaxTensor, off: RelaxTensor, depth: int, axis: int = -1
) -> Any:
    require_room(indices.array.size * depth)
    is_on = np.moveaxis(_positions(indices)[..., None] == np.arange(depth), -1, axis)
    return g.Where(g.constant(is_on, "bool"), on, off)


@one_hot.rule
def _one_hot(b: FunctionBuilder) -> Arguments:
    depth, kind = b.rng.randint(1, 5), b.dtype((*FLOATS, "int32", "int64"))
    indices = b.indices([b.size() for _ in range(b.rng.randint(1, 2))], depth + 1)
    on, off = (Var(f"T.{kind}({value})") for value in (b.choice(1, 3), b.choice(0, -1)))
    return call(indices, on, off, depth, b.choice(-1, *range(indices.rank + 1)))


@operator("unique", weight=0.3)
def unique(g: Tracer, x: RelaxTensor) -> RelaxTensor:
    return g.constant(np.unique(x.elements), x.dtype)


@operator("nonzero", weight=0.3)
def nonzero(g: Tracer, x: RelaxTensor) -> RelaxTensor:
    return g.constant(np.nonzero(x.elements))


@unique.rule
def _unique(b: FunctionBuilder) -> Var:
    return b.cast(b.text("unique", call(b.tensor(NUMBERS, range(1, 3)))))


@nonzero.rule
def _nonzero(b: FunctionBuilder) -> Var:
    return b.cast(b.text("nonzero", call(b.tensor(ranks=range(1, 4)))))
