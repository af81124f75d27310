"""Exit 0 means tested and clean, and exit 1 means that the compiler is at fault."""

import shutil
from pathlib import Path

import pytest

from tensorsmith.campaign.coordinator import coordinator

SMALL = ("--ops=Abs,Relu,Neg,Add", "--dtypes=float32", "--nodes=2", "--seed=1")
NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
RANDOM = "g (float[3] x) => (float[3] y) { t = RandomUniformLike(x)\n y = Add(t, x) }"
OUTAGE = """
import pathlib, planted
def prepare(model):
    if not planted.is_triggered(model):
        return planted.Correct(model)
    if pathlib.Path(__file__).with_name("outage").exists():
        raise NotImplementedError("the kernel library is being updated")
    import wrong
    return wrong.prepare(model)
"""


@pytest.fixture
def fuzz(tensorsmith, tmp_path, faulty):
    def run(backend, *flags, out="campaign"):
        common = ("--jobs=1", "--json", "--out", tmp_path / out)
        folder = str(Path(faulty("wrong")).parent)
        return tensorsmith("fuzz", "--backend", backend, *common, *flags, PYTHONPATH=folder)

    return run


@pytest.fixture
def status(tensorsmith, tmp_path):
    return lambda name="campaign": tensorsmith("status", tmp_path / name, "--json").lines[0]


def test_a_check_that_judged_nothing_is_not_clean(tensorsmith, text_case):
    unjudged, plain = text_case(RANDOM, name="random"), text_case(NEGATION)
    done = tensorsmith("check", unjudged, "--backend=onnxruntime:all")
    assert done.is_refusal("no output could be judged") and "undecided" in done.out
    done = tensorsmith("check", unjudged, plain, "--backend=onnxruntime:all")
    assert done.status == 0 and "1 case went unjudged" in done.err


def test_bench_ranks_no_answer_that_it_could_not_check(tensorsmith, text_case):
    backends = ("--backend=onnxruntime:disable", "--backend=onnxruntime:all", "--threshold=100")
    done = tensorsmith("bench", text_case(RANDOM), *backends, "--json")
    assert done.status == 2 and "timed but unchecked" in done.err
    assert [(r["verdict"], r["checked"], r["geomean"]) for r in done.lines] == [
        ("undecided", False, None)
    ] * 2
    assert all(row["run_s"] > 0 for row in done.lines)


def test_a_finished_campaign_tests_a_changed_build_anew(fuzz, status, faulty, tmp_path):
    backend = tmp_path / "mine.py"
    for source, exit_status, tests in [("correct", 0, 8), ("correct", 0, 8), ("wrong", 1, 16)]:
        shutil.copy(faulty(source), backend)
        assert fuzz(backend, *SMALL, "--tests=8").status == exit_status
        assert status()["tests"] == tests


def test_a_back_end_that_starts_refusing_everything_is_not_clean(fuzz, faulty, tmp_path):
    spec = f"{faulty('changing')},after=12,then=refuse,count={tmp_path / 'count'}"
    done = fuzz(spec, *SMALL, "--tests=30")
    assert done.status == 2 and "now refuses even a trivial graph: " in done.err


def test_a_worker_that_starts_refusing_is_replaced(fuzz, status, faulty):
    assert fuzz(f"{faulty('changing')},after=60,then=refuse", *SMALL, "--tests=100").status == 0
    assert status()["verdicts"]["ok"] > 60  # more than one worker can give


def test_a_passing_refusal_is_not_remembered(fuzz, status, tmp_path):
    (backend := tmp_path / "mine.py").write_text(OUTAGE)
    (tmp_path / "outage").touch()
    assert fuzz(backend, *SMALL, "--tests=40", out="first").status == 0
    assert fuzz(backend, *SMALL, "--tests=40", out="second").status == 0
    refused = [status(name)["verdicts"].get("unsupported", 0) for name in ("first", "second")]
    assert refused[1] < refused[0]
    (tmp_path / "outage").unlink()
    assert fuzz(backend, *SMALL, "--tests=40").status == 1
    assert "unsupported" not in status()["verdicts"] and status()["verdicts"]["wrong"] > 5


@pytest.mark.parametrize("event", ["killed", "stopped"])
def test_a_signal_from_outside_is_no_finding(fuzz, tensorsmith, faulty, text_case, tmp_path, event):
    spec = f"{faulty('changing')},then={event},once={tmp_path / 'once'}"
    done = fuzz(f"{spec},after=3", *SMALL, "--tests=6", "--timeout=2s")
    assert done.status == 0 and "1 failure that did not recur" in done.err
    (tmp_path / "once").unlink()
    done = tensorsmith("check", text_case(NEGATION), "--backend", spec, "--timeout=2s")
    assert done.status == 0 and "did not recur" in done.out


@pytest.mark.parametrize("keys", ["after=20", "then=poisoned"])
def test_a_worker_that_goes_bad_is_one_finding(fuzz, status, tensorsmith, python, faulty, keys):
    flags = ("--ops=Abs,Relu,Neg,Add,Mul,Sub,Tanh", "--dtypes=float32", "--nodes=1", "--seed=1")
    (finding,) = fuzz(f"{faulty('changing')},{keys}", *flags, "--tests=45").lines
    assert (finding["verdict"], finding["culprit"]) == ("wrong", "earlier compiles")
    assert "flaky" not in finding["marks"] and status()["verdicts"]["ok"] >= 35
    assert len(list(Path(finding["path"]).glob("earlier/*"))) == (keys == "then=poisoned")
    done = python(Path(finding["path"], "repro.py"))
    assert done.status == 1 and "expected" in done.out and not done.err
    assert tensorsmith("check", finding["path"]).status == 1


def test_the_end_of_the_time_does_not_wait_for_a_slow_compile(fuzz, faulty, monkeypatch):
    monkeypatch.setattr(coordinator, "OVERRUN_S", 0.5)
    monkeypatch.setattr(coordinator, "PARTING_S", 0.5)
    done = fuzz(f"{faulty('changing')},after=1,then=slow", *SMALL, "--time=1s", "--timeout=1h")
    assert done.status == 2 and "nothing was tested" in done.err
