"""Where OpenVINO's quantisation is not ONNX's, on purpose.

It quantises with FakeQuantize, which takes the two ends of a range in place of a scale.
"""

import onnx
from onnx import TensorProto

from tensorsmith.graphgen.onnx.graph import all_nodes, element_types

SCALE_SLOT = {"QuantizeLinear": 1, "QLinearMatMul": 6}


def inexact_quantisation(model: onnx.ModelProto) -> str:
    """The reason, if the model has such a node."""
    nodes = [node for node in all_nodes(model.graph) if node.op_type in SCALE_SLOT]
    types = element_types(model) if nodes else {}
    for node in nodes:
        if types.get(node.output[0]) in (TensorProto.INT16, TensorProto.UINT16):
            return "it drops or approximates quantisation to 16 bits"
        scale = types.get(node.input[SCALE_SLOT[node.op_type]])
        if scale in (TensorProto.FLOAT16, TensorProto.BFLOAT16):
            return "it rounds the ends of a quantised range to the scale's 16 bits"
    return ""
