"""Files that runtimes load and ONNX's checker would not, and what a compiler gets of them."""

import numpy as np
import onnx
import pytest

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.files.reading import case_of, read_case
from tensorsmith.graphgen.onnx.files.text import text_files

OPSET_12 = '<ir_version: 8, opset_import: ["" : 12]>\n'
UNSORTED = OPSET_12 + "g (float[2] x) => (float[2] y) { y = Neg(t) u = Abs(x) t = Exp(u) }"
FILES = {
    "order": UNSORTED,
    "order around a body": OPSET_12
    + """g (float[2] x, bool c) => (float[2] y) {
        y = If(c) <then_branch = a () => (float[2] p) { p = Neg(t) },
                   else_branch = b () => (float[2] r) { r = Identity(t) }>
        t = Exp(x) }""",
    "early operator": OPSET_12
    + "g (float[2,3] x) => (float[2,3] y) <float[3] s = {1,2,3}> { y = LayerNormalization(x, s) }",
    "early operator with a misspelt attribute": OPSET_12
    + "g (float[2,3] x, float[3] s) => (float[] y) { y = LayerNormalization<epsion = 0.5>(x, s) }",
    "old initializer": '<ir_version: 3, opset_import: ["" : 8]>\n'
    + "g (float[2] x) => (float[2] y) <float[2] k = {1, 2}> { y = Add(x, k) }",
    "no import": OPSET_12 + "g (float[2] x) => (float[2] y) { y = com.microsoft.Gelu(x) }",
    "no shape": OPSET_12 + "g (float[] x) => (float[] y) { y = Exp(x) }",
    "minus one": OPSET_12 + "g (float[-1,2] x) => (float[-1,2] y) { y = Exp(x) }",
    "stale shape": OPSET_12 + "g (float[3] x) => (float[4] y) { y = Exp(x) }",
}
PICKY = """
import onnx, planted
def prepare(model):
    onnx.checker.check_model(model)
    if any(node.op_type == "Sin" for node in model.graph.node):
        raise RuntimeError("no sine")
    return planted.Correct(model)
"""


def verdict(case, workers, spec=Spec("onnxruntime", "all")):  # noqa: B008
    return NUMERIC.test(Trial(case, workers), spec).verdict


@pytest.mark.parametrize("name", FILES)
def test_the_compiler_gets_the_file_and_we_judge_a_tidy_copy(name, workers, tmp_path):
    onnx.save(onnx.parser.parse_model(FILES[name]), path := tmp_path / "m.onnx")
    case = read_case(path)
    assert case.serialized == path.read_bytes()
    assert (found := verdict(case, workers)).kind == "ok" and found.share_judged == 1
    assert not found.note
    stored = Case.unpack(*case.pack())
    assert (stored.model, stored.serialized) == (case.model, case.serialized)
    write_folder(tmp_path / "suite", text_files(case))
    assert read_case(tmp_path / "suite").as_written == case.as_written


def test_an_edited_model_takes_the_files_quirks_again():
    for text in FILES.values():
        case = case_of(onnx.parser.parse_model(text), None)
        assert Case(case.model, ()).like(case.original).as_written == case.as_written


def test_a_sparse_initializer_is_judged_as_a_dense_one_and_stays_sparse(workers):
    model = onnx.parser.parse_model(OPSET_12 + "g (float[4] x) => (float[4] y) { y = Add(x, k) }")
    values, at = np.float32([5]), np.int64([2])
    sparse = model.graph.sparse_initializer.add(
        values=onnx.numpy_helper.from_array(values, "k"),
        indices=onnx.numpy_helper.from_array(at),
        dims=[4],
    )
    case = case_of(model, None)
    assert verdict(case, workers).kind == "ok"
    assert case.original.with_quirks(case.model, ["sparse"]) == model
    for size, words in ((2, "out of range"), (2**40, "the limit is")):
        sparse.dims[:] = [size]
        with pytest.raises(BadInput, match=words):
            case_of(model, None)


def test_an_optimiser_may_not_bring_an_operator_in_early():
    assert "No Op registered" in flaw(onnx.parser.parse_model(FILES["early operator"]))


def test_a_cycle_is_refused():
    with pytest.raises(BadInput, match="topologically sorted"):
        case_of(onnx.parser.parse_model(UNSORTED.replace("Abs(x)", "Abs(y)")), None)


def test_rejecting_an_invalid_file_is_no_bug_but_another_error_is(workers, faulty, tmp_path):
    (tmp_path / "picky.py").write_text(PICKY)
    path = ("env.PYTHONPATH", faulty("").removesuffix(".py"))
    spec = Spec(str(tmp_path / "picky.py")).with_key(*path)
    refusal = verdict(case_of(onnx.parser.parse_model(UNSORTED), None), workers, spec)
    assert refusal.kind == "unsupported" and "nodes out of order" in refusal.note
    valid = onnx.parser.parse_model(FILES["minus one"].replace("Exp", "Sin"))
    assert verdict(case_of(valid, None), workers, spec).kind == "error"


def test_a_failure_that_needs_external_weights_outlives_reduction_and_a_suite(
    tensorsmith, python, tmp_path
):
    """ONNX Runtime infers shapes before it has read the weights."""
    graph = (
        "g (float[6] x) => (float[2,3] y) { a = Exp(x) b = Add(a, k) c = Reshape(b, s) y = Neg(c) }"
    )
    model = onnx.parser.parse_model(OPSET_12 + graph)
    weights = {"s": np.array([2, 3]), "k": np.ones(6, np.float32)}
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights.values(), weights))
    path, backend = tmp_path / "m.onnx", ("--backend", "onnxruntime:disable")
    onnx.save(model, path, save_as_external_data=True, location="w.bin", size_threshold=0)
    done = tensorsmith("reduce", path, *backend, "--out", tmp_path / "out")
    assert done.status == 1 and "external weights" in done.out and "(1 node" in done.out
    assert python(tmp_path / "out/repro.py").status == 1
    assert tensorsmith("regress", "add", tmp_path / "suite", tmp_path / "out").status == 0
    (case,) = (folder for folder in (tmp_path / "suite").iterdir() if folder.is_dir())
    (line,) = tensorsmith("check", case, *backend, "--json").lines
    assert line["verdict"] == "error" and "external" in line["title"]


def test_a_sound_model_with_external_weights_joins_a_suite_as_passing(tensorsmith, tmp_path):
    model = onnx.parser.parse_model(OPSET_12 + "g (float[6] x) => (float[6] y) { y = Add(x, k) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(6, np.float32), "k"))
    onnx.save(model, path := tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    flags = "--backend", "onnxruntime:all", "--json"
    (added,) = tensorsmith("regress", "add", tmp_path / "suite", path, *flags).lines
    (ran,) = tensorsmith("regress", "run", tmp_path / "suite", "--json").lines
    assert (added["verdict"], ran["status"]) == ("ok", "passing")


def test_an_error_that_nothing_can_vouch_against_is_undecided(workers):
    """The reference lacks the operator, whose operands must be scalars."""
    graph = """g (float[2,3] x, float[4] b) => (float[] y) {
        y = com.microsoft.Range(x, b) }"""
    model = onnx.parser.parse_model(OPSET_12 + graph)
    found = verdict(case_of(model, None), workers)
    assert found.kind == "undecided" and "may break an operator's rule" in found.note
