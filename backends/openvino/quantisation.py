"""Where OpenVINO's quantisation is not ONNX's, on purpose.

It quantises with FakeQuantize, which takes the two ends of a range in place of a scale.
"""

import onnx
from onnx import TensorProto

from tensorsmith.graphgen.onnx.graph import all_nodes

SCALE_SLOT = {"QuantizeLinear": 1, "QLinearMatMul": 6}


def inexact_quantisation(model: onnx.ModelProto) -> str:
    """The reason, if the model has such a node."""
    if not any(node.op_type in SCALE_SLOT for node in all_nodes(model.graph)):
        return ""
    main = onnx.shape_inference.infer_shapes(model).graph
    nodes = list(all_nodes(main))
    types = {}
    for graph in (main, *(attribute.g for node in nodes for attribute in node.attribute)):
        values = (*graph.input, *graph.value_info, *graph.output)
        types |= {value.name: value.type.tensor_type.elem_type for value in values}
        types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    for node in (node for node in nodes if node.op_type in SCALE_SLOT):
        if types.get(node.output[0]) in (TensorProto.INT16, TensorProto.UINT16):
            return "it drops or approximates quantisation to 16 bits"
        scale = types.get(node.input[SCALE_SLOT[node.op_type]])
        if scale in (TensorProto.FLOAT16, TensorProto.BFLOAT16):
            return "it rounds the ends of a quantised range to the scale's 16 bits"
    return ""
