"""The three drivers, against the real compilers."""

import importlib.util

import numpy as np
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.graphgen.errors import BadInput

EVERY_LEVEL = [
    *(f"onnxruntime:{level}" for level in ("disable", "basic", "extended", "layout", "all")),
    *("tvm:default", "tvm:zero", "tvm:o0", "tvm:random", "tvm:gpu-schedule"),
    *("torch:eager", "torch:aot_eager", "torch:inductor"),
]
CONTROLS = ["onnxruntime:disable", "tvm:default", "torch:eager"]
RELU_CLIP = """(double[2] x) => (double[2] y) <double low = {-1}, double high = {1}>
    { r = Relu(x) y = Clip(r, low, high) }"""


def installed(text):
    spec = parse_spec(text)
    if not importlib.util.find_spec(spec.name):
        pytest.skip(f"{spec.name} is not installed")
    return spec


@pytest.mark.parametrize("text", EVERY_LEVEL)
def test_one_compiled_model_runs_inputs_of_several_shapes(text, workers, make_case):
    graph = "(float[N] x) => (float[N] y, bool[N] z) { y = Add(x, x) z = Less(x, y) }"
    outcome = workers.run(make_case(graph, [[1, -2]], [[0, 3, 4]]), installed(text))
    assert (outcome.status, outcome.violation) == (Status.RAN, "")
    assert [[output.tolist() for output in outputs] for outputs in outcome.outputs] == [
        [[2, -4], [True, False]],
        [[0, 6, 8], [False, True, True]],
    ]


@pytest.mark.parametrize("text", CONTROLS)
@pytest.mark.parametrize(("dims", "data"), [("[2]", [1.5, -3]), ("", 2.5), ("[0]", [])])
def test_bfloat16_travels_both_ways(text, dims, data, workers, make_case):
    graph = f"(bfloat16{dims} x) => (bfloat16{dims} y) {{ y = Identity(x) }}"
    (output,) = workers.run(make_case(graph, [data]), installed(text)).outputs[0]
    assert (output.dtype.name, output.astype(float).tolist()) == ("bfloat16", data)


@pytest.mark.parametrize("text", CONTROLS)
def test_a_dry_run_foretells_a_refusal(text, workers, make_case, harmless):
    spec = installed(text)
    unusual = make_case(
        "(bfloat16[2] x) => (bfloat16[2] y) { y = Bernoulli(x) }", [[0, 1]], opset=22
    )
    assert workers.dry_run(harmless, spec).status is Status.COMPILED
    assert workers.dry_run(unusual, spec).status is Status.REFUSED
    assert workers.run(unusual, spec).status is Status.REFUSED


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("onnxruntime,disable=ConstantFoldin", "Did you mean ConstantFolding"),
        ("onnxruntime,provider=NoSuchExecutionProvider", "unknown provider"),
        ("onnxruntime,option.enable_mem_patern=0", "Did you mean enable_mem_pattern"),
        ("tvm,passes=FoldConstants", "Did you mean FoldConstant"),
        ("tvm,passes=BindParams", "needs an argument"),
        ("tvm,option.no.such=1", "unknown option"),
        ("torch,disable=fusoin", "Did you mean fusion"),
        ("torch,option.patern_matcher=false", "Did you mean pattern_matcher"),
    ],
)
def test_a_setting_that_would_be_ignored_is_bad_input(text, hint, workers):
    with pytest.raises(BadInput, match=hint):
        workers.describe(installed(text))


@pytest.mark.parametrize("text", ["onnxruntime:all", "tvm:zero", "torch:inductor"])
def test_the_listed_passes_can_be_switched_off(text, workers, negation):
    spec = installed(text)
    passes = set(workers.describe(spec).passes) - {"vectorization"}  # it rebuilds a big header
    outcome = workers.run(negation, spec.without_passes(passes))
    assert outcome.outputs[0][0].tolist() == [-1, 2]


def test_onnxruntime_accepts_the_newest_opset_that_it_claims(workers, make_case):
    spec = parse_spec("onnxruntime:disable")
    build = workers.describe(spec)
    graph = "(float x) => (float y) { y = Neg(x) }"
    assert workers.run(make_case(graph, [1], opset=build.max_opset), spec).status is Status.RAN
    assert build.control_level == "disable"


