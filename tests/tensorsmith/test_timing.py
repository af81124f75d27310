"""The slowdowns here are sleeps, tens of times longer than the calls: no test depends on speed."""

import csv
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute import timing
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.performance import Performance
from tensorsmith.execute.glance import faster_rivals
from tensorsmith.execute.timing import Runner
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.onnx.workloads import WORKLOADS, workload
from tensorsmith.oracles.timing import COMPILE_BAR, Bar
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.blame import Culprit
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.diagnosis import Diagnosis
from tensorsmith.triage.publishing import publish
from tensorsmith.triage.reduce.settings import lowest_failing
from tensorsmith.triage.tester import Budget, Tester

NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
ONES = np.ones(3, np.float32)


def test_bench_ranks_only_right_answers(tensorsmith, text_case, faulty, tmp_path):
    case = text_case(NEGATION, name="=1+$a$<b>")
    specs = [f"{faulty('slow')}:plain", f"{faulty('slow')}:optimised", faulty("wrong")]
    flags = [f"--backend={spec}" for spec in [*specs, faulty("refuses"), specs[0]]]
    files = ("--csv", "t.csv", "--plot", "t.svg", "--floor", "1ms")
    done = tensorsmith("bench", case.name, *flags, *files, "--json", cwd=tmp_path, DAWDLE="1")
    baseline, slow, wrong, *_ = done.lines
    assert done.status == 1
    assert [line["verdict"] for line in done.lines] == ["ok", "slow", "wrong", "unsupported", "ok"]
    assert baseline["ratio"] == baseline["geomean"] == 1 and baseline["peak_bytes"] > 1e6
    assert 0.003 <= slow["run_low_s"] <= slow["run_s"] <= slow["run_high_s"]
    assert slow["geomean"] == pytest.approx(slow["ratio"])
    assert wrong["run_s"] is wrong["ratio"] is wrong["geomean"] is None
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert len(rows) == 5 and rows[0]["case"] == f"'{case.name}"
    assert case.name in ElementTree.parse(tmp_path / "t.svg").getroot().itertext()


def test_a_bench_that_timed_nothing_is_not_clean(tensorsmith, text_case, faulty):
    done = tensorsmith("bench", text_case(NEGATION), "--backend", faulty("refuses"))
    assert done.is_refusal("nothing was timed")


@pytest.mark.parametrize("name", WORKLOADS)
def test_every_workload_runs(workers, name):
    assert (
        NUMERIC.test(Trial(workload(name), workers), parse_spec("onnxruntime:all")).verdict.kind
        is Kind.OK
    )


@pytest.mark.parametrize("backend", ["tvm:zero", "torch:aot_eager"])
def test_the_slow_compilers_hold_two_models_at_once(workers, make_case, backend):
    spec, case = parse_spec(backend), make_case(NEGATION, x=ONES)
    baseline = spec.at(workers.describe(spec).control_level)
    result = Performance.of(baseline, Bar(1.1, 1.0)).test(Trial(case, workers), spec)
    assert result.verdict.kind is Kind.OK and result.verdict.evidence.actual > 0


def test_a_slowdown_that_fresh_workers_lack_is_undecided(workers, make_case, monkeypatch):
    spec, renewed = parse_spec("onnxruntime:all"), []
    monkeypatch.setattr(Runner, "renew", lambda runner: renewed.append(runner.slot))
    monkeypatch.setattr(Runner, "sample", lambda r: 1 if r.slot or renewed else 2)
    ours, baseline = (Runner(workers, make_case(NEGATION, x=ONES), spec, slot) for slot in (0, 1))
    assert timing.confirmed(ours, baseline, Bar()).kind is Kind.UNDECIDED and sorted(renewed) == [
        0,
        1,
    ]
    renewed.clear()
    assert (
        Performance.of(spec, Bar()).replay(Trial(ours.program, workers), spec).verdict.kind
        is Kind.UNDECIDED
    )


