"""Which failures are one finding, and what becomes of ids that are already published."""

import hashlib
import json
from pathlib import Path

import pytest

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.execute import symptom
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import SCHEME
from tensorsmith.oracles.verdict import Kind, Verdict
from tensorsmith.triage.dedup.ids import ids_by_message
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.tester import Budget, Tester

ROOT = Path(__file__).parents[2]
SUITE = ROOT / "regressions/onnxruntime"
LAYER_NORMS = [SUITE / "layernorm-ignores-keepdims", SUITE / "layernorm-with-swapped-sub"]
PUBLISHED = "ff846fe05e"  # by the first release, for both
OPENVINO = "RuntimeError: Exception from src/core.cpp:109:\nException from src/plugin.cpp:53:\n{}"
NO_KERNEL = "FAIL : memcpy.cc:253 !kind.empty() was false. Provider for {} node is missing."


@pytest.fixture
def filed(workers):
    def file_in_turn(*folders):
        known = []
        for folder in folders:
            hit = NUMERIC.test(Trial(read_program(folder), workers), Spec("onnxruntime", "all"))
            finding = triage(hit, Tester(workers, (), Budget()), known).finding
            known = [*(other for other in known if other.id != finding.id), finding]
        return known

    return file_in_turn


def test_what_ids_rest_on_changes_only_with_the_scheme():
    """If this fails, raise SCHEME, derive old ids in `migrations/`, and then mend the digest."""
    tables = [symptom._QUOTED.pattern, symptom._PATHS, symptom._NOISE, symptom._LONGEST]
    for compiler in (compiler_of(Spec(name)) for name in sorted(BUILT_IN)):
        tables += [compiler.message_noise, compiler.message_synonyms, compiler.components]
    assert (SCHEME, hashlib.sha256(repr(tables).encode()).hexdigest()[:12]) == (2, "100c506149dd")


def test_bugs_of_one_fusion_are_told_apart_by_their_triggers(filed):
    keepdims, swapped = filed(*LAYER_NORMS, *LAYER_NORMS)
    assert (keepdims.id, swapped.id) == ("42bf989002", "59556f3304")
    assert keepdims.trigger == "ReduceMean has no keepdims"
    assert swapped.title.startswith("LayerNormFusionL2: ReduceMean … Sub(operands in this order)")


def test_two_symptoms_of_one_bug_are_one_finding(filed):
    cases = (SUITE / "bitcast-widened-to-float32", SUITE / "dequantize-to-float16-between-casts")
    assert [finding.id for finding in filed(*cases)] == ["0daa38f1dd"]


def test_a_published_id_silences_all_that_it_did_and_a_new_one_only_its_own(tensorsmith, tmp_path):
    def open_findings(name, *flags):
        corpus = [f"--corpus={folder}" for folder in LAYER_NORMS]
        common = ("--backend=onnxruntime:all", "--strategies=seed", "--tests=2", "--jobs=1")
        tensorsmith("fuzz", *common, *corpus, "--seed=0", *flags, "--out", tmp_path / name)
        return {line["id"] for line in tensorsmith("findings", tmp_path / name, "--json").lines}

    (old := tmp_path / "old.txt").write_text(f"format 1\n{PUBLISHED}\n")
    assert open_findings("first", "--known", old) == set()
    tensorsmith("findings", tmp_path / "first", "--save-known", new := tmp_path / "new.txt")
    assert PUBLISHED not in new.read_text()
    lines = tensorsmith("findings", tmp_path / "first", "--all", "--json").lines
    assert [line["former_ids"] for line in lines] == [[PUBLISHED]] * 2
    (saved, *_) = [
        line for line in new.read_text().splitlines() if line.startswith("42bf989002 v2")
    ]
    new.write_text(saved)
    assert open_findings("second", "--known", new) == {"59556f3304"}


def error(make_case, op, message):
    case = make_case(f"g (float[1] x) => (float[1] y) {{ y = {op}(x) }}")
    outcome = Outcome(Status.ERROR, message=message.format(op))
    return Result(case, Spec("onnxruntime"), NUMERIC, outcome, Verdict(Kind.ERROR))


def test_errors_that_differ_only_in_an_operator_at_one_place_share_an_id(make_case):
    acos, tan = (set(ids_by_message(error(make_case, op, NO_KERNEL))) for op in ("Acos", "Tan"))
    elsewhere = ids_by_message(error(make_case, "Tan", NO_KERNEL.replace("253", "77")))
    assert acos & tan and acos.isdisjoint(elsewhere)


def test_an_error_goes_by_its_cause_and_not_by_its_boilerplate(make_case):
    first, second = (error(make_case, "Neg", OPENVINO.format(w)) for w in ("no tiling", "bad rank"))
    assert symptom.error_in_words(first.outcome).endswith("plugin.cpp:53: no tiling")
    assert ids_by_message(first) != ids_by_message(second)


def test_an_error_is_followed_down_its_chain_of_causes(tensorsmith, text_case, tmp_path):
    (backend := tmp_path / "wraps.py").write_text(
        "def prepare(model):\n    raise RuntimeError('compiling failed') from KeyError('stride')\n"
    )
    case = text_case("g (float[1] x) => (float[1] y) { y = Neg(x) }")
    (line,) = tensorsmith("check", case, "--backend", backend, "--json").lines
    assert line["title"] == "RuntimeError: compiling failed; caused by KeyError: 'stride'"


def test_findings_are_ranked_and_keep_their_notes(tensorsmith, tmp_path):
    names = ("shrink-float64-in-float32", "gemm-transpose-removes-output", "div-mul-on-integers")
    flags = ("--backend=onnxruntime:all", "--strategies=seed", "--tests=3", "--jobs=1", "--seed=2")
    tensorsmith("fuzz", *flags, *(f"--corpus={SUITE / n}" for n in names), "--out", tmp_path / "a")
    lines = tensorsmith("findings", tmp_path / "a", "--json").lines
    assert [line["severity"] for line in lines] == ["high", "medium", "low"]
    link = "https://example.org/issues/7"
    assert tensorsmith("findings", tmp_path / "a", "--note", lines[0]["id"][:4], link).status == 0
    tensorsmith("merge", tmp_path / "a", "--out", tmp_path / "b")
    assert tensorsmith("findings", tmp_path / "b", "--json").lines[0]["note"] == link
    for _ in range(2):
        tensorsmith("findings", tmp_path / "b", "--save-known", tmp_path / "known.txt")
    assert (tmp_path / "known.txt").read_text().count(link) == 1
    draft = Path(lines[0]["path"], "issue.md").read_text()
    assert "onnxruntime/issues?q=DivMulFusion" in draft and "### Architecture" in draft
    assert "note" not in json.loads(Path(lines[0]["path"], "finding.json").read_text())
