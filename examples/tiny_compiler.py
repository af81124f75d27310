"""A back end in one file: two of onnx-ir's passes, ahead of ONNX's own interpreter."""

import onnx_ir
from onnx.reference import ReferenceEvaluator
from onnx_ir.passes import common

OPTIMISERS = {
    "cse": common.CommonSubexpressionEliminationPass,
    "identities": common.IdentityEliminationPass,
}

VERSION = "1.0"
LEVELS = ("plain", "optimised")
PASSES = tuple(OPTIMISERS)
MAX_OPSET = 21


class Compiled:
    def __init__(self, model, rewrites):
        self.evaluator = ReferenceEvaluator(model)  # NotImplementedError is a refusal
        self.rewrites = rewrites

    def run(self, inputs):
        return self.evaluator.run(None, dict(zip(self.evaluator.input_names, inputs, strict=False)))


def prepare(model, level="optimised", disable=()):
    graph = onnx_ir.from_proto(model)
    enabled = [name for name in PASSES if level == "optimised" and name not in disable]
    rewrites = [name for name in enabled if OPTIMISERS[name]()(graph).modified]
    return Compiled(onnx_ir.to_proto(graph), rewrites)
