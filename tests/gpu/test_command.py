"""`make test-gpu`, with no GPU."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def steps(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    return import_module("steps")


@pytest.fixture
def command(tmp_path):
    def run(*flags, **programs):
        for name, script in programs.items():
            (file := tmp_path / name.replace("_", "-")).write_text(f"#!/bin/sh\n{script}\n")
            file.chmod(0o755)
        done = subprocess.run(
            [sys.executable, HERE / "run.py", "--out", tmp_path / "out", *flags],
            env=os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        with zipfile.ZipFile(tmp_path / "out" / "test-gpu.zip") as archive:
            assert done.stdout.splitlines()[-1] in archive.read("summary.txt").decode()
            return done.returncode, done.stdout, archive.namelist()

    return run


def test_a_rehearsal_does_every_step_and_claims_nothing(command):
    status, out, files = command("--rehearse", "--only=onnxruntime")
    assert status == 2 and "rehearsal" in out and "CUDA works" not in out, out
    assert len(re.findall(r"^onnxruntime .*  passed", out, re.MULTILINE)) == 4
    assert any(name.endswith("campaign.sqlite") for name in files)


def test_without_a_gpu_it_does_not_pass(command):
    status, out, _ = command(nvidia_smi="echo No devices were found; exit 6")
    assert status == 2 and out.endswith("Nothing ran on a GPU.\n")


def test_with_no_cuda_build_it_does_not_pass(command):
    lacking = "echo not installed; exit 3"
    status, out, _ = command("--python=bare", nvidia_smi="echo GPU 0: X", bare=lacking)
    assert status == 2 and out.count("not installed") == 3


def test_a_step_that_hangs_is_named_and_the_archive_is_written(command):
    deaf = "trap '' TERM; sleep 900"
    status, out, _ = command("--rehearse", "--only=tvm", "--python=deaf", "--seconds=6", deaf=deaf)
    assert status == 1 and re.search("^tvm +DID NOT FINISH", out, re.MULTILINE)


def test_a_killed_run_of_pytest_names_its_tests(steps, tmp_path):
    bodies = {"good": "pass", "bad": "assert 0", "stuck": "os._exit(9)", "later": "pass"}
    tests = "".join(f"def test_{name}(): {body}\n" for name, body in bodies.items())
    (tmp_path / "test_some.py").write_text(f"import os\n{tests}")
    variables = {"PYTHONPATH": str(HERE), "OUTCOMES_FILE": "outcomes.json"}
    variables |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "outcomes"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True)
    row = steps.of_tests(json.loads((tmp_path / "outcomes.json").read_text()), None)
    expected = ["failed: test_bad", "did not finish: test_stuck", "did not start: test_later"]
    assert (row.state, row.details) == (steps.UNFINISHED, expected)


@pytest.mark.parametrize(
    ("verdicts", "has_faults", "state"),
    [
        ({"ok": 6, "wrong": 3, "error": 2}, False, "passed"),
        ({"ok": 4, "error": 4, "unsupported": 3}, False, "FAILED"),
        ({"ok": 9}, True, "FAILED"),
        ({}, False, "FAILED"),
    ],
)
def test_findings_pass_a_campaign_and_mostly_errors_do_not(verdicts, has_faults, state, steps):
    assert steps.of_a_campaign({"verdicts": verdicts, "findings": 3}, has_faults).state == state


@pytest.mark.parametrize(("status", "state"), [(0, "passed"), (1, "passed"), (125, "FAILED")])
def test_a_finding_that_awaits_a_gpu_has_its_repro_run(status, state, steps, tmp_path, monkeypatch):
    for name, marks in (("awaited", ["awaits-gpu"]), ("other", [])):
        (tmp_path / name).mkdir()
        (tmp_path / name / "finding.json").write_text(json.dumps({"marks": marks}))
        (tmp_path / name / "repro.py").write_text(f"raise SystemExit({status})")
    monkeypatch.setattr(steps.Steps, "campaign", lambda *_, **__: steps.Row(steps.PASSED))
    slot = steps.Slot(tmp_path / "logs", 1, float("inf"), os.environ)
    row = steps.Steps(sys.executable, False, [tmp_path]).awaits_gpu(slot)
    assert (row.state, row.words) == (state, f"1 {steps.REPRO_STATUS.get(status, 'broke')}")


def test_the_environment_that_make_builds_can_generate_torch_programs():
    root = HERE.parents[1]
    extras = tomllib.loads((root / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    dry_run = ["make", "--dry-run", "--always-make", ".venv-gpu/installed"]
    recipe = subprocess.check_output(dry_run, cwd=root, text=True).split()
    assert {re.match(r"[\w-]+", each)[0] for each in extras["torch"]} <= set(recipe)
