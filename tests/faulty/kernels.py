"""A small interpreter with a function for each kernel. FAULTS=a+b picks its faults."""

import os

import numpy as np
import onnx

MAX_OPSET = 13
CHOSEN = os.environ.get("FAULTS", "").split("+")


def from_the_front(axis, rank):
    if axis < 0 and "axis" in CHOSEN:
        return 0
    return axis % rank


def concat(*operands, axis):
    return np.concatenate(operands, from_the_front(axis, operands[0].ndim))


def flatten(x, axis=1):
    axis = from_the_front(axis, x.ndim) if axis < 0 else axis
    return x.reshape(np.prod(x.shape[:axis], dtype=int), np.prod(x.shape[axis:], dtype=int))


def neg(x):
    if "neg" in CHOSEN:
        return x
    return -x


def transpose(x, perm=None):
    if perm and "perm" in CHOSEN:
        perm = [perm[at + 1] for at in range(x.ndim)]
    return x.transpose(perm)


KERNELS = {"Concat": concat, "Flatten": flatten, "Neg": neg, "Transpose": transpose, "Add": np.add}


class Interpreter:
    def __init__(self, model):
        self.graph = model.graph
        if unknown := {node.op_type for node in model.graph.node} - KERNELS.keys():
            raise NotImplementedError(f"{unknown} is not supported")

    def run(self, inputs):
        values = {t.name: onnx.numpy_helper.to_array(t) for t in self.graph.initializer}
        names = [x.name for x in self.graph.input if x.name not in values]
        values.update(zip(names, inputs, strict=True))
        for node in self.graph.node:
            attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
            result = KERNELS[node.op_type](*(values[name] for name in node.input), **attributes)
            values[node.output[0]] = np.asarray(result)
        return [values[y.name] for y in self.graph.output]


prepare = Interpreter
