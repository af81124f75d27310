import ast
import warnings
from importlib.util import find_spec

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.torch.translation import Untranslatable, translate
from tensorsmith.backends.torch.translation.idioms import IDIOMS
from tensorsmith.backends.torch.translation.rules import RULES
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")

EAGER = parse_spec("torch:eager")


def as_array(value):
    is_proto = isinstance(value, onnx.TensorProto)
    return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)


def agrees(actual, expected, test):
    floor = 2e-2 if expected.itemsize <= 2 and expected.dtype.kind not in "biu" else 1e-5
    return (actual.dtype, actual.shape) == (expected.dtype, expected.shape) and np.allclose(
        actual.astype(float), expected.astype(float), max(test.rtol, floor), floor, equal_nan=True
    )


def test_the_translation_passes_onnx_s_node_tests(workers):
    with warnings.catch_warnings(action="ignore"):
        tests = collect_testcases(None)
    wrong, passed, tried = [], set(), set()
    expanded = [test for test in tests if "_expanded" in test.name]  # long, and much alike
    for test in [test for test in tests if "_expanded" not in test.name] + expanded[::10]:
        graph, (inputs, expected) = test.model.graph, test.data_sets[0]
        if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
            continue
        feeds = {
            value.name: as_array(data) for value, data in zip(graph.input, inputs, strict=True)
        }
        outcome = workers.run(Case(test.model, (feeds,)), EAGER)
        operators = {node.op_type for node in graph.node}
        assert "translation to torch failed" not in outcome.message, test.name
        if len(graph.node) == 1 and "of opset 29" not in outcome.message:
            tried |= operators
        if outcome.status is Status.RAN:
            passed |= operators
            pairs = zip(outcome.outputs[0], map(as_array, expected), strict=True)
            wrong += [test.name for actual, right in pairs if not agrees(actual, right, test)]
    assert not wrong
    assert tried & set(RULES) <= passed


@pytest.mark.parametrize(
    ("graph", "inputs", "expected"),
    [
        (
            "(int32[2] a, int32[2] b) => (int32[2] y) { y = Div(a, b) }",
            [[-7, 7], [2, -2]],
            [-3, -3],
        ),
        ("(float[3] x) => (float[3] y) { y = Round(x) }", [[0.5, 1.5, 2.5]], [0, 2, 2]),
        ("(int32[2] x) => (int32 y) { y = ReduceMean<keepdims = 0>(x) }", [[-1, -2]], -1),
        (
            "(float[4] x) => (int64[2] y) <int64[1] k = {2}> { v, y = TopK(x, k) }",
            [[1, 5, 5, 5]],
            [1, 2],
        ),
        (
            "(float[1,1,4] x) => (float[1,1,3] y) { y = AveragePool<kernel_shape = [2], "
            "strides = [2], pads = [1, 0], ceil_mode = 1>(x) }",
            [[[[2, 4, 6, 8]]]],
            [[[2, 5, 8]]],
        ),
        (
            "(float x) => (float y) { y = local.Twice(x) }"
            '<domain: "local", opset_import: ["" : 21]> Twice (a) => (b) { b = Add(a, a) }',
            [2],
            4,
        ),
    ],
)
def test_onnx_s_meaning_wins_over_torch_s_habit(graph, inputs, expected, workers, make_case):
    assert workers.run(make_case(graph, inputs), EAGER).outputs[0][0].tolist() == expected


def test_computed_shapes_stay_python_integers(make_case):
    graph = """(float[N,4] x) => (float[N,2,2] y) <int64[1] first = {0}, int64[2] rest = {2, 2}>
        { s = Shape(x) n = Gather(s, first) t = Concat<axis = 0>(n, rest) y = Reshape(x, t) }"""
    source = translate(make_case(graph).model).source
    assert "[x0.shape[0], 2, 2]" in source
    assert "tolist" not in source


def test_large_constants_travel_beside_the_source(workers, make_case):
    numbers = list(range(100))
    weights = ", ".join(map(str, numbers))
    case = make_case(
        f"(float x) => (float[100] y) <float[100] w = {{{weights}}}> {{ y = Mul(x, w) }}", [1]
    )
    assert len(translate(case.model).constants) == 1
    assert workers.run(case, EAGER).outputs[0][0].tolist() == numbers


def test_a_model_s_text_never_becomes_code(make_case):
    text = "x\"'\nprint(surprise)#{0}"
    model = make_case('(float[2] x) => (float[2] y) { y = Gelu<approximate = "none">(x) }').model
    model.graph.name = model.graph.input[0].name = model.graph.node[0].input[0] = text
    model.graph.node[0].attribute[0].s = text.encode()
    tree = ast.parse(translate(model).source)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert names == {"F", "x0", "v1"}


def test_what_torch_cannot_say_exactly_is_refused(make_case):
    with pytest.raises(Untranslatable, match="RandomUniformLike"):
        translate(make_case("(float x) => (float y) { y = RandomUniformLike(x) }").model)


@pytest.mark.parametrize("op", IDIOMS)
def test_an_idiom_means_what_its_operator_does(workers, op):
    spec, used = parse_spec("torch:eager,spelling=idioms"), 0
    options = GraphOptions(ops=(op,), nodes=1, dtypes=("float32", "int64"))
    for case in (generate(1, index, options) for index in range(400 if op == "Resize" else 60)):
        if b"tf_half_pixel_for_nn" in case.serialized:  # no later opset has it, so it is refused
            continue
        if translate(case.model, ["idioms"]).source != translate(case.model).source:
            verdict = Oracle(case).judge(workers.run(case, spec))
            assert verdict.kind in ("ok", "unsupported"), onnx.printer.to_text(case.model)
            used += verdict.kind == "ok"
    assert used
