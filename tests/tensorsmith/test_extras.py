"""The compilers that the default install leaves out. `make test` installs them."""

import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import onnx
import pytest

from benchmarks.repros import shows_its_bug
from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.execute.checks.metamorphic import Metamorphic
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial

SUITE = Path(__file__).parents[2] / "regressions"
EXTRAS = [name for name in BUILT_IN if compiler_of(Spec(name)).is_extra]
LAYER = """g (float[2, 3] x) => (float[2, 2] y)
  <float[3, 2] w = {1, 2, 3, 4, 5, 6}, float b = {2}> {
  i = Identity(x) m = MatMul(i, w) a = Add(m, b) y = Relu(a) }"""


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """An interpreter with numpy, and no compiler."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for own in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / own.name).symlink_to(own)
    return folder / "bin/python"


@pytest.mark.parametrize("name", EXTRAS)
def test_doctor_says_how_to_get_it(name, tensorsmith, bare_python):
    done = tensorsmith("doctor", "--backend", f"{name},python={bare_python}")
    assert done.status == 2 and f'pip install ".[{name}]"' in done.out


@pytest.mark.parametrize("name", EXTRAS)
def test_it_gets_a_layer_right_and_says_what_it_did(name, workers, make_case):
    case = make_case(LAYER, x=np.arange(6, dtype=np.float32).reshape(2, 3) - 2)
    result = NUMERIC.test(Trial(case, workers), workers.expand(Spec(name))[-1])
    assert result.verdict.kind == "ok" and result.outcome.rewrites


@pytest.mark.parametrize("name", EXTRAS)
def test_a_bug_of_the_suite_is_reduced_to_a_repro_that_shows_it(name, tensorsmith, tmp_path):
    case = min((SUITE / name).iterdir())
    backend = tomllib.loads((case / "expected.toml").read_text())["test"][0]["backend"]
    assert tensorsmith("reduce", case, "--backend", backend, "--out", tmp_path / "bug").status == 1
    assert shows_its_bug(tmp_path / "bug/repro.py")


@pytest.mark.parametrize("name", ["openvino", "iree"])
def test_an_operator_that_it_lacks_is_a_refusal(name, workers, make_case):
    case = make_case(
        "g (float[2] x) => (float[2] y) { y = com.microsoft.Nothing(x) }", x=np.ones(2, "f")
    )
    assert workers.run(case, Spec(name)).status == "refused"


def test_iree_takes_a_flag_and_names_one_that_it_lacks(tensorsmith, text_case):
    check = ["check", text_case("g (double[2] x) => (double[2] y) { y = Add(x, x) }"), "--backend"]
    assert tensorsmith(*check, "iree:O0").status == 0
    assert tensorsmith(*check, "iree:O0,option.iree-input-demote-f64-to-f32=true").status == 1
    assert tensorsmith(*check, "iree:O0,option.iree-nothing=1").is_refusal("--iree-nothing")


@pytest.mark.parametrize("op", ["Atan", "Erf"])
def test_a_function_that_iree_lacks_in_float64_is_a_refusal(op, workers, make_case):
    case = make_case(f"g (double[1] x) => (double[1] y) {{ y = {op}(x) }}", x=np.ones(1))
    assert workers.run(case, Spec("iree")).status == "refused"


@pytest.mark.slow
def test_iree_s_repro_gives_it_constants_that_it_can_read(tensorsmith, make_case, tmp_path):
    model = make_case("g () => (uint16[1] y) { y = Div(x, k) }").model
    for name, value in (("x", 32775), ("k", 9)):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.uint16([value]), name))
    onnx.save(model, case := tmp_path / "model.onnx")
    assert tensorsmith("reduce", case, "--backend=iree:O0", "--out", tmp_path / "bug").status == 1
    assert shows_its_bug(tmp_path / "bug/repro.py")


def test_equivalent_graphs_are_compared_at_the_declared_precision(workers, make_case):
    case = make_case("g (double[3] x) => (double[3] y) { y = Softmax(x) }", x=np.array([1.0, 2, 3]))
    trial, check = Trial(case, workers), Metamorphic("an input as a constant")
    result = check.test(trial, Spec("openvino"))
    assert not np.array_equal(result.outcome.outputs, trial.outcome(result.spec).outputs)
    assert result.verdict.kind == "ok"


def test_a_float64_beyond_float32_is_no_news_where_that_is_declared(workers, make_case):
    case = make_case("g (double[2] x) => (double[2] y) { y = Sqrt(x) }", x=np.array([2, 1e300]))
    verdict = NUMERIC.test(Trial(case, workers), Spec("openvino")).verdict
    assert (verdict.kind, verdict.judged) == ("ok", 0.5)


@pytest.mark.parametrize(("dtype", "verdict"), [("uint16", "undecided"), ("uint8", "ok")])
def test_openvino_may_drop_quantisation_to_16_bits(dtype, verdict, workers, make_case):
    graph = f"""g (float[1] x) => (float[1] y) <float s = {{0.037}}, {dtype} z = {{128}}> {{
      q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) y = Neg(d) }}"""
    case = make_case(graph, x=np.ones(1, "f"))
    case.model.opset_import[0].version = 21
    assert NUMERIC.test(Trial(case, workers), Spec("openvino")).verdict.kind == verdict


def test_a_bug_that_needs_empty_raw_data_keeps_it_in_the_repro_and_the_suite(
    tensorsmith, make_case, tmp_path
):
    model = make_case("g (bool[1] x) => (bool[0] y) { y = Or(x, k) }").model
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(0, bool), "k"))
    onnx.save(model, case := tmp_path / "model.onnx")
    assert tensorsmith("reduce", case, "--backend=openvino", "--out", tmp_path / "bug").status == 1
    assert shows_its_bug(tmp_path / "bug/repro.py")
    tensorsmith("regress", "add", tmp_path / "suite", tmp_path / "bug")
    (stored,) = (tmp_path / "suite").glob("*/expected.toml")
    assert tensorsmith("check", stored.parent, "--backend=openvino").status == 1


def test_a_repro_knows_an_error_that_another_wraps(tensorsmith, python, text_case, tmp_path):
    case = text_case("g (float[1] x) => (float[1] y) <float k = {1}> { a = Max(x, k) y = Min(a) }")
    assert tensorsmith("reduce", case, "--backend=onnxscript", "--out", tmp_path / "b").status == 1
    script = tmp_path / "b/repro.py"
    assert python(script).status == 1
    script.write_text(script.read_text().replace("optimizer.optimize", "optimizer.nothing"))
    assert python(script).status == 125


@pytest.mark.parametrize(("root", "verdict"), [(1.4140625, "ok"), (1.4135, "wrong")])
def test_openvino_may_fuse_gelu_with_a_rounded_constant(root, verdict, workers, make_case):
    graph = f"""g (float[2] x) => (float[2] y) <float r = {{{root}}}, float o = {{1}},
      float h = {{0.5}}> {{ a = Div(x, r) b = Erf(a) c = Add(b, o) d = Mul(x, h) y = Mul(d, c) }}"""
    case = make_case(graph, x=np.float32([1, -1]))
    assert NUMERIC.test(Trial(case, workers), Spec("openvino")).verdict.kind == verdict


def test_a_shape_that_onnx_runtime_folds_wrongly_is_not_the_optimiser_s(workers, make_case):
    case = make_case("""g () => (float[1, 1, 10, 5] y)
      <float[1, 1, 2, 1] x = {1, 2}, int64[2] s = {5, 3}> {
      y = Resize <axes = [-1, 2], keep_aspect_ratio_policy = "not_smaller"> (x, "", "", s) }""")
    result = NUMERIC.test(Trial(case, workers), Spec("onnxsim"))
    assert (result.outcome.status, result.verdict.kind) == ("error", "undecided")


def test_openvino_s_telemetry_is_never_imported(python):
    code = """import sys
