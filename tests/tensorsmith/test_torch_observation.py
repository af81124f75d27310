"""All that the calls of a torch program can change or return is compared with eager."""

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram

pytest.importorskip("torch")

QUICK = parse_spec("torch:aot_eager")
# `faulty` is true only under the compiler, which plants a fault in it.
PROGRAM = """
import collections
import dataclasses
import random
import time

import torch
from torch import nn

import helper


@dataclasses.dataclass(slots=True)
class Box:
    item: object


def counter():
    total = torch.zeros(3)
    return lambda amount: total.add_(amount)


model, queue, count, log = nn.Identity(), collections.deque([torch.zeros(3)]), counter(), []
model.cache, state, loaded = [torch.zeros(3)], torch.zeros(3), time.time()


def forward(x, box):
    faulty = torch.compiler.is_compiling() and {is_planted}
    {body}


def inputs():
    return torch.rand(3), Box(torch.zeros(3))
"""
EARLIER = "\n\ndef earlier_calls():\n    return [(torch.rand(2), Box(0))]\n"
SEEN = [
    ("return Box(x + faulty)", "output.item["),
    ("box.item.add_(faulty); return x + 1", "args[1].item[0]"),
    ("model.cache[0].add_(faulty); return x + 1", "model.cache[0][0]"),
    ("queue[0].add_(faulty); return x + 1", "queue[0][0]"),
    ("count(faulty); return x + 1", "count.__closure__[0].cell_contents[0]"),
    ("helper.cache.add_(faulty); return x + 1", "helper.cache[0]"),
    ("return torch.distributions.Normal(x + faulty, x, validate_args=False)", "output.loc["),
    ("log.append('b' if faulty else 'a'); return x + 1", "log[0] is 'b', expected 'a'"),
    (
        "return dict(b=x, a=x + 1) if faulty else dict(a=x + 1, b=x)",
        "output is dict with keys ['b'",
    ),
    ("return x + 1, 3 + faulty", "output[1] is 4"),
    ("faulty and random.random(); return x + 1", "random.getstate()"),
    ("return x + (faulty and len(x) == 2)", "after call 1, output[0]"),
]


def planted(body, is_planted=True):
    source = PROGRAM.format(body=body, is_planted=is_planted) + EARLIER * ("len(x)" in body)
    return TorchProgram(
        source, {"helper.py": b"import torch\n\ncache, opaque = torch.zeros(3), object()\n"}
    )


def verdict_of(program, workers):
    return NUMERIC.test(Trial(program, workers), QUICK).verdict


@pytest.mark.parametrize(("body", "words"), SEEN)
def test_a_difference_is_seen_wherever_it_lies(workers, body, words):
    wrong, right = (verdict_of(planted(body, each), workers) for each in (True, False))
    assert wrong.kind == "wrong" and wrong.title.startswith(words)
    assert (right.kind, right.share_judged) == ("ok", 1)


def test_a_later_call_may_not_overwrite_an_earlier_result(workers):
    body = "return state[:2].copy_(x[:2]) if faulty and len(x) else x[:2].clone()"
    assert verdict_of(planted(body), workers).kind == "wrong"


def test_python_alone_can_be_wrong_and_cannot_pass(workers):
    kinds = [verdict_of(planted("return 3 + faulty", each), workers).kind for each in (True, False)]
    assert kinds == ["wrong", "unsupported"]


def test_what_the_compiler_notes_for_itself_is_no_difference(workers):
    program = planted("return x + 1")
    source = f"from torch._dynamo.utils import counters as noted\n{program.source}"
    assert verdict_of(TorchProgram(source, program.attachments), workers).kind == "ok"


def test_a_tangent_is_compared(workers):
    source = """
import torch
from torch.autograd import forward_ad

forward_ad.enter_dual_level()


def forward(x):
    y = x * 2
    return dual(y, torch.compiler.is_compiling())


@torch.compiler.disable
def dual(y, faulty):
    return forward_ad.make_dual(y, torch.ones(3) + faulty)


def inputs():
    return (torch.ones(3),)
"""
    verdict = verdict_of(TorchProgram(source), workers)
    assert verdict.kind == "wrong" and "tangent" in verdict.title


def test_what_cannot_be_read_is_not_passed(workers):
    partly = verdict_of(planted("return x + 1, helper.opaque"), workers)
    assert (partly.kind, partly.share_judged) == ("ok", 0.5) and "output[1]" in partly.note
    assert verdict_of(planted("return x + 1, x.to('meta') + 1"), workers).kind == "undecided"


def test_the_reference_of_a_compiled_function_is_eager(workers):
    program = planted("return x + faulty")
    source = program.source.replace("def forward", "@torch.compile(backend='eager')\ndef forward")
    assert verdict_of(TorchProgram(source, program.attachments), workers).kind == "wrong"


@pytest.mark.parametrize("body", [SEEN[2][0], pytest.param(SEEN[-1][0], marks=pytest.mark.slow)])
def test_the_repro_shows_the_difference_and_passes_without_it(tensorsmith, python, tmp_path, body):
    for name, data in planted(body).files().items():
        (tmp_path / name).write_bytes(data)
    tensorsmith(
        "reduce", "program.py", f"--backend={QUICK}", "--out=bug", "--time=1s", cwd=tmp_path
    )
    script = tmp_path / "bug/repro.py"
    assert python(script).status == 1
    script.write_text(script.read_text().replace("torch.compiler.is_compiling()", "False"))
    assert python(script).status == 0
