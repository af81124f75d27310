"""The messages are real ones, from ONNX Runtime, TVM and torch."""

import pytest

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.symptom import normalised
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict
from tensorsmith.triage.dedup.ids import operators, reduced_id

GRAPH = "g (float x) => (float y) { t6 = Neg(x)\n y = Neg(t6) }"
TYPE_ERROR = (
    "[ONNXRuntimeError] : 1 : FAIL : Type Error: Type (tensor({})) of output arg ({}) of node () "
    "does not match expected type (tensor(float16))."
)
DATATYPES = (
    "TypeError: Binary operators must have the same datatype for both operands. However, {} uses "
    "datatype T.float32 on the LHS"
)
FAILED_CHECK = (
    "[ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running {} node. Name:'' "
    "Status Message: qlinear_lookup_table.cc:{} IsValidQuantParam(tensor_{}) was false. "
)
UNFED = "Node input 't6' is not a graph input, initializer, or output of a previous node."
ORT = "onnxruntime"
COMPILER_FAILED = "BackendCompilerFailed: backend='inductor' raised:\n{}"


@pytest.mark.parametrize(
    ("compiler", "template", "first", "second"),
    [
        (ORT, TYPE_ERROR, ["float", "InsertedPrecisionFreeCast_t6"], ["double", "y"]),
        ("tvm", DATATYPES, ['R.subtract(R.const(1.0, "float32"), lv)'], ["R.multiply(lv3, x)"]),
        ("tvm", "InternalError: unknown intrinsic tirx.{}", ["acos"], ["cosh"]),
        (
            ORT,
            "FAIL : Node ({}) Op (QuantizeLinear) [TypeInferenceError]",
            ["t7_q"],
            ["gemm_arg_q"],
        ),
        (ORT, "however '{}' has been used as output names", ["Cast_t23"], ["_inlfunc_BiasT"]),
        (
            "tvm",
            "Check failed: (slot->value_computed) is false: PrimExpr {}",
            ["x * y"],
            ["num_nonzero"],
        ),
        (ORT, FAILED_CHECK, ["QLinearSigmoid", 48, "x_scale"], ["QLinearWhere", 52, "y_scale"]),
        (
            ORT,
            "{}",
            [UNFED],
            ["RuntimeError: Failed to find node output or a constant initializer"],
        ),
        (
            ORT,
            "{}",
            ["Scale and Zero-point must be a scalar"],
            ["scale of input a must be a scalar"],
        ),
        (
            "tvm",
            "buffer {} is used at <root>.{}",
            ["T_concat", "body.block"],
            ["compute", "body.seq[1]"],
        ),
        (ORT, "cannot reshape {} at {}", ["{2,3}", "0x7f31"], ["{}", "0x55aa"]),
    ],
)
def test_one_bug_has_one_message_on_any_graph(make_case, compiler, template, first, second):
    case = make_case(GRAPH)
    for name in (compiler, "yours.py"):  # which may wrap it
        texts = (template.format(*first), template.format(*second))
        assert len({normalised(text, case, compiler_of(Spec(name))) for text in texts}) == 1


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("KeyError: '{}'", "num_heads", "kernel_shape"),
        (COMPILER_FAILED, "AssertionError: bad stride", "IndexError: list index out of range"),
    ],
)
def test_other_words_are_another_bug(make_case, template, first, second):
    case = make_case(GRAPH)
    texts = (template.format(first), template.format(second))
    assert len({normalised(text, case, compiler_of(Spec("torch"))) for text in texts}) == 2


CRASH = Outcome(Status.CRASH, message="killed by SIGSEGV"), Verdict(Kind.CRASH)
WRONG = Outcome(Status.RAN), Verdict(Kind.WRONG, "", Evidence(Aspect.VALUE, "y"))


@pytest.fixture
def id_of(make_case):
    def id_of(nodes, failure, blamed):
        case = make_case(f"g (float x) => (float y, float z) {{ {nodes} }}")
        result = Result(case, parse_spec("onnxruntime:all"), NUMERIC, *failure)
        return reduced_id(result, blamed, [blamed], operators(case))

    return id_of


def test_a_crash_of_one_pass_is_one_bug_whatever_else_the_graph_holds(id_of):
    first, second = "y = Abs(x) z = Exp(y)", "y = Abs(x) z = Sin(x)"
    assert id_of(first, CRASH, "Fuse") == id_of(second, CRASH, "Fuse")
    assert id_of(first, CRASH, "Fuse") != id_of(first, CRASH, "Fold")


def test_a_pass_that_spoils_an_output_for_another_reader_has_one_bug(id_of):
    beside = [f"y = {one}(x) z = {other}(x)" for one, other in (("Abs", "Exp"), ("Sin", "Cos"))]
    ahead = [f"z = {one}(x) y = {other}(z)" for one, other in (("Abs", "Exp"), ("Sin", "Cos"))]
    assert len({id_of(nodes, WRONG, "Fuse") for nodes in beside}) == 1
    assert len({id_of(nodes, WRONG, "Fuse") for nodes in ahead}) == 2
