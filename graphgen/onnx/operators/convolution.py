"""Convolutions."""

from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Call, accumulating
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators._rules import along, listed
from tensorsmith.graphgen.onnx.operators._windows import (
    IMAGES,
    Axis,
    axes_of,
    random_steps,
    random_windows,
    region,
    sliding_axes,
    state_pads,
    windows,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, minimum
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import ANY, Domain

GEOMETRY = ("auto_pad", "dilations", "group", "kernel_shape", "pads", "strides")
_LAYER: dict[str, Any] = {"window_operand": 1, "absorbs_scales": True}


def convolve(node: Node, x: Array, w: Array) -> Array:
    batch, channels, *space = x.shape
    group, rank = node.get("group"), len(space)
    if channels != group * w.shape[1]:
        raise ValueError(f"{channels} channels do not fit weights of shape {w.shape}")
    patches = np.moveaxis(windows(x, sliding_axes(node, space, w.shape[2:])), 1, rank + 1)
    positions = patches.shape[1 : rank + 1]
    patches = patches.reshape(batch, prod(positions), group, prod(w.shape[1:]))
    y = w.reshape(group, len(w) // group, -1) @ patches.transpose(0, 2, 3, 1)
    return y.reshape(batch, len(w), *positions)


@reads(*GEOMETRY)
def conv(x: Array, w: Array, b: Array | None = None, *, call: Call) -> Array:
    y = convolve(call.node, x, w)
    return y if b is None else y + along(b, 1, y.ndim)


def conv_shapes(site: Site, weights: str, domain: Domain = ANY) -> Shape:
    """An image and its weights, for the plain and the quantised convolutions."""
    batch, channels, *space = site.operand(rank=IMAGES).shape
    group = site.attribute("group", site.divisor_of(channels)) if site.chance(0.4) else 1
    filters = group * (site.size() if group == 1 else site.size(1, 3))
    axes = random_windows(site, space)
    shape = [filters, channels // group, *(axis.kernel for axis in axes)]
    site.operand(weights, shape=shape, domain=domain)
    return [batch, filters, *(axis.count for axis in axes)]


_FILTERED = accumulating(lambda call: prod(call.operands[1].shape[1:]) + 1)


@operator("Conv", conv, _FILTERED, weight=4, **_LAYER)
def _conv(site: Site) -> Shape:
    shape = conv_shapes(site, "W")
    site.optional_operand("B", shape=[shape[1]])
    return shape


def _spread(patches: Array, axes: list[Axis], sizes: list[int]) -> Array:
    """The transpose of `windows`: adds up patches shaped (batch, channels, *kernel, *positions)."""
    counts = patches.shape[2 + len(axes) :]
    spans = [
        max((count - 1) * axis.stride + axis.extent, axis.before + size)
        for axis, count, size in zip(axes, counts, sizes, strict=True)
    ]
    y = np.zeros((*patches.shape[:2], *spans), patches.dtype)
    for offset in np.ndindex(*(axis.kernel for axis in axes)):
        where = (
            slice(k * axis.dilation, k * axis.dilation + (count - 1) * axis.stride + 1, axis.stride)
            for axis, k, count in zip(axes, offset, counts, strict=True)
        )
        y[region(where)] += patches[(slice(None), slice(None), *offset)]
    return y[region(slice(a.before, a.before + n) for a, n in zip(axes, sizes, strict=True))]


def _unpadded_size(axis: Axis, output_padding: Dim) -> Dim:
    return (axis.length - 1) * axis.stride + axis.extent + output_padding


@reads(*GEOMETRY, "output_padding", "output_shape")
def conv_transpose(x: Array, w: Array, b: Array | None = None, *, call: Call) -> Array:
    node, (batch, channels, *space) = call.node, x.shape
    group, auto_pad = node.get("group"), node.get("auto_pad")
    axes, sizes = axes_of(node, space, w.shape[2:]), []
    asked = node.get("output_shape", [None] * len(axes))[-len(axes) :]
    extras = node.get("output_padding", [0] * len(axes))
    for axis, size, extra in zip(axes, asked, extras, strict=True):
        full = _unpadded_size(axis, extra)
        if size is None and auto_pad.startswith("SAME"):
            size = axis.length * axis.stride
        if size is not None:
            if size - full >= max(axis.stride, axis.dilation):
                raise ValueError(f"no padding turns an output of {full} into one of {size}")
            axis.pad_by(max(full - size, 0), auto_pad)
        sizes.append(full - axis.before - axis.after if size is None else size)
    weights = w.reshape(group, channels // group, -1).transpose(0, 2, 1)
    patches = weights @ x.reshape(batch, group, channels // group, -1)
    y = _spread(patches.reshape(batch, group * w.shape[1], *w.shape[2:], *space), axes, sizes)
    return y if b is None else y + along(b, 1, y.ndim)


def _transposed_terms(call: Call) -> int:
    w = call.operands[1]
    return int(w.size // w.shape[1] // call.node.get("group") + 1)


@operator("ConvTranspose", conv_transpose, accumulating(_transposed_terms), weight=2, **_LAYER)
def _conv_transpose(site: Site) -> Shape:
    batch, channels, *space = site.operand(rank=IMAGES).shape
    group = site.attribute("group", site.divisor_of(channels)) if site.chance(0.4) else 1
    strides = random_steps(site, "strides", len(space), 0.6)
    dilations = random_steps(site, "dilations", len(space), 0.3)
    axes = [
        Axis(n, site.size(1, 5), s, d) for n, s, d in zip(space, strides, dilations, strict=True)
    ]
    padding = site.choice(("none", "pads", "pads", "pads", "VALID", "SAME", "output_shape"))
    extras: list[Dim] = [0] * len(axes)
    # With SAME, ONNX's inference adds it to the size that the specification gives.
    if padding != "SAME" and site.chance(0.4):
        most = [max(axis.stride, axis.dilation) - 1 for axis in axes]
        extras = site.attribute("output_padding", [site.size(0, each) for each in most])
    sizes = [_unpadded_size(axis, extra) for axis, extra in zip(axes, extras, strict=True)]
    if padding == "pads":
        for index, axis in enumerate(axes):
            widest = site.choice((2, 2, axis.extent + 2))
            axis.before = site.size(0, minimum(widest, sizes[index] - 1))
            axis.after = site.size(0, minimum(widest, sizes[index] - axis.before - 1))
            sizes[index] -= axis.before + axis.after
        state_pads(site, axes)
    elif padding == "output_shape":
        # Shape inference takes no account of an output smaller than the input.
        sizes = [
            size - site.size(0, minimum(2, size - n)) for size, n in zip(sizes, space, strict=True)
        ]
        sizes = site.attribute("output_shape", sizes)
        if site.maybe("auto_pad", 0.3):  # it then says which end loses more
            site.attribute("auto_pad", site.choice(("SAME_UPPER", "SAME_LOWER")))
    elif padding == "SAME":
        site.attribute("auto_pad", site.choice(("SAME_UPPER", "SAME_LOWER")))
        for axis in axes:
            site.require(axis.extent >= axis.stride)
        sizes = [axis.length * axis.stride for axis in axes]
    elif padding == "VALID":
        site.attribute("auto_pad", "VALID")
    kernel, filters = [axis.kernel for axis in axes], site.size(1, 4)
    if site.maybe("kernel_shape"):
        site.attribute("kernel_shape", kernel)
    site.operand(shape=[channels, filters, *kernel])
    site.optional_operand("B", shape=[group * filters])
    return [batch, group * filters, *sizes]


@reads("dilations", "pads", "strides")
def col2im(x: Array, image_shape: Any, block_shape: Any, call: Call) -> Array:
    sizes, block = listed(image_shape), listed(block_shape)
    axes = axes_of(call.node, sizes, block)
    patches = x.reshape(len(x), x.shape[1] // prod(block), *block, *(axis.count for axis in axes))
    return _spread(patches, axes, sizes)


@operator("Col2Im", col2im, accumulating(lambda call: int(call.operands[2].prod())))
def _col2im(site: Site) -> Shape:
    batch, rows, columns = site.operand(rank=[3]).shape
    area = site.divisor_of(rows)
    site.require(area <= 16)
    rank = site.choice((2, 2, 2, 3))
    strides = random_steps(site, "strides", rank, 0.5)
    dilations = random_steps(site, "dilations", rank, 0.3)
    block, counts = site.factors(area, rank), site.factors(site.settle(columns), rank)
    axes = [Axis(0, k, s, d) for k, s, d in zip(block, strides, dilations, strict=True)]
    if site.chance(0.4):
        for axis in axes:
            axis.before, axis.after = site.size(0, 3), site.size(0, 3)
        state_pads(site, axes)
    sizes = [(n - 1) * axis.stride - axis.slack for axis, n in zip(axes, counts, strict=True)]
    for size in sizes:
        site.require(size > 0)
    site.integers("image_shape", sizes)
    site.integers("block_shape", block)
    return [batch, rows // area, *sizes]
