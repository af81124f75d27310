"""An allowance is one compiler's, and covers one node."""

from dataclasses import replace

import numpy as np
import pytest
from onnx import checker, parser

from benchmarks.excuses import counts_for
from tensorsmith.backends.build import Build
from tensorsmith.backends.openvino.driver import COMPUTES_AS
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.formats.onnx.declared import allowances_of
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle

f16, f32, i32, i64, u8, nan = np.float16, np.float32, np.int32, np.int64, np.uint8, np.nan
ORT, OPENVINO = "onnxruntime", "openvino"
BUILD = Build("", "", "", "")
PROFILES = {
    name: allowances_of(
        Spec(name), replace(BUILD, computes_as=COMPUTES_AS if name == OPENVINO else {})
    )
    for name in (ORT, OPENVINO, "tvm")
}


def oracle_of(text, compiler="tvm", **inputs):
    """With one more output, `other = Neg(free)`, which depends on nothing else."""
    text = text.replace("(", "(float[1] free, ", 1)
    text = (
        text.replace("=> (", "=> (float[1] other, ", 1).removesuffix("}") + " other = Neg(free) }"
    )
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21]> main {text}')
    checker.check_model(model, full_check=True)
    given = {"free": f32([1]), **{name: np.asarray(x) for name, x in inputs.items()}}
    return Oracle(Case(model, (given,))).allowing(*PROFILES[compiler])


def ran(y, other=-1):
    return Outcome(Status.RAN, ((f32([other]), np.asarray(y)),))


# Who has it, the graph, its inputs, an answer that it allows, and one that is past its bound.
LIBERTIES = {
    "an integer kernel": (
        {ORT, OPENVINO},
        """(int8[2] x) => (int8[2] y) <float s = {0.1}, int8 z = {0}> {
            d = DequantizeLinear(x, s, z) t = Sigmoid(d) y = QuantizeLinear(t, s, z) }""",
        {"x": np.int8([0, 100])}, np.int8([6, 9]), np.int8([7, 10]),
    ),
    "two grids as one": (
        {ORT, OPENVINO},
        """(uint8[1] q) => (uint8[1] y) <float coarse = {0.5}, float fine = {0.1}> {
            x = DequantizeLinear(q, coarse) t = Transpose(x) y = QuantizeLinear(t, fine) }""",
        {"q": u8([2])}, u8([13]), u8([15]),
    ),
    "quantised weights": (
        {ORT},
        """(uint8[1,2] x) => (uint8[1,1] y) <float s = {1}, float t = {0.01},
            float[2,1] w = {0.0059, 1}> { d = DequantizeLinear(x, s) g = Gemm(d, w)
            i = Identity(g) y = QuantizeLinear(i, t) }""",
        {"x": u8([[200, 0]])}, u8([[157]]), u8([[255]]),
    ),
    "a bias at the brim of int32": (
        {ORT, OPENVINO},
        """(uint8[1, 1] a, int32[1] b) => (float[1, 1] y) <float s = {1}> {
            x = DequantizeLinear(a, s) c = DequantizeLinear(b, s) y = Gemm(x, x, c) }""",
        {"a": u8([[2]]), "b": i32([2**31 - 1])}, f32([[-(2**31)]]), None,
    ),
    "a folded constant": (
        {OPENVINO},
        """(float[1] x) => (float[1] y) <float one = {1}, float a = {-10000},
            float b = {-4.7000947}> { s = Sub(one, x)  m = Mul(s, a)  y = Add(b, m) }""",
        {"x": f32([1])}, f32([-4.7001953]), f32([-4.8]),
    ),
    "int8 by way of uint8": (
        {OPENVINO},
        "(int8[1] x) => (float[1] y) <float s = {0.037}> { y = DequantizeLinear(x, s) }",
        {"x": np.int8([0])}, f32([-4.7683716e-07]), f32([1e-4]),
    ),
    "quantising to 16 bits": (
        {OPENVINO},
        """(float[1] x) => (uint16[1] y) <float s = {0.5}, uint16 z = {0}> {
            y = QuantizeLinear(x, s, z) }""",
        {"x": f32([7])}, np.uint16([7]), None,
    ),
    "a range in 16 bits": (
        {OPENVINO},
        "(float16[1] x, float16 s) => (uint8[1] y) { y = QuantizeLinear(x, s) }",
        {"x": f16([8]), "s": f16(0.5)}, u8([17]), u8([19]),
    ),
    "Gelu with a rounded constant": (
        {OPENVINO},
        """(float[1] x) => (float[1] y) <float r = {1.4140625}> { d = Div(x, r) y = Erf(d) }""",
        {"x": f32([1])}, f32([0.6826895]), f32([0.7]),
    ),
    "int64 as int32": (
        {OPENVINO},
        "(int64[2] x) => (int64[2] y) { n = Neg(x) y = Abs(n) }",
        {"x": i64([2**40, 3])}, i64([0, 3]), i64([0, 4]),
    ),
}  # fmt: skip


