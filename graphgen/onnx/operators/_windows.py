"""Sliding windows, shared by the convolutions and the pools."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, ceil_div, choose, maximum, minimum
from tensorsmith.graphgen.onnx.site import Site

IMAGES = (3, 4, 5)  # ranks: a batch, channels, and one to three spatial axes
_STEPS = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5)


@dataclass(slots=True)
class Axis:
    """A window's path along one spatial axis. Its sizes may be numbers or terms."""

    length: Dim
    kernel: Dim
    stride: int = 1
    dilation: int = 1
    before: Dim = 0
    after: Dim = 0
    ceil_mode: bool = False

    @property
    def extent(self) -> Dim:
        return (self.kernel - 1) * self.dilation + 1

    @property
    def slack(self) -> Dim:
        return self.length + self.before + self.after - self.extent

    @property
    def same_padding(self) -> Dim:
        return (ceil_div(self.length, self.stride) - 1) * self.stride + self.extent - self.length

    @property
    def count(self) -> Dim:
        if not self.ceil_mode:
            return self.slack // self.stride + 1
        last = ceil_div(self.slack, self.stride)
        return choose(last * self.stride < self.length + self.before, last + 1, last)

    def pad_by(self, total: Dim, auto_pad: str) -> None:
        self.before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        self.after = total - self.before


def axes_of(node: Node, space: Any, kernel: Any) -> list[Axis]:
    """The windows of a node, before any automatic padding."""
    rank = len(space)
    pads = node.get("pads") or [0] * 2 * rank
    columns = (node.get("strides") or [1] * rank, node.get("dilations") or [1] * rank)
    rows = zip(space, kernel, *columns, pads[:rank], pads[rank:], strict=True)
    return [Axis(*row) for row in rows]


def sliding_axes(node: Node, space: Any, kernel: Any) -> list[Axis]:
    axes, auto_pad = axes_of(node, space, kernel), node.get("auto_pad")
    for axis in axes:
        axis.ceil_mode = bool(node.get("ceil_mode")) and auto_pad == "NOTSET"
        if auto_pad.startswith("SAME"):
            axis.pad_by(max(axis.same_padding, 0), auto_pad)
    return axes


def region(space: Iterable[slice]) -> tuple[slice, ...]:
    """An index for part of every image in a batch."""
    return slice(None), slice(None), *space


def windows(x: Array, axes: list[Axis], fill: Any = 0) -> Array:
    """A view of the padded image, shaped (batch, channels, *positions, *kernel)."""
    counts = [axis.count for axis in axes]
    if min(counts) < 0:
        raise ValueError("the window is larger than the padded image")
    spans = [
        max((count - 1) * axis.stride + axis.extent, axis.before + axis.length)
        for axis, count in zip(axes, counts, strict=True)
    ]
    padded = np.full((*x.shape[:2], *spans), fill, x.dtype)
    padded[region(slice(axis.before, axis.before + axis.length) for axis in axes)] = x
    steps = list(zip(axes, padded.strides[2:], strict=True))
    return as_strided(
        padded,
        (*x.shape[:2], *counts, *(axis.kernel for axis in axes)),
        (
            *padded.strides[:2],
            *(axis.stride * step for axis, step in steps),
            *(axis.dilation * step for axis, step in steps),
        ),
        writeable=False,
    )


def random_steps(site: Site, name: str, rank: int, probability: float) -> list[int]:
    """Random strides or dilations."""
    if not site.maybe(name, probability):
        return [1] * rank
    return list(site.attribute(name, [site.choice(_STEPS) for _ in range(rank)]))


def state_pads(site: Site, axes: list[Axis]) -> None:
    site.attribute("pads", [axis.before for axis in axes] + [axis.after for axis in axes])


def random_windows(site: Site, space: Shape, pooling: bool = False) -> list[Axis]:
    strides = random_steps(site, "strides", len(space), 0.5)
    dilations = random_steps(site, "dilations", len(space), 0.3)
    auto_pad = "NOTSET"
    if site.maybe("auto_pad", 0.3):
        auto_pad = site.option("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    padded = auto_pad == "NOTSET" and site.chance(0.65)
    ceil_mode = auto_pad == "NOTSET" and pooling and site.flag("ceil_mode")
    axes = []
    for length, stride, dilation in zip(space, strides, dilations, strict=True):
        room = length + 2 * (padded or auto_pad.startswith("SAME"))
        kernel = site.size(1, minimum(site.choice((5, 5, 5, 11)), ceil_div(room, dilation)))
        axis = Axis(length, kernel, stride, dilation, ceil_mode=ceil_mode)
        if auto_pad.startswith("SAME"):
            # Padding of -1 at the end drops an element that no window reads. More has two readings.
            site.require(axis.same_padding >= -(auto_pad == "SAME_UPPER"))
            axis.pad_by(maximum(axis.same_padding, 0), auto_pad)
        elif padded:
            widest = kernel - 1 if pooling else site.choice((3, 3, 3, 8))  # a pool needs an element
            axis.before = site.size(maximum(axis.extent - length - 1, 0), widest)
            axis.after = site.size(maximum(axis.extent - length - axis.before, 0), widest)
        site.require(axis.slack >= 0)
        if ceil_mode and site.schema.since < 22:  # until then, a window could start in the padding
            site.require(axis.count == ceil_div(axis.slack, stride) + 1)
        axes.append(axis)
    if padded:
        state_pads(site, axes)
    if pooling or site.maybe("kernel_shape"):
        site.attribute("kernel_shape", [axis.kernel for axis in axes])
    return axes
