"""Applying a compiler's allowances to the nodes of one graph."""

from collections.abc import Sequence

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Call, Results
from tensorsmith.graphgen.onnx.allowance import Allowance, Dequantised, NodeContext, Wiring
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Graph


class Allowed:
    """`graph` is the whole one, since a pruned graph lacks the nodes that read a result."""

    def __init__(self, allowances: Sequence[Allowance], graph: Graph) -> None:
        self._allowances, self._wiring = allowances, Wiring(graph)

    def errors(
        self, entry: Operator, call: Call, results: Results, origins: Sequence[Dequantised | None]
    ) -> list[Array | None]:
        """For each result, how much further its elements may be off; None if not at all."""
        totals: list[Array | None] = [None] * len(results)
        context = NodeContext(entry, call, results, self._wiring, origins)
        for allowance in (a for a in self._allowances if call.node.op in a.ops or not a.ops):
            found = allowance.error(context)
            for at, error in enumerate(found if isinstance(found, tuple) else [found]):
                if error is not None and np.any(error):
                    # A NaN operand spoils the bound, and is masked already.
                    error = np.broadcast_to(np.fmax(error, 0.0), results[at].shape)
                    totals[at] = error if (before := totals[at]) is None else before + error
        return totals


def dequantised(
    entry: Operator, call: Call, operands: Sequence[Dequantised | None]
) -> Dequantised | None:
    """What a node's float results inherit."""
    if entry.dequantises:
        x, scale = call.operands[0], call.operand(1)
        step = 0.0 if scale is None else float(np.abs(scale).max(initial=0))
        return Dequantised(step, float(np.abs(1.0 * x).max(initial=0)))
    if not (known := [x for x in operands if x]):
        return None
    own = [] if entry.accuracy.exact else [call.node.op]
    since = frozenset(own).union(*(x.since for x in known))
    return Dequantised(max(x.step for x in known), max(x.largest for x in known), since)
