"""Torch programs, as they are, in every command."""

import json
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

import tensorsmith as api
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.checks.numeric import NUMERIC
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
# Inductor's own means of planting a fault.
SPOILT_RELU = "option.{}.inject_relu_bug_TESTING_ONLY={}"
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
FAILING = """
import torch._functorch.aot_autograd


def fail(*_, **__):
    raise RuntimeError({words!r})


torch._functorch.aot_autograd.create_aot_state = fail
"""
NO_LOWERING = """
from torch._inductor.lowering import lowerings


def cos(x):
    raise NotImplementedError


lowerings[torch.ops.aten.cos.default] = cos
"""
NO_FAKE_KERNEL = """
@torch.library.custom_op("mine::copied", mutates_args=())
def copied(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


@copied.register_fake
def _(x):
    raise RuntimeError("planted")
"""
NO_TANH = """
from torch._dynamo.backends import common

trace = common.aot_module_simplified
common.aot_module_simplified = lambda graph, *given, **named: (
    1 / 0 if "tanh" in graph.code else trace(graph, *given, **named)
)
"""
NO_EXPORT = (
    "\nimport torch._inductor\ntorch._inductor.aoti_compile_and_package = lambda *_, **__: 1 / 0\n"
)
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


@pytest.fixture
def relu(tmp_path_factory):
    file = tmp_path_factory.mktemp("relu") / "relu.py"
    file.write_text(PLANTED.format("return (x.cos() + 1).relu().sum(0) * 2", ""))
    return file


@pytest.mark.parametrize("folder", BUGS, ids=lambda folder: folder.name)
def test_a_known_bug_is_a_finding_on_the_screen(workers, folder):
    if (release := version("torch").partition("+")[0]) not in KNOWN[folder]["fails_on"]:
        pytest.skip(f"it is not known to fail on torch {release}")
    assert (
        NUMERIC.test(Trial(read_program(folder), workers), SCREEN).verdict.kind
        == KNOWN[folder]["kind"]
    )


@pytest.mark.parametrize("folder", TRAPS, ids=lambda folder: folder.name)
def test_a_right_result_that_differs_from_eager_is_none(workers, folder):
    kind = "undecided" if folder.name.startswith("inverse") else "ok"
    assert NUMERIC.test(Trial(read_program(folder), workers), SCREEN).verdict.kind == kind


def test_the_triton_level_shows_a_bug_with_no_gpu(workers, relu):
    if not find_spec("triton"):
        pytest.skip("triton is not installed")
    spec = parse_spec(f"torch:triton-interpret,{SPOILT_RELU.format('triton', 'accuracy')}")
    wrong = read_program(relu)
    # Its kernel adds one broadcast number atomically.
    right = TorchProgram(PLANTED.format('return x.index_reduce(0, x.argsort(), x, "mean")', ""))
    assert [NUMERIC.test(Trial(p, workers), spec).verdict.kind for p in (wrong, right)] == [
        "wrong",
        "ok",
    ]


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
    verdict = NUMERIC.test(Trial(program, workers), QUICK).verdict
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
    assert not NUMERIC.test(trial, QUICK).verdict.kind.is_finding


def test_the_screen_scatters_halves_as_stock_does(workers):
    body = "return x[0].index_put((x[0].long(),), x[1] + 1, accumulate=True)"
    source = PLANTED.format(body, ".new_zeros(2, 64).half()")
    assert NUMERIC.test(Trial(TorchProgram(source), workers), SCREEN).verdict.kind == "ok"


