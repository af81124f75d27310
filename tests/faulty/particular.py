"""A small interpreter whose faults each need one dtype, attribute, size, option or level.

FAULTS=a+b picks them, and SYMPTOM=error makes them raise. Each one that fires adds its name to the
file that HITS names.
"""

import itertools
import os
import random
from pathlib import Path

import numpy as np
import onnx

MAX_OPSET = 21
LEVELS = ("plain", "optimised")
KERNELS = {
    "Abs": np.abs,
    "Neg": np.negative,
    "Add": np.add,
    "LeakyRelu": lambda x, alpha=0.01: np.where(x < 0, x * x.dtype.type(alpha), x),
    "ReduceSum": lambda x, axes=(), keepdims=1, noop_with_empty_axes=0: x.sum(
        tuple(axes) or (() if noop_with_empty_axes else None), x.dtype, keepdims=bool(keepdims)
    ),
}
# The operator, and when it goes wrong: by its operand, its attributes and the back end's settings.
FAULTS = {
    "int8": ("Abs", lambda x, given: x.dtype == np.int8),
    "float32": ("Abs", lambda x, given: x.dtype == np.float32),
    "keeps": ("ReduceSum", lambda x, given: given.get("keepdims", 1)),
    "drops": ("ReduceSum", lambda x, given: not given.get("keepdims", 1)),
    "usual": ("LeakyRelu", lambda x, given: abs(given.get("alpha", 0.01) - 0.01) < 1e-6),
    "steep": ("LeakyRelu", lambda x, given: abs(given.get("alpha", 0.01) - 0.01) > 1e-6),
    "small": ("Abs", lambda x, given: x.size <= 11),
    "large": ("Abs", lambda x, given: x.size > 11),
    "odd": ("Abs", lambda x, given: x.ndim and x.shape[-1] % 2),
    "even": ("Abs", lambda x, given: x.ndim and not x.shape[-1] % 2),
    "fast": ("Abs", lambda x, given: given.get("mode") == "fast"),
    "safe": ("Abs", lambda x, given: given.get("mode") != "fast"),
    "plain": ("Abs", lambda x, given: given["level"] == "plain"),
    "optimised": ("Abs", lambda x, given: given["level"] == "optimised"),
    "race": ("Abs", lambda x, given: random.SystemRandom().random() < 0.1),
    "lucky": ("Abs", lambda x, given: given["compiles"] % 5 < 4),
    "neg": ("Neg", lambda x, given: True),
}
COMPILES = itertools.count()
CHOSEN = os.environ.get("FAULTS", "").split("+")


class Interpreter:
    def __init__(self, graph, settings):
        self.graph, self.settings = graph, settings

    def run(self, inputs):
        values = {t.name: onnx.numpy_helper.to_array(t) for t in self.graph.initializer}
        names = [x.name for x in self.graph.input if x.name not in values]
        values.update(zip(names, inputs, strict=True))
        for node in self.graph.node:
            operands = [values[name] for name in node.input if name]
            attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
            y = np.asarray(KERNELS[node.op_type](*operands, **attributes))
            for name, (op, fires) in FAULTS.items():
                is_chosen = name in CHOSEN and op == node.op_type and y.size
                if is_chosen and fires(operands[0], attributes | self.settings):
                    y = spoil(y, name)
            values[node.output[0]] = y
        return [values[y.name] for y in self.graph.output]


def spoil(y, name):
    if log := os.environ.get("HITS"):
        with Path(log).open("a") as file:
            print(name, file=file)
    if os.environ.get("SYMPTOM") == "error":
        raise RuntimeError("the kernel ran off its table")
    return np.asarray(y ^ 1 if y.dtype.kind in "iu" else y + abs(y) + 100, y.dtype)


def prepare(model, level="optimised", options=None):
    refused = {"Abs"} if "lost" in CHOSEN else set()
    for node in model.graph.node:
        if node.op_type not in KERNELS or node.op_type in refused:
            raise NotImplementedError(f"{node.op_type} is not supported")
    return Interpreter(model.graph, {"level": level, "compiles": next(COMPILES), **(options or {})})
