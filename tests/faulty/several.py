"""Has the faults that `faults=` names. Each spoils one operator, and is a pass of its own.

`refuses=` names operators to decline, and `bits=half` rounds every result to float16.
"""

import numpy as np
import onnx
import planted

KEYS = ("faults", "refuses", "bits")
LEVELS = ("plain", "optimised")
PASSES = ("Abs", "Relu", "Sigmoid", "Tanh")
MAX_OPSET = 21


class Faulty(planted.Correct):
    def __init__(self, model, faults, bits):
        nodes, self.rewrites, self.bits = [], [], bits
        for node in model.graph.node:
            nodes.append(node)
            if node.op_type in faults:
                self.rewrites.append(node.op_type)
                right, node.output[0] = node.output[0], f"{node.output[0]}_right"
                nodes.append(onnx.helper.make_node("Add", [node.output[0]] * 2, [right]))
        spoilt = onnx.GraphProto(node=nodes)
        del model.graph.node[:]
        model.graph.node.extend(spoilt.node)
        super().__init__(model)

    def run(self, inputs):
        outputs = super().run(inputs)
        return [y.astype(np.float16).astype(y.dtype) for y in outputs] if self.bits else outputs


def prepare(model, level="optimised", disable=(), faults="", refuses="", bits=""):
    if declined := {node.op_type for node in model.graph.node} & set(refuses.split("+")):
        raise NotImplementedError(f"no {declined.pop()}")
    return Faulty(model, set(faults.split("+")) - set(disable) if level != "plain" else (), bits)
