"""A finding's folder and a suite: what they keep, and what they may not decide."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tensorsmith.execute.cases import read_program
from tensorsmith.graphgen.disk import write_folder

NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
# It is wrong on an initializer that has raw_data, and on a NaN that has a sign.
FUSSY = """
import numpy as np
from onnx.reference import ReferenceEvaluator

class Fussy:
    def __init__(self, model):
        self.is_raw = any(tensor.raw_data for tensor in model.graph.initializer)
        self.evaluator = ReferenceEvaluator(model)

    def run(self, inputs):
        is_signed = any((np.isnan(x) & np.signbit(x)).any() for x in inputs)
        results = self.evaluator.run(None, dict(zip(self.evaluator.input_names, inputs)))
        return [y + 9 * (self.is_raw or is_signed) for y in results]

prepare = Fussy
"""
PROGRAM = """
import torch
{}
def forward(x):
    return torch.{}(x)
def inputs():
    return (torch.ones(2),)
"""
LOWERS = """
import planted
LEVELS = ("plain", "optimised")
def prepare(model, level="optimised"):
    if level == "optimised" or planted.is_triggered(model, "Abs"):
        raise NotImplementedError("FusedNeg is not supported")
    return planted.Correct(model)
"""


@pytest.fixture
def command(tensorsmith, tmp_path):
    return lambda *arguments, **environment: tensorsmith(*arguments, cwd=tmp_path, **environment)


@pytest.mark.parametrize(
    ("is_raw", "last", "verdict"), [(True, 1, "wrong"), (False, 1, "ok"), (False, -np.nan, "wrong")]
)
def test_a_suite_and_a_repro_keep_the_encoding(
    is_raw, last, verdict, command, make_case, python, tmp_path
):
    text = "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"
    case = make_case(text, x=np.float32([1, last]))
    for tensor in case.model.graph.initializer if is_raw else ():
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), "w"))
    write_folder(tmp_path / "case", case.files())
    (tmp_path / "fussy.py").write_text(FUSSY)
    command("regress", "add", "suite", "case", "--backend=fussy.py")
    assert (tmp_path / "suite/case/model.onnxtxt").is_file()
    assert [line["verdict"] for line in command("regress", "run", "suite", "--json").lines] == [
        verdict
    ]
    if verdict == "wrong":
        assert command("reduce", "case", "--backend=fussy.py", "--out=bug").status == 1
        assert python(tmp_path / "bug/repro.py").status == 1


def test_a_torch_program_that_reads_a_model_stays_a_torch_program(make_case, tmp_path):
    onnx.save(make_case(NEGATION).model, tmp_path / "model.onnx")
    for line, format in (("EXPORT = 'model.onnx'", "torch"), ("", "onnx")):
        (tmp_path / "program.py").write_text(PROGRAM.format(line, "neg"))
        assert read_program(tmp_path).format == format


def test_ok_that_turns_special_is_newly_failing(command, text_case, faulty, tmp_path):
    case = text_case(NEGATION, {"x": {"dtype": "float32", "shape": [3], "data": [1, 2, "nan"]}})
    (tmp_path / "mine.py").write_text(FUSSY)
    command("regress", "add", "suite", case, "--backend=mine.py")
    (tmp_path / "mine.py").write_text(FUSSY.replace("[y + 9", "[np.nan_to_num(y) + 0"))
    done = command("regress", "run", "suite", "--json")
    assert (done.status, done.lines[0]["status"], done.lines[0]["verdict"]) == (1, "new", "special")


def test_a_broken_case_stops_neither_the_run_nor_its_report(command, text_case, tmp_path):
    cases = [text_case(NEGATION, name=name) for name in ("b_cut", "c_fine")]
    command("regress", "add", "suite", *cases, "--backend=onnxruntime:all")
    (tmp_path / "suite/b_cut/model.onnxtxt").write_text("<ir_version")
    done = command("regress", "run", "suite", "--junit=report.xml", "--json")
    assert (done.status, [line["case"] for line in done.lines]) == (2, ["c_fine"])
    assert "b_cut" in done.err
    (eager := tmp_path / "suite/a_eager").mkdir()
    (eager / "expected.toml").write_text('[[test]]\nbackend = "torch:eager"\n')
    (eager / "program.py").write_text(PROGRAM.format("", "gone"))
    assert command("regress", "run", "suite", "--junit=report.xml").status == 1
    tests = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    assert {test.get("name"): [each.tag for each in test] for test in tests} == {
        "a_eager": ["failure"], "b_cut": ["error"], "c_fine": [],
    }  # fmt: skip


def test_a_refusal_of_what_runs_unoptimised_is_an_error(command, text_case, faulty, tmp_path):
    (tmp_path / "lowers.py").write_text(LOWERS)
    cases = text_case(NEGATION), text_case(NEGATION.replace("Neg(", "Abs("), name="abs")
    folder = str(Path(faulty("planted")).parent)
    done = command("check", *cases, "--backend=lowers.py:optimised", "--json", PYTHONPATH=folder)
    assert [line["verdict"] for line in done.lines] == ["error", "unsupported"]


def test_reducing_again_keeps_an_edited_draft(command, text_case, faulty, tmp_path):
    arguments = ("reduce", text_case(NEGATION), "--backend", faulty("wrong"), "--out=bug")
    for _ in range(2):
        command(*arguments)
    assert not list(tmp_path.glob("bug/*.new.*"))
    (tmp_path / "bug/issue.md").write_text("my own words")
    for _ in range(2):
        assert "issue.new.md" in command(*arguments).err
        assert (tmp_path / "bug/issue.md").read_text() == "my own words"


def test_a_repro_tests_the_build_that_it_is_run_with(command, text_case, python, faulty, tmp_path):
    for name, like in (("bad", "wrong"), ("good", "correct")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "engine.py").write_text(
            f"import os, sys\nsys.path.append({str(Path(faulty(like)).parent)!r})\n"
            f"assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'\nfrom {like} import prepare\n"
        )
    (tmp_path / "mine.py").write_text("from engine import prepare\n")
    command(
        "reduce",
        text_case(NEGATION),
        f"--backend=mine.py,env.PYTHONPATH={tmp_path / 'bad'}",
        "--out=bug",
    )
    unset = (
        "import os, runpy; del os.environ['ORT_DISABLE_TELEMETRY']; runpy.run_path('bug/repro.py')"
    )
    ran = (python("-c", unset, cwd=tmp_path, PYTHONPATH=name) for name in ("bad", "good"))
    assert [done.status for done in ran] == [1, 0]


@pytest.mark.parametrize(
    "backend",
    ["onnxruntime:basic,python=./trap", "onnxruntime:basic,env.LD_PRELOAD=./trap", "trap.py",
     "onnxruntime:basic,option.optimized_model_filepath=sprung"],
)  # fmt: skip
def test_a_stranger_s_finding_starts_nothing_that_only_it_names(
    backend, command, div_mul, tmp_path
):
    command("reduce", div_mul, "--backend=onnxruntime", "--out=bug")
    assert command("check", "bug").status == 1
    (tmp_path / "trap").write_text("#!/bin/sh\ntouch sprung\n")
    (tmp_path / "trap").chmod(0o755)
    (tmp_path / "trap.py").write_text("open('sprung', 'w')\n")
    description = tmp_path / "bug/finding.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"backend": backend}))
    for arguments in (("check", "bug"), ("regress", "add", "suite", "bug")):
        assert command(*arguments).is_refusal("If you trust it, give --backend")
    assert not (tmp_path / "sprung").exists()
    assert command("check", "bug", "--backend=onnxruntime").status == 1
