"""ai.onnx.ml: our kernels against worked examples, and against ONNX Runtime."""

from contextlib import suppress

import numpy as np
import pytest
from onnx import checker, parser

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.forests import smaller_forests
from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.formats.onnx.edits.size import size_of
from tensorsmith.graphgen.errors import Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.onnx.registry import domain_of, generated_operators
from tensorsmith.graphgen.onnx.schemas import ML
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.reduce.search import Impossible

BUGGY = {"Imputer", "LabelEncoder", "LinearRegressor", "SVMRegressor", "TreeEnsemble"}
BUGGY |= {"TreeEnsembleClassifier", "TreeEnsembleRegressor"}
STUMP = """nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_featureids = [0, 0, 0],
  nodes_modes = ["BRANCH_LEQ", "LEAF", "LEAF"], nodes_values = [1.0, 0.0, 0.0],
  nodes_truenodeids = [1, 0, 0], nodes_falsenodeids = [2, 0, 0], class_treeids = [0, 0],
  class_nodeids = [1, 2], class_ids = [0, 0], classlabels_int64s = [7, 9]"""


def stump(more, x=(0, 2), before="Identity", nodes=STUMP):
    model = parser.parse_model(f"""<ir_version: 8, opset_import: ["" : 21, "{ML}" : 1]>
    g (float[2,1] x) => (int64[2] label, float[2,2] p) {{
      t = {before}(x)
      label, p = {ML}.TreeEnsembleClassifier<{nodes}, {more}>(t)
    }}""")
    return Case(model, ({"x": np.float32(x).reshape(2, 1)},))


def judged(case, labels, scores):
    return Oracle(case).judge(Outcome(Status.RAN, ((np.int64(labels), np.float32(scores)),))).kind


def test_a_forest_that_skips_its_logistic_is_wrong():
    case = stump('class_weights = [0.25, 3.0], post_transform = "LOGISTIC"')
    right = 1 / (1 + np.exp([[0.25, -0.25], [3, -3]]))
    assert judged(case, [9, 9], right) is Kind.OK
    assert judged(case, [7, 9], right) is Kind.WRONG
    assert judged(case, [9, 9], [[0.75, 0.25], [-2, 3]]) is Kind.WRONG


def test_the_other_class_of_a_margin_may_get_its_opposite_or_its_complement():
    case = stump("class_weights = [-0.5, 0.25]")
    assert judged(case, [7, 9], [[0.5, -0.5], [-0.25, 0.25]]) is Kind.OK
    assert judged(case, [7, 7], [[1.5, -0.5], [0.75, 0.25]]) is Kind.OK
    assert judged(case, [7, 7], [[1.5, -0.4], [0.75, 0.25]]) is Kind.WRONG


def test_a_rounded_feature_on_a_threshold_may_go_either_way():
    case = stump("class_weights = [0.25, 0.75]", x=(1, 4), before="Sqrt")
    assert judged(case, [9, 9], [[0.25, 0.75]] * 2) is Kind.OK
    assert judged(case, [7, 7], [[0.75, 0.25]] * 2) is Kind.WRONG


def test_a_missing_value_follows_its_track():
    case = stump(
        "class_weights = [0.25, 0.75], nodes_missing_value_tracks_true = [1, 0, 0]", (np.nan, 2)
    )
    assert judged(case, [7, 9], [[0.75, 0.25], [0.25, 0.75]]) is Kind.OK
    assert judged(case, [9, 9], [[0.25, 0.75]] * 2) is Kind.WRONG


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("featureids = [0,", "featureids = [3,", "features 3 to 3 of 1"),
        ("truenodeids = [1,", "truenodeids = [0,", "cycle"),
        ("truenodeids = [1,", "truenodeids = [5,", "no node 5"),
        ("class_ids = [0, 0]", "class_ids = [0, 2]", "targets 0 to 2"),
    ],
)
def test_a_broken_forest_cannot_be_run(old, new, words):
    case = stump("class_weights = [0.25, 0.75]", nodes=STUMP.replace(old, new))
    with pytest.raises(Unrunnable, match=words):
        evaluate(case.model, case.input_sets[0])


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


@pytest.mark.parametrize("op", [op for op in generated_operators() if domain_of(op) == ML])
def test_a_kernel_agrees_with_onnx_runtime_s_but_for_its_bugs(op, workers):
    cases = (generate(0, k, GraphOptions(1, (op,)), max_opset=26) for k in range(12))
    spec = parse_spec("onnxruntime:disable")
    kinds = [NUMERIC.test(Trial(case, workers), spec).verdict.kind for case in cases]
    assert kinds.count(Kind.OK) >= 3 and (op in BUGGY or Kind.WRONG not in kinds)


@pytest.mark.parametrize("op", ["TreeEnsemble", "TreeEnsembleClassifier"])
def test_a_forest_is_pruned_to_one_split_at_most(op):
    for index in range(4):
        case = generate(0, index, GraphOptions(1, (op,), ("float32",)))
        for _ in range(40):
            smaller = (each for edit in smaller_forests(case) if (each := edited(case, edit)))
            case = next(smaller, case)
        checker.check_model(case.model, full_check=True)
        assert size_of(case).forest <= 3


def edited(case, edit):
    with suppress(Impossible):
        edit(editor := Editor(Recording(case, lambda _: ())))
        return editor.finish()
