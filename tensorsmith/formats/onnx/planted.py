"""The fault that `doctor` plants in a model: an absolute value is taken for a negation."""

import onnx

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.trivial import trivial_case

PROGRAM = trivial_case("Add(c, x)", before="a = Add(x, x) b = Abs(a) c = Mul(b, x)")


def spoilt(program: Case) -> Case:
    model = onnx.ModelProto.FromString(program.serialized)
    for node in model.graph.node:
        node.op_type = "Neg" if node.op_type == "Abs" else node.op_type
    return Case(model, program.input_sets)
