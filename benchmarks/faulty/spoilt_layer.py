"""ONNX Runtime, with its middle layer's weights times env.WEIGHTS, its outputs by env.OUTPUTS."""

import os

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

WEIGHTS, OUTPUTS = (float(os.environ.get(name, 1)) for name in ("WEIGHTS", "OUTPUTS"))


def weights_of(node: onnx.NodeProto) -> str:
    """Or their scale, if they are quantised."""
    if node.op_type in ("MatMul", "Gemm", "Conv", "MatMulInteger"):
        return node.input[1].replace("_quantized", "_scale")
    return node.input[2] if node.op_type == "MatMulNBits" else ""


class Spoilt:
    def __init__(self, model: onnx.ModelProto) -> None:
        tensors = {tensor.name: tensor for tensor in model.graph.initializer}
        constants = (node for node in model.graph.node if node.op_type == "Constant")
        tensors |= {node.output[0]: node.attribute[0].t for node in constants}
        if layers := [name for name in map(weights_of, model.graph.node) if name in tensors]:
            tensor = tensors[layers[len(layers) // 2]]
            values = numpy_helper.to_array(tensor)
            values = np.asarray(values * WEIGHTS, values.dtype)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        self.session = onnxruntime.InferenceSession(model.SerializeToString())

    def run(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        names = [value.name for value in self.session.get_inputs()]
        outputs = self.session.run(None, dict(zip(names, inputs, strict=True)))
        return [np.asarray(y * OUTPUTS, y.dtype) if y.dtype.kind == "f" else y for y in outputs]


prepare = Spoilt
