from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches numpy the name "bfloat16")
import numpy as np
import onnx
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.case import Case

FAULTY = Path(__file__).parent.parent / "faulty"


@pytest.fixture(scope="package")
def workers():
    with Workers() as pool:
        yield pool


@pytest.fixture(scope="session")
def make_case():
    """From a graph in ONNX's text syntax, and for each input set a list of its values."""

    def make(graph, *input_sets, opset=21):
        local = ', "local" : 1' if "local." in graph else ""
        header = f'<ir_version: 10, opset_import: ["" : {opset}{local}]>'
        model = onnx.parser.parse_model(f"{header} main {graph}")
        onnx.checker.check_model(model, full_check=True)
        dtypes = {
            value.name: onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
            for value in model.graph.input
        }
        sets = [
            {name: np.array(data, dtypes[name]) for name, data in zip(dtypes, given, strict=True)}
            for given in input_sets
        ]
        return Case(model, tuple(sets))

    return make


@pytest.fixture(scope="session")
def negation(make_case):
    """Holds the trigger of the faulty back ends."""
    return make_case("(float[2] x) => (float[2] y) { y = Neg(x) }", [[1, -2]], [[3, 4]])


@pytest.fixture(scope="session")
def harmless(make_case):
    return make_case("(float[2] x) => (float[2] y) { y = Relu(x) }", [[1, -2]])


@pytest.fixture(scope="session")
def faulty():
    return lambda name, keys="": parse_spec(f"{FAULTY / name}.py{keys}")
