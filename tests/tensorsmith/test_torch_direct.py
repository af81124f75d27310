"""The direct check of decompositions and fake kernels, and the programs that it leads to."""

from dataclasses import replace
from random import Random

import pytest
import torch
from torch._inductor.decomposition import select_decomp_table

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.messages import Advice
from tensorsmith.formats.torch.generator import TorchGenerator
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support
from tensorsmith.graphgen.torch.single_calls import OUTCOME_OF
from tensorsmith.oracles.torch.direct import disagreement, disagreement_on_symbols

PLANTED = """\
import sys
from importlib.machinery import SourceFileLoader

execute = SourceFileLoader.exec_module


def planting(loader, module):
    execute(loader, module)
    if module.__name__ == "torch._inductor.decomposition":
        module.decompositions[sys.modules["torch"].ops.aten.trace.default] = lambda x: x.sum()


SourceFileLoader.exec_module = planting
"""


def matrix():
    return [torch.arange(6.0).reshape(2, 3)]


@pytest.mark.parametrize(
    ("decomposition", "kind", "words"),
    [
        (lambda x: x.diagonal().sum(), None, None),
        (lambda x: x.sum(), "result", "trace: values"),
        (lambda x: x.diagonal().sum().double(), "result", "trace: dtype"),
        (lambda x: x[0, 0], "result", "trace: aliases"),
        (lambda x: x.view(7), "error", "RuntimeError: shape''isinvalidforinputofsize"),
    ],
)
def test_a_faulty_decomposition_disagrees_with_eager(decomposition, kind, words, monkeypatch):
    monkeypatch.setitem(select_decomp_table(), torch.ops.aten.trace.default, decomposition)
    assert disagreement("trace", torch.trace, matrix) == (kind and (kind, words))


def test_a_decomposition_that_needs_static_sizes_disagrees_on_symbols(monkeypatch):
    assert not disagreement_on_symbols("trace", torch.trace, matrix)
    monkeypatch.setitem(
        select_decomp_table(), torch.ops.aten.trace.default, lambda x: {2: x.sum()}[x.size(0)]
    )
    assert disagreement_on_symbols("trace", torch.trace, matrix).kind == "symbolic"


def test_a_faulty_fake_kernel_disagrees_with_eager():
    @torch.library.custom_op("direct::doubled", mutates_args=())
    def doubled(x: torch.Tensor) -> torch.Tensor:
        return x * 2

    doubled.register_fake(lambda x: x.new_empty(x.shape[::-1]))
    assert disagreement("doubled", doubled, matrix) == ("metadata", "doubled: shape")


def test_a_decomposition_that_lacks_a_check_disagrees_with_eager(monkeypatch):
    def pick(x):
        return x.index_select(0, x[0].long())

    assert not disagreement("index_select", pick, matrix)
    table, op = select_decomp_table(), torch.ops.aten.index_select.default
    monkeypatch.setitem(table, op, lambda x, dim, index: x[index % 2])
    assert disagreement("index_select", pick, matrix).kind == "accepted"


@pytest.mark.parametrize(("check", "kind"), [("torch.compiler.is_compiling()", "wrong"), (0, "")])
def test_a_call_that_only_eager_rejects_is_a_wrong_result(check, kind, workers):
    program = TorchProgram(
        f"import torch\n{OUTCOME_OF}\n"
        f"def forward(x): return outcome_of(lambda: x.view(2 if {check} else 3) + 1)\n"
        "def inputs(): return torch.ones(2)\n"
    )
    verdict = NUMERIC.test(Trial(program, workers), parse_spec("torch:aot_eager")).verdict
    assert verdict.kind == kind if kind else not verdict.kind.is_finding


def test_a_disagreement_becomes_a_program_and_is_tested_once(workers, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PLANTED)
    spec = parse_spec(f"torch,env.PYTHONPATH={tmp_path}")
    options = GraphOptions(ops=("trace",), dtypes=("float32",))
    generator = TorchGenerator(Advice({}), 0, options, False, Support(), spec, workers)
    (lead,) = generator.candidates("direct", Random(0), 0)
    assert lead.draw.level == "inductor"
    assert [operation.op for operation in lead.program.operations] == ["trace"]
    (coverage := Coverage()).add(lead.slots)
    later = replace(generator, advice=Advice({}, coverage=coverage.counts.tobytes()))
    assert list(later.candidates("direct", Random(0), 0)[0].slots) != list(lead.slots)


def test_the_strategy_needs_a_compiler_that_has_it(tensorsmith, tmp_path):
    flags = ("--backend=onnxruntime", "--strategies=direct", "--tests=1", "--out", tmp_path / "out")
    assert tensorsmith("fuzz", *flags).is_refusal("the strategy direct is not for onnx programs")


def test_a_conjugate_inside_a_kernel_is_no_disagreement():
    x = torch.tensor([[1 + 2j, 3j], [2, 1 - 1j]])
    assert not disagreement("pinv", torch.linalg.pinv, lambda: [x.clone()])
    assert not disagreement("mv", lambda a: a @ a[0], lambda: [x.clone().requires_grad_()])
