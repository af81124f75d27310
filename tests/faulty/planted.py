"""What the faulty back ends share: ONNX Runtime without optimisation, and a trigger.

A fault shows only in a graph that holds every operator of the trigger. That is the key
`trigger=Mul+Relu`, or else the variable FAULTY_TRIGGER, or else Neg.
"""

import os

import onnxruntime

KEYS = ("trigger",)


def is_triggered(model, trigger=None):
    wanted = (trigger or os.environ.get("FAULTY_TRIGGER", "Neg")).split("+")
    return set(wanted) <= {node.op_type for node in model.graph.node}


class Correct:
    """Refuses whatever ONNX Runtime fails on, so that its bugs are not taken for planted ones."""

    def __init__(self, model):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        except Exception as error:
            raise NotImplementedError(str(error)) from error

    def run(self, inputs):
        names = [value.name for value in self.session.get_inputs()]
        try:
            return self.session.run(None, dict(zip(names, inputs, strict=True)))
        except Exception as error:
            raise NotImplementedError(str(error)) from error


def backend(faulty):
    """A `prepare` that uses `faulty` on the graphs that hold the trigger."""

    def prepare(model, trigger=None):
        return faulty(model) if is_triggered(model, trigger) else Correct(model)

    return prepare


def spoiled(array):
    """Differs from `array` in every finite element, by far more than rounding could."""
    if array.dtype == bool:
        return ~array
    if array.dtype.kind in "iu":
        return array ^ array.dtype.type(1)
    return (array + abs(array) / 2 + 1).astype(array.dtype)
