"""Relax as TVM prints it and as people type it."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

from benchmarks.repros import shows_its_bug
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.program import RelaxProgram, as_saved
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Budget, Tester

SPEC = parse_spec("tvm:default")
X = np.arange(6, dtype=np.float32).reshape(2, 3)
TYPED = """import numpy as np
from tvm.script import ir as I, relax as R, tirx as T

ROWS = 2
WEIGHTS = R.const(np.arange(90, dtype="float32").reshape(3, 30))

@I.ir_module
class Net:
    @R.function
    def forward(x: R.Tensor((ROWS, 3), "float32")):
        R.func_attr({{"num_input": 1}})
{}

raise SystemExit("what follows the module is not run")
"""
PRINTED = """# from tvm.script import ir as I

n = TypeVar("n")
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def peak(a: T.Buffer((n, T.int64(3)), "float32"), out: T.Buffer((n,), "float64")):
        T.func_attr({"tirx.noalias": True})
        padded = T.sblock_alloc_buffer((n, T.int64(4)))
        for i, j in T.grid(n, T.int64(4)):
            with T.sblock("padded"):
                v_i, v_j = T.axis.remap("SS", [i, j])
                padded[v_i, v_j] = T.if_then_else(v_j < T.int64(3), a[v_i, v_j], T.float32(3.0))
        for i, j in T.grid(n, T.int64(4)):
            with T.sblock("out"):
                v_i, v_j = T.axis.remap("SR", [i, j])
                with T.init():
                    out[v_i] = T.float64(-1.7976931348623157e+308)
                out[v_i] = T.max(out[v_i], T.Cast("float64", padded[v_i, v_j]))

    @T.prim_func(private=True, s_tir=True)
    def scan(a: T.Buffer((2,), "float64"), out: T.Buffer((2,), "float64")):
        out[0] = a[0]
        out[1] = out[0] + a[1]

    @R.function
    def main(x: R.Tensor(dtype="float32", ndim=2)) -> R.Tuple(R.Tensor(ndim=1), R.Tensor(ndim=1)):
        cls = Module
        n = T.int64()
        rows = R.match_cast(x, R.Tensor((n, 3), dtype="float32"))
        peaks = R.call_tir(cls.peak, (rows,), out_ty=R.Tensor((n,), dtype="float64"))
        two = R.match_cast(peaks, R.Tensor((2,), dtype="float64"))
        sums = R.call_tir(cls.scan, (two,), out_ty=R.Tensor((2,), dtype="float64"))
        gv = peaks, sums
        return gv
"""
SIZED = """n = TypeVar("n")
@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def middle(a: T.Buffer(("n * 2",), "float32"), n: T.int64, out: T.Buffer((n,), "float32")):
        for i in range(n):
            with T.sblock("out"):
                v = T.axis.spatial(n, i)
                out[v] = a[v - T.Div(T.int64(0) - n, T.int64(2))]

    @R.function
    def main(x: R.Tensor((2, n), dtype="float32")):
        flat = R.reshape(x, R.shape([n * 2]))
        return R.call_tir(Module.middle, (flat, n), out_ty=R.Tensor((n,), dtype="float32"))
"""
BY_HAND = """@I.ir_module
class Net:
    @T.prim_func(s_tir=True)
    def step({}):
        for i, j in T.grid(2, 3):
            b[i, j] = {}[i, j] + T.float32(1)

    @R.function
    def main(x: R.Tensor((2, 3), "float32")):
        return R.{}R.Tensor((2, 3), "float32"))
