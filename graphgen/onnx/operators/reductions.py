"""Reductions and running sums."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, SUMMED, Accuracy
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, is_float, limits
from tensorsmith.graphgen.onnx.operators._rules import listed
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import ANY_RANK, Site, from_rank
from tensorsmith.graphgen.onnx.values import ANY, MODERATE, POSITIVE, Domain

Axes = tuple[int, ...]


def _reduced_axes(x: Array, axes: Any, noop_with_empty_axes: Any) -> Axes:
    return tuple(listed(axes) or (() if noop_with_empty_axes else range(x.ndim)))


def _reduction(
    name: str,
    function: Callable[[Array, Axes, Arithmetic], Array],
    accuracy: Accuracy,
    domain: Domain = ANY,
) -> None:
    """`function` keeps the reduced axes."""

    def kernel(
        x: Array, axes: Any = None, *, keepdims: int, noop_with_empty_axes: int = 0, fp: Arithmetic
    ) -> Array:
        reduced = _reduced_axes(x, axes, noop_with_empty_axes)
        y = np.asarray(function(x, reduced, fp))
        return y if keepdims else y.squeeze(reduced)

    def rule(site: Site) -> Shape:
        x = site.operand(domain=domain, empty=True)
        noop = site.maybe("noop_with_empty_axes", 0.15) and site.attribute(
            "noop_with_empty_axes", 1
        )
        axes = site.some_axes(x.rank) if x.rank and site.chance(0.6 if noop else 0.9) else []
        if axes or ("axes" in site.schema.inputs and site.chance(0.3)):
            site.axes(axes, x.rank)
        axes = axes or ([] if noop else list(range(x.rank)))
        if site.flag("keepdims"):
            return [1 if axis in axes else dim for axis, dim in enumerate(x.shape)]
        return [dim for axis, dim in enumerate(x.shape) if axis not in axes]

    define(name, rule, kernel, accuracy, family="reduction", list_lengths=ANY_RANK, parallel=True)


def _extreme(function: Any, side: int) -> Callable[[Array, Axes, Arithmetic], Array]:
    def extreme(x: Array, axes: Axes, fp: Arithmetic) -> Array:
        start = (-np.inf, np.inf)[side] if x.dtype == FLOAT64 else limits(x.dtype)[side]
        return np.asarray(function(x, axes, keepdims=True, initial=start))

    return extreme


def _product(function: Any, x: Array, terms: int, fp: Arithmetic) -> Array:
    y = function(x)

    def peak() -> Array:  # in some order, the large factors or the small ones come first
        size = np.abs(x)
        small = function(np.where(size == 0, 1, np.minimum(size, 1)))
        return np.asarray(np.maximum(function(np.maximum(size, 1)), 4 / small))

    return fp.disturb(y, lambda: terms * np.abs(y), peak)


def _reduce_prod(x: Array, axes: Axes, fp: Arithmetic) -> Array:
    terms = int(np.prod([x.shape[axis] for axis in axes]))
    return _product(lambda factors: factors.prod(axes, keepdims=True), x, terms, fp)


def shifted_exp(x: Array, top: Array, fp: Arithmetic) -> Array:
    """exp(x - top). Far below the top it is zero, even if the difference overflows."""
    return fp.exp(fp.add(np.maximum(x, top - 1000 - np.abs(top) / 2), -top))


def log_sum_exp(x: Array, axes: Any, fp: Arithmetic) -> tuple[Array, Array]:
    """In two terms: the largest element, and what the others add to it."""
    top = x.max(axes, keepdims=True, initial=-np.inf)
    top = np.where(np.isfinite(top), top, 0)
    terms = shifted_exp(x, top, fp)
    total = fp.sum(terms, axes)
    # Adding the others to 1 lost their last digits; give those back.
    others = np.where(x == top, 0, terms).sum(axes, keepdims=True)
    lost = np.where(others < 1, others - ((1 + others) - 1), 0)
    return top, fp.approximated(np.log(total) + np.where(total < 1.5, lost, 0), lambda: 1)


def _reduce_log_sum_exp(x: Array, axes: Axes, fp: Arithmetic) -> Array:
    x = x.astype(FLOAT64)
    y = fp.add(*log_sum_exp(x, axes, fp))
    # ONNX's own body does not subtract the maximum first, so it may overflow or underflow.
    return fp.disturb(y, lambda: 0, lambda: 4 * np.exp(np.abs(y)))


def _squares(x: Array, axes: Axes, fp: Arithmetic) -> Array:
    return fp.sum(fp.rounded(x * x), axes)


def _log_of_sum(x: Array, axes: Axes, fp: Arithmetic) -> Array:
    return fp.approximated(np.log(fp.sum(x.astype(FLOAT64), axes)), lambda: 1)


# Even a whole logarithm may be computed a little low, and then truncated.
_LOGARITHM = COMPOSITE.but(undefined=lambda call: not is_float(call.dtypes[0]))
_MEAN = COMPOSITE.but(undefined=lambda call: call.operands[0].size == 0)

_reduction("ReduceL1", lambda x, axes, fp: fp.sum(np.abs(x), axes), SUMMED)
_reduction(
    "ReduceL2", lambda x, axes, fp: fp.divided(np.sqrt(1.0 * _squares(x, axes, fp))), COMPOSITE
)
_reduction("ReduceLogSum", _log_of_sum, _LOGARITHM, POSITIVE)
_reduction("ReduceLogSumExp", _reduce_log_sum_exp, _LOGARITHM)
_reduction("ReduceMax", _extreme(np.max, 0), MOVED)
_reduction("ReduceMean", lambda x, axes, fp: fp.mean(x, axes), _MEAN)
_reduction("ReduceMin", _extreme(np.min, 1), MOVED)
_reduction("ReduceProd", _reduce_prod, SUMMED, MODERATE)
_reduction("ReduceSumSquare", _squares, SUMMED)
_reduction("ReduceSum", lambda x, axes, fp: fp.sum(x, axes), SUMMED)


def _running(ufunc: np.ufunc, x: Array, axis: Array, exclusive: int, reverse: int) -> Array:
    x = np.moveaxis(x, axis.item(), 0)[:: -1 if reverse else 1]
    if exclusive:
        x = np.concatenate([np.full_like(x[:1], ufunc.identity), x[:-1]])
    return np.moveaxis(ufunc.accumulate(x, 0)[:: -1 if reverse else 1], 0, axis.item())


def cumsum(x: Array, axis: Array, exclusive: int, reverse: int, fp: Arithmetic) -> Array:
    y = _running(np.add, x, axis, exclusive, reverse)
    # An exclusive sum may be the inclusive one less its last term.
    return fp.summed(y, lambda: _running(np.add, np.abs(x), axis, 0, reverse), x.shape[axis.item()])


def cumprod(x: Array, axis: Array, exclusive: int, reverse: int, fp: Arithmetic) -> Array:
    def running(factors: Array) -> Array:
        return _running(np.multiply, factors, axis, exclusive, reverse)

    return _product(running, x, x.shape[axis.item()], fp)


def _cumulative(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1), empty=True)
    site.integers("axis", site.either_end(site.choice(range(x.rank)), x.rank))
    site.flag("exclusive")
    site.flag("reverse")
    return x.shape


define(
    "CumSum", _cumulative, cumsum, SUMMED.but(finite_only=True), family="cumulative", parallel=True
)
define("CumProd", _cumulative, cumprod, SUMMED, family="cumulative")
