"""Judging by another compiler's answer, for a model that the reference cannot evaluate.

Nothing then says how much error an element may have, so only a gross difference counts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import RANDOM
from tensorsmith.graphgen.onnx.dtypes import Array, is_float, roundoff, widen
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.oracles.numeric.compare import Bounds, close, wrong_count, wrong_type, wrong_value
from tensorsmith.oracles.verdict import Kind, Verdict

Outputs = Sequence[Sequence[Array]]


def _is_smooth(node: Node) -> bool:
    """Whether a last-bit difference stays small. Of a vendor's operator, only the name can tell."""
    accuracy = lookup(node.op).accuracy
    if accuracy.staircase or accuracy is RANDOM or "Random" in node.op or "Quant" in node.op:
        return False
    return accuracy.smooth or not accuracy.steps


def _bounds(other: Array, coarsest: float) -> Bounds:
    if not is_float(other.dtype):
        return Bounds.within(other)
    finite = np.isfinite(value := widen(other))
    # A third of the digits must agree, on the scale of the largest element or of 1.
    radius = max(coarsest, roundoff(other.dtype)) ** (1 / 3) * np.abs(value[finite]).max(initial=1)
    return Bounds.within(other, radius, np.asarray(~finite))


def against_peer(
    graph: Graph, actual: Outputs, peer: Outputs, coarsest: float, reason: str
) -> Verdict:
    """Judges outputs by another run's. `coarsest` is the roundoff of the narrowest float."""
    note = f"compared with another level or back end, because {reason}"
    for index, (ours, theirs) in enumerate(zip(actual, peer, strict=True)):
        if verdict := wrong_count(ours, theirs, index):
            return replace(verdict, note=note)
        for name, value, other in zip(graph.outputs, ours, theirs, strict=False):
            if close(value, other):
                continue
            verdict = wrong_type(name, value, other, index)
            if verdict is None:
                bounds = _bounds(other, coarsest)
                outside = bounds.outside(value) & bounds.judged
                if not outside.any():
                    continue
                verdict = wrong_value(Kind.WRONG, name, value, bounds, outside, index)
            if not all(map(_is_smooth, graph.walk())) or not is_float(other.dtype):
                note += "; a rounding or a random draw could explain the difference"
                return replace(verdict, kind=Kind.UNDECIDED, note=note)
            return replace(verdict, note=note)
    return Verdict(Kind.OK, note=note)
