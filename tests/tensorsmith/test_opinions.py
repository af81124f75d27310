import numpy as np
import pytest
from ml_dtypes import bfloat16
from scipy.special import erf

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.execute import opinions
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial

NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
X = np.float32([1, 2, 3])


def test_one_compiler_against_the_rest_casts_no_doubt_on_the_reference(workers, make_case, faulty):
    trial = Trial(make_case(NEGATION, x=X), workers)
    heard = opinions.gather(trial, NUMERIC.test(trial, parse_spec(faulty("wrong"))))
    assert heard.others == {"onnxruntime:disable": "ok"} and not heard.reference_suspect


def test_compilers_that_agree_against_the_reference_make_it_suspect(workers, make_case, faulty):
    wrong = parse_spec(faulty("wrong"))

    class AllWrong:
        describe, control, history = workers.describe, workers.control, workers.history
        is_usable = workers.is_usable

        def run(self, case, spec, fresh=False):
            return workers.run(case, wrong)

    trial = Trial(make_case(NEGATION, x=X), AllWrong())
    assert opinions.gather(trial, NUMERIC.test(trial, wrong)).reference_suspect


def test_where_eager_torch_is_wrong_too_the_translation_is_suspect(workers, make_case):
    case = make_case(NEGATION, x=X)

    class Mistranslating:
        describe, control, history = workers.describe, workers.control, workers.history

        def run(self, _, spec, fresh=False):
            return workers.run(
                make_case(NEGATION.replace("Neg", "Abs"), x=X), parse_spec("onnxruntime:disable")
            )

    result = NUMERIC.test(Trial(case, Mistranslating()), parse_spec("torch:inductor"))
    assert result.translation_suspect and result.is_hit and not result.verdict.kind.is_finding


def test_a_precision_that_only_masks_the_element_explains_nothing(workers, make_case, faulty):
    graph = "g (float[1] x) => (float[1] y) { n = Neg(x)\n y = Tan(n) }"
    trial = Trial(make_case(graph, x=np.float32([1.5705])), workers)  # in 16 bits, on the pole
    result = NUMERIC.test(trial, parse_spec(faulty("wrong")))
    assert result.verdict.kind == "wrong"
    assert "precision" not in opinions.with_precision_hint(trial, result).verdict.note


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda x: erf(x.astype(np.float16)), "precision=float16 or tf32 would explain it"),
        (lambda x: erf(x).astype(bfloat16), "precision=bfloat16 would explain it"),
        (np.tanh, ""),
    ],
)
def test_the_hint_names_the_finest_precision_that_explains_it(workers, make_case, function, hint):
    x, spec = np.linspace(-2, 2, 199, dtype=np.float32), parse_spec("onnxruntime:all")
    trial = Trial(make_case("g (float[199] x) => (float[199] y) { y = Erf(x) }", x=x), workers)
    outcome = Outcome(Status.RAN, ((function(x).astype(np.float32),),))
    wrong = Result(trial.program, spec, NUMERIC, outcome, trial.judge.verdict(outcome, spec))
    assert wrong.verdict.kind == "wrong"
    assert opinions.with_precision_hint(trial, wrong).verdict.note == hint
