"""Proof that a back end gets a trivial graph right, before a campaign relies on it."""

import numpy as np
import onnx

from backends.pool import Workers
from backends.spec import Spec
from graphgen.case import Case
from graphgen.errors import BadInput
from oracles.verdict import Kind
from tensorsmith.trial import Trial

# A back end may lack any one of these, or have a bug in it.
TRIVIAL_NODES = ("Add(x, x)", "Relu(x)", "Identity(x)", "Mul(x, x)")
TRIVIAL_OPSET = 13


def trivial_case(node: str) -> Case:
    model = onnx.parser.parse_model(
        f'<ir_version: 7, opset_import: ["" : {TRIVIAL_OPSET}]> '
        f"trivial (float[2, 2] x) => (float[2, 2] y) {{ y = {node} }}"
    )
    return Case(model, ({"x": np.array([[1, -2], [3, 4]], np.float32)},))


def prove(spec: Spec, workers: Workers) -> None:
    verdicts = []
    for node in TRIVIAL_NODES:
        verdicts.append(Trial(trivial_case(node), workers).test(spec).verdict)
        if verdicts[-1].kind is Kind.OK:
            return
    first = verdicts[0]
    raise BadInput(
        f"{spec} gets no trivial graph right, so nothing can be tested. "
        f"y = {TRIVIAL_NODES[0]} is {first.kind}: {' '.join(first.title.split())[:300]}"
    )
