from random import Random

import numpy as np
import pytest
from onnx import checker, helper, parser

from benchmarks.rounding import CORRECT, Spoilt, run
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.execute.checks.invalid import judge_invalid
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.derived.equivalents import equivalent
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.numeric.typical import Sample

f32, i32, nan, inf = np.float32, np.int32, np.nan, np.inf


def oracle_of(text, functions="", **inputs):
    header = '<ir_version: 10, opset_import: ["" : 21, "acme" : 1]>'
    model = parser.parse_model(f"{header} main {text} {functions}")
    checker.check_model(model, full_check=True)
    return Oracle(Case(model, ({name: np.asarray(x) for name, x in inputs.items()},)))


def ran(*outputs):
    return Outcome(Status.RAN, (tuple(map(np.asarray, outputs)),))


def test_a_pixel_that_overflowed_may_spoil_a_sample_outside_the_image():
    graph = """(float[1,1,1,3] x) => (float[1,1,1,2] y)
      <float[1,1,1,1] w = {1}, float[1,2,1,2] offsets = {9, 9, 9, 9}> {
      a = AveragePool <kernel_shape = [1, 2]> (x)  y = DeformConv(a, w, offsets) }"""
    outcome = ran(f32([[[[nan, 0]]]]))
    assert oracle_of(graph, x=f32([[[[3e38, 1e38, 1]]]])).judge(outcome).kind == "special"
    assert oracle_of(graph, x=f32([[[[3, 1, 1]]]])).judge(outcome).kind == "wrong"


@pytest.mark.parametrize(("size", "expected"), [(1e15, [1, -1]), (1e30, [0, 0])])
def test_a_sample_of_usual_errors_lets_a_variance_overflow(size, expected):
    graph = "(float[2] x) => (float[2] y) <float[2] s = {1, 1}> { y = LayerNormalization(x, s) }"
    inputs = {"x": f32([size, -size])}
    (y,) = Sample(0, None, None).run(oracle_of(graph, **inputs).graph, inputs)
    np.testing.assert_allclose(y, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("op", "x", "usual", "wrong"),
    [("Softplus", -25.774143, -1.9073486e-06, 1e-4), ("Tan", -0.011240893, -0.011241219, -0.01125)],
)
def test_an_error_from_reducing_the_argument_is_allowed(op, x, usual, wrong):
    oracle = oracle_of(f"(float[1] x) => (float[1] y) {{ y = {op}(x) }}", x=f32([x]))
    assert [oracle.judge(ran(f32([y]))).kind for y in (usual, wrong)] == ["ok", "wrong"]


def test_a_wrong_value_comes_with_its_evidence():
    oracle = oracle_of("(float[3] x) => (float[3] y) { y = Exp(x) }", x=f32([0, 1, 2]))
    verdict = oracle.judge(ran(f32([1, 2.72, 7.5])))
    assert (verdict.kind, verdict.title) == ("wrong", "y[2] is 7.5, expected 7.3890562")
    evidence = verdict.evidence
    assert (evidence.output, evidence.element, evidence.outside, evidence.total) == (
        "y",
        (2,),
        2,
        3,
    )
    assert 7.389 < evidence.low < evidence.expected < evidence.high < 7.3891


@pytest.mark.parametrize(
    ("outputs", "aspect"),
    [((f32([[1, 2]]),), "shape"), ((np.float64([1, 2]),), "dtype"), ((), "count")],
)
def test_shape_dtype_and_number_must_match(outputs, aspect):
    oracle = oracle_of("(float[2] x) => (float[2] y) { y = Abs(x) }", x=f32([1, -2]))
    assert oracle.judge(ran(*outputs)).evidence.aspect == aspect


