"""Operators of detection models: regions, boxes, and sampling at learned offsets."""

from math import ceil
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, Call, Masks, Reach
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import INT64, Array
from tensorsmith.graphgen.onnx.operators._rules import along, largest_finite
from tensorsmith.graphgen.onnx.operators._windows import (
    Axis,
    axes_of,
    random_steps,
    random_windows,
    state_pads,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Custom, Domain, between, exactly


def _bin_weights(start: float, end: float, bins: int, length: int, call: Call) -> Array:
    """Along one axis: the share that each bin of a region takes of each pixel."""
    node = call.node
    is_centred = node.get("coordinate_transformation_mode") == "half_pixel"
    start, end = (at * node.get("spatial_scale") - 0.5 * is_centred for at in (start, end))
    width = (end - start if is_centred else max(end - start, 1)) / bins
    samples = node.get("sampling_ratio") or ceil(width)
    at = start + (np.arange(bins)[:, None] + (np.arange(samples) + 0.5) / max(samples, 1)) * width
    shares = np.maximum(1 - np.abs(at.clip(0, length - 1)[..., None] - np.arange(length)), 0)
    is_inside = (at >= -1) & (at <= length)
    return np.asarray((shares * is_inside[..., None]).sum(1) / max(samples, 1))


@reads("coordinate_transformation_mode", "mode", "output_height", "output_width")
@reads("sampling_ratio", "spatial_scale")
def roi_align(x: Array, rois: Array, batches: Array, call: Call, fp: Arithmetic) -> Array:
    if call.node.get("mode") != "avg":
        raise NotImplementedError
    height, width = call.node.get("output_height"), call.node.get("output_width")
    y = np.zeros((len(rois), x.shape[1], height, width))
    for number, (left, top, right, bottom) in enumerate(rois.tolist()):
        rows = _bin_weights(top, bottom, height, x.shape[2], call)
        columns = _bin_weights(left, right, width, x.shape[3], call)
        y[number] = rows @ x[batches[number]] @ columns.T
    return fp.disturb(y, lambda: largest_finite(x, (2, 3))[batches] * (16 + 4 * sum(x.shape[2:])))


def _boxes(height: int, width: int, steps: int) -> Custom:
    """Corners as x, y, x, y, on a grid of so many steps to a pixel."""

    def make(rng: np.random.Generator, shape: Any) -> Array:
        limits = steps * np.array([width, height])
        first = rng.integers(0, limits, (*shape[:-1], 2))
        return np.concatenate([first, rng.integers(first + 1, limits + 1)], -1) / steps

    return Custom(make=make)


@operator("RoiAlign", roi_align, COMPOSITE.but(single=True, structural=(1, 2)), weight=1.5)
def _roi_align(site: Site) -> Shape:
    """The specification does not say what `mode=max` takes the maximum of."""
    batch, channels, *space = site.operand(rank=[4]).shape
    count, (height, width) = site.size(1, 3), map(site.at_most, space)
    site.option("spatial_scale", 1.0, 0.5, 0.25)
    site.option("sampling_ratio", 0, 1, 2, 3)
    site.option("coordinate_transformation_mode", "half_pixel", "output_half_pixel")
    site.setting("rois", [count, 4], _boxes(height, width, 4))
    site.setting("batch_indices", [count], between(0, site.at_most(batch) - 1))
    sizes = [site.attribute(name, site.size(1, 4)) for name in ("output_height", "output_width")]
    return [count, channels, *sizes]


def _has_tied_scores(call: Call) -> Masks:
    return bool((np.diff(np.sort(call.operands[1], -1)) == 0).any())


_SELECTING = MOVED.but(
    reach=Reach.EVERYWHERE, structural=(0, 1, 2, 3, 4), undefined=_has_tied_scores
)


@operator("NonMaxSuppression", None, _SELECTING, weight=0.3)
def _non_max_suppression(site: Site) -> Shape:
    """No overlap of these boxes, and no score, equals a threshold."""
    batch, classes, count = site.size(1, 2), site.size(1, 3), site.size(1, 9)
    boxes = between(1, 4) if site.flag("center_point_box") else _boxes(6, 6, 1)
    scores = Custom(make=lambda rng, shape: rng.random(shape).argsort(-1) / 8)
    site.operand(shape=[batch, count, 4], domain=boxes)
    site.operand(shape=[batch, classes, count], domain=scores)
    shape = site.choice(([], [1]))
    site.setting("max_output_boxes_per_class", shape, exactly(site.choice((1, 2, 3, 100))))
    if site.maybe("iou_threshold", 0.8):
        site.setting("iou_threshold", shape, exactly(site.choice((0.11, 0.37, 0.63))))
    if site.maybe("score_threshold"):
        site.setting("score_threshold", shape, exactly(site.choice((-0.1, 0.2, 0.4))))
    return [site.context.symbols.data_dependent(), 3]


def _bilinear(x: Array, rows: Array, columns: Array) -> Array:
    """Each channel at coordinates of its own, with zeros around the image."""
    batch, channel = (along(np.arange(x.shape[axis]), axis, rows.ndim) for axis in (0, 1))
    # These keep a NaN. For a place outside the image, a kernel may weigh any pixel by zero.
    y = 0 * (rows + columns) + (0 * x).sum((2, 3))[batch, channel]
    rows, columns = np.nan_to_num(rows), np.nan_to_num(columns)
    for row in (np.floor(rows), np.floor(rows) + 1):
        for column in (np.floor(columns), np.floor(columns) + 1):
            i, j = row.clip(0, x.shape[2] - 1), column.clip(0, x.shape[3] - 1)
            share = (1 - abs(row - rows)) * (1 - abs(column - columns)) * (i == row) * (j == column)
            y = y + share * x[batch, channel, i.astype(INT64), j.astype(INT64)]
    return np.asarray(y)


@reads("dilations", "group", "kernel_shape", "offset_group", "pads", "strides")
def deform_conv(x: Array, w: Array, offsets: Array, *_: Any, call: Call, fp: Arithmetic) -> Array:
    if x.ndim != 4:
        raise NotImplementedError
    node, bias, mask = call.node, call.operand(3), call.operand(4)
    (batch, channels), groups = x.shape[:2], node.get("offset_group")
    axes = axes_of(node, x.shape[2:], w.shape[2:])
    counts = [axis.count for axis in axes]

    def by_channel(values: Array, *inner: int) -> Array:
        grouped = values.reshape(batch, groups, *w.shape[2:], *inner, *counts)
        return grouped.repeat(channels // groups, 1)

    shifts = np.moveaxis(by_channel(offsets, 2), 4, 0)
    rows, columns = (
        shifts[k]
        + along(np.arange(axis.kernel) * axis.dilation, 2 + k, 6)
        + along(np.arange(axis.count) * axis.stride - axis.before, 4 + k, 6)
        for k, axis in enumerate(axes)
    )
    factors = 1 if mask is None else by_channel(mask)
    reach = 16 + 2 * sum(x.shape[2:])  # the error of a coordinate, times the steepest slope
    taps = fp.disturb(
        _bilinear(x, rows, columns) * factors,
        lambda: reach * largest_finite(x, (2, 3))[..., None, None] * np.abs(factors),
    )
    filters = w.reshape(node.get("group"), len(w) // node.get("group"), -1)
    y = fp.matmul(filters, taps.reshape(batch, len(filters), filters.shape[2], -1))
    y = y.reshape(batch, len(w), *counts)
    return y if bias is None else fp.add(y, along(bias, 1, 4))


@operator("DeformConv", deform_conv, COMPOSITE.but(single=True), weight=1.5, window_operand=1)
def _deform_conv(site: Site) -> Shape:
    batch, channels, *space = site.operand(rank=[4]).shape
    group, offset_group = (
        site.attribute(name, site.divisor_of(channels)) if site.maybe(name, 0.4) else 1
        for name in ("group", "offset_group")
    )
    filters, (high, wide) = group * site.size(1, 3), random_windows(site, space)
    site.operand(shape=[filters, channels // group, high.kernel, wide.kernel])
    taps, positions = offset_group * high.kernel * wide.kernel, [high.count, wide.count]
    site.operand(shape=[batch, 2 * taps, *positions], domain=Domain(-3, 3))
    site.optional_operand("B", shape=[filters])
    site.optional_operand("mask", shape=[batch, taps, *positions], domain=Domain(0, 1))
    return [batch, filters, *positions]


@reads("kernel_shape", "pads", "strides")
def max_unpool(x: Array, indices: Array, shape: Any = None, *, call: Call) -> Array:
    if shape is not None:
        raise NotImplementedError
    axes = axes_of(call.node, x.shape[2:], call.node.get("kernel_shape"))
    y = np.zeros((*x.shape[:2], *map(_unpooled_size, axes)), x.dtype)
    y.reshape(-1)[indices] = x
    return y


def _unpooled_size(axis: Axis) -> Any:
    return (axis.length - 1) * axis.stride + axis.kernel - axis.before - axis.after


def _writes_twice(call: Call) -> Masks:
    return len(np.unique(call.operands[1])) < call.operands[1].size


@operator("MaxUnpool", max_unpool, MOVED.but(undefined=_writes_twice), weight=0.8)
def _max_unpool(site: Site) -> Shape:
    """Runtimes disagree on what `output_shape` means for the indices, and the text does not say."""
    batch, channels, *space = site.fixed_shape(site.operand(rank=(3, 4, 5)).shape)
    strides = random_steps(site, "strides", len(space), 0.8)
    kernel = site.attribute("kernel_shape", [site.choice((1, 2, 2, 3)) for _ in space])
    axes = [Axis(*row) for row in zip(space, kernel, strides, strict=True)]
    if site.maybe("pads", 0.3):
        for axis in axes:
            axis.before, axis.after = (site.choice(range(axis.kernel)) for _ in range(2))
        state_pads(site, axes)
    sizes = [_unpooled_size(axis) for axis in axes]
    plane, taken = int(np.prod(sizes)), int(np.prod(space))
    site.require(min(sizes) > 0 and plane >= taken)

    def distinct(rng: np.random.Generator, shape: Any) -> Array:
        within = np.sort(rng.random((batch * channels, plane)).argsort(1)[:, :taken])
        return within + plane * np.arange(batch * channels)[:, None]

    site.require(batch * channels * plane <= site.context.budget)
    site.operand(shape=[batch, channels, *space], domain=Custom(make=distinct))
    return [batch, channels, *sizes]
