"""Pools, windowed and global."""

from functools import partial
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define, operator, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, INT64, Array, limits
from tensorsmith.graphgen.onnx.operators._windows import (
    IMAGES,
    Axis,
    random_windows,
    sliding_axes,
    windows,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site

_GEOMETRY = ("auto_pad", "ceil_mode", "dilations", "kernel_shape", "pads", "strides")


def _axes(call: Call) -> list[Axis]:
    return sliding_axes(call.node, call.operands[0].shape[2:], call.node.get("kernel_shape"))


def _patches(x: Array, axes: list[Axis], fill: Any = 0) -> Array:
    """Shaped (batch, channels, *positions, taps)."""
    view = windows(x, axes, fill)
    return view.reshape(*view.shape[: x.ndim], prod(view.shape[x.ndim :]))


def _taps(axes: list[Axis], with_padding: bool = False) -> Array:
    """For each position, how many of its window's taps lie in the image."""
    total = np.ones((), INT64)
    for axis in axes:
        starts = np.arange(axis.count)[:, None] * axis.stride - axis.before
        taps = starts + np.arange(axis.kernel) * axis.dilation
        low, high = (-axis.before, axis.length + axis.after) if with_padding else (0, axis.length)
        total = np.multiply.outer(total, ((taps >= low) & (taps < high)).sum(1))
    return total


def has_empty_windows(call: Call) -> Masks:
    return _taps(_axes(call)) == 0


def _pooled(site: Site) -> Shape:
    batch, channels, *space = site.operand(rank=IMAGES).shape
    return [batch, channels, *(axis.count for axis in random_windows(site, space, pooling=True))]


@reads(*_GEOMETRY)
def average_pool(x: Array, call: Call, fp: Arithmetic, count_include_pad: int = 0) -> Array:
    axes = _axes(call)
    total = fp.sum(_patches(x, axes), -1, keepdims=False)
    return fp.divided(total / _taps(axes, with_padding=bool(count_include_pad)))


def overhangs(call: Call) -> Masks:
    """The windows of an average that counts padding, which ceil_mode pushes beyond the padding."""
    is_short = _taps(_axes(call), with_padding=True) < prod(call.node.get("kernel_shape"))
    return is_short & bool(call.node.get("count_include_pad"))


def _has_no_divisor(call: Call) -> Masks:
    return _taps(_axes(call), with_padding=bool(call.node.get("count_include_pad"))) == 0


AVERAGE = COMPOSITE.but(undefined=_has_no_divisor)


@operator("AveragePool", average_pool, AVERAGE, weight=3, family="pool")
def _average_pool(site: Site) -> Shape:
    site.flag("count_include_pad")
    return _pooled(site)


def norm(x: Array, p: float, axis: Any, fp: Arithmetic, keepdims: bool = True) -> Array:
    total = fp.sum(fp.approximated(np.abs(x) ** p), axis, keepdims)
    y = total ** (1 / p)
    return fp.approximated(y, lambda: y * np.abs(np.log(y)) / 4)  # 1 / p is rounded too


@reads(*_GEOMETRY)
def lp_pool(x: Array, p: float, call: Call, fp: Arithmetic) -> Array:
    return norm(_patches(x, _axes(call)), p, -1, fp, keepdims=False)


@operator("LpPool", lp_pool, COMPOSITE, weight=1.5, family="pool")
def _lp_pool(site: Site) -> Shape:
    site.option("p", 1, 2, 3, 5)
    return _pooled(site)


def _lowest(x: Array) -> float:
    return -np.inf if x.dtype == FLOAT64 else limits(x.dtype)[0]


@reads(*_GEOMETRY)
def max_pool(x: Array, call: Call, storage_order: int = 0) -> Any:
    axes = _axes(call)
    patches = _patches(x, axes, _lowest(x))
    if len(call.node.outputs) == 1:
        return patches.max(-1)
    space = x.shape[2:]
    within = np.arange(prod(space)).reshape(space, order="F" if storage_order else "C")
    planes = np.arange(prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * len(space))
    positions = _patches(planes * within.size + within, axes, -1)
    winners = np.take_along_axis(positions, patches.argmax(-1, keepdims=True), -1)
    return patches.max(-1), winners[..., 0]


def _tied_maxima(low: Call, high: Call) -> Masks:
    """ONNX does not say which of two equal elements gives the index."""
    if len(low.node.outputs) == 1:
        return None
    lows, highs = (_patches(c.operands[0], _axes(c), _lowest(c.operands[0])) for c in (low, high))
    return None, (highs >= lows.max(-1, keepdims=True)).sum(-1) > 1


def _max_pool_undefined(call: Call) -> Masks:
    empty, tied = has_empty_windows(call), _tied_maxima(call, call)
    return empty if tied is None else (empty, empty | tied[1])


def _reaches_its_windows(call: Call, poisoned: Any) -> Masks:
    return _patches(poisoned[0], _axes(call)).any(-1)


_MAXIMUM = MOVED.but(undefined=_max_pool_undefined, steps=_tied_maxima, reach=_reaches_its_windows)


@operator("MaxPool", max_pool, _MAXIMUM.but(smooth=True), weight=3, family="pool")
def _max_pool(site: Site) -> tuple[Shape, ...]:
    shape = _pooled(site)
    if site.opset < 8 or site.chance(0.7):
        return (shape,)
    site.flag("storage_order")
    return shape, shape


def _space(x: Array) -> tuple[int, ...]:
    return tuple(range(2, x.ndim))


def _global(site: Site) -> Shape:
    batch, channels, *space = site.operand(rank=IMAGES).shape
    site.option("p", 1, 2, 3)
    return [batch, channels, *[1] * len(space)]


_global_pool = partial(define, family="global pool")
_global_pool("GlobalAveragePool", _global, lambda x, fp: fp.mean(x, _space(x)), COMPOSITE)
_global_pool("GlobalLpPool", _global, lambda x, p, fp: norm(x, p, _space(x), fp), COMPOSITE)
_global_pool("GlobalMaxPool", _global, lambda x: x.max(_space(x), keepdims=True), MOVED)
