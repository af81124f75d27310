"""Constants that a compiler may fold into one, across the nodes between them."""

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import is_float, widen
from tensorsmith.graphgen.onnx.graph import Graph, Node

SUMS, SCALINGS = ("Add", "Sub"), ("Mul", "Div", "Neg")


def note_folded_sums(graph: Graph) -> None:
    """Marks each sum with a constant that a later, fractional one may be added to first.

    (1 - x) * a + b may become (a + b) - x * a, so 1 - x is not exact even for a whole x.
    """
    makers = {name: node for node in graph.nodes for name in node.outputs}

    def ahead_of(node: Node) -> Node | None:
        """What makes its one operand that is not a constant."""
        names = [name for name in node.inputs if name not in graph.constants]
        return makers.get(names[0]) if len(names) == 1 else None

    for node in graph.nodes:
        for body in node.bodies:
            note_folded_sums(body)
        if node.op not in SUMS or not (earlier := ahead_of(node)):
            continue
        constant = next(graph.constants[name] for name in node.inputs if name in graph.constants)
        if not is_float(constant.dtype) or np.array_equal(widen(constant), widen(constant).round()):
            continue
        while earlier and earlier.op in SUMS + SCALINGS:
            if earlier.op in SUMS and any(name in graph.constants for name in earlier.inputs):
                earlier.cache["is_folded"] = True
                break
            earlier = ahead_of(earlier)
