"""Torch programs, as they are, in every command."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import tensorsmith as api
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")

CASES = Path(__file__).parents[1] / "cases"
KNOWN = {
    file.parent: json.loads(file.read_text()) for file in sorted(CASES.glob("program*/*/case.json"))
}
BUGS = [
    f for f, case in KNOWN.items() if f.parent.name == "programs" and case["certainty"] == "spec"
]
TRAPS = [folder for folder in KNOWN if folder.parent.name == "program-traps"]
UNFOLD = CASES / "programs/write-through-unfold-zeroes-the-rest"
SCREEN, QUICK = parse_spec("torch:inductor,screen=true"), parse_spec("torch:aot_eager")
# `faulty` is true only under the compiler, which plants a fault in it.
PLANTED = """
import torch
from torch import nn

state = torch.zeros(3)


def forward(x):
    faulty = torch.compiler.is_compiling()
    {}


def inputs():
    return (torch.rand(3){},)
"""
MODULE = """
import torch
from torch import nn


class Spoilt(nn.Module):
    def forward(self, x):
        return x.tanh() * (1.01 if torch.compiler.is_compiling() else 1)


def block(activation):
    return nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8), activation)


forward = nn.Sequential(block(nn.ReLU()), block(Spoilt()), block(nn.GELU()))


def inputs():
    return (torch.randn(4, 8),)
"""


@pytest.mark.parametrize("folder", BUGS, ids=lambda folder: folder.name)
def test_a_known_bug_is_a_finding_on_the_screen(workers, folder):
    assert Trial(read_program(folder), workers).test(SCREEN).verdict.kind == KNOWN[folder]["kind"]


@pytest.mark.parametrize("folder", TRAPS, ids=lambda folder: folder.name)
def test_a_right_result_that_differs_from_eager_is_none(workers, folder):
    assert Trial(read_program(folder), workers).test(SCREEN).verdict.kind == "ok"


def test_the_triton_level_shows_a_bug_with_no_gpu(workers):
    if not find_spec("triton"):
        pytest.skip("triton is not installed")
    spec = parse_spec("torch:triton-interpret")
    wrong = read_program(CASES / "programs/any-over-no-dimensions")
    # Its kernel adds one broadcast number atomically.
    right = TorchProgram(PLANTED.format('return x.index_reduce(0, x.argsort(), x, "mean")', ""))
    assert [Trial(p, workers).test(spec).verdict.kind for p in (wrong, right)] == ["wrong", "ok"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x.exp() * (1 + 1e-4 * faulty)", "output["),
        ("x.add_(faulty); return x * 0", "args[0]["),
        ("state.add_(faulty); return x + 1", "state["),
        ("return x[:] if faulty else x.clone()", "output shares memory with args[0]"),
        ("return (x + 1).double() if faulty else x + 1", "output is float64"),
        ("return x.sin() + faulty * (x - x.detach())", "gradient of args[0]"),
    ],
)
def test_all_that_a_caller_can_see_is_compared(workers, body, words):
    program = TorchProgram(PLANTED.format(body, ".requires_grad_()" * ("gradient" in words)))
    verdict = Trial(program, workers).test(QUICK).verdict
    assert verdict.kind == "wrong" and verdict.title.startswith(words)


@pytest.mark.parametrize(
    "body",
    [
        "return torch.rand_like(x) + x",
        "return nn.functional.dropout(x, 0.0)",
        "x.unfold(0, 3, 1).neg_(); return x",
        "return torch.empty(3) + faulty + x",
        "return x.mvlgamma(5) + faulty",
        "return torch.zeros(1).index_put((torch.zeros(3).long(),), x.flip(0) if faulty else x)",
    ],
)
def test_what_torch_leaves_open_is_not_judged(workers, body):
    trial = Trial(TorchProgram(PLANTED.format(body, "")), workers)
    assert not trial.test(QUICK).verdict.kind.is_finding


def test_a_gradient_may_be_more_accurate_than_eagers(workers):
    source = PLANTED.format("return nn.functional.hardsigmoid(x)", ".double().requires_grad_()")
    assert Trial(TorchProgram(source), workers).test(SCREEN).verdict.kind == "ok"


def test_an_error_is_described_by_its_cause(workers):
    body = "return torch.logspace(1, 4, 3, -2, dtype=torch.int32) + x"
    outcome = workers.run(TorchProgram(PLANTED.format(body, "")), SCREEN)
    assert (outcome.status, outcome.message) == ("error", "NotImplementedError")
    assert outcome.frames[0].endswith(":logspace")


def test_a_fresh_worker_is_a_fork(workers):
    program, timings = TorchProgram(PLANTED.format("return x + 1", "")), []
    for _ in range(2):
        workers.run(program, SCREEN, fresh=True)
        timings.append(workers._resolve(SCREEN)[0]._original)
    assert timings[0] is not None and timings[0] is timings[1]


def test_a_bug_reduces_to_a_repro_that_fails_on_plain_torch(tensorsmith, python, tmp_path):
    done = tensorsmith("reduce", UNFOLD, "--backend=torch:aot_eager", "--out", tmp_path, "--json")
    assert (done.status, done.lines[0]["nodes"]) == (1, 2)
    assert "unfold" in (tmp_path / "program.py").read_text()
    repro = python(tmp_path / "repro.py")
    assert repro.status == 1 and "not close" in repro.err


def test_the_repro_of_an_exported_program_exports_it(tensorsmith, python, tmp_path):
    case = CASES.parents[1] / "regressions/torch/exported-complex-tril"
    done = tensorsmith("reduce", case, "--backend=torch,export=true", "--out", tmp_path)
    repro = python(tmp_path / "repro.py")
    assert (done.status, repro.status) == (1, 1) and "fill_args" in repro.err


def test_a_module_is_cut_down_to_its_faulty_layer(tmp_path):
    (file := tmp_path / "model.py").write_bytes(MODULE.replace("\n", "\r\n").encode("utf-8-sig"))
    finding = api.reduce(file, "torch:aot_eager", tmp_path / "bug")
    source = (finding.path / "program.py").read_text()
    assert "[1][2]" in source and "Linear" not in source


def test_a_broken_program_is_bad_input_in_its_own_words(tensorsmith, tmp_path):
    (tmp_path / "fails.py").write_text(PLANTED.format("return x.view(7)", ""))
    (tmp_path / "lacks.py").write_text("def forward(x):\n    return x\n")
    done = tensorsmith("check", "fails.py", "lacks.py", "--backend=torch:eager", cwd=tmp_path)
    assert done.status == 2
    assert "fails.py: the program fails in eager mode" in done.err and "shape '[7]'" in done.err
    assert "lacks.py does not define `inputs()`" in done.err


def test_programs_and_exported_ones_join_a_suite_and_are_timed(tensorsmith, tmp_path):
    export = "torch.export.save(torch.export.export(torch.nn.Tanh(), (torch.ones(3),)), 'a.pt2')"
    subprocess.run([sys.executable, "-c", f"import torch; {export}"], cwd=tmp_path, check=True)
    backend = "--backend=torch:aot_eager"
    assert (
        tensorsmith("regress", "add", "suite", "a.pt2", UNFOLD, backend, cwd=tmp_path).status == 0
    )
    done = tensorsmith("regress", "run", "suite", "--json", cwd=tmp_path)
    assert [line["status"] for line in done.lines] == ["passing", "known"]
    (row,) = tensorsmith("bench", "a.pt2", backend, "--json", cwd=tmp_path).lines
    assert row["run_s"] > 0 and row["checked"]