@pytest.mark.parametrize("compiler", PROFILES)
@pytest.mark.parametrize("name", LIBERTIES)
def test_a_liberty_is_its_own_compiler_s_and_excuses_nothing_else(name, compiler):
    owners, text, inputs, allowed, beyond = LIBERTIES[name]
    oracle = oracle_of(text, compiler, **inputs)
    assert oracle.judge(ran(allowed)).kind == ("ok" if compiler in owners else "wrong")
    assert oracle.judge(ran(allowed, other=1e6)).kind == "wrong"
    assert beyond is None or oracle.judge(ran(beyond)).kind == "wrong"
    for mistyped in (allowed[None], allowed.astype(np.float64)):
        assert oracle.judge(ran(mistyped)).kind == "wrong"
    for status in (Status.CRASH, Status.HANG, Status.ERROR):
        assert oracle.judge(Outcome(status, stage="run")).kind == status


def test_a_slice_to_the_end_of_int64_is_judged():
    text = """(float[2] x) => (float[1] y) <int64[1] b = {1}, int64[1] e = {9223372036854775807}> {
        y = Slice(x, b, e) }"""
    oracle = oracle_of(text, OPENVINO, x=f32([1, 2]))
    assert [oracle.judge(ran(f32([y]))).kind for y in (2, 1)] == ["ok", "wrong"]


def test_a_stated_shape_is_judged_though_an_allowed_value_decides_it():
    text = """(float[2] x, int64[1] n) => (float[1] y) <int64[1] b = {1}> {
        e = Abs(n) y = Slice(x, b, e) }"""
    oracle = oracle_of(text, OPENVINO, x=f32([1, 2]), n=i64([2**40]))
    assert [oracle.judge(ran(f32(y))).kind for y in ([7], [2, 2])] == ["ok", "wrong"]


def test_a_linear_resize_between_two_grids_may_not_truncate():
    text = """(uint8[1,1,1,2] x) => (uint8[1,1,1,4] y) <float s = {1}, int64[4] n = {1, 1, 1, 4}> {
        d = DequantizeLinear(x, s) r = Resize<mode = "linear">(d, "", "", n)
        y = QuantizeLinear(r, s) }"""
    verdict = oracle_of(text, ORT, x=u8([[[[0, 3]]]])).judge(ran(u8([[[[0, 0, 2, 3]]]])))
    assert (verdict.kind, verdict.is_disputed) == ("wrong", False)


DISPUTES = {
    "overhang": (
        """(float[1,1,6] x) => (float[1,1,4] y) { y = AveragePool<kernel_shape = [3],
            strides = [2], pads = [1, 1], ceil_mode = 1, count_include_pad = 1>(x) }""",
        f32([[[6] * 6]]), f32([[[4, 6, 6, 3]]]), f32([[[4, 6, 6, 2]]]),
    ),
    "variance": (
        "(float[1,2] x) => (float[1,2] y) <float[2] w = {1, 1}> { y = LayerNormalization(x, w) }",
        f32([[30000, 30002]]), f32([[-1, 1]]), f32([[nan, nan]]),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", DISPUTES)
def test_what_the_specification_leaves_open_and_compilers_have_mended_is_reported(name):
    text, x, right, disputed = DISPUTES[name]
    oracle = oracle_of(text, ORT, x=x)
    verdicts = [oracle.judge(each) for each in (ran(right), ran(disputed), ran(disputed, other=5))]
    assert [(v.kind, v.is_disputed) for v in verdicts] == [
        ("ok", False),
        ("wrong", True),
        ("wrong", False),
    ]


@pytest.mark.parametrize("compiler", [ORT, OPENVINO])
def test_a_gross_error_is_excused_only_where_it_depends_on_an_allowed_node(compiler):
    ops = ("QuantizeLinear", "DequantizeLinear", "Add", "Mul", "Neg", "Gemm", "Cast")
    cases = [generate(3, index, GraphOptions(6, ops)) for index in range(60)]
    counts = counts_for(cases, PROFILES[compiler], None)
    assert counts["with an allowed node"] > 3 and counts["errors"] > 30
    assert counts["apart"] == counts["crashes"] == 0
