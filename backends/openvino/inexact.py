"""Where OpenVINO does not keep to a model's letter, on purpose."""

import math

import onnx
from onnx import TensorProto
from onnx.numpy_helper import to_array

from tensorsmith.graphgen.onnx.dtypes import BFLOAT16, FLOAT16
from tensorsmith.graphgen.onnx.graph import all_nodes, element_types

SCALE_SLOT = {"QuantizeLinear": 1, "QLinearMatMul": 6}
GELU_CONSTANTS = (math.sqrt(2), math.sqrt(0.5), math.sqrt(2 / math.pi), 0.044715)
ROUNDED = {float(dtype.type(x)) for x in GELU_CONSTANTS for dtype in (FLOAT16, BFLOAT16)}


def inexact_gelu(model: onnx.ModelProto) -> str:
    """The reason, if the model holds a constant of Gelu that has been through 16 bits."""
    nodes = list(all_nodes(model.graph))
    if not any(node.op_type in ("Erf", "Tanh") for node in nodes):
        return ""
    attributes = [attribute for node in nodes for attribute in node.attribute]
    tensors = [*model.graph.initializer, *(t for a in attributes for t in (a.t, *a.g.initializer))]
    for tensor in tensors:
        is_wide = tensor.data_type in (TensorProto.FLOAT, TensorProto.DOUBLE)
        if is_wide and math.prod(tensor.dims) == 1 and to_array(tensor).item() in ROUNDED:
            return "it fuses Gelu though a constant is rounded to 16 bits"
    return ""


def inexact_quantisation(model: onnx.ModelProto) -> str:
    """The reason, if any. Its FakeQuantize takes the two ends of a range in place of a scale."""
    nodes = [node for node in all_nodes(model.graph) if node.op_type in SCALE_SLOT]
    types = element_types(model) if nodes else {}
    for node in nodes:
        if types.get(node.output[0]) in (TensorProto.INT16, TensorProto.UINT16):
            return "it drops or approximates quantisation to 16 bits"
        scale = types.get(node.input[SCALE_SLOT[node.op_type]])
        if scale in (TensorProto.FLOAT16, TensorProto.BFLOAT16):
            return "it rounds the ends of a quantised range to the scale's 16 bits"
    return ""