"""


def typed(*lines):
    return TYPED.format("\n".join(f"        {line}" for line in lines))


@pytest.fixture
def trial(tmp_path, workers):
    def made(source, x=X):
        (tmp_path / "net.py").write_text(source)
        np.savez(tmp_path / "inputs.npz", x=x)
        return Trial(read_program(tmp_path / "net.py"), workers)

    return made


def with_one_wrong(result, place):
    outputs = [y + 100 * (at == place) for at, y in enumerate(result.outcome.outputs[0])]
    return replace(result.outcome, outputs=(tuple(outputs),))


def test_a_typed_module_has_a_reference_whatever_its_names_header_and_branches(trial):
    branches = "if R.const(True):", "    y = R.abs(R.negative(x))", "else:", "    y = x"
    its = trial(typed(*branches, "return R.matmul(y, WEIGHTS), x, x"))
    result = NUMERIC.test(its, SPEC)
    assert (result.verdict.kind, result.verdict.share_judged) == ("ok", 1)
    assert its.judge.verdict(with_one_wrong(result, 0), SPEC).kind == "wrong"


def test_a_kernel_may_take_a_size_and_divide_it_towards_zero(trial):
    result = NUMERIC.test(trial(SIZED), SPEC)
    assert result.outcome.outputs[0][0].tolist() == [1, 2, 3]
    assert (result.verdict.kind, result.verdict.share_judged) == ("ok", 1)


def test_a_kernel_needs_no_blocks(trial):
    buffers = 'a: T.Buffer((2, 3), "float32"), b: T.Buffer((2, 3), "float32")'
    result = NUMERIC.test(trial(BY_HAND.format(buffers, "a", "call_tir(Net.step, (x,), ")), SPEC)
    assert (result.verdict.kind, result.verdict.share_judged) == ("ok", 1)


def test_only_a_module_that_asks_to_work_in_place_may_change_its_input(trial):
    call = "call_tir_inplace(Net.step, (x,), [0], "
    result = NUMERIC.test(trial(BY_HAND.format('b: T.Buffer((2, 3), "float32")', "b", call)), SPEC)
    assert (result.outcome.violation, result.verdict.kind) == ("input x was modified", "ok")
    assert (
        trial(typed("return x + R.const(1.0)")).judge.verdict(result.outcome, SPEC).kind == "wrong"
    )


def test_a_missing_packed_function_is_a_bug_only_if_the_module_does_not_name_it(trial):
    call = 'return R.call_dps_packed("env.relu", (x,), R.Tensor((2, 3), "float32"))'
    result = NUMERIC.test(trial(typed(call)), SPEC)
    assert result.verdict.kind == "unsupported" and "env.relu" in result.verdict.title
    assert trial(typed("return R.exp(x)")).judge.verdict(result.outcome, SPEC).kind == "error"


def test_a_function_may_stand_alone_and_be_pasted_from_a_web_page(trial):
    source = '@R.function\ndef f(x: R.Tensor((2, 3), "float32")):\n    return R.exp(x)\n'
    verdict = NUMERIC.test(trial(source.replace(" ", "\N{NO-BREAK SPACE}")), SPEC).verdict
    assert (verdict.kind, verdict.share_judged) == ("ok", 1)


def test_a_kernel_with_no_meaning_is_named_and_only_what_follows_it_is_unchecked(trial):
    result = NUMERIC.test(its := trial(PRINTED), SPEC)
    assert result.outcome.outputs[0][0].tolist() == [3, 5]
    assert (result.verdict.kind, result.verdict.share_judged) == ("ok", 0.5)
    assert result.verdict.note == (
        "there is no reference for scan, so sums went unchecked, but for a comparison with tvm:o0"
    )
    assert [its.judge.verdict(with_one_wrong(result, k), SPEC).kind for k in (0, 1)] == [
        "wrong"
    ] * 2


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["y = R.exp(nothing)", "return y"], "Undefined variable: nothing"),
        (['y: R.Tensor((3, 2), "float32") = R.add(x, x)', "return y"], "not well-formed"),
        (["return R.tile(x, (40000, 40000))"], "a tensor is too large"),
        (['return R.add(x, metadata["c"][0])', "# Metadata omitted."], "without its constants"),
    ],
)
def test_what_tvm_rejects_or_is_too_large_is_bad_input(lines, words, trial):
    with pytest.raises(BadInput, match=words):
        NUMERIC.test(trial(typed(*lines)), SPEC)


def test_of_two_modules_the_last_is_taken_and_inputs_may_be_json(tmp_path):
    first = typed("return R.exp(x)").replace("Net", "Old").replace("x", "other")
    (tmp_path / "net.py").write_text(first + typed("return R.abs(x)"))
    (tmp_path / "x.json").write_text('{"x": {"dtype": "float32", "shape": [1], "data": [4]}}')
    program = read_program(tmp_path / "net.py", tmp_path / "x.json")
    assert program.outline.module.name == "Net" and program.input_sets[0]["x"].tolist() == [4]


def test_inputs_must_fit_and_constants_must_not_change(trial):
    source = typed("return R.matmul(x, WEIGHTS)")
    with pytest.raises(BadInput, match="a size is 3, not 2"):
        NUMERIC.test(trial(source, X.T), SPEC)
    with pytest.raises(BadInput, match="seed its constants"):
        NUMERIC.test(trial(source.replace("np.arange(90, ", "np.array(np.random.rand(90), ")), SPEC)


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2"])
def test_an_input_saved_as_bare_bits_takes_its_parameters_dtype(dtype, trial):
    x, source = X.astype(getattr(ml_dtypes, dtype)), typed("return x")
    program = trial(source.replace('3), "float32")', f'3), "{dtype}")'), as_saved(x)).program
    assert RelaxProgram.unpack(*program.pack()).input_sets[0]["x"].tolist() == X.tolist()
    with pytest.raises(BadInput, match="no Relax tensor has"):
        trial(source, as_saved(x))


def test_reduction_cuts_behind_a_kernel_with_the_values_that_it_gave(trial, workers):
    its = trial(PRINTED.replace("gv = peaks, sums", "gv = R.exp(sums), R.abs(x)"))
    tester = Tester(workers, (), Budget())
    reducer = reducer_for(its.program, lambda smaller: "R.exp" in smaller.source, tester, SPEC)
    reducer.shrink_nodes()
    assert reducer.best.is_own and reducer.best.in_words() == "exp"
    assert reducer.best.input_sets[0]["sums"].tolist() == [3, 8]


def test_a_repro_holds_the_module_with_its_header(trial, workers, tmp_path):
    source = typed('return R.sinh(R.astype(x, "float16"))')
    hit = NUMERIC.test(trial(source.replace("ROWS = 2", 'ROWS = TypeVar("ROWS")')), SPEC)
    write_files(tmp_path / "bug", triage(hit, Tester(workers, (), Budget(0)), ()).files)
    assert "class Net" in (tmp_path / "bug/repro.py").read_text()
    assert shows_its_bug(tmp_path / "bug/repro.py")
