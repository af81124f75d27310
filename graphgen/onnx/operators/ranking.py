"""Operators that compare the elements along an axis: the largest, the top k, the softmax."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, MOVED, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import DEFINED, define, operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, limits
from tensorsmith.graphgen.onnx.operators._rules import largest_finite
from tensorsmith.graphgen.onnx.operators.reductions import log_sum_exp, shifted_exp
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank, replaced


def _rows(x: Array, call: Call) -> tuple[Array, int]:
    """Before opset 13, the softmax family takes all axes from `axis` on as one."""
    axis = call.node.get("axis")
    if call.node.opset >= 13 or DEFINED[call.node.op].family != "softmax":
        return x, axis
    if not -x.ndim <= axis < x.ndim:  # ONNX's inference checks that only from opset 11
        raise IndexError(f"axis {axis} is outside a rank of {x.ndim}")
    return x.reshape(*x.shape[:axis], -1), -1


def _for_whole_rows(call: Call, rows: Any) -> Masks:
    """A mask with one element for each row, shaped like the results."""
    node, x = call.node, call.operands[0]
    if node.op == "Hardmax":
        return np.broadcast_to(rows, _rows(x, call)[0].shape).reshape(x.shape)
    return rows if node.get("keepdims", 1) else rows.squeeze(node.get("axis"))


def _reaches_its_row(call: Call, poisoned: Any) -> Masks:
    mask, axis = _rows(poisoned[0], call)
    return _for_whole_rows(call, mask.any(axis, keepdims=True))


def _descending(low: Call, high: Call) -> tuple[Array, Array, int]:
    """The bounds of the operand, turned so that the winner is the largest."""
    (lows, axis), (highs, _) = _rows(low.operands[0], low), _rows(high.operands[0], high)
    if low.node.op == "ArgMin" or not low.node.get("largest", 1):
        return -1.0 * highs, -1.0 * lows, axis
    return 1.0 * lows, 1.0 * highs, axis


def _contested_places(low: Call, high: Call) -> tuple[Array, int]:
    """For each place in the ranking, whether another element might take it."""
    lows, highs, axis = _descending(low, high)
    order = np.argsort(-(lows + highs), axis, kind="stable")
    lows, highs = (np.moveaxis(np.take_along_axis(x, order, axis), axis, 0) for x in (lows, highs))
    contested = np.zeros(lows.shape, bool)
    contested[:-1] = lows[:-1] < np.maximum.accumulate(highs[::-1])[::-1][1:]
    contested[1:] |= highs[1:] > np.minimum.accumulate(lows)[:-1]
    return np.moveaxis(contested, 0, axis), axis


def _contested_winner(low: Call, high: Call) -> Masks:
    contested, axis = _contested_places(low, high)
    return _for_whole_rows(low, contested.take([0], axis))


_WINNER = MOVED.but(reach=_reaches_its_row, steps=_contested_winner)


def _winner(function: Any) -> Any:
    def kernel(x: Array, axis: int, keepdims: int, select_last_index: int = 0) -> Array:
        if select_last_index:
            return np.asarray(
                x.shape[axis] - 1 - function(np.flip(x, axis), axis, keepdims=keepdims)
            )
        return np.asarray(function(x, axis, keepdims=keepdims))

    return kernel


def _arg_extreme(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    site.flag("select_last_index")
    return replaced(x.shape, axis, 1) if site.flag("keepdims") else replaced(x.shape, axis)


define("ArgMax", _arg_extreme, _winner(np.argmax), _WINNER, family="position", parallel=True)
define("ArgMin", _arg_extreme, _winner(np.argmin), _WINNER, family="position")


def top_k(x: Array, k: Any, axis: int, largest: int = 1, sorted: int = 1) -> Any:
    count = int(np.asarray(k).item())
    if not 0 <= count <= x.shape[axis]:
        raise ValueError(f"k is {count}, for an axis of {x.shape[axis]}")
    key = x if not largest else -x if x.dtype == FLOAT64 else ~x
    indices = np.argsort(key, axis, kind="stable").take(range(count), axis)
    return np.take_along_axis(x, indices, axis), indices


def _k(call: Call) -> int:
    return int(np.asarray(call.node.get("k", call.operand(1))).item())


def _contested_top(low: Call, high: Call) -> Masks:
    contested, axis = _contested_places(low, high)
    return None, contested.take(range(_k(low)), axis)


def _in_any_order(call: Call) -> Masks:
    return not call.node.get("sorted", 1) and _k(call) > 1


@operator("TopK", top_k, _WINNER.but(steps=_contested_top, undefined=_in_any_order), parallel=True)
def _top_k(site: Site) -> tuple[Shape, Shape]:
    x = site.operand(rank=from_rank(1))
    axis = site.axis(x.rank)
    site.flag("largest")
    ordered = site.option("sorted", 0, 1, 1, 1) != 0 or site.context.options.undefined
    k = site.size(1, x.shape[axis] if ordered else 1)
    site.integers(*(("k", k) if site.schema.has("k") else ("K", [k])))
    return replaced(x.shape, axis, k), replaced(x.shape, axis, k)


def hardmax(x: Array, axis: int, call: Call) -> Array:
    rows, axis = _rows(x, call)
    y = np.zeros_like(rows)
    np.put_along_axis(y, rows.argmax(axis, keepdims=True), 1, axis)
    return y.reshape(x.shape)


def softmax_along(x: Array, axis: int, fp: Arithmetic) -> Array:
    weights = shifted_exp(x, x.max(axis, keepdims=True, initial=-np.inf), fp)
    return fp.divided(weights / fp.sum(weights, axis))


def softmax(x: Array, axis: int, call: Call, fp: Arithmetic) -> Array:
    return softmax_along(*_rows(x, call), fp).reshape(x.shape)


def log_softmax(x: Array, axis: int, call: Call, fp: Arithmetic) -> Array:
    rows, axis = _rows(x, call)
    top, rest = log_sum_exp(rows, axis, fp)
    rest = np.where(np.isfinite(rest), rest, np.nan)  # subtracting the top meets inf - inf
    return fp.add(rows, -top, -rest).reshape(x.shape)


def _on_axis(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    site.axis(x.rank)
    return x.shape


def _is_masked_out(call: Call) -> Array:
    """Models hide an element with the lowest float, or with minus infinity."""
    rows, axis = _rows(call.operands[0], call)
    hidden = rows <= limits(call.dtypes[0])[0] / 2
    return np.reshape(hidden & ~hidden.all(axis, keepdims=True), call.operands[0].shape)


_SOFT = COMPOSITE.but(finite_only=False)
_MASKABLE = _SOFT.but(ignores=_is_masked_out)
define(
    "Softmax",
    _on_axis,
    softmax,
    _MASKABLE,
    weight=1.5,
    family="softmax",
    self_checking=True,
    parallel=True,
)
define("LogSoftmax", _on_axis, log_softmax, _SOFT, family="softmax", self_checking=True)
define("Hardmax", _on_axis, hardmax, _WINNER, family="softmax")


def log_cum_sum_exp(x: Array, axis: int, fp: Arithmetic) -> Array:
    y = np.logaddexp.accumulate(x, axis)
    return fp.approximated(y, lambda: x.shape[axis] * (1 + largest_finite(x, axis)))


define("LogCumSumExp", _on_axis, log_cum_sum_exp, COMPOSITE)
