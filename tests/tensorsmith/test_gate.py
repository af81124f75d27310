"""`--baseline` fails a gate only for what the baseline is seen to get right."""

from pathlib import Path

import onnx
import pytest

from tensorsmith.campaign.store.reader import Campaign

FLAGS = ("--ops=Abs,Relu,Neg", "--dtypes=float32", "--nodes=2", "--seed=1", "--jobs=1", "--json")
OLD = """
import planted
MAX_OPSET = 14
def prepare(model):
    if model.opset_import[0].version > MAX_OPSET or planted.is_triggered(model, "Abs"):
        raise NotImplementedError("too new")
    return planted.Correct(model)
"""


@pytest.fixture
def gate(tensorsmith, tmp_path, faulty):
    (tmp_path / "old.py").write_text(OLD)

    def run(trigger, *flags):
        builds = ("--backend", f"{faulty('wrong')},trigger={trigger}", "--baseline=old.py")
        folder = str(Path(faulty("wrong")).parent)
        flags = (*builds, *FLAGS, *flags, "--out=campaign")
        return tensorsmith("fuzz", *flags, cwd=tmp_path, PYTHONPATH=folder)

    return run


def test_graphs_stay_within_what_both_builds_accept(gate, tensorsmith, tmp_path):
    assert gate("Abs", "--tests=30").status == 0
    assert tensorsmith("status", tmp_path / "campaign", "--json").lines[0]["verdicts"] == {"ok": 30}
    assert gate("Abs", "--tests=40", "--opset=20").is_refusal("old.py accepts opsets up to 14")


def test_a_new_bug_comes_at_an_opset_that_the_baseline_loads(gate):
    (finding,) = gate("Neg", "--tests=10").lines
    assert onnx.load(Path(finding["path"], "original/model.onnx")).opset_import[0].version <= 14


def test_what_the_baseline_cannot_run_is_listed_apart(gate, tensorsmith, text_case, tmp_path):
    seed = text_case("g (float[3] x) => (float[3] y) { y = Abs(x) }")
    (seed / "model.onnxtxt").write_text((seed / "model.onnxtxt").read_text().replace("21", "14"))
    done = gate("Abs", "--tests=5", "--corpus", seed)
    assert (done.status, done.lines) == (0, [])
    assert (
        "because the baseline cannot run them" in tensorsmith("findings", tmp_path / "campaign").out
    )
    with Campaign(tmp_path / "campaign") as campaign:
        assert [finding.state for finding in campaign.read_findings()] == ["untestable"]


def test_a_wrong_answer_that_never_recurs_fails_the_gate(tensorsmith, faulty, tmp_path):
    builds = (
        f"--backend={faulty('changing')},after=70,once={tmp_path / 'once'}",
        f"--baseline={faulty('correct')}",
    )
    done = tensorsmith("fuzz", *builds, *FLAGS, "--tests=90", "--out", tmp_path / "campaign")
    assert done.status == 1 and "flaky" in done.lines[0]["marks"]


def test_a_merge_keeps_what_one_baseline_gets_right_in_either_order(
    gate, tensorsmith, text_case, faulty, tmp_path
):
    seed = text_case("g (float[3] x) => (float[3] y) { y = Abs(x) }")
    (seed / "model.onnxtxt").write_text((seed / "model.onnxtxt").read_text().replace("21", "14"))
    gate("Abs", "--tests=5", "--corpus", seed)
    builds = (f"--backend={faulty('wrong')},trigger=Abs", f"--baseline={faulty('correct')}")
    tensorsmith("fuzz", *builds, *FLAGS, "--tests=10", "--out", tmp_path / "other")
    for first, second in (("campaign", "other"), ("other", "campaign")):
        tensorsmith("merge", first, second, "--out", first + second, cwd=tmp_path)
        lines = tensorsmith("findings", first + second, "--all", "--json", cwd=tmp_path).lines
        assert [line["state"] for line in lines] == ["open"]
