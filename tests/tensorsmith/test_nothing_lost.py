"""Failed writes, closed pipes, lost folders, and names that are awkward."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import psutil
import pytest

from tensorsmith.__main__ import run
from tensorsmith.backends.spec import read_spec

COMMAND = [sys.executable, "-m", "tensorsmith"]
FAULTY = Path(__file__).parents[1] / "faulty"
NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
SMALL = ("--ops=Neg,Abs", "--dtypes=float32", "--nodes=2", "--seed=1", "--jobs=1", "--tests=4")
FUSING = """
import planted, wrong
PASSES = ("conv", "conv+neg", "a,b")
def prepare(model, disable=()):
    return planted.Correct(model) if "conv+neg" in disable else wrong.prepare(model)
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "campaign"
    assert run(["fuzz", f"--backend={FAULTY / 'wrong.py'}", *SMALL, f"--out={out}"]) == 1
    return out


@pytest.fixture
def campaign(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "campaign")


def on_a_full_disk(*arguments):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, preexec_fn=limit)


def test_a_campaign_is_read_on_a_full_disk_and_a_failed_write_keeps_the_file(campaign, tmp_path):
    assert json.loads(on_a_full_disk("status", campaign, "--json").stdout)["findings"] == 1
    (known := tmp_path / "known.txt").write_text("0123456789  # mine\n")
    done = on_a_full_disk("findings", campaign, "--save-known", known)
    assert done.returncode == 2 and done.stderr.startswith(f"error: {known}: ")
    assert known.read_text() == "0123456789  # mine\n"
    assert sorted(tmp_path.iterdir()) == [campaign, known]


def test_merge_names_the_shard_that_is_damaged(tensorsmith, campaign, tmp_path):
    with (campaign / "campaign.sqlite").open("r+b") as database:
        database.seek(3 * 4096)
        database.write(b"\xff" * 8192)
    done = tensorsmith("merge", campaign, "--out", tmp_path / "merged")
    assert done.is_refusal(str(campaign)) and not (tmp_path / "merged").exists()


@pytest.mark.parametrize("command", ["findings", "check"])
def test_a_missing_folder_is_rebuilt(tensorsmith, campaign, command):
    before = {path: path.read_bytes() for path in campaign.glob("findings/**/*.*")}
    shutil.rmtree(campaign / "findings")
    assert tensorsmith(command, campaign).status == (command == "check")
    assert {path: path.read_bytes() for path in campaign.glob("findings/**/*.*")} == before


def test_a_closed_pipe_changes_neither_the_work_nor_the_exit_status(tensorsmith, tmp_path):
    tensorsmith("generate", "-n8", "--ops=Neg", "--dtypes=float32", "--out", tmp_path / "cases")
    reader, writer = os.pipe()
    os.close(reader)
    flags = [tmp_path / "suite", tmp_path / "cases", "--backend=onnxruntime:disable"]
    done = subprocess.run([*COMMAND, "regress", "add", *flags], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and len(list(tmp_path.glob("suite/*/expected.toml"))) == 8


def test_a_killed_reduction_leaves_no_command_running(text_case, tmp_path):
    test = f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; exec sleep 600 #"
    flags = [text_case(NEGATION), "--test", test, "--out", tmp_path / "bug"]
    with subprocess.Popen([*COMMAND, "reduce", *flags]) as reduction:
        while not (tmp_path / "pid").exists() and reduction.poll() is None:
            time.sleep(0.05)
        command = psutil.Process(int((tmp_path / "pid").read_text()))
        time.sleep(0.5)
        reduction.kill()
    psutil.wait_procs([command], timeout=10)
    assert not command.is_running() or command.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("text", "name", "keys"),
    [
        ("a,b/mine.py", "a,b/mine.py", {}),
        ("x/lr=1,bs=2/mine.py:O2,board=3", "x/lr=1,bs=2/mine.py", {"board": "3"}),
        ("tvm,python=/a,b/bin/python,llvm=0", "tvm", {"python": "/a,b/bin/python", "llvm": "0"}),
        ("tvm,env.CUDA_VISIBLE_DEVICES=0,1", "tvm", {"env.CUDA_VISIBLE_DEVICES": "0,1"}),
    ],
)
def test_a_path_or_a_variable_may_hold_a_comma(text, name, keys):
    spec = read_spec(text)
    assert (spec.name, dict(spec.keys)) == (name, keys) and read_spec(str(spec)) == spec


