"""ONNX Runtime, except that a Sigmoid straight after a MatMul comes out 1% too large.

It appends a byte to the file that COMPILES names at each compile.
"""

import os

import numpy as np
import onnx
import onnxruntime

LEVELS = ("optimised",)


class prepare:
    def __init__(self, model, level=None):
        with open(os.environ.get("COMPILES", os.devnull), "a") as tally:  # noqa: PTH123
            tally.write(".")
        nodes, graph = [], model.graph
        products = {node.output[0] for node in graph.node if node.op_type == "MatMul"}
        for node in graph.node:
            nodes.append(node)
            if node.op_type == "Sigmoid" and node.input[0] in products:
                result, node.output[0] = node.output[0], f"{node.output[0]}/right"
                factor = onnx.numpy_helper.from_array(np.float32(1.01), f"{result}/factor")
                graph.initializer.append(factor)
                nodes.append(onnx.helper.make_node("Mul", [node.output[0], factor.name], [result]))
        spoilt = onnx.GraphProto(node=nodes)
        del graph.node[:]
        graph.node.extend(spoilt.node)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(self, inputs):
        names = [value.name for value in self.session.get_inputs()]
        return self.session.run(None, dict(zip(names, inputs, strict=True)))
