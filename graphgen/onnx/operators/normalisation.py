"""Normalisations."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, Array
from tensorsmith.graphgen.onnx.operators._rules import along
from tensorsmith.graphgen.onnx.operators._windows import IMAGES
from tensorsmith.graphgen.onnx.operators.pooling import norm
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank
from tensorsmith.graphgen.onnx.values import POSITIVE

_EPSILONS = (1e-3, 1e-2, 0.5, 1e-6)


def _moments(x: Array, axes: Any, epsilon: float, fp: Arithmetic) -> tuple[Array, Array]:
    mean = fp.mean(x, axes)
    variance = fp.mean((x - mean) ** 2, axes)
    # ONNX's own bodies take the variance as mean(x*x) - mean(x)**2, which cancels.
    growth = 2 * np.sqrt(x.size // max(mean.size, 1) + 2)
    variance = fp.cancelled(variance, lambda: growth * (x * x).mean(axes, keepdims=True), epsilon)
    return mean, fp.disturb(variance, lambda: 0, lambda: (x * x).sum(axes, keepdims=True))


def _inverse_root(variance: Array, epsilon: float, fp: Arithmetic) -> Array:
    return fp.approximated((variance + epsilon) ** -0.5)


def _affine(x: Array, mean: Array, gain: Array, bias: Any, fp: Arithmetic) -> Array:
    """(x - mean) * gain + bias, which may be folded into x * gain + (bias - mean * gain)."""
    bias = 0.0 if bias is None else bias
    gain = fp.disturb(gain, lambda: 0)  # which may overflow where the result does not
    y = (x - mean) * gain + bias
    return fp.summed(y, lambda: (np.abs(x) + np.abs(mean)) * np.abs(gain) + np.abs(bias), 6)


@reads("training_mode")
def batch_norm(
    x: Array, *vectors: Array, epsilon: float, momentum: float, call: Call, fp: Arithmetic
) -> Any:
    training_mode = call.node.get("training_mode")
    if call.node.opset < 14 and len(call.node.outputs) > 1:
        raise NotImplementedError
    scale, bias, *given = (along(v, min(1, x.ndim - 1), x.ndim) for v in vectors)
    used = _moments(x, (0, *range(2, x.ndim)), epsilon, fp) if training_mode else given
    y = _affine(x, used[0], scale * _inverse_root(used[1], epsilon, fp), bias, fp)
    if not training_mode:
        return y
    pairs = zip(given, used, strict=True)
    return y, *(fp.add(old * momentum, new, -new * momentum).reshape(-1) for old, new in pairs)


@operator("BatchNormalization", batch_norm, COMPOSITE, weight=2)
def _batch_norm(site: Site) -> tuple[Shape, ...]:
    x = site.operand(rank=from_rank(2))
    channels = [x.shape[1]]
    for _ in ("scale", "bias", "mean"):
        site.operand(shape=channels, dtype=x.dtype)
    site.operand(shape=channels, dtype=x.dtype, domain=POSITIVE)
    site.option("epsilon", *_EPSILONS)
    site.option("momentum", 0.5, 0.99)
    if site.maybe("training_mode", 0.1):
        site.attribute("training_mode", 1)
        return x.shape, channels, channels
    return (x.shape,)


@reads("stash_type")
def group_norm(
    x: Array, scale: Array, bias: Array, epsilon: float, fp: Arithmetic, num_groups: int = 0
) -> Array:
    batch, channels = x.shape[:2]
    groups = num_groups or channels
    grouped = x.reshape(batch, groups, channels // groups, -1)
    mean, variance = _moments(grouped, (2, 3), epsilon, fp)
    scale, bias = scale.reshape(groups, -1, 1), bias.reshape(groups, -1, 1)
    gain = scale * _inverse_root(variance, epsilon, fp)
    return _affine(grouped, mean, gain, bias, fp).reshape(x.shape)


@operator("InstanceNormalization", group_norm, COMPOSITE, weight=1.5)
@operator("GroupNormalization", group_norm, COMPOSITE, weight=1.5)
def _per_channel(site: Site) -> Shape:
    x = site.operand(rank=IMAGES)
    if site.schema.has("num_groups"):
        site.attribute("num_groups", site.divisor_of(x.shape[1]))
    site.operand(shape=[x.shape[1]])
    site.operand(shape=[x.shape[1]])
    site.option("epsilon", *_EPSILONS)
    return x.shape


def _trailing(x: Array, axis: int) -> tuple[int, ...]:
    return tuple(range(axis % x.ndim, x.ndim))


@reads("stash_type")
def layer_norm(
    x: Array, scale: Array, bias: Any = None, *, axis: int, epsilon: float, fp: Arithmetic
) -> Any:
    mean, variance = _moments(x, _trailing(x, axis), epsilon, fp)
    inverse = _inverse_root(variance, epsilon, fp)
    return _affine(x, mean, scale * inverse, bias, fp), mean, inverse


def _scaled(site: Site, shape: Shape, name: str) -> None:
    """A scale or a bias for the normalised axes."""
    dtype = site.types["T"]
    if site.chance(0.8):
        site.operand(name, shape=shape, dtype=dtype)
    else:
        site.broadcast_operand(shape, name, grows=False, dtype=dtype)


@operator("LayerNormalization", layer_norm, COMPOSITE, weight=2, parallel=True)
def _layer_norm(site: Site) -> tuple[Shape, ...]:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    _scaled(site, x.shape[axis:], "Scale")
    if site.maybe("B", 0.6):
        _scaled(site, x.shape[axis:], "B")
    site.option("epsilon", *_EPSILONS)
    site.types["U"] = FLOAT32
    statistics = [*x.shape[:axis], *[1] * (x.rank - axis)]
    return (x.shape, statistics, statistics)[: site.choice((1, 1, 1, 1, 2, 3))]


@reads("stash_type")
def rms_norm(x: Array, scale: Array, axis: int, epsilon: float, fp: Arithmetic) -> Array:
    power = fp.mean(fp.rounded(x * x), _trailing(x, axis))
    return fp.rounded(x * _inverse_root(power, epsilon, fp) * scale)


@operator("RMSNormalization", rms_norm, COMPOSITE, weight=1.5, parallel=True)
def _rms_norm(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    _scaled(site, x.shape[site.axis(x.rank) :], "scale")
    site.option("epsilon", *_EPSILONS)
    return x.shape


def lp_normalization(x: Array, axis: int, p: int, fp: Arithmetic) -> Array:
    length = norm(x, p, axis, fp)
    return fp.divided(np.where(length == 0, 0, x / length))


def _may_be_all_zero(low: Call, high: Call) -> Masks:
    lows, highs, axis = low.operands[0], high.operands[0], low.node.get("axis")
    touches = (lows <= 0) & (highs >= 0)
    return touches.all(axis, keepdims=True) & (lows != highs).any(axis, keepdims=True)


@operator("LpNormalization", lp_normalization, COMPOSITE.but(steps=_may_be_all_zero))
def _lp_normalization(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    site.axis(x.rank)
    site.option("p", 1, 2)
    return x.shape


def mean_variance_norm(x: Array, axes: list[int], fp: Arithmetic, epsilon: float = 1e-9) -> Array:
    mean, variance = _moments(x, tuple(axes) or None, epsilon**2, fp)
    return _affine(x, mean, fp.divided(1 / (np.sqrt(variance) + epsilon)), None, fp)


def _has_no_variance(call: Call) -> Masks:
    """There the result is a rounding error divided by 1e-9."""
    return call.operands[0].var(tuple(call.node.get("axes")) or None, keepdims=True) < 1e-6


_MEAN_VARIANCE = COMPOSITE.but(single=True, undefined=_has_no_variance)


@operator("MeanVarianceNormalization", mean_variance_norm, _MEAN_VARIANCE)
def _mean_variance_norm(site: Site) -> Shape:
    # Its body adds a float32 constant, so until opset 29 the checker rejects any other dtype.
    x = site.operand(rank=from_rank(1), dtype=FLOAT32 if site.opset < 29 else None)
    site.axes(site.some_axes(x.rank), x.rank)  # the checker cannot expand it on the default
    site.option("epsilon", *_EPSILONS)
    return x.shape


def lrn(x: Array, alpha: float, beta: float, bias: float, size: int, fp: Arithmetic) -> Array:
    channels = np.arange(x.shape[1])
    distance = channels - channels[:, None]
    near = (distance >= -((size - 1) // 2)) & (distance <= size // 2)
    squares = np.moveaxis(x * x, 1, -1)
    # A running sum, which adds and drops channels, carries the error of all of them.
    total = fp.summed(squares @ near.T, lambda: squares.sum(-1, keepdims=True), 2 * len(channels))
    damping = fp.approximated(fp.add(alpha / size * total, np.asarray(bias)) ** -beta)
    return fp.rounded(x * np.moveaxis(damping, -1, 1))


@operator("LRN", lrn, COMPOSITE, weight=1.5)
def _lrn(site: Site) -> Shape:
    x = site.operand(rank=[4] if site.chance(0.9) else IMAGES)
    site.attribute("size", site.choice((1, 2, 3, 3, 5, 5, 9)))
    site.option("alpha", 0.01, 0.5, 1.0)
    site.option("beta", 0.5, 1.0, 2.0)
    site.option("bias", 0.5, 2.0)
    return x.shape
