"""Following a mask from a node's operands to its results."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Call, Reach, Results
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64
from tensorsmith.graphgen.onnx.reference.kernels import as_floats, compute, per_result
from tensorsmith.oracles.numeric.enclosure import Mask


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
        except (Unevaluable, Unrunnable, TypeError):
            pass  # it takes no floats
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
