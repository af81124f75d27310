"""ONNX Runtime, with the weights of the middle MatMul that has any 1% too large."""

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper


class Spoilt:
    def __init__(self, model: onnx.ModelProto) -> None:
        weights = {tensor.name: tensor for tensor in model.graph.initializer}
        layers = [n for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in weights]
        if layers:
            tensor = weights[layers[len(layers) // 2].input[1]]
            values = numpy_helper.to_array(tensor)
            tensor.CopyFrom(numpy_helper.from_array(values * values.dtype.type(1.01), tensor.name))
        self.session = onnxruntime.InferenceSession(model.SerializeToString())

    def run(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        names = [value.name for value in self.session.get_inputs()]
        return self.session.run(None, dict(zip(names, inputs, strict=True)))


prepare = Spoilt