from tensorsmith.backends.openvino.driver import OpenVinoDriver
OpenVinoDriver("openvino")
print([name for name, module in sys.modules.items() if name.startswith("openvino_tel") and module])
"""
    assert python("-c", code).out == "[]\n"


NARROW = """import numpy as np
from onnx.reference import ReferenceEvaluator

{declarations}


class Narrow:
    def __init__(self, model):
        self.evaluator = ReferenceEvaluator(model)

    def run(self, inputs):
        results = self.evaluator.run(None, dict(zip(self.evaluator.input_names, inputs)))
        return [y.astype("f4" if y.dtype.kind == "f" else "i4"){back} for y in results]


prepare = Narrow
"""
HALVES = '{"float64": "float32", "int64": "int32"}'


def narrow_backend(folder, declarations="", back=".astype(y.dtype)"):
    (folder / "narrow.py").write_text(NARROW.format(declarations=declarations, back=back))
    return str(folder / "narrow.py")


@pytest.mark.parametrize(
    ("declarations", "back", "verdicts"),
    [
        ("", ".astype(y.dtype)", ["wrong", "ok", "wrong"]),
        (f"COMPUTES_AS = {HALVES}", ".astype(y.dtype)", ["ok", "ok", "ok"]),
        (f"COMPUTES_AS = {HALVES}", "", ["wrong", "wrong", "wrong"]),
        (f"COMPUTES_AS = RETURNS_AS = {HALVES}", "", ["ok", "ok", "ok"]),
    ],
)
def test_declared_dtypes_are_allowed_for(
    declarations, back, verdicts, workers, make_case, tmp_path
):
    spec = parse_spec(narrow_backend(tmp_path, declarations, back))
    graph = "g ({0}[2] x) => ({0}[2] y) {{ y = Add(x, x) }}".format
    cases = [
        make_case(graph("double"), x=np.array([0.1, 0.7])),
        make_case(graph("int64"), x=np.array([1, -5])),
        make_case(graph("int64"), x=np.array([1, 2**40])),
    ]
    assert [NUMERIC.test(Trial(case, workers), spec).verdict.kind for case in cases] == verdicts


@pytest.mark.slow
def test_operators_that_one_narrowed_dtype_spoils_are_one_finding(tensorsmith, tmp_path):
    flags = ["--ops=Exp,Sin,Tanh,Sigmoid", "--dtypes=float64", "--tests=15", "--seed=1", "--jobs=1"]
    tensorsmith("fuzz", "--backend", narrow_backend(tmp_path), *flags, "--out", tmp_path / "out")
    (finding,) = tensorsmith("findings", tmp_path / "out", "--json").lines
    assert "precision=float32" in finding["symptom"]


@pytest.mark.parametrize(("axes", "verdict"), [(1, "unsupported"), (2, "ok"), (3, "unsupported")])
def test_openvino_s_col2im_is_for_two_axes_on_purpose(axes, verdict, tensorsmith, text_case):
    ones = ", ".join("1" * axes)
    graph = f"""g (float[1, 1, 1] x) => (float[1, 1, {ones}] y) <int64[{axes}] k = {{{ones}}}> {{
        y = Col2Im<strides = [{ones}]>(x, k, k) }}"""
    (line,) = tensorsmith("check", text_case(graph), "--backend=openvino:plain", "--json").lines
    assert line["verdict"] == verdict