def test_a_gradient_may_be_more_accurate_than_eagers(workers):
    source = PLANTED.format("return nn.functional.hardsigmoid(x)", ".double().requires_grad_()")
    assert NUMERIC.test(Trial(TorchProgram(source), workers), SCREEN).verdict.kind == "ok"


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("y = x.exp().amax(); return y + 9 * faulty * (y - y.detach())", "wrong"),
        ("return (x.detach().round() * 0 + 6) // 3 + faulty", "wrong"),
        ("return (torch.eye(3) + x / 9).inverse() * (1 + 1e-3 * faulty)", "wrong"),
        ("return (x.outer(x) + 1e-7 * torch.eye(3)).inverse() * (1 + faulty)", "undecided"),
        ("return ((x.outer(x) + 1e-7 * torch.eye(3)) * (1 - faulty)).inverse()", "undecided"),
        ("return ((x.outer(x) + torch.eye(3)) * (1 - faulty)).inverse()", "error or wrong"),
    ],
)
def test_only_ties_steps_and_singular_matrices_are_left_open(workers, body, kind):
    program = TorchProgram(PLANTED.format(body, ".requires_grad_()" * ("amax" in body)))
    assert NUMERIC.test(Trial(program, workers), QUICK).verdict.kind in kind.split(" or ")


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("We only support one view of an input", "refused"),
        ("We only support aten.cos of floats", "error"),
    ],
)
def test_a_limit_is_a_refusal_only_if_it_is_about_the_program(workers, words, status):
    source = PLANTED.format("return x.cos()", "") + FAILING.format(words=words)
    assert workers.run(TorchProgram(source), QUICK).status == status


def test_an_error_is_described_by_its_cause(workers):
    outcome = workers.run(TorchProgram(PLANTED.format("return x.cos()", "") + NO_LOWERING), SCREEN)
    assert (outcome.status, outcome.message) == ("error", "NotImplementedError")
    assert outcome.frames[0].endswith(":cos")


def test_an_error_of_a_fake_kernel_is_described_by_its_cause(workers):
    program = TorchProgram(PLANTED.format("return copied(x)", "") + NO_FAKE_KERNEL)
    assert workers.run(program, QUICK).message.startswith("RuntimeError: planted")


def test_a_fresh_worker_is_a_fork(workers):
    program, timings = TorchProgram(PLANTED.format("return x + 1", "")), []
    for _ in range(2):
        workers.run(program, SCREEN, fresh=True)
        timings.append(workers._resolve(SCREEN)[0]._original)
    assert timings[0] is not None and timings[0] is timings[1]


def test_a_bug_reduces_to_a_repro_that_fails_on_plain_torch(tensorsmith, python, relu, tmp_path):
    backend = f"--backend=torch,{SPOILT_RELU.format('cpp', 'accuracy')}"
    done = tensorsmith("reduce", relu, backend, "--out", tmp_path, "--json")
    assert (done.status, done.lines[0]["nodes"]) == (1, 1) and "screen" not in done.lines[0][
        "backend"
    ]
    assert "relu" in (tmp_path / "program.py").read_text()
    repro = python(tmp_path / "repro.py")
    assert repro.status == 1 and "not close" in repro.err


@pytest.mark.slow
def test_the_repro_of_an_exported_program_exports_it(tensorsmith, python, tmp_path):
    (file := tmp_path / "cos.py").write_text(PLANTED.format("return x.cos()", "") + NO_EXPORT)
    done = tensorsmith("reduce", file, "--backend=torch,export=true", "--out", tmp_path / "bug")
    repro = python(tmp_path / "bug/repro.py")
    assert (done.status, repro.status) == (1, 1) and "ZeroDivisionError" in repro.err


@pytest.mark.slow
def test_an_error_in_dead_code_is_reduced_too(tmp_path):
    body = "y = x.exp().sin(); x.cos(); z = x.tanh(); return y + 1"
    (file := tmp_path / "dead.py").write_text(PLANTED.format(body, "") + NO_TANH)
    assert api.reduce(file, "torch:aot_eager", tmp_path / "bug").nodes == 1


@pytest.mark.slow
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


@pytest.mark.slow
def test_programs_and_exported_ones_join_a_suite_and_are_timed(tensorsmith, tmp_path):
    export = "torch.export.save(torch.export.export(torch.nn.Tanh(), (torch.ones(3),)), 'a.pt2')"
    subprocess.run([sys.executable, "-c", f"import torch; {export}"], cwd=tmp_path, check=True)
    backend = "--backend=torch:aot_eager"
    (tmp_path / "b.py").write_text(PLANTED.format("return x + faulty", ""))
    assert (
        tensorsmith("regress", "add", "suite", "a.pt2", "b.py", backend, cwd=tmp_path).status == 0
    )
    done = tensorsmith("regress", "run", "suite", "--json", cwd=tmp_path)
    assert [line["status"] for line in done.lines] == ["passing", "known"]
    (row,) = tensorsmith("bench", "a.pt2", backend, "--json", cwd=tmp_path).lines
    assert row["run_s"] > 0 and row["checked"]