# The graph, its inputs, an answer that may be right, and one that cannot be.
OPEN_RESULTS = {
    "an exponential that underflows even in float64": (
        "(double[2] x) => (double[2] y) { y = Softmax(x) }",
        {"x": np.float64([-2000, 0])}, np.float64([9e-310, 1]), np.float64([1e-300, 1]),
    ),
    "a float out of an integer's range": (
        "(float[2] x) => (int32[2] y) { t = Cast<to = 6>(x) y = Neg(t) }",
        {"x": f32([1e20, 2])}, i32([5, -2]), i32([5, 2]),
    ),
    "integer division by zero": (
        "(int32[2] x, int32[2] d) => (int32[2] y) { y = Div(x, d) }",
        {"x": i32([7, -7]), "d": i32([0, 2])}, i32([99, -3]), i32([99, -4]),
    ),
    "integer overflow": (
        "(int32[2] x) => (int32[2] y) { y = Mul(x, x) }",
        {"x": i32([2**20, 3])}, i32([2**31 - 1, 9]), i32([0, 8]),
    ),
    "duplicate scatter indices, followed through a product": (
        """(float[2,2] x, float[1,2] u) => (float[2,2] y) <int64[2,1] i = {0, 0}> {
            uu = Concat<axis = 0>(u, u) s = ScatterND(x, i, uu) y = MatMul(s, x) }""",
        {"x": f32([[1, 0], [0, 1]]), "u": f32([[5, 6]])},
        f32([[8, 8], [0, 1]]), f32([[5, 6], [0, 2]]),
    ),
    "a step that the operand's envelope touches": (
        "(float[2] x) => (float[2] y) { e = Exp(x) l = Log(e) y = Floor(l) }",
        {"x": f32([3, 3.5])}, f32([2, 3]), f32([3, 2]),
    ),
    "what follows a step that may go either way": (
        "(float[2] x) => (float[2] y) { t = Tanh(x) c = Ceil(t) y = Exp(c) }",
        {"x": f32([-20, -0.5])}, f32([99, 1]), f32([1, 0.37]),
    ),
    "a near tie": (
        "(float[2,2] x) => (int64[2] y) { e = Exp(x) y = ArgMax<axis = 1, keepdims = 0>(e) }",
        {"x": f32([[1, 1.0000001], [1, 2]])}, np.int64([0, 1]), np.int64([1, 0]),
    ),
    "a pole": (
        "(float[2] x) => (float[2] y) { s = Sin(x) y = Reciprocal(s) }",
        {"x": f32([np.pi, np.pi / 2])}, f32([1e9, 1]), f32([1e9, 1.001]),
    ),
    "an infinity beyond Clip's default bound": (
        "(float[2] x) => (float[2] y) <float low = {0}> { y = Clip(x, low) }",
        {"x": f32([inf, -inf])}, f32([3.4028235e38, 0]), f32([inf, -inf]),
    ),
    "a random operator": (
        """(float[1] x) => (float[2] y) { r = RandomUniformLike(x) y = Concat<axis = 0>(r, x) }""",
        {"x": f32([4])}, f32([0.3, 4]), f32([0.3, 5]),
    ),
    "a step inside a loop's body": (
        """(float[2] x) => (float[2] y) <int64 n = {1}> { y = Loop(n, "", x) <body = b
            (int64 i, bool c, float[2] s) => (bool d, float[2] t) {
                d = Identity(c) e = Exp(s) l = Log(e) t = Floor(l) }> }""",
        {"x": f32([3, 3.5])}, f32([2, 3]), f32([3, 2]),
    ),
    "a subnormal, which may be flushed": (
        "(float[2] x) => (float[2] y) <float big = {1e30}> { y = Mul(x, big) }",
        {"x": f32([1e-40, 1e-30])}, f32([0, 1]), f32([0, 0]),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", OPEN_RESULTS)
def test_only_the_open_elements_are_excused(name):
    text, inputs, allowed, impossible = OPEN_RESULTS[name]
    oracle = oracle_of(text, **inputs)
    assert oracle.judge(ran(allowed)).kind == "ok"
    assert oracle.judge(ran(impossible)).kind == "wrong"


def test_error_is_followed_through_a_model_s_own_function():
    function = """<domain: "acme", opset_import: ["" : 21]>
        Residue (x) => (y) { t = Tanh(x) y = Sub(x, t) }"""
    oracle = oracle_of("(float x) => (float y) { y = acme.Residue(x) }", function, x=f32(0.002))
    assert oracle.judge(ran(f32(0))).kind == "ok"
    assert oracle.judge(ran(f32(1e-4))).kind == "wrong"


def test_whole_numbers_are_exact_at_a_step():
    text = "(float[2] x) => (bool y) <float five = {5}> { d = MatMul(x, x) y = Equal(d, five) }"
    assert oracle_of(text, x=f32([1, 2])).judge(ran(False)).kind == "wrong"


def test_a_cast_between_integers_wraps_and_is_judged():
    oracle = oracle_of("(int32 x) => (int8 y) { y = Cast<to = 3>(x) }", x=i32(200))
    assert oracle.judge(ran(np.int8(-56))).kind == "ok"
    assert oracle.judge(ran(np.int8(127))).kind == "wrong"


def test_a_nan_operand_is_special_but_an_infinite_one_is_judged():
    oracle = oracle_of("(float[2] x) => (float[2] y) { y = Relu(x) }", x=f32([nan, -inf]))
    assert oracle.judge(ran(f32([nan, 0]))).kind == "ok"
    assert oracle.judge(ran(f32([0, 0]))).kind == "special"
    assert oracle.judge(ran(f32([0, nan]))).kind == "wrong"


def test_an_overflow_inside_a_node_is_special():
    oracle = oracle_of("(float[2] x) => (float[1] y) { y = ReduceL2(x) }", x=f32([1e30, 1e30]))
    assert oracle.judge(ran(f32([inf]))).kind == "special"


def test_an_overflow_that_the_float64_reference_suffers_too_is_special():
    text = "(double[2,1] x) => (double[2,1] y) { y = LpNormalization(x) }"
    oracle = oracle_of(text, x=np.float64([[-9e307], [1e6]]))
    answers = [[[nan], [1]], [[-1], [1]], [[0], [nan]]]
    kinds = [oracle.judge(ran(np.float64(y))).kind for y in answers]
    assert kinds == ["special", "special", "wrong"]


def test_a_softmax_behind_a_mask_of_the_lowest_float_is_still_judged():
    oracle = oracle_of(
        """(float[3] x, float[3] keep) => (float[3] y)
        <float one = {1}, float low = {-3.4028234e38}> {
            drop = Sub(one, keep) bias = Mul(drop, low) s = Add(x, bias) y = Softmax(s) }""",
        x=f32([0.5, 0.5, 9]),
        keep=f32([1, 1, 0]),
    )
    assert oracle.judge(ran(f32([0.501, 0.499, 0]))).kind == "wrong"


def test_a_declared_precision_widens_the_envelope():
    oracle = oracle_of("(float[2] x) => (float y) { y = MatMul(x, x) }", x=f32([1.1, 2.3]))
    assert oracle.judge(ran(f32(6.503))).kind == "wrong"
    assert oracle.judge(ran(f32(6.503)), "tf32").kind == "ok"
    assert oracle.judge(ran(f32(7)), "tf32").kind == "wrong"


def test_a_trap_is_excused_only_where_the_inputs_call_for_it():
    text = "(int32 x, int32 d) => (int32 y) { y = Div(x, d) }"
    crash = Outcome(Status.CRASH, message="killed by SIGFPE", stage="run")
    assert oracle_of(text, x=i32(1), d=i32(0)).judge(crash).kind == "undecided"
    assert oracle_of(text, x=i32(1), d=i32(2)).judge(crash).kind == "crash"


def test_a_later_input_set_is_judged_too():
    first = oracle_of("(float[N] x) => (float[N] y) { y = Neg(x) }", x=f32([1]))
    oracle = Oracle(Case(first.case.model, ({"x": f32([1])}, {"x": f32([2, 3])})))
    verdict = oracle.judge(Outcome(Status.RAN, ((f32([-1]),), (f32([-1, -3]),))))
    assert (verdict.kind, verdict.evidence.input_set) == ("wrong", 1)


def test_without_a_reference_a_peer_stands_in_and_the_verdict_says_so():
    oracle = oracle_of("(float[2] x) => (float[2] y) { y = acme.Magic(x) }", x=f32([1, 2]))
    peer = ran(f32([1, 2]))
    assert not oracle.has_reference
    assert oracle.judge(peer).kind == "undecided"
    assert oracle.judge(ran(f32([1.0001, 2])), baseline=peer).kind == "ok"
    verdict = oracle.judge(ran(f32([1.5, 2])), baseline=peer)
    assert verdict.kind == "wrong"
    assert "acme.Magic" in verdict.note


def test_equivalent_graphs_must_agree_even_without_a_reference():
    oracle = oracle_of(
        "(float[2] x) => (float[2] y) { t = Relu(x) y = acme.Magic(t) }", x=f32([1, 2])
    )
    other = Oracle(equivalent(oracle.case, "an input as a constant", 0))
    assert oracle.difference(ran(f32([1, 2])), ran(f32([1, 2])), other).kind == "ok"
    assert oracle.difference(ran(f32([1, 2])), ran(f32([1, 3])), other).kind == "wrong"


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("refused", "ok"),
        ("error", "ok"),
        ("crash", "crash"),
        ("hang", "hang"),
        ("ran", "undecided"),
    ],
)
def test_an_invalid_graph_must_be_refused(status, kind):
    assert judge_invalid(Outcome(Status(status))).kind == kind


