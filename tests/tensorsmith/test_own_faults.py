"""A fault of tensorsmith itself is never swallowed, and `doctor` finds a part that is broken."""

from importlib.util import find_spec

import pytest

from tensorsmith.formats.onnx.judge import OnnxJudge
from tensorsmith.formats.onnx.reducer import OnnxReducer
from tensorsmith.oracles.verdict import Kind, Verdict
from tensorsmith.triage import blame

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
ALL_WORK = dict.fromkeys(["generating", "judging", "reducing", "blame"], True)
# A build that lacks a name which only the capture of a module's graph uses.
LACKING = """
import sys


def without_it(frame, event, _):
    if frame.f_code.co_name == "warm_up" and "torch" in sys.modules:
        sys.settrace(None)
        del sys.modules["torch"].overrides.resolve_name


sys.settrace(without_it)
"""


def slip(*_, **__):
    raise AttributeError("a slip of ours")


def test_a_fault_while_reducing_is_warned_of_and_marked(tensorsmith, div_mul, monkeypatch):
    monkeypatch.setattr(OnnxReducer, "remove_nodes", slip)
    done = tensorsmith(
        "reduce", div_mul, "--backend=onnxruntime", "--out=r", "--json", cwd=div_mul.parent
    )
    assert done.lines[0]["marks"] == ["unreduced", "tensorsmith-failed"]
    assert "tensorsmith itself failed" in done.err and "a slip of ours" in done.err


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "part"),
    [
        (OnnxJudge, "verdict", lambda *_: Verdict(Kind.OK), "judging"),
        (OnnxReducer, "remove_nodes", lambda *_: None, "reducing"),
        (OnnxReducer, "remove_nodes", slip, "reducing"),
        (blame, "fixing_passes", lambda *_: (), "blame"),
    ],
)
def test_doctor_names_the_part_that_is_broken(
    tensorsmith, monkeypatch, owner, name, replacement, part
):
    monkeypatch.setattr(owner, name, replacement)
    done = tensorsmith("doctor", "--backend=onnxruntime", "--json")
    (facts,) = done.lines
    assert done.status == 2 and facts["problem"].startswith(f"{part}: ")
    assert [name for name, works in facts["parts"].items() if works is False] == [part]


def test_doctor_proves_every_part_of_a_sound_build(tensorsmith):
    (facts,) = tensorsmith("doctor", "--backend=onnxruntime", "--json").lines
    assert facts["works"] and facts["parts"] == ALL_WORK


@needs_torch
@pytest.mark.slow
def test_doctor_sees_a_torch_on_which_only_the_reducer_fails(tensorsmith, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LACKING)
    done = tensorsmith("doctor", f"--backend=torch,env.PYTHONPATH={tmp_path}", "--json")
    (facts,) = done.lines
    assert facts["parts"] == ALL_WORK | {"screen": True, "reducing": False, "blame": None}
    assert done.status == 2 and "resolve_name" in facts["problem"]
