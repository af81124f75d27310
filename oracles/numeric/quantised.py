"""What a runtime may do to a graph that states its quantisation by Quantize and Dequantize nodes.

Such nodes are read as a request for integer kernels, not as arithmetic to be kept to the letter.
"""

from dataclasses import dataclass

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Call
from tensorsmith.graphgen.onnx.dtypes import INT32
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.registry import lookup


def _role(node: Node) -> str:
    return lookup(node.op).qdq_role


@dataclass(frozen=True)
class Dequantised:
    """A float tensor that descends from a DequantizeLinear."""

    step: float = 0.0  # of its grid, if it still lies on one
    is_mixed: bool = False  # it has been through a layer with float weights
    may_overflow: bool = False  # it holds an int32 so large that a sum with it may overflow

    def slack(self, quantise: Call) -> float:
        """How many steps off the QuantizeLinear that reads it may be.

        One, since the chain may become an integer kernel. Two grids in a row may become one, and
        float weights between the two nodes may be quantised as the runtime sees fit.
        """
        if self.is_mixed:
            return np.inf
        scale = quantise.operand(1) if _role(quantise.node) == "quantise" else None
        finest = np.abs(scale).min(initial=np.inf) if self.step and scale is not None else np.inf
        return float(1 + np.rint(self.step / finest / 2))


def propagated(
    call: Call, operands: list[Dequantised | None], is_exact: bool
) -> Dequantised | None:
    """What a node's float results inherit. One that only moves elements keeps their grid."""
    if _role(call.node) == "dequantise":
        is_huge = call.dtypes[0] == INT32 and np.any(np.abs(1.0 * call.operands[0]) > 2**30)
        step = float(np.abs(call.operands[1]).max(initial=0)) if call.operands[1:] else 0.0
        return Dequantised(step, may_overflow=bool(is_huge))
    if not any(operands):
        return None
    step = max(x.step for x in operands if x) if is_exact else 0.0
    has_float_weights = _role(call.node) == "layer" and operands[0] and not all(operands[1:])
    return Dequantised(step, bool(has_float_weights) or any(x.is_mixed for x in operands if x))


def note_quantised_layers(graph: Graph) -> None:
    """Marks each layer whose result is quantised, at once or after a clamp.

    If its float weights are quantised too, that shows wherever else its result goes.
    """
    nodes = list(graph.walk())
    makers = {name: node for node in nodes for name in node.outputs}
    for node in (node for node in nodes if _role(node) == "quantise"):
        maker = makers.get(node.inputs[0])
        while maker and _role(maker) == "clamp":
            maker = makers.get(maker.inputs[0])
        if maker and _role(maker) == "layer":
            maker.cache["is_quantised"] = True


def has_open_result(
    call: Call, operands: list[Dequantised | None], result: Dequantised | None
) -> bool:
    """Whether an integer kernel may differ: it quantises float weights, and sums in 32 bits."""
    overflows = any(x and x.may_overflow for x in operands)
    if overflows and all(operands) and _role(call.node) == "layer":
        return True
    return bool(result and result.is_mixed and call.node.cache.get("is_quantised"))