def test_correct_back_ends_that_round_differently_raise_no_alarm():
    differed = 0
    for index in range(250):
        case = generate(11, index, GraphOptions())
        oracle = Oracle(case)
        for name, backend in CORRECT.items():
            outcome = run(backend(index), case)
            assert not oracle.judge(outcome).kind.is_finding, (index, name)
            differed += not all(map(np.array_equal, outcome.outputs[0], case.reference[0]))
    assert differed > 200


def test_a_relative_error_of_1e_4_is_caught():
    caught = []
    for index in range(400):
        case = generate(12, index, GraphOptions(dtypes=("float32",)))
        node = Random(index).choice([n for n in case.model.graph.node if n.op_type != "Constant"])
        outcome = run(Spoilt(node.output[0], 1e-4), case)
        if not all(map(np.array_equal, outcome.outputs[0], case.reference[0])):
            caught.append(Oracle(case).judge(outcome).kind == "wrong")
    assert len(caught) > 50
    assert np.mean(caught) > 0.85


@pytest.mark.parametrize("mode", ["special", "undefined"])
def test_nan_infinities_and_undefined_results_raise_no_alarm_either(mode):
    for index in range(120):
        case = generate(13, index, GraphOptions(nodes=5, **{mode: True}))
        oracle = Oracle(case)
        for name, backend in CORRECT.items():
            assert not oracle.judge(run(backend(index), case)).kind.is_finding, (index, name)


