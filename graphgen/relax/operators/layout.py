"""Operators that rearrange elements. Their meaning is numpy's."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.builder import NUMBERS, Arguments, FunctionBuilder, Var, call
from tensorsmith.graphgen.relax.registry import define, operator
from tensorsmith.graphgen.relax.sizes import Size, least
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, Tracer, require, require_room

Sizes = Shape | Sequence[int]
PAD_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def sizes(shape: Sizes) -> tuple[int, ...]:
    return shape.sizes if isinstance(shape, Shape) else tuple(shape)


def _tupled(axis: Any) -> Any:
    return tuple(axis) if isinstance(axis, list) else axis


def _tile(g: Tracer, data: RelaxTensor, repeats: Any) -> RelaxTensor:
    require_room(data.array.size * np.prod(repeats, dtype=float))
    return data.moved(lambda at: np.tile(at, repeats))


def _repeat(g: Tracer, data: RelaxTensor, repeats: int, axis: int | None = None) -> RelaxTensor:
    require_room(data.array.size * repeats)
    return data.moved(lambda at: np.repeat(at, repeats, axis))


def _any(b: FunctionBuilder) -> Var:
    return b.tensor(ranks=range(1, 5))


define("flatten", lambda g, x: x.moved(np.ravel), lambda b: call(b.tensor()))
define(
    "nn.batch_flatten",
    lambda g, x: x.moved(lambda at: at.reshape(len(at), -1)),
    lambda b: call(b.tensor(ranks=range(2, 5))),
    0.3,
)
define(
    "flip",
    lambda g, data, axis: data.moved(lambda at: np.flip(at, axis)),
    lambda b: call(x := _any(b), b.axis(x)),
)
define(
    "tile",
    _tile,
    lambda b: call(b.tensor(), b.rng.choices([1, 1, 2, 3], k=b.rng.randint(1, 4))),
)
define(
    "repeat",
    _repeat,
    lambda b: call(x := _any(b), b.rng.randint(1, 3), axis=b.maybe(b.axis(x))),
)
define(
    "stack",
    lambda g, tensors, axis=0: g.moved(lambda *at: np.stack(at, axis), *tensors),
    lambda b: call((x := b.tensor(), b.like(x.dtype, x.shape))[: b.choice(1, 2, 2)], b.axis(x, 1)),
)


@operator("reshape", weight=3)
def reshape(g: Tracer, x: RelaxTensor, shape: Sizes) -> RelaxTensor:
    return x.moved(lambda at: at.reshape(sizes(shape)))


@reshape.rule
def _reshape(b: FunctionBuilder) -> Arguments:
    x = b.tensor()
    shape = b.choice(x.shape, b.rng.sample(x.shape, x.rank))[:]
    at = b.rng.randint(0, x.rank)
    shape[at : at + 2] = [prod(shape[at : at + 2])]
    if isinstance(last := shape[-1], int) and last % 2 == 0 and b.chance(0.5):
        shape[-1:] = [2, last // 2]
    if b.chance(0.3):
        shape[b.rng.randrange(len(shape))] = -1
    return call(x, tuple(shape))


@operator("permute_dims", weight=3)
def permute_dims(g: Tracer, x: RelaxTensor, axes: list[int] | None = None) -> RelaxTensor:
    return x.moved(lambda at: at.transpose(axes))


@permute_dims.rule
def _permute_dims(b: FunctionBuilder) -> Arguments:
    x = _any(b)
    order = [axis - x.rank * b.chance(0.2) for axis in b.rng.sample(range(x.rank), x.rank)]
    return call(x, axes=b.choice(order, order, None))


@operator("expand_dims")
def expand_dims(g: Tracer, x: RelaxTensor, axis: Any) -> RelaxTensor:
    return x.moved(lambda at: np.expand_dims(at, _tupled(axis)))


@expand_dims.rule
def _expand_dims(b: FunctionBuilder) -> Arguments:
    x = b.tensor()
    return call(x, b.choice(b.axis(x, 1), [b.axis(x, 2), b.axis(x, 2)]))


@operator("squeeze")
def squeeze(g: Tracer, x: RelaxTensor, axis: Any = None) -> RelaxTensor:
    return x.moved(lambda at: np.squeeze(at, _tupled(axis)))


@squeeze.rule
def _squeeze(b: FunctionBuilder) -> Arguments:
    x = _any(b)
    ones = [axis for axis in b.axes(x) if x.shape[axis] == 1]
    require(ones)
    return call(x, axis=b.choice(ones, None if not b.n else ones))


@operator("concat", weight=2)
def concat(g: Tracer, tensors: Sequence[RelaxTensor], axis: int = 0) -> RelaxTensor:
    return g.moved(lambda *at: np.concatenate(at, axis), *tensors)


@concat.rule
def _concat(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := _any(b))
    others = (b.like(x.dtype, resized(x, axis, b.size())) for _ in range(b.choice(0, 1, 1, 2)))
    parts = [x, *others]
    return call(tuple(b.rng.sample(parts, len(parts))), axis)


def resized(x: Var, axis: int, size: Size) -> list[Size]:
    return [size if place == axis % x.rank else own for place, own in enumerate(x.shape)]


@operator("split")
def split(g: Tracer, x: RelaxTensor, indices_or_sections: Any, axis: int = 0) -> list[RelaxTensor]:
    length, cuts = x.shape[axis], indices_or_sections
    if isinstance(cuts, int):
        cuts = [-(-length // cuts) * part for part in range(1, cuts)]
    require(cuts and cuts == sorted(cuts) and cuts[0] > 0 and cuts[-1] < length)
    parts = np.split(np.arange(length), cuts)
    return [g.Gather(x, part, axis=axis) for part in parts]


@split.rule
def _split(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := _any(b))
    cuts = sorted({b.rng.randint(1, least(x.shape[axis])) for _ in range(2)})
    return call(x, b.choice(2, 3, cuts, cuts), axis)


@operator("broadcast_to")
def broadcast_to(g: Tracer, x: RelaxTensor, shape: Sizes) -> RelaxTensor:
    return x.moved(lambda at: np.broadcast_to(at, sizes(shape)))


@broadcast_to.rule
def _broadcast_to(b: FunctionBuilder) -> Arguments:
    x = b.tensor()
    shape = [b.size() if size == 1 else size for size in [1] * b.rng.randint(0, 1) + x.shape]
    return call(x, tuple(shape))


@operator("collapse_sum_to", weight=0.5)
def collapse_sum_to(g: Tracer, data: RelaxTensor, shape: Sizes) -> RelaxTensor:
    padded = (1,) * (data.rank - len(sizes(shape))) + sizes(shape)
    require(np.broadcast_shapes(padded, data.shape) == data.shape)
    axes = [axis for axis, size in enumerate(padded) if size == 1]
    return g.Reshape(g.ReduceSum(data, axes, noop_with_empty_axes=1), list(sizes(shape)))


@collapse_sum_to.rule
def _collapse_sum_to(b: FunctionBuilder) -> Arguments:
    x = b.tensor(NUMBERS, range(1, 5))
    return call(x, tuple(b.choice(1, size) for size in x.shape[b.rng.randint(0, x.rank) :]))


@operator("nn.pad")
def pad(
    g: Tracer,
    data: RelaxTensor,
    pad_width: list[int],
    pad_mode: str = "constant",
    pad_value: Any = 0.0,
) -> RelaxTensor:
    widths = np.reshape(pad_width, (data.rank, 2))
    require_room(np.prod(widths.sum(1) + data.shape, dtype=float))
    if pad_mode != "constant":
        require((widths.max(1) < data.shape).all(), "it pads by more than there is")
        return data.moved(lambda at: np.pad(at, widths, PAD_MODES[pad_mode]))  # type: ignore[call-overload]
    filler = g.constant(pad_value, data.dtype)
    return g.moved(lambda at, its: np.pad(at, widths, constant_values=its), data, filler)


@pad.rule
def _pad(b: FunctionBuilder) -> Arguments:
    x, mode = b.tensor(NUMBERS, range(1, 5)), b.maybe(*PAD_MODES)
    most = [min(2, least(size) - 1) if mode else 2 for size in x.shape]
    widths = [b.rng.randint(0, each) for each in most for _ in range(2)]
    return call(x, widths, pad_mode=mode, pad_value=None if mode else b.maybe(1.0, 3.0))


@operator("nn.pixel_shuffle", weight=0.2)
def pixel_shuffle(g: Tracer, data: RelaxTensor, upscale_factor: int) -> RelaxTensor:
    *batch, channels, height, width = data.shape
    y = g.Reshape(data, [-1, channels, height, width])
    y = g.DepthToSpace(y, blocksize=upscale_factor, mode="CRD")
    return g.Reshape(y, [*batch, *y.shape[1:]])


@pixel_shuffle.rule
def _pixel_shuffle(b: FunctionBuilder) -> Arguments:
    x, factor = b.tensor(ranks=(3, 4)), b.rng.randint(1, 3)
    return call(b.like(x.dtype, resized(x, -3, factor**2 * b.choice(1, 2))), factor)


def _triangle_rule(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(ranks=range(2, 5)), k=b.choice(None, -2, -1, 1, 3, b.n))


define("tril", lambda g, x, k=0: g.Trilu(x, g.constant(k), upper=0), _triangle_rule, 0.5)
define("triu", lambda g, x, k=0: g.Trilu(x, g.constant(k), upper=1), _triangle_rule, 0.5)


@operator("meshgrid", weight=0.5)
def meshgrid(g: Tracer, tensors: Sequence[RelaxTensor], indexing: Any = "ij") -> list[RelaxTensor]:
    require_room(prod(x.array.size for x in tensors))
    grids = np.meshgrid(*(np.arange(x.array.size) for x in tensors), indexing=indexing)
    return [g.Gather(x, grid) for x, grid in zip(tensors, grids, strict=True)]


@meshgrid.rule
def _meshgrid(b: FunctionBuilder) -> Arguments:
    x = b.tensor(ranks=[1])
    others = (b.like(x.dtype, [b.size()]) for _ in range(b.rng.randint(1, 2)))
    return call((x, *others), indexing=b.maybe("xy"))
