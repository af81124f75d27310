import json
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest

SMALL = ("--ops", "Neg,Abs,Relu,Add,Mul", "--dtypes", "float32", "--nodes", 3, "--seed", 1)


def survivors(tag):
    """Processes that inherited the tag and are still there after a generous wait."""

    def tagged():
        return [
            process
            for process in psutil.process_iter(["environ", "status"])
            if (process.info["environ"] or {}).get("TEST_TAG") == tag
            and process.info["status"] != psutil.STATUS_ZOMBIE
        ]

    deadline = time.monotonic() + 30
    while tagged() and time.monotonic() < deadline:
        time.sleep(0.1)
    return tagged()


@pytest.fixture
def fuzz(tensorsmith, tmp_path):
    def run(backend, *flags, out=tmp_path / "campaign", **environment):
        common = ("--jobs", 1, "--json", "--out", out)
        return tensorsmith("fuzz", "--backend", backend, *common, *flags, **environment)

    return run


@pytest.fixture
def status(tensorsmith, tmp_path):
    return lambda: tensorsmith("status", tmp_path / "campaign", "--json").lines[0]


@pytest.mark.parametrize(
    ("backend", "verdict"),
    [
        ("wrong", "wrong"),
        ("raises", "error"),
        ("segfault", "crash"),
        ("hang", "hang"),
        ("eats_memory", "crash"),
    ],
)
def test_a_campaign_outlives_a_faulty_back_end(fuzz, status, faulty, python, backend, verdict):
    tag = uuid.uuid4().hex
    limits = ("--timeout", "1s") if backend == "hang" else ("--memory", "400M")
    done = fuzz(faulty(backend), *SMALL, *limits, "--seed=2", "--tests", 6, TEST_TAG=tag)
    (finding,) = done.lines
    assert done.status == 1
    assert (finding["verdict"], finding["culprit"], finding["nodes"]) == (verdict, "Neg", 1)
    counts = status()
    assert counts["tests"] == 6 and counts["verdicts"][verdict] == finding["count"]
    repro = Path(finding["path"], "repro.py")
    assert python(repro, TEST_TAG=tag).status == 1
    assert python(repro, FAULTY_TRIGGER="Nothing").status == 0
    assert not survivors(tag) and not multiprocessing.active_children()


def test_a_back_end_that_refuses_everything_stops_the_campaign(fuzz, faulty, tmp_path):
    assert fuzz(faulty("refuses"), "--time", "1h").is_refusal("no operator is supported")
    assert not (tmp_path / "campaign").exists()


def test_operators_that_are_refused_everywhere_end_the_campaign(fuzz):
    done = fuzz("onnxruntime", "--ops", "Erf", "--dtypes", "bfloat16", "--time", "1h")
    assert done.status == 2 and "nothing was tested" in done.err


def test_a_campaign_resumes_to_its_total(fuzz, status):
    for total in (7, 23, 23):
        assert fuzz("onnxruntime", *SMALL, "--tests", total, "--jobs", 2).status == 0
        counts = status()
        assert counts["tests"] == total == sum(counts["backends"].values())
    assert len(counts["backends"]) == 5


def test_every_back_end_gets_a_share(fuzz, status, faulty):
    fuzz("onnxruntime:all", "--backend", faulty("correct"), *SMALL, "--tests", 20)
    assert set(status()["backends"]) == {"onnxruntime:all", faulty("correct")}


def test_what_is_learned_keeps_refusals_rare_and_a_spoilt_cache_is_harmless(fuzz, status, tmp_path):
    flags, cache = ("--seed", 0, "--no-reduce"), tmp_path / "cache"
    fuzz("onnxruntime:disable", *flags, "--tests", 60, TENSORSMITH_CACHE=str(cache))
    (file,) = cache.rglob("*.json")
    file.write_text("{ spoilt")
    fuzz("onnxruntime:disable", *flags, "--tests", 80, TENSORSMITH_CACHE=str(cache))
    assert json.loads(file.read_text())
    fuzz("onnxruntime:disable", *flags, "--tests", 100, TENSORSMITH_CACHE=str(file / "unwritable"))
    counts = status()
    assert counts["tests"] == 100 and counts["verdicts"].get("unsupported", 0) < 10


def test_invalid_graphs_may_be_refused_but_not_crashed_on(fuzz, faulty, tensorsmith):
    flags = ("--invalid", "--ops", "Neg,MatMul,Concat", "--nodes", 4, "--seed", 0, "--tests", 6)
    (finding,) = fuzz(faulty("segfault"), *flags).lines
    assert finding["verdict"] == "crash" and "invalid-graph" in finding["marks"]
    again = tensorsmith("check", finding["path"], "--invalid", "--backend", faulty("segfault"))
    assert again.status == 1


def test_findings_are_marked_and_known_bugs_keep_quiet(fuzz, faulty, tensorsmith, tmp_path):
    campaign, known = tmp_path / "campaign", tmp_path / "known.txt"
    (finding,) = fuzz(faulty("wrong"), *SMALL, "--tests", 10).lines
    assert "### To reproduce" in tensorsmith("findings", campaign, "--show", finding["id"][:4]).out
    tensorsmith("findings", campaign, "--save-known", known)
    tensorsmith("findings", campaign, "--fixed", finding["id"])
    assert tensorsmith("findings", campaign, "--json").lines == []
    (reopened,) = fuzz(faulty("wrong"), *SMALL, "--tests", 30).lines
    assert reopened["id"] == finding["id"] and reopened["count"] > finding["count"]

    other = tmp_path / "other"
    done = fuzz(faulty("wrong"), *SMALL, "--seed", 2, "--tests", 10, "--known", known, out=other)
    assert (done.status, done.lines) == (0, [])
    (quiet,) = tensorsmith("findings", other, "--all", "--json").lines
    assert (quiet["id"], quiet["state"]) == (finding["id"], "known")


def test_a_newer_format_is_refused_by_name(fuzz, tensorsmith, tmp_path):
    fuzz("onnxruntime:all", *SMALL, "--tests", 1)
    with sqlite3.connect(tmp_path / "campaign/campaign.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    assert tensorsmith("status", tmp_path / "campaign").is_refusal("format 99")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_campaign_keeps_its_hits_and_leaves_no_process(
    fuzz, status, faulty, tmp_path, stop
):
    tag, out = uuid.uuid4().hex, tmp_path / "campaign"
    flags = [*map(str, SMALL), "--timeout", "1s"]
    command = [sys.executable, "-m", "tensorsmith", "fuzz", "--backend", faulty("hang"), *flags]
    command += ["--jobs", "1", "--time", "1h", "--out", out]
    environment = os.environ | {"TEST_TAG": tag}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            while not ((out / "campaign.sqlite").exists() and status()["verdicts"].get("hang")):
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            process.send_signal(stop)
    assert process.returncode == (1 if stop == signal.SIGTERM else -stop)
    assert not survivors(tag)
    (finding,) = fuzz(faulty("hang"), *flags, "--no-reduce", "--tests", 1).lines
    assert finding["verdict"] == "hang"