def test_a_nan_elsewhere_in_an_image_does_not_narrow_the_envelope():
    oracle = oracle_of(
        "(float[1,1,1,9] x, float[1,1,1,2] g) => (float[1,1,1,1] y) { y = GridSample(x, g) }",
        x=f32([[[[nan, 0, 0, 0, -1, 1, 0, 0, 0]]]]),
        g=f32([[[[0.1112, 0]]]]),
    )
    assert oracle.judge(ran(oracle.expected[0][0] + f32(1e-6))).kind == "ok"


def test_an_old_form_that_runs_on_onnx_reference_still_has_an_envelope():
    model = parser.parse_model(
        """<ir_version: 4, opset_import: ["" : 6]> main (float[1,2] a, float[2,1] b, float[1] c)
        => (float[1,1] y) { y = Gemm<broadcast = 1>(a, b, c) }"""
    )
    oracle = Oracle(
        Case(model, ({"a": f32([[0.3, -0.3]]), "b": f32([[0.7], [0.7]]), "c": f32([0])},))
    )
    assert oracle.judge(ran(f32([[1e-8]]))).kind == "ok"
    assert oracle.judge(ran(f32([[1e-3]]))).kind == "wrong"


def test_softplus_overflowing_in_its_own_definition_is_special():
    oracle = oracle_of("(float[2] x) => (float[2] y) { y = Softplus(x) }", x=f32([100, 50]))
    assert oracle.judge(ran(f32([inf, 50]))).kind == "special"
    assert oracle.judge(ran(f32([100, inf]))).kind == "wrong"


def test_an_overflow_near_the_top_of_the_range_may_be_a_factor_that_moved():
    oracle = oracle_of("(float[2] x) => (float[2] y) { y = Abs(x) }", x=f32([5e37, 1e30]))
    answers = [[inf, 1e30], [-inf, 1e30], [5e37, inf]]
    assert [oracle.judge(ran(f32(y))).kind for y in answers] == ["special", "wrong", "wrong"]


@pytest.mark.parametrize(("weight", "kind"), [("3e38", "special"), ("3e8", "wrong")])
def test_a_nan_from_huge_weights_may_be_a_scale_that_was_folded(weight, kind):
    text = (
        f"(float[1,2] x) => (float[1,1] y) <float[2,1] w = {{{weight}, 1}}> {{ y = MatMul(x, w) }}"
    )
    oracle = oracle_of(text, x=f32([[0, 2]]))
    assert [oracle.judge(ran(f32([[y]]))).kind for y in (nan, 5)] == [kind, "wrong"]


