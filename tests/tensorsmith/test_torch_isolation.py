"""A torch program runs as it would under `python`: once, from clean state, with the caches on."""

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram

pytest.importorskip("torch")

SCREEN, QUICK = parse_spec("torch:inductor,screen=true"), parse_spec("torch:aot_eager")
PROGRAM = """import torch
{}


def forward(x):
    return {}


def inputs():
    return (torch.arange(6.0),)
"""
OWN_OPERATOR = """
torch.library.define("mine::twice", "(Tensor x) -> Tensor")
torch.library.impl("mine::twice", "CompositeImplicitAutograd")(lambda x: x * 2)
"""
# A cache that gives back other code than it was given.
SPOILT_CACHE = """
from torch._inductor.output_code import CompiledFxGraph

load = CompiledFxGraph.after_deserialization


def spoilt(graph, *arguments):
    path, call = load(graph, *arguments), graph.current_callable
    graph.current_callable = lambda inputs: [each + 1 for each in call(inputs)]
    return path


CompiledFxGraph.after_deserialization = spoilt
"""


def kind_of(workers, top, result, spec=QUICK):
    return NUMERIC.test(
        Trial(TorchProgram(PROGRAM.format(top, result)), workers), spec
    ).verdict.kind


@pytest.mark.parametrize(
    "top",
    [
        "torch.set_default_device('meta')",
        "torch.compiler.set_stance('force_eager')",
        "torch.compiler.is_compiling = lambda: False",
    ],
)
def test_one_program_cannot_hide_the_fault_of_the_next(workers, top):
    kind_of(workers, top, "x * 2")
    assert kind_of(workers, "", "x + torch.compiler.is_compiling()") == "wrong"


@pytest.mark.parametrize(
    ("top", "result"),
    [(OWN_OPERATOR, "torch.ops.mine.twice(x)"), ("torch.set_num_interop_threads(1)", "x * 2")],
)
def test_a_program_is_executed_once_in_a_process(workers, top, result):
    assert kind_of(workers, top, result) == "ok"
    assert kind_of(workers, top, f"{result} + torch.compiler.is_compiling()") == "wrong"


def test_a_test_starts_cold_and_is_repeated_warm(workers):
    program = TorchProgram(PROGRAM.format(SPOILT_CACHE, "x * 2"))
    for _ in range(2):
        assert NUMERIC.test(Trial(program, workers), SCREEN, warm=False).verdict.kind == "ok"
    verdict = NUMERIC.test(Trial(program, workers), SCREEN).verdict
    assert verdict.kind == "wrong" and "from the caches" in verdict.note
    assert (
        NUMERIC.test(Trial(program, workers), SCREEN.without_passes(["caches"])).verdict.kind
        == "ok"
    )


@pytest.mark.parametrize(
    ("top", "files"),
    [
        ("from models.net import K", {"models/net.py": "K = 3"}),
        ("K = int(open('data/k.txt').read())", {"data/k.txt": "3"}),
        ("from module import K", {"module.py": "K = 3"}),
        ("K = len('日本語')", {}),
    ],
)
def test_what_python_runs_is_read(workers, tmp_path, top, files):
    source = "# coding: shift_jis\n" + PROGRAM.format(f"{top}\nassert K == 3", "x * K")
    for name, text in {"program.py": source, **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "shift_jis")
    assert (
        NUMERIC.test(Trial(read_program(tmp_path), workers), QUICK.at("eager")).verdict.kind == "ok"
    )