def test_a_slow_finding_is_reduced_blamed_and_replayed(tensorsmith, faulty, python, tmp_path):
    flags = ["--timing", "--floor=1500us", "--ops=Neg,Abs", "--dtypes=float32", "--tests=8"]
    flags += ["--strategies=random", "--seed=1", "--jobs=1", "--json", "--out", tmp_path / "c"]
    (finding,) = tensorsmith("fuzz", "--backend", faulty("slow"), *flags, DAWDLE="1").lines
    assert (finding["verdict"], finding["culprit"], finding["nodes"]) == ("slow", "dawdle", 1)
    repro = Path(finding["path"], "repro.py")
    assert python(repro, DAWDLE="1").status == 1
    assert tensorsmith("check", finding["path"], DAWDLE="1").status == 1
    assert tensorsmith("check", finding["path"]).status == 0


def test_a_campaign_that_timed_nothing_is_not_clean(tensorsmith, tmp_path):
    flags = ["--timing", "--floor=60s", "--ops=Neg", "--dtypes=float32", "--tests=2", "--jobs=1"]
    done = tensorsmith("fuzz", "--backend=onnxruntime", *flags, "--out", tmp_path / "c")
    assert done.status == 2 and "long enough to be timed" in done.err


def test_a_build_is_timed_against_its_baseline(tensorsmith, faulty, python, tmp_path):
    new, old = (f"{faulty('slow')}:optimised,env.DAWDLE={habit}" for habit in ("1", ""))
    flags = ["--timing", "--floor=1500us", "--ops=Neg", "--dtypes=float32", "--nodes=1"]
    flags += ["--tests=3", "--seed=1", "--jobs=1", "--json", "--out", tmp_path / "c"]
    done = tensorsmith("fuzz", "--backend", new, "--baseline", old, *flags)
    assert done.status == 1 and {line["verdict"] for line in done.lines} == {"slow"}


def test_a_level_is_never_blamed_for_being_slower_than_a_higher_one(
    workers, make_case, monkeypatch
):
    seconds = {"disable": 9, "basic": 1, "extended": 1, "layout": 3, "all": 3}
    monkeypatch.setattr(Runner, "sample", lambda runner: seconds[runner.spec.level])
    spec, tester = parse_spec("onnxruntime:all"), Tester(workers, (), Budget())
    slow = Performance.of(spec.at("basic"), Bar()).test(
        tester.trial(make_case(NEGATION, x=ONES)), spec
    )
    assert lowest_failing(slow, tester).spec.level == "layout"


def test_another_compiler_is_no_baseline(workers, make_case, faulty):
    spec = parse_spec(f"{faulty('slow')}:plain")
    trial = Trial(make_case(NEGATION, x=ONES), workers, [parse_spec("onnxruntime"), spec])
    offered = faster_rivals(trial, NUMERIC.test(trial, spec), 1.0, Bar(), None, Random(0))
    assert all(rival.name == spec.name for rival, *_ in offered)


@pytest.mark.parametrize(
    ("check_of", "habit"),
    [
        (lambda spec: Performance.of(None, COMPILE_BAR), "compiling"),
        (
            lambda spec: Performance.of(spec.with_key("env.DAWDLE", "").at(None), Bar(1.5, 1e-3)),
            "1",
        ),
        (lambda spec: Performance.of(spec.at(None), Bar(3, 1e-3), "nodes inside a function"), "1"),
    ],
)
def test_each_kind_of_performance_check_has_a_repro(
    workers, make_case, faulty, python, tmp_path, check_of, habit
):
    spec, case = (
        parse_spec(f"{faulty('slow')}:optimised,env.DAWDLE={habit}"),
        make_case(NEGATION, x=ONES),
    )
    result = check_of(spec).test(Trial(case, workers), spec)
    assert result.verdict.kind is Kind.SLOW
    diagnosis = Diagnosis(Identity(["0" * 10]), result, Culprit("dawdle"))
    write_files(
        tmp_path, publish(diagnosis, case, Tester(workers, (), Budget()), in_a_hurry=True).files
    )
    done = python(tmp_path / "repro.py")
    assert done.status == 1 and "the limit is" in done.out