@pytest.mark.parametrize("factor", ["x", "minus"])
@pytest.mark.parametrize(("size", "kind"), [(1.7e38, "special"), (1.7e8, "wrong")])
def test_huge_terms_that_cancel_may_overflow_before_their_scale(factor, size, kind):
    oracle = oracle_of(
        f"""(float[1,2] w, float[2,1] x) => (float[1,1] y) <float s = {{-4}}> {{
        minus = Neg(x) scaled = Div(w, s) y = MatMul(scaled, {factor}) }}""",
        w=f32([[3, 3]]),
        x=f32([[-size], [size]]),
    )
    assert {oracle.judge(ran(f32([[y]]))).kind for y in (nan, inf, -inf)} == {kind}


@pytest.mark.parametrize(("x", "kind"), [(9001, "undecided"), (9, "wrong")])
def test_a_sine_is_not_judged_if_its_argument_may_be_radians_off(x, kind):
    text = "(float16[1] x) => (float16[1] y) { a = Add(x, x) y = Sin(a) }"
    assert oracle_of(text, x=np.float16([x])).judge(ran(np.float16([0.3]))).kind == kind


@pytest.mark.parametrize(("x", "kind"), [(-6, "undecided"), (-1, "wrong")])
def test_a_dynamic_scale_jumps_if_its_operand_may_be_all_zeros(x, kind):
    text = "(float[1] x) => (float s) { g = Gelu(x) y, s, z = DynamicQuantizeLinear(g) }"
    assert oracle_of(text, x=f32([x])).judge(ran(f32(1))).kind == kind


def test_dynamic_quantisation_may_spread_a_rounding_error_over_the_byte():
    text = """() => (uint8[2] y) <int64 n = {2}> {
      w = HannWindow <periodic = 0> (n)  y, s, z = DynamicQuantizeLinear(w) }"""
    assert oracle_of(text).judge(ran(np.uint8([0, 255]))).kind == "undecided"


@pytest.mark.parametrize(("x", "kind"), [(1.7e38, "undecided"), (1e6, "wrong")])
def test_an_angle_too_large_to_reduce_is_not_judged(x, kind):
    oracle = oracle_of("(float[1] x) => (float[1] y) { y = Cos(x) }", x=f32([x]))
    assert oracle.judge(ran(f32([-inf]))).kind == kind


@pytest.mark.parametrize("op", ["Expm1", "Log1p"])
def test_a_function_made_for_tiny_values_may_not_give_zero_for_them(op):
    text = f'<ir_version: 14, opset_import: ["" : 29]> g (float x) => (float y) {{ y = {op}(x) }}'
    oracle = Oracle(Case(parser.parse_model(text), ({"x": f32(3e-12)},)))
    assert [oracle.judge(ran(f32(y))).kind for y in (3.000001e-12, 0)] == ["ok", "wrong"]


@pytest.mark.parametrize("dtype", ["float8e5m2", "float4e2m1"])
def test_a_result_after_a_narrow_float_is_exact(dtype):
    model = parser.parse_model(
        f"""<ir_version: 11, opset_import: ["" : 23]>
        g ({dtype}[2] x) => (float[2] y) <float s = {{2}}> {{ y = DequantizeLinear(x, s) }}"""
    )
    kind = helper.tensor_dtype_to_np_dtype(model.graph.input[0].type.tensor_type.elem_type)
    oracle = Oracle(Case(model, ({"x": np.array([0.5, 3], kind)},)))
    verdicts = [oracle.judge(ran(f32(y))).kind for y in ([1, 6], [0, 6], [1, 6.01])]
    assert verdicts == ["ok", "wrong", "wrong"]


def test_the_share_judged_counts_elements():
    text = "(int32[4] x, int32[4] d) => (int32[4] y) { y = Div(x, d) }"
    oracle = oracle_of(text, x=i32([4, 4, 4, 4]), d=i32([1, 2, 4, 0]))
    assert oracle.judge(ran(i32([4, 2, 1, 77]))).share_judged == 0.75


def test_an_attribute_that_becomes_an_element_may_keep_its_digits():
    model = parser.parse_model(
        """<ir_version: 5, opset_import: ["" : 10]> g (float16[1] x) => (float[2] y) {
        p = Pad<pads = [1, 0], value = 2.9457834>(x) y = Cast<to = 1>(p) }"""
    )
    oracle = Oracle(Case(model, ({"x": np.float16([1])},)))
    answers = ([2.9457834, 1], [2.95, 1], [2.9457834, 1.0004])
    assert [oracle.judge(ran(f32(y))).kind for y in answers] == ["ok", "wrong", "wrong"]
