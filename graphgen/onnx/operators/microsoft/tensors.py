"""Distances, inverses and windows, which exporters write for what the standard lacks."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT16, FLOAT32, FLOAT64, INT32, INT64, Array
from tensorsmith.graphgen.onnx.operators._windows import IMAGES, random_windows
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.pooling import has_empty_windows, max_pool
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site, replaced
from tensorsmith.graphgen.onnx.values import Custom

_WORST_CONDITION = 100


def distances(a: Array, b: Array, metric: str, fp: Arithmetic) -> Array:
    if metric not in ("sqeuclidean", "euclidean"):
        raise NotImplementedError
    squares = np.stack([np.square(a - row).sum(1) for row in b], 1)
    # It may be expanded into squares and a product, which then cancel.
    squares = fp.summed(squares, lambda: 2 * ((a * a).sum(1)[:, None] + (b * b).sum(1)), a.shape[1])
    return fp.divided(np.sqrt(np.abs(squares))) if metric == "euclidean" else squares


@microsoft(
    "CDist(A: T, B: T) -> (C: T)",
    distances,
    COMPOSITE,
    {"metric": "sqeuclidean"},
    {"T": (FLOAT32, FLOAT64)},
)
def _distances(site: Site) -> Shape:
    rows, width = site.operand(rank=[2]).shape
    site.attribute("metric", site.choice(("sqeuclidean", "euclidean")))
    return [rows, site.operand(shape=[None, width]).shape[0]]


def _conditions(x: Array) -> Array:
    """Infinite for a matrix that is singular or not finite."""
    return np.asarray(
        np.linalg.cond(np.nan_to_num(x) * np.isfinite(x).all((-2, -1), keepdims=True))
    )


def inverse(x: Array, fp: Arithmetic) -> Array:
    conditions = _conditions(x)[..., None, None]
    is_regular = conditions < 1e12
    y = np.where(is_regular, np.linalg.inv(np.where(is_regular, x, np.eye(x.shape[-1]))), np.nan)
    return fp.disturb(
        y, lambda: 2 * x.shape[-1] * conditions * np.abs(y).max((-2, -1), keepdims=True)
    )


def _is_ill_conditioned(call: Call) -> Masks:
    return ~(_conditions(call.operands[0]) < _WORST_CONDITION)[..., None, None]


@microsoft(
    "Inverse(X: T) -> (Y: T)",
    inverse,
    COMPOSITE.but(undefined=_is_ill_conditioned),
    types={"T": (FLOAT32, FLOAT64, FLOAT16)},
    weight=0.3,
)
def _inverse(site: Site) -> Shape:
    size, batch = site.size(1, 6), [site.size(1, 3) for _ in range(site.choice((0, 1, 2)))]
    regular = Custom(
        make=lambda rng, shape: rng.uniform(-1, 1, shape) + 3 * np.eye(shape[-1])[::-1]
    )
    return site.operand(shape=[*batch, size, size], domain=regular).shape


def unfold(x: Array, dim: int, size: int, step: int) -> Array:
    windows = sliding_window_view(x, size, dim)
    return windows.take(range(0, x.shape[dim] - size + 1, step), dim % x.ndim)


@microsoft(
    "UnfoldTensor(input: T) -> (output: T)",
    unfold,
    MOVED,
    {"dim": -1, "size": int, "step": 1},
    {"T": (FLOAT32, FLOAT64, FLOAT16, INT32, INT64)},
    weight=0.4,
)
def _unfold(site: Site) -> Shape:
    x = site.operand(rank=range(1, MAX_RANK))
    axis = site.axis(x.rank, "dim")
    size, step = site.attribute("size", site.size(1, x.shape[axis])), site.option("step", 1, 2, 5)
    return [*replaced(x.shape, axis, (x.shape[axis] - size) // step + 1), size]


_WINDOWS: dict[str, Any] = dict.fromkeys(
    ("dilations", "kernel_shape", "pads", "strides"), list[int]
)
_WINDOWS |= {"auto_pad": "NOTSET", "ceil_mode": 0}


def _channels_first(call: Call) -> Call:
    return call.on([np.moveaxis(call.operands[0], -1, 1)])


@reads(*_WINDOWS)
def nhwc_max_pool(x: Array, call: Call) -> Array:
    return np.moveaxis(max_pool(np.moveaxis(x, -1, 1), _channels_first(call)), 1, -1)


@microsoft(
    "NhwcMaxPool(x: Q) -> (y: Q)",
    nhwc_max_pool,
    MOVED.but(undefined=lambda call: has_empty_windows(_channels_first(call))[..., None]),
    _WINDOWS,
    weight=2,
)
def _nhwc_max_pool(site: Site) -> Shape:
    batch, *space, channels = site.operand(rank=IMAGES).shape
    return [batch, *(axis.count for axis in random_windows(site, space, pooling=True)), channels]
