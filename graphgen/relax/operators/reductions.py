"""Reductions, scans and sorting."""

from functools import partial
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.builder import (
    FLOATS,
    NUMBERS,
    Arguments,
    FunctionBuilder,
    Kinds,
    call,
)
from tensorsmith.graphgen.relax.registry import define, operator
from tensorsmith.graphgen.relax.sizes import least
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require

Axes = int | list[int] | None
SORTED = ("float32", "float32", "float64", "int32", "int64")


def listed(axes: Axes, rank: int) -> list[int]:
    return list(range(rank)) if axes is None else [axes] if isinstance(axes, int) else axes


def _reduced(
    op: str, g: Tracer, x: RelaxTensor, axis: Axes = None, keepdims: bool = False
) -> RelaxTensor:
    return g.node(op, x, listed(axis, x.rank), keepdims=int(keepdims), noop_with_empty_axes=1)


def _variance(g: Tracer, x: RelaxTensor, axis: Axes = None, keepdims: bool = False) -> RelaxTensor:
    centred = x - _reduced("ReduceMean", g, x, axis, True)
    return _reduced("ReduceMean", g, centred * centred, axis, keepdims)


def _reduction_rule(kinds: Kinds, b: FunctionBuilder) -> Arguments:
    x = b.tensor(kinds)
    axis = b.choice(None, b.axis(x), b.axes(x), b.axes(x)) if x.rank else None
    return call(x, axis=axis, keepdims=b.maybe(True))


for name in ("sum", "prod", "max", "min"):
    define(name, partial(_reduced, f"Reduce{name.title()}"), partial(_reduction_rule, NUMBERS))
_on_floats = partial(_reduction_rule, FLOATS)
define("mean", partial(_reduced, "ReduceMean"), _on_floats)
define("variance", _variance, _on_floats, 0.5)
define("std", lambda g, *given, **named: g.Sqrt(_variance(g, *given, **named)), _on_floats, 0.5)


def _position(
    op: str, g: Tracer, x: RelaxTensor, axis: Axes = None, keepdims: bool = False
) -> RelaxTensor:
    if axis is not None:
        return g.node(op, x, axis=axis, keepdims=int(keepdims))
    y = g.node(op, g.Reshape(x, [-1]), axis=0, keepdims=0)
    return g.Reshape(y, [1] * x.rank) if keepdims else y


def _position_rule(b: FunctionBuilder) -> Arguments:
    x = b.tensor(NUMBERS, range(1, 5))
    return call(x, axis=b.maybe(b.axis(x)), keepdims=b.maybe(True))


def _scanned(
    op: str,
    g: Tracer,
    data: RelaxTensor,
    axis: Axes = None,
    dtype: Any = None,
    exclusive: bool = False,
) -> RelaxTensor:
    x = g.Reshape(data, [-1]) if axis is None else data
    return g.node(op, x.to(dtype), g.constant(axis or 0), exclusive=int(exclusive))


def _scan_rule(b: FunctionBuilder) -> Arguments:
    x = b.tensor(NUMBERS, range(1, 5))
    dtype = b.dtype(("float32", "float64", "int64")) if b.chance(0.3) else None
    return call(x, axis=b.maybe(b.axis(x)), dtype=dtype, exclusive=b.maybe(True))


def _softmax(op: str, g: Tracer, data: RelaxTensor, axis: int = -1) -> RelaxTensor:
    return g.node(op, data, axis=axis)


def _softmax_rule(b: FunctionBuilder) -> Arguments:
    x = b.tensor(FLOATS, range(1, 5))
    return call(x, axis=b.axis(x))


define("argmax", partial(_position, "ArgMax"), _position_rule, 0.5)
define("argmin", partial(_position, "ArgMin"), _position_rule, 0.5)
define("cumsum", partial(_scanned, "CumSum"), _scan_rule)
define("cumprod", partial(_scanned, "CumProd"), _scan_rule, 0.5)
define("nn.softmax", partial(_softmax, "Softmax"), _softmax_rule)
define("nn.log_softmax", partial(_softmax, "LogSoftmax"), _softmax_rule, 0.5)


def _ranked(
    x: RelaxTensor, k: int, axis: int, largest: bool, with_indices: bool
) -> list[RelaxTensor]:
    """Relax does not say how equal elements are ordered."""
    require(not with_indices or np.diff(np.sort(x.array, axis), axis=axis).all(), "it has ties")
    return x.g.several("TopK", 2, x, [k], axis=axis, largest=int(largest))


@operator("sort", weight=0.5)
def sort(g: Tracer, x: RelaxTensor, axis: int = -1, descending: bool = False) -> RelaxTensor:
    return _ranked(x, x.shape[axis], axis, descending, False)[0]


@operator("argsort", weight=0.5)
def argsort(
    g: Tracer, data: RelaxTensor, axis: int = -1, descending: bool = False, dtype: str = "int32"
) -> RelaxTensor:
    return _ranked(data, data.shape[axis], axis, descending, True)[1].to(dtype)


@sort.rule
@argsort.rule
def _sort(b: FunctionBuilder) -> Arguments:
    x = b.tensor(SORTED, range(1, 4))
    return call(x, axis=b.axis(x), descending=b.maybe(True))


@operator("topk")
def topk(
    g: Tracer,
    data: RelaxTensor,
    k: int = 1,
    axis: int = -1,
    ret_type: str = "both",
    largest: bool = True,
    dtype: str = "int32",
) -> Any:
    require(k <= data.shape[axis])
    count = k if k > 0 else data.shape[axis]
    values, indices = _ranked(data, count, axis, largest, ret_type != "values")
    indices = indices.to(dtype)
    return {"both": [values, indices], "values": values, "indices": indices}[ret_type]


@topk.rule
def _topk(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := b.tensor(SORTED, range(1, 4)))
    k, kind = b.rng.randint(0, least(x.shape[axis])), b.maybe("values", "indices")
    return call(x, k, axis, ret_type=kind, largest=b.maybe(False), dtype=b.maybe("int64"))


@operator("bucketize", weight=0.5)
def bucketize(
    g: Tracer, x: RelaxTensor, boundaries: RelaxTensor, out_int32: bool = False, right: bool = False
) -> RelaxTensor:
    require((np.diff(boundaries.elements) > 0).all(), "its boundaries do not increase")
    passed = g.node("GreaterOrEqual" if right else "Greater", g.Unsqueeze(x, [-1]), boundaries)
    return g.ReduceSum(passed.to("int32" if out_int32 else "int64"), [-1], keepdims=0)


@bucketize.rule
def _bucketize(b: FunctionBuilder) -> Arguments:
    x = b.tensor(SORTED, range(1, 4))
    boundaries = b.new(x.dtype, [b.rng.randint(1, 5)], lambda shape: np.arange(*shape) * 2 - 2)
    return call(x, boundaries, out_int32=b.maybe(True), right=b.maybe(True))