def test_a_pass_may_have_a_plus_in_its_name(tensorsmith, python, text_case, tmp_path):
    (tmp_path / "a,b").mkdir()
    (backend := tmp_path / "a,b/fusing.py").write_text(FUSING)
    spec, case = f"{backend},env.PYTHONPATH={FAULTY}", text_case(NEGATION)
    assert tensorsmith("check", case, f"--backend={spec},disable=conv+neg").status == 0
    done = tensorsmith("reduce", case, f"--backend={spec}", "--out", tmp_path / "bug", "--json")
    assert done.lines[0]["culprit"] == "conv+neg" and python(tmp_path / "bug/repro.py").status == 1


def test_a_structured_array_is_a_verdict(tensorsmith, text_case, tmp_path):
    (backend := tmp_path / "odd.py").write_text(
        "import numpy, types\n"
        "def prepare(model):\n"
        "    return types.SimpleNamespace(run=lambda _: [numpy.zeros(3, 'f4,f4')])"
    )
    done = tensorsmith("check", text_case(NEGATION), "--backend", backend)
    assert done.status == 1 and "is no tensor of numbers" in done.out


def test_control_characters_in_a_name_never_reach_the_terminal(tensorsmith, text_case, tmp_path):
    model = onnx.parser.parse_model((text_case(NEGATION) / "model.onnxtxt").read_text())
    name = "y\x1b[2J\x07\x9b\u202e"
    model.graph.node[0].output[0] = model.graph.output[0].name = name
    onnx.save(model, case := tmp_path / "m\x1b[2J.onnx")
    wrong = f"--backend={FAULTY / 'wrong.py'}"
    runs = [
        tensorsmith("check", case, wrong, "--locate"),
        tensorsmith("check", case, wrong, f"--shape={name}=2"),
        tensorsmith("check", tmp_path / f"{name}.onnx", wrong),
        tensorsmith("reduce", case, wrong, "--out", tmp_path / "bug"),
        tensorsmith("bench", case, wrong),
    ]
    assert [done.status for done in runs] == [1, 2, 2, 1, 1]
    assert all((done.out + done.err).replace("\n", "").isprintable() for done in runs)


def test_a_suite_keeps_the_users_standard_and_explains_a_failure(tensorsmith, text_case, tmp_path):
    inputs = {"x": {"dtype": "float32", "shape": [3], "data": [1, 2, 3]}}
    case, suite = text_case(NEGATION, inputs), tmp_path / "suite"
    np.savez(tmp_path / "out.npz", y=np.float32([-1, -2, -3.01]))
    flags = ("--backend=onnxruntime:all", "--expected", tmp_path / "out.npz", "--atol=0.1")
    assert tensorsmith("regress", "add", suite, case, *flags).status == 0
    (tmp_path / "out.npz").unlink()
    assert "1 still passing" in tensorsmith("regress", "run", suite).out
    table = suite / "case/expected.toml"
    table.write_text(table.read_text().replace("atol = 0.1", "atol = 0.001"))
    assert tensorsmith("regress", "run", suite, "--junit", tmp_path / "junit.xml").status == 1
    body = ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    assert "y[2] is -3, expected -3.01" in body and "tensorsmith check" in body


def test_recording_an_undecided_test_warns(tensorsmith, text_case, tmp_path):
    case = text_case("g (float[3] x) => (float[3] y) { y = RandomUniformLike(x) }")
    done = tensorsmith("regress", "add", tmp_path / "suite", case, "--backend=onnxruntime:all")
    assert done.status == 0 and "1 test could not be judged" in done.err
