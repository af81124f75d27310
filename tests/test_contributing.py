"""CONTRIBUTING.md is true: each toy in `toy/` is added to a copy of the package as it says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Within the envelope, and so only the toy check can object.
UNSTEADY = """
import itertools

import numpy as np
from onnx.reference import ReferenceEvaluator

compiles = itertools.count()


class Prepared:
    def __init__(self, model):
        self.evaluator = ReferenceEvaluator(model)
        self.names = [value.name for value in model.graph.input]
        self.is_off = next(compiles) % 2 and any(n.op_type == "Exp" for n in model.graph.node)

    def run(self, inputs):
        outputs = self.evaluator.run(None, dict(zip(self.names, inputs)))
        return [np.nextafter(y, 0 * y) if self.is_off else y for y in outputs]


def prepare(model):
    return Prepared(model)
"""


@pytest.fixture
def extended(tmp_path):
    package = tmp_path / "tensorsmith"
    shutil.copytree(ROOT / "tensorsmith", package)

    def command(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "tensorsmith", *arguments, "--json"],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr and done.returncode < 2, done.stderr
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]

    def add(*folders):
        for folder in folders:
            shutil.copytree(ROOT / "tests/toy" / folder, package / folder, dirs_exist_ok=True)
        return command

    return add


def found_and_guarded(command, backend, *flags):
    """The one finding of a campaign, which a suite then replays."""
    flags = ("--tests", "60", "--seed", "1", "--jobs", "1", *flags)
    status, (finding,) = command("fuzz", "--backend", backend, "--out", "out", *flags)
    assert status == 1 and not Path(finding["path"]).parents[1].joinpath("faults.log").exists()
    command("regress", "add", "suite", finding["path"])
    status, replayed = command("regress", "run", "suite")
    assert status == 0 and "wrong" in {each.get("verdict") for each in replayed}
    return finding


def test_a_format_is_one_folder_and_so_is_its_compiler(extended):
    finding = found_and_guarded(extended("formats/chain", "backends/toyc"), "toyc")
    assert finding["backend"] == "toyc:fused"
    assert Path(finding["path"], "chain.txt").read_text() == "abs neg"


@pytest.mark.slow
def test_a_check_is_one_module_and_an_entry_in_a_list(extended, tmp_path):
    command = extended("execute/checks")
    with (tmp_path / "tensorsmith/execute/checks/kinds.py").open("a") as kinds:
        kinds.write("from .twice import Twice\nCHECKS += (Twice,)\n")
    (tmp_path / "unsteady.py").write_text(UNSTEADY)
    flags = ("--ops", "Exp,Neg", "--dtypes", "float32", "--nodes", "2", "--strategies", "random")
    finding = found_and_guarded(command, "unsteady.py", *flags)
    assert finding["title"].startswith("not repeatable: Exp") and finding["nodes"] == 1