def test_onnxruntime_reports_the_passes_that_changed_the_graph(workers, make_case):
    case = make_case("(float x) => (float y) <float c = {2}> { n = Neg(c) y = Mul(x, n) }", [1])
    spec = parse_spec("onnxruntime:basic,option.enable_mem_pattern=false")
    assert "ConstantFolding" in workers.run(case, spec).rewrites
    assert not workers.run(case, spec.without_passes(["ConstantFolding"])).rewrites


def test_onnxruntime_multiplies_the_widest_weights_exactly(workers, make_case):
    """By default they saturate on a processor without VNNI."""
    graph = """(float[1, 2] x) => (float[1] y)
        <float s = {1}, int8 z = {0}, int8[2] w = {-128, -128}>
        { q = QuantizeLinear(x, s, z) a = DequantizeLinear(q, s) b = DequantizeLinear(w, s)
          y = MatMul(a, b) }"""
    outcome = workers.run(make_case(graph, [[[0, 3]]]), parse_spec("onnxruntime:extended"))
    assert "QDQSelectorActionTransformer" in outcome.rewrites
    assert outcome.outputs[0][0].tolist() == [-384]


def test_an_optimiser_error_goes_away_with_its_rule(workers, make_case):
    case, spec = make_case(RELU_CLIP, [[0.5, 2]]), parse_spec("onnxruntime:basic")
    assert "FuseReluClip" in workers.describe(spec).rules["Level1_RuleBasedTransformer"]
    assert workers.run(case, spec).status is Status.ERROR
    assert workers.run(case, spec.without_passes(["FuseReluClip"])).status is Status.RAN


def test_tvm_runs_the_passes_that_are_named(workers, make_case):
    case = make_case("(float x) => (float y) { a = Neg(x) b = Neg(x) y = Add(a, b) }", [1])
    outcome = workers.run(
        case, installed("tvm:default,passes=EliminateCommonSubexpr+ConvertLayout")
    )
    assert "EliminateCommonSubexpr" in outcome.rewrites
    assert outcome.outputs[0][0] == -2


def test_an_error_in_tvm_s_importer_is_placed_there(workers, make_case):
    case = make_case("(float16[2] x) => (float16[2] y) { y = Elu(x) }", [[1, -1]])
    outcome = workers.run(case, installed("tvm:default"))
    assert (outcome.status, outcome.stage) == (Status.ERROR, "import")


def test_an_error_in_inductor_is_an_error(workers, harmless):
    spec = installed("torch:inductor,option.cpp.inject_relu_bug_TESTING_ONLY=compile_error")
    outcome = workers.run(harmless, spec)
    assert outcome.status is Status.ERROR and "C++ compile error" in outcome.message


def test_inductor_s_patterns_are_named(workers, make_case):
    graph = "(float[2, 2] x) => (float[2, 2] y) { m = MatMul(x, x) y = Add(m, x) }"
    outcome = workers.run(make_case(graph, [[[1, 2], [3, 4]]]), installed("torch:inductor"))
    assert "pattern.addmm" in outcome.rewrites


def test_what_eager_cannot_run_is_a_refusal(workers, make_case):
    graph = "(int32[1] x, int32[1] d) => (int32[1] y) { y = Div(x, d) }"
    outcome = workers.run(make_case(graph, [[1], [0]]), installed("torch:aot_eager"))
    assert outcome.status is Status.REFUSED


def test_a_program_that_dynamo_left_alone_does_not_count(workers, make_case):
    case = make_case("(float x) => (float x) { }", [1])
    outcome = workers.run(case, installed("torch:aot_eager"))
    assert outcome.status is Status.REFUSED
    assert "without compiling" in outcome.message


def test_a_loop_that_a_tensor_ends_is_compiled(workers, make_case):
    graph = """(float x, bool go) => (float y) <float limit = {20}> {
        y = Loop("", go, x) <body = step (int64 i, bool c, float v) => (bool more, float w)
            { w = Add(v, v) more = Less(w, limit) }>
    }"""
    outcome = workers.run(make_case(graph, [3, True], [3, False]), installed("torch:aot_eager"))
    np.testing.assert_array_equal(outcome.outputs, [[24], [3]])
