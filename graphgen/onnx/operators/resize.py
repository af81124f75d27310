"""Resize, and Upsample, which it replaced."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor, log2
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, INT64, Array, is_float
from tensorsmith.graphgen.onnx.operators._rules import along, largest_finite, listed
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import exactly

_CROP = "tf_crop_and_resize"


@dataclass
class _Axis:
    index: int
    length: int
    size: int
    scale: float
    source: Array  # for each element of the result, its coordinate in the operand
    stretch: float  # how much the coordinate grows from one element to the next


def _source(mode: str, length: int, size: int, scale: float, roi: Any) -> Array:
    x, width = np.arange(size, dtype=float), length * scale
    if mode == "asymmetric":
        return x / scale
    if mode == "align_corners":
        return x * (length - 1) / max(size - 1, 1)
    if mode == _CROP:
        start, end = roi
        if size == 1:
            return 0 * x + (start + end) * (length - 1) / 2
        return np.asarray((start + x * (end - start) / (size - 1)) * (length - 1))
    if mode == "tf_half_pixel_for_nn":
        return (x + 0.5) / scale
    if mode == "pytorch_half_pixel" and size == 1:
        return 0 * x
    offset = length / 2 * (1 - size / width) if mode == "half_pixel_symmetric" else 0
    return offset + (x + 0.5) / scale - 0.5


def _axes(call: Call) -> Iterator[_Axis]:
    node, shape = call.node, call.operands[0].shape
    roi, scales, sizes = call.operand(1), call.operand(2), listed(call.operand(3))
    axes = [axis % len(shape) for axis in node.get("axes") or range(len(shape))]
    lengths = [shape[axis] for axis in axes]
    policy = node.get("keep_aspect_ratio_policy", "stretch")
    if not sizes:
        scales = scales.tolist()
        sizes = [floor(np.float32(n * s)) for n, s in zip(lengths, scales, strict=True)]
    else:
        scales = [size / length for size, length in zip(sizes, lengths, strict=True)]
        if policy != "stretch":
            scales = [(min if policy == "not_larger" else max)(scales)] * len(axes)
            sizes = [floor(length * scales[0] + 0.5) for length in lengths]
    mode = node.get("coordinate_transformation_mode")
    for k, (axis, length, size, scale) in enumerate(zip(axes, lengths, sizes, scales, strict=True)):
        if abs(length * scale - size) < 1e-9:
            scale = size / length
        box = (roi[k], roi[len(axes) + k]) if mode == _CROP else (0, 1)
        if size != length or scale != 1 or box != (0, 1) or mode == "tf_half_pixel_for_nn":
            source = _source(mode, length, size, scale, box)
            stretch = source[1] - source[0] if size > 1 else 1 if "align" in mode else 1 / scale
            yield _Axis(axis, length, size, scale, source, stretch)


def cubic_weight(distance: Array, a: float) -> Array:
    d = np.abs(distance)
    inner, outer = ((a + 2) * d - (a + 3)) * d * d + 1, ((a * d - 5 * a) * d + 8 * a) * d - 4 * a
    return np.where(d <= 1, inner, np.where(d < 2, outer, 0))


_ROUND: dict[str, Any] = {
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
}


def _interpolate(x: Array, axis: _Axis, call: Call, fp: Arithmetic) -> Array:
    node = call.node
    cubic = node.get("mode") == "cubic"
    squeeze = min(axis.scale, 1) if node.get("antialias") else 1
    reach = ceil((2 if cubic else 1) / squeeze)
    taps = np.floor(axis.source)[:, None] + np.arange(1 - reach, reach + 1)
    distance = (taps - axis.source[:, None]) * squeeze
    if cubic:
        weights = cubic_weight(distance, node.get("cubic_coeff_a"))
    else:
        weights = np.maximum(1 - np.abs(distance), 0)
    if node.get("exclude_outside"):
        weights = weights * ((taps >= 0) & (taps < axis.length))
    total = weights.sum(1, keepdims=True)
    rows = np.moveaxis(x, axis.index, -1)
    picked = rows[..., taps.clip(0, axis.length - 1).astype(INT64)]
    y = (picked * (weights / np.where(total == 0, 1, total))).sum(-1)
    # A coordinate is only as exact as its size allows, and a slope can be twice the peak.
    y = fp.disturb(y, lambda: largest_finite(rows, -1) * (8 * reach + 2 * axis.length))
    return np.moveaxis(y, -1, axis.index)


def upsample(x: Array, scales: Any, mode: str) -> Array:
    if mode != "nearest" or np.any(np.asarray(scales) % 1):
        raise NotImplementedError
    for axis, scale in zip(range(x.ndim), scales, strict=True):
        x = x.repeat(int(scale), axis)
    return x


@operator("Upsample", upsample, COMPOSITE.but(structural=(1,), single=True), weight=2)
def _upsample(site: Site) -> Shape:
    """Until opset 11, the specification only says enough of whole repeats."""
    x = site.operand(rank=range(1, 5))
    scales = [site.choice((1, 2, 3)) if axis > 1 or x.rank < 3 else 1 for axis in range(x.rank)]
    site.setting("scales", [x.rank], exactly(scales))
    site.option("mode", "nearest")
    return [dim * scale for dim, scale in zip(x.shape, scales, strict=True)]


@reads("antialias", "axes", "coordinate_transformation_mode", "cubic_coeff_a", "exclude_outside")
@reads("extrapolation_value", "keep_aspect_ratio_policy", "mode", "nearest_mode")
def resize(x: Array, *settings: Any, call: Call, fp: Arithmetic) -> Array:
    node, outside = call.node, np.zeros((), bool)
    if node.opset < 11:
        return upsample(x, settings[0], node.get("mode"))
    for axis in _axes(call):
        if node.get("mode") == "nearest":
            nearest = _ROUND[node.get("nearest_mode")](axis.source.round(9))
            x = x.take(nearest.clip(0, axis.length - 1).astype(INT64), axis.index)
        else:
            x = _interpolate(1.0 * x, axis, call, fp)
        beyond = (axis.source < 0) | (axis.source > axis.length - 1)
        outside = outside | along(beyond, axis.index, x.ndim)
    if node.get("coordinate_transformation_mode") == _CROP:
        return np.where(outside, np.array(node.get("extrapolation_value")).astype(x.dtype), x)
    return x


def _undefined(call: Call) -> Masks:
    node, rank = call.node, call.operands[0].ndim
    if node.opset < 11:
        return None
    mode, mask = node.get("coordinate_transformation_mode"), np.zeros((), bool)
    for axis in _axes(call):
        source = axis.source
        # Where the scale is no power of two, a coordinate on a step may be rounded to either side.
        exact = mode != _CROP and axis.stretch > 0 and log2(axis.stretch).is_integer()
        steps = np.zeros(axis.size, bool)
        if node.get("mode") == "nearest" and not (exact and mode != "half_pixel_symmetric"):
            shifted = source + (0.5 if node.get("nearest_mode").startswith("round") else 0)
            inside = (source > 1e-3) & (source < axis.length - 1 + 1e-3)
            steps = inside & (np.abs(shifted - np.rint(shifted)) < 1e-3)
            steps |= (source != 0) & (np.abs(source) <= 1e-3)
        if mode == _CROP:
            steps |= (np.abs(source - (axis.length - 1)) < 1e-3) | (np.abs(source) < 1e-3) & (
                source != 0
            )
        mask = mask | along(steps, axis.index, rank)
    return mask


def _random_sizes(site: Site, lengths: Shape, policy: str) -> list[Dim]:
    """The `sizes` to ask for, and what comes of them."""
    asked = [site.size(1, 2 * length + 2) for length in lengths]
    if policy == "stretch":
        return [asked, asked]
    pairs = zip(site.fixed_shape(asked), site.fixed_shape(lengths), strict=True)
    size, length = (min if policy == "not_larger" else max)(
        pairs, key=lambda pair: pair[0] / pair[1]
    )
    for other in lengths:
        site.require(2 * size * other % (2 * length) != length)  # no tie to round
        site.require(2 * size * other > length)
    return [asked, [(2 * size * other + length) // (2 * length) for other in lengths]]


@operator(
    "Resize",
    resize,
    COMPOSITE.but(undefined=_undefined, structural=(1, 2, 3), single=True),
    weight=3,
)
def _resize(site: Site) -> Shape:
    if site.opset < 11:
        return _upsample(site)
    x = site.operand(rank=[4] if site.chance(0.5) else range(1, 6))
    mode = site.option("mode", "nearest", *("linear", "linear", "cubic") * is_float(x.dtype))
    transforms = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", _CROP]
    transforms += ["half_pixel_symmetric"] * (site.opset >= 19)
    transforms += ["tf_half_pixel_for_nn"] * (site.opset < 13 and mode == "nearest")
    transform = site.option("coordinate_transformation_mode", *transforms)
    if mode == "nearest":
        site.option("nearest_mode", *_ROUND)
    elif site.maybe("antialias", 0.2):
        site.attribute("antialias", 1)
    if mode == "cubic":
        site.option("cubic_coeff_a", -0.5, -0.75, -1.0, 0.0)
    if mode == "cubic" or "antialias" in site.attributes:
        site.flag("exclude_outside")
    changed = (
        site.some_axes(x.rank) if site.chance(0.2) else list(range(x.rank))[2 * (x.rank > 2) :]
    )
    axes, policy = list(range(x.rank)), "stretch"
    if site.maybe("axes", 0.35):
        site.axes(axes := site.rng.sample(changed, len(changed)), x.rank)
    if transform == _CROP:
        site.option("extrapolation_value", 0.0, 1.0, 10.0)
        starts = [site.choice((0, 0.25, -0.125)) if axis in changed else 0 for axis in axes]
        ends = [site.choice((0.625, 0.875, 1.125)) if axis in changed else 1 for axis in axes]
        site.setting("roi", [2 * len(axes)], exactly(starts + ends), FLOAT32)
    elif site.opset < 13:  # until then, an operand that is not used must be given, and empty
        site.setting("roi", [0], exactly([]), FLOAT32)
    shape, lengths = list(x.shape), [x.shape[axis] for axis in changed]
    if transform != _CROP and site.chance(0.5):
        quarters = {axis: site.choice((1, 2, 2, 3, 5, 6, 8, 8, 12)) for axis in changed}
        site.setting("scales", [len(axes)], exactly([quarters.get(a, 4) / 4 for a in axes]))
        for axis in changed:
            shape[axis] = shape[axis] * quarters[axis] // 4
            site.require(shape[axis] > 0)
        return shape
    if len(axes) == len(changed) and site.maybe("keep_aspect_ratio_policy", 0.4):
        policy = site.attribute(
            "keep_aspect_ratio_policy", site.choice(("not_larger", "not_smaller"))
        )
    asked, spelled = _random_sizes(site, lengths, policy), list(x.shape)
    for axis, size, result in zip(changed, *asked, strict=True):
        spelled[axis], shape[axis] = size, result
    if site.opset < 13:
        site.setting("scales", [0], exactly([]))
    site.integers("sizes", [spelled[axis] for axis in axes])
    return shape
