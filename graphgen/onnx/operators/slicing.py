"""Operators that cut, join, pad or repeat."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED, Call
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import INT64, STRING, Array
from tensorsmith.graphgen.onnx.operators._rules import listed
from tensorsmith.graphgen.onnx.shapes.sizes import (
    Dim,
    Shape,
    ceil_div,
    choose,
    maximum,
    minimum,
    same,
)
from tensorsmith.graphgen.onnx.site import ANY_RANK, MAX_RANK, Site, from_rank, replaced
from tensorsmith.graphgen.onnx.values import ANY

_STEPS = (*(1, 1, 2, 3, -1, -1, -2) * 4, 7, -5, 2**31 - 1, -(2**31))
_REPEATING: dict[str, Any] = {"list_lengths": ANY_RANK, "expands": True, "parallel": True}


@operator(
    "Concat",
    lambda *xs, axis=1: np.concatenate(xs, axis),
    MOVED,
    weight=3,
    self_checking=True,
    parallel=True,
)
def _concat(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1), empty=True)
    axis = site.axis(x.rank)
    total = x.shape[axis]
    for _ in range(site.choice((0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 8))):
        length = 0 if site.chance(0.03) else None
        total = total + site.operand(shape=replaced(x.shape, axis, length)).shape[axis]
    if site.chance(0.5):
        site.rng.shuffle(site.operands)
    return replaced(x.shape, axis, total)


def split(x: Array, split: Any = None, *, axis: int, call: Call, num_outputs: int = 0) -> Any:
    count, length = len(call.node.outputs), x.shape[axis]
    sizes = listed(split) or [ceil_div(length, count)] * count
    if split is not None and sum(sizes) != length:
        raise ValueError(f"the parts {sizes} do not add up to {length}")
    return np.split(x, np.cumsum(sizes)[:-1], axis)


@operator("Split", split, MOVED, weight=1.5)
def _split(site: Site) -> tuple[Shape, ...]:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    length, count = x.shape[axis], site.choice((1, 2, 2, 2, 2, 3, 3, 3, 4, 7))
    if site.chance(0.6):
        sizes: list[Dim] = []
        for left in range(count - 1, 0, -1):
            sizes.append(0 if site.chance(0.03) else site.size(1, length - sum(sizes) - left))
        sizes.append(site.settle(length - sum(sizes)))
        site.integers("split", sizes)
    elif site.schema.has("num_outputs"):
        part = ceil_div(length, site.attribute("num_outputs", count))
        sizes = [*[part] * (count - 1), length - part * (count - 1)]
        site.require(sizes[-1] > 0)
    else:
        sizes = [site.multiple(length, count)] * count
    return tuple(replaced(x.shape, axis, size) for size in sizes)


def _clamped(position: Dim, length: Dim, low: Dim, high: Dim) -> Dim:
    return maximum(minimum(choose(position < 0, position + length, position), high), low)


def _slice_bounds(start: Dim, end: Dim, step: int, length: Dim) -> tuple[Dim, Dim]:
    if step > 0:
        return _clamped(start, length, 0, length), _clamped(end, length, 0, length)
    return _clamped(start, length, 0, length - 1), _clamped(end, length, -1, length - 1)


def slice_(x: Array, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Array:
    starts, ends = listed(starts), listed(ends)
    index = [slice(None)] * x.ndim
    axes, steps = listed(axes) or range(len(starts)), listed(steps) or [1] * len(starts)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        start, end = _slice_bounds(start, end, step, x.shape[axis])
        index[axis] = slice(start, None if end < 0 else end, step)
    return x[tuple(index)]


def _slice_ends(site: Site, length: Dim, step: int, farthest: int) -> tuple[Dim, Dim]:
    """A start and an end with something between them, spelled in any of the legal ways."""
    if step < 0:  # the mirror image of a forward slice
        start, end = _slice_ends(site, length, -step, farthest)
        return -1 - start, -1 - end
    start = first = 0 if site.chance(0.3) else site.size(0, length - 1)
    if site.chance(0.25):
        start = -site.size(1, length + 1)
        first = maximum(start + length, 0)
    luck = site.rng.random()
    if luck < 0.5:
        return start, site.size(first + (luck > 0.01), length + (1 if luck < 0.45 else 1000))
    return start, farthest if luck < 0.85 else -site.size(1, length - first - 1)


@operator("Slice", slice_, MOVED, weight=3, list_lengths=ANY_RANK)
def _slice(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    named = site.chance(0.85)
    axes = site.some_axes(x.rank) if named else list(range(x.rank))
    has_steps = site.schema.has("steps") and site.chance(0.6)
    steps = [site.choice(_STEPS) for _ in axes] if has_steps else None
    dtypes = site.schema.allowed.get("Tind", ())
    wide = site.types.setdefault("Tind", site.choice(dtypes + (INT64,) * 3))
    shape, starts, ends = list(x.shape), [], []
    for axis, step in zip(axes, steps or [1] * len(axes), strict=True):
        start, end = _slice_ends(site, shape[axis], step, int(np.iinfo(wide).max))
        starts.append(start)
        ends.append(end)
        start, end = _slice_bounds(start, end, step, shape[axis])
        shape[axis] = maximum(ceil_div((end - start) * (1 if step > 0 else -1), abs(step)), 0)
    site.integers("starts", starts)
    site.integers("ends", ends)
    if named:
        site.axes(axes, x.rank)
    if steps:
        site.integers("steps", steps)
    return shape


def pad(
    x: Array, pads: Any, fill: Any = None, axes: Any = None, *, mode: str, value: float = 0
) -> Array:
    pads, axes = listed(pads), listed(axes) or range(x.ndim)
    if len(pads) != 2 * len(axes):
        raise ValueError(f"{len(pads)} pads were given for {len(axes)} axes")
    widths, kept = [(0, 0)] * x.ndim, [slice(None)] * x.ndim
    for axis, before, after in zip(axes, pads, pads[len(axes) :], strict=False):
        widths[axis] = (max(before, 0), max(after, 0))
        kept[axis] = slice(max(-before, 0), after if after < 0 else None)
    if mode != "constant":
        return np.pad(x[tuple(kept)], widths, mode)  # type: ignore[call-overload]
    fill = fill.item() if fill is not None else "" if x.dtype == STRING else value
    y = np.full([n + sum(width) for n, width in zip(x.shape, widths, strict=True)], fill, x.dtype)
    y[tuple(slice(width[0], width[0] + n) for n, width in zip(x.shape, widths, strict=True))] = x
    return y[tuple(kept)]


@operator("Pad", pad, MOVED, weight=2)
def _pad(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    mode = site.option("mode", "constant", "reflect", "edge", *["wrap"] * (site.opset >= 19))
    named = site.maybe("axes")
    axes = site.some_axes(x.rank) if named else list(range(x.rank))
    shape, pads = list(x.shape), []
    for axis in axes:
        length = shape[axis]
        if site.chance(0.2 if named else 0.4):
            before = after = 0
        elif mode == "constant":  # the others do not say whether cropping comes first
            before, after = (site.size(site.choice((0, 0, 0, 0, -1, -3)), 4) for _ in range(2))
            site.require(length + minimum(before, 0) + minimum(after, 0) > 0)
        else:
            widest = site.choice((3, 3, 9))  # nothing says what a second reflection is
            widest = minimum(widest, length - 1) if mode == "reflect" else widest
            before, after = site.size(0, widest), site.size(0, widest)
        pads.append((before, after))
        shape[axis] = length + before + after
    site.integers("pads", [pair[side] for side in (0, 1) for pair in pads])
    for name in ("constant_value", "value") if mode == "constant" else ():
        if site.maybe(name):
            site.setting(name, [], ANY)
    if named:
        site.types["Tind"] = INT64  # ONNX's shape inference cannot read the int32 that it allows
        site.axes(axes, x.rank)
    return shape


def center_crop_pad(x: Array, shape: Array, axes: Any = None) -> Array:
    axes = listed(axes) or list(range(x.ndim))
    growth = [size - x.shape[axis] for axis, size in zip(axes, listed(shape), strict=True)]
    before = [int(extra / 2) for extra in growth]
    after = [extra - first for extra, first in zip(growth, before, strict=True)]
    return pad(x, before + after, axes=axes, mode="constant")


@operator("CenterCropPad", center_crop_pad, MOVED, strings=False)
def _center_crop_pad(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axes = list(range(x.rank))
    if site.chance(0.7):
        site.axes(axes := site.some_axes(x.rank), x.rank)
    shape = [site.size() if axis in axes else dim for axis, dim in enumerate(x.shape)]
    site.integers("shape", [shape[axis] for axis in axes])
    return shape


@operator("Tile", lambda x, repeats: np.tile(x, listed(repeats)), MOVED, **_REPEATING)
def _tile(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1), empty=True)
    repeats = [1 if site.chance(0.4) else site.size(int(site.chance(0.97)), 3) for _ in x.shape]
    site.integers("repeats", repeats)
    return [
        0 if same(times, 0) else dim * times for dim, times in zip(x.shape, repeats, strict=True)
    ]


def expand(x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, listed(shape))).copy()


def _any_size(site: Site) -> Dim:
    return 0 if site.chance(0.02) else site.size()


@operator("Expand", expand, MOVED, weight=1.5, takes_shape=True, **_REPEATING)
def _expand(site: Site) -> Shape:
    x = site.operand(empty=True)
    added = [site.size(1, 4) for _ in range(min(site.choice((0, 0, 1, 2)), MAX_RANK - x.rank))]
    shape = [*added, *(_any_size(site) if same(dim, 1) else dim for dim in x.shape)]
    spelled = [
        1 if same(a, b) and site.chance(0.4) else a
        for a, b in zip(shape[len(added) :], x.shape, strict=True)
    ]
    while not added and spelled and same(spelled[0], 1) and site.chance(0.5):
        del spelled[0]
    site.integers("shape", [*added, *spelled])
    return shape


def trilu(x: Array, k: Any = None, *, upper: int) -> Array:
    rows, columns = x.shape[-2:]
    diagonal = np.arange(columns) - np.arange(rows)[:, None]
    offset = 0 if k is None else k.item()
    return np.where(diagonal >= offset if upper else diagonal <= offset, x, np.zeros((), x.dtype))


@operator("Trilu", trilu, MOVED, strings=False)
def _trilu(site: Site) -> Shape:
    x = site.operand(rank=from_rank(2), empty=True)
    site.flag("upper")
    if site.maybe("k", 0.7):
        reach = site.choice((3, 3, 3, 7, 70))
        site.integers(
            "k", site.choice((-(2**40), 2**40)) if site.chance(0.04) else site.size(-reach, reach)
        )
    return x.shape
