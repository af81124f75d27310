"""Operators that keep every element, and change the shape or the order."""

from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.operators._rules import along, listed
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, Term, same
from tensorsmith.graphgen.onnx.site import ANY_RANK, MAX_RANK, Site, from_rank
from tensorsmith.graphgen.onnx.values import between


def reshape(x: Array, shape: Any, allowzero: int = 0) -> Array:
    sizes = enumerate(listed(shape))
    return x.reshape([x.shape[axis] if n == 0 and not allowzero else n for axis, n in sizes])


@operator("Reshape", reshape, MOVED, weight=3, list_lengths=ANY_RANK, takes_shape=True)
def _reshape(site: Site) -> Shape:
    x = site.operand(empty=True)
    start, end = 0, x.rank
    if site.chance(0.6):
        start, end = sorted(site.rng.randint(0, x.rank) for _ in range(2))
    count = site.choice((0, 1, 1, 1, 2, 2, 2, 3, 4))
    middle = site.factors(prod(x.shape[start:end]), count)
    shape = [*x.shape[:start], *middle, *x.shape[end:]]
    site.require(len(shape) <= MAX_RANK)
    spelled = list(shape)
    if any(same(dim, 0) for dim in shape):
        site.require(site.schema.has("allowzero"))
        site.attribute("allowzero", 1)
    else:
        if not (site.maybe("allowzero", 0.15) and site.attribute("allowzero", 1)):
            spelled[:start] = [0 if site.chance(0.4) else dim for dim in shape[:start]]
        if shape and site.chance(0.5):
            symbolic = [axis for axis, dim in enumerate(spelled) if isinstance(dim, Term)]
            spelled[site.choice(symbolic or range(len(shape)))] = -1
    site.integers("shape", spelled)
    return shape


def flatten(x: Array, axis: int) -> Array:
    return x.reshape(prod(x.shape[:axis]), prod(x.shape[axis:]))


@operator("Flatten", flatten, MOVED, self_checking=True)
def _flatten(site: Site) -> Shape:
    x = site.operand(empty=True)
    axis = site.attribute("axis", x.rank) if not x.rank or site.chance(0.1) else site.axis(x.rank)
    return [prod(x.shape[:axis]), prod(x.shape[axis:])]


def squeeze(x: Array, axes: Any = None) -> Array:
    return x.squeeze() if axes is None else x.squeeze(tuple(listed(axes)))


# Squeezing an empty list of axes has two readings.
@operator("Squeeze", squeeze, MOVED, weight=1.5, list_lengths=from_rank(1))
def _squeeze(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1), empty=True, suits=lambda s: any(same(d, 1) for d in s))
    ones = [axis for axis, dim in enumerate(x.shape) if same(dim, 1)]
    if ones and site.chance(0.2):
        for axis, dim in enumerate(x.shape):
            site.require(axis in ones or dim != 1)
        axes = ones
    else:
        among = ones or range(x.rank)
        axes = [among[index] for index in site.some_axes(len(among))]
        for axis in axes:
            site.require(x.shape[axis] == 1)
        # Before opset 11, ONNX infers a wrong shape unless they ascend.
        site.axes(sorted(axes) if site.opset < 11 else axes, x.rank)
    return [dim for axis, dim in enumerate(x.shape) if axis not in axes]


@operator(
    "Unsqueeze", lambda x, axes: np.expand_dims(x, listed(axes)), MOVED, list_lengths=ANY_RANK
)
def _unsqueeze(site: Site) -> Shape:
    x = site.operand(rank=range(MAX_RANK), empty=True)
    rank = min(x.rank + site.choice((1, 1, 2, 3)), MAX_RANK)
    axes = site.rng.sample(range(rank), rank - x.rank)
    site.axes(axes, rank)
    dims = iter(x.shape)
    return [1 if axis in axes else next(dims) for axis in range(rank)]


@operator(
    "Transpose",
    lambda x, perm=None: x.transpose(perm),
    MOVED,
    weight=3,
    self_checking=True,
    parallel=True,
)
def _transpose(site: Site) -> Shape:
    x = site.operand(empty=True)
    if x.rank == 0 or site.chance(0.15):
        return list(x.shape[::-1])
    order = site.attribute("perm", site.rng.sample(range(x.rank), x.rank))
    return [x.shape[axis] for axis in order]


def depth_to_space(x: Array, blocksize: int, mode: str = "DCR") -> Array:
    n, c, h, w = x.shape
    b, depth = blocksize, c // blocksize**2
    if mode == "DCR":
        blocks = x.reshape(n, b, b, depth, h, w).transpose(0, 3, 4, 1, 5, 2)
    else:
        blocks = x.reshape(n, depth, b, b, h, w).transpose(0, 1, 4, 2, 5, 3)
    return blocks.reshape(n, depth, h * b, w * b)


@operator("DepthToSpace", depth_to_space, MOVED, weight=3)
def _depth_to_space(site: Site) -> Shape:
    batch, channels, height, width = site.operand(rank=[4]).shape
    block = site.attribute("blocksize", site.choice((1, 2, 2, 2, 2, 2, 3, 3, 4)))
    site.option("mode", "DCR", "CRD", "CRD")
    return [batch, site.multiple(channels, block * block), height * block, width * block]


def space_to_depth(x: Array, blocksize: int, mode: str = "DCR") -> Array:
    n, c, h, w = x.shape
    b = blocksize
    order = (0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4)
    blocks = x.reshape(n, c, h // b, b, w // b, b).transpose(order)
    return blocks.reshape(n, c * b * b, h // b, w // b)


@operator("SpaceToDepth", space_to_depth, MOVED, weight=3)
def _space_to_depth(site: Site) -> Shape:
    batch, channels, *space = site.operand(rank=[4]).shape
    block = site.attribute("blocksize", site.choice((1, 2, 2, 2, 2, 2, 3, 3, 4)))
    site.option("mode", "DCR", "CRD", "CRD")
    return [batch, channels * block * block, *(site.multiple(dim, block) for dim in space)]


def reverse_sequence(x: Array, lengths: Array, batch_axis: int, time_axis: int) -> Array:
    if (lengths < 0).any():
        raise ValueError("a sequence length is negative")
    time = along(np.arange(x.shape[time_axis]), time_axis, x.ndim)
    ends = along(lengths, batch_axis, x.ndim)
    return np.take_along_axis(x, np.where(time < ends, ends - 1 - time, time), time_axis)


@operator("ReverseSequence", reverse_sequence, MOVED)
def _reverse_sequence(site: Site) -> Shape:
    x = site.operand(rank=from_rank(2))
    time = 0
    if site.chance(0.6):
        time = site.attribute("time_axis", site.choice((0, 1)))
        site.attribute("batch_axis", 1 - time)
    site.operand(shape=[x.shape[1 - time]], domain=between(0, site.at_most(x.shape[time])))
    return x.shape
