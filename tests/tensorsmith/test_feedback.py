"""What steers a campaign: coverage, the corpus, seeds and input search."""

import textwrap
from random import Random

import numpy as np
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.bandit import Bandit
from tensorsmith.feedback.corpus import MOST_ENTRIES, Corpus
from tensorsmith.feedback.coverage import Coverage, reward, slots_of
from tensorsmith.feedback.messages import Entry
from tensorsmith.formats.onnx.input_search import search_boundaries


@pytest.fixture
def fuzz(tensorsmith, tmp_path):
    def run(backend, *flags):
        common = ("--jobs", 1, "--seed", 1, "--json", "--out", tmp_path / "c")
        done = tensorsmith("fuzz", "--backend", backend, *common, *flags)
        done.counts = (tensorsmith("status", tmp_path / "c", "--json").lines or [None])[0]
        return done

    return run


def test_patterns_reach_the_optimiser_and_coverage_survives_a_restart(fuzz):
    first = fuzz("onnxruntime:all", "--no-reduce", "--tests", 400).counts
    assert len(first["rewrites"]) >= 12 and first["corpus"] > 50
    assert {"random", "pattern", "near-miss", "mutant", "chain", "sibling"} <= set(
        first["strategies"]
    )
    unreached = first["passes_not_reached"]["onnxruntime"]
    assert "MemcpyTransformer" in unreached and set(unreached).isdisjoint(first["rewrites"])
    second = fuzz("onnxruntime:all", "--no-reduce", "--tests", 410).counts
    assert second["coverage"][-1]["features"] >= first["coverage"][-1]["features"]
    assert second["corpus"] >= first["corpus"]


def test_without_feedback_nothing_is_kept_or_mutated(fuzz):
    counts = fuzz("onnxruntime:all", "--no-feedback", "--no-reduce", "--tests", 60).counts
    assert counts["corpus"] == 0 and {"mutant", "sibling"}.isdisjoint(counts["strategies"])


def test_seeds_are_tested_and_an_unreadable_one_is_skipped(fuzz, div_mul, tmp_path):
    (tmp_path / "broken.onnx").write_bytes(b"not a model")
    corpus = ("--corpus", div_mul, "--corpus", tmp_path / "broken.onnx")
    done = fuzz("onnxruntime", *corpus, "--strategies", "seed", "--tests", 30)
    assert "skipped" in done.err and "broken.onnx" in done.err
    assert "DivMulFusion" in [finding["culprit"] for finding in done.lines]
    assert done.counts["strategies"]["seed"]["graphs"] > 10


def test_a_corpus_with_nothing_to_read_is_bad_input(fuzz, tmp_path):
    (tmp_path / "empty").mkdir()
    for name in ("empty", "missing"):
        done = fuzz("onnxruntime", "--corpus", tmp_path / name, "--tests", 1)
        assert done.status == 2 and done.counts is None


MISREADS_AN_EMPTY_NAME = """
from onnx.reference import ReferenceEvaluator

class Model:
    def __init__(self, model):
        self.session = ReferenceEvaluator(model)
        self.is_misread = not model.graph.node[-1].input[-1]

    def run(self, inputs):
        outputs = self.session.run(None, dict(zip(self.session.input_names, inputs)))
        return [y + 1 for y in outputs] if self.is_misread else outputs

prepare = Model
"""


def test_a_sibling_shows_a_bug_that_its_parent_does_not(fuzz, tmp_path):
    (backend := tmp_path / "misreads.py").write_text(MISREADS_AN_EMPTY_NAME)
    flags = ("--ops=Clip", "--dtypes=float32", "--nodes=1", "--opset=13", "--no-reduce")
    done = fuzz(backend, *flags, "--strategies=random,sibling", "--tests=400")
    assert done.counts["strategies"]["sibling"]["findings"] >= 1


def test_a_feature_of_ours_is_a_small_reward_beside_what_the_compiler_reports():
    assert reward(slots_of(["Fusion"], reported=True)) > reward(slots_of(map(str, range(20)))) > 0


def test_a_feature_is_worth_less_each_time_that_it_is_reached():
    coverage, slots = Coverage(), slots_of(["Conv on float16", "Conv after Pad"])
    before = coverage.counts.tobytes()
    rarities = [coverage.rarity(slots)]
    for news in (2, 0):
        assert coverage.add(slots).size == news
        rarities.append(coverage.rarity(slots))
    assert rarities == sorted(set(rarities), reverse=True)
    elsewhere = Coverage()
    elsewhere.add(*coverage.since(before))
    assert np.array_equal(elsewhere.counts, coverage.counts)


def test_what_paid_lately_is_favoured_and_nothing_is_given_up():
    bandit = Bandit(memory_s=10)
    bandit.pay("old", 100, 10)
    bandit.pay("new", 0, 10)
    assert bandit.factors()["old"] > 1 > bandit.factors()["new"] > 0
    bandit.age(100)
    bandit.pay("old", 0, 10)
    bandit.pay("new", 5, 10)
    assert bandit.factors()["new"] > 1 > bandit.factors()["old"] > 0


def test_input_search_finds_a_fault_that_ordinary_inputs_miss(workers, make_case, tmp_path):
    source = """
        import numpy as np
        class Saturating:
            def run(self, inputs):
                return [np.negative(np.clip(inputs[0], -50, 50))]
        def prepare(model):
            return Saturating()
    """
    (tmp_path / "saturating.py").write_text(textwrap.dedent(source))
    spec = parse_spec(str(tmp_path / "saturating.py"))
    case = make_case("g (float[3] x) => (float[3] y) { y = Neg(x) }", x=np.float32([1, -2, 3]))
    trial = Trial(case, workers)
    passed = NUMERIC.test(trial, spec)
    assert passed.verdict.kind == "ok"
    failures = [
        found for seed in range(5) if (found := search_boundaries(trial, passed, 60, Random(seed)))
    ]
    assert failures and all(
        abs(f.program.input_sets[f.verdict.evidence.input_set]["x"]).max() > 50 for f in failures
    )


def test_a_full_corpus_drops_graphs_whose_features_have_become_common():
    coverage = Coverage()
    coverage.add(np.array([1]), 200)
    worn, rare = Entry(b"", b"", firsts=(1,)), Entry(b"", b"", firsts=(2,))
    corpus = Corpus(coverage, dict.fromkeys(range(MOST_ENTRIES), worn), Random(0))
    corpus.add([rare] * 100)
    assert len(corpus.entries) == MOST_ENTRIES and list(corpus.entries.values()).count(rare) == 100
    assert list(corpus.unsaved.values()).count(None) == 100


WRONG_ONCE = """
import numpy as np

calls = 0


class Negation:
    def run(self, inputs):
        global calls
        calls += 1
        return [-inputs[0] * np.float32(2 if calls == 2 else 1)]


def prepare(model):
    return Negation()
"""


def test_a_wrong_answer_in_a_search_for_inputs_counts_though_it_does_not_recur(
    workers, make_case, tmp_path
):
    (backend := tmp_path / "once.py").write_text(WRONG_ONCE)
    case = make_case("g (float[3] x) => (float[3] y) { y = Neg(x) }", x=np.float32([1, 2, 3]))
    passed = NUMERIC.test(trial := Trial(case, workers), parse_spec(str(backend)))
    assert passed.verdict.kind == "ok"
    assert search_boundaries(trial, passed, 10, Random(0)).verdict.kind == "wrong"
