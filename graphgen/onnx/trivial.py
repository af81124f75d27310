"""Graphs that any working back end gets right."""

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.case import Case

# A back end may lack any one of these, or have a bug in it.
TRIVIAL_NODES = ("Add(x, x)", "Relu(x)", "Identity(x)", "Mul(x, x)")
TRIVIAL_OPSET = 13


def trivial_case(node: str, before: str = "") -> Case:
    model = onnx.parser.parse_model(
        f'<ir_version: 7, opset_import: ["" : {TRIVIAL_OPSET}]> '
        f"trivial (float[2, 2] x) => (float[2, 2] y) {{ {before} y = {node} }}"
    )
    return Case(model, ({"x": np.array([[1, -2], [3, 4]], np.float32)},))
