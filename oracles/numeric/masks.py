"""Which elements of a node's results cannot be judged, or only as `special`."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Call, Reach, Results
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, is_float, widen
from tensorsmith.graphgen.onnx.reference.kernels import (
    as_floats,
    compute,
    per_result,
    undefined_elements,
)
from tensorsmith.oracles.numeric.enclosure import Enclosure, Mask, Operands, union


def mark_undefined(
    entry: Operator, call: Call, operands: Operands, wide: Results, results: Sequence[Enclosure]
) -> None:
    """What the specification leaves open, and what depends on an undefined element."""
    own = undefined_elements(entry, call, wide)
    inherited = reached(entry, call, [x.undefined if x else None for x in operands], wide)
    for y, *masks in zip(results, own, inherited, strict=True):
        y.undefined = union(*masks)


def mark_steps(
    entry: Operator, low: Call, high: Call, wide: Results, results: Sequence[Enclosure]
) -> None:
    """Where an operand's envelope touches a discontinuity or a pole."""
    if entry.accuracy.steps is not None and low is not high:
        for y, mask in zip(results, per_result(entry.accuracy.steps(low, high), wide), strict=True):
            y.undefined = union(y.undefined, mask)


def mark_special(
    entry: Operator, call: Call, operands: Operands, wide: Results, results: Sequence[Enclosure]
) -> None:
    """NaN, infinities that finite operands gave, and what depends on either."""
    accuracy = entry.accuracy
    masks = [x.special if x else None for x in operands]
    if accuracy.ignores is not None and masks[0] is not None:
        masks[0] = union(masks[0] & ~accuracy.ignores(call))
    inherited = reached(entry, call, masks, wide)
    after_infinity: list[Mask] = [None] * len(wide)
    if not accuracy.exact:
        floats = [x if x is not None and x.dtype == FLOAT64 else None for x in call.operands]
        masks = [None if x is None else union(np.isinf(x)) for x in floats]
        after_infinity = reached(entry, call, masks, wide)
    for y, special, excused in zip(results, inherited, after_infinity, strict=True):
        y.special = union(special, excused if accuracy.finite_only else None)
        if is_float(y.reference.dtype) and not np.isfinite(value := widen(y.reference)).all():
            born_infinite = np.isinf(value) & (not accuracy.exact)
            if excused is not None:
                born_infinite &= ~excused
            y.special = union(y.special, np.isnan(value), born_infinite)


def reached(entry: Operator, call: Call, masks: Sequence[Mask], results: Results) -> list[Mask]:
    """For each result, the elements that depend on a marked element of an operand."""
    reach = entry.accuracy.reach
    if reach is Reach.NOWHERE or all(mask is None for mask in masks):
        return [None] * len(results)
    if reach is Reach.ELEMENTWISE:
        return per_result(reduce(np.logical_or, (m for m in masks if m is not None)), results)
    if callable(reach):
        pairs = zip(masks, call.operands, strict=True)
        full = [np.zeros(np.shape(x), bool) if mask is None else mask for mask, x in pairs]
        return per_result(reach(call, full), results)
    if reach is Reach.KERNEL and entry.kernel is not None:
        try:
            return _through_kernel(entry, call, masks, results)
        except (Unevaluable, Unrunnable, TypeError, ValueError):
            pass  # it takes no floats, or its operands are strings
    return per_result(True, results)


def _through_kernel(
    entry: Operator, call: Call, masks: Sequence[Mask], results: Results
) -> list[Mask]:
    poisoned = [
        x if mask is None else np.where(mask, np.nan, x)
        for x, mask in zip(as_floats(call), masks, strict=True)
    ]
    outcome = compute(entry, call.on(poisoned))
    return per_result(tuple(y.dtype != FLOAT64 or np.isnan(y) for y in outcome), results)
