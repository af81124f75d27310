"""The errors that the oracle for torch programs misses."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from benchmarks.command import run
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.oracles.torch.observation import Observation
from tensorsmith.oracles.verdict import Kind

PLANTED = 1000
FAULT = """

class Planted(torch.utils._python_dispatch.TorchDispatchMode):
    left = {place}

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **kwargs or {{}})
        is_float32 = getattr(result, "dtype", None) is torch.float32
        if is_float32 and not op.is_view and torch.Tag.inplace_view not in op.tags:
            self.left -= 1
            if self.left == -1:
                result.mul_(1 + 1e-4)
        return result


def forward(*args, right=forward):
    with Planted():
        return right(*args)
"""


def programs(setting: Setting, count: int, *flags: str) -> Iterator[TorchProgram]:
    folder = setting.new_folder("programs")
    common = ("--format=torch", f"--seed={setting.seed}", f"--out={folder}")
    run("generate", "-n", setting.scaled(count), *common, *flags)
    for file in sorted(folder.glob("*/program.py")):
        yield TorchProgram(file.read_text())


def torch_recall(setting: Setting) -> Figures:
    """In each of 1,000 generated programs, one of the first four aten calls that give a float32
    gets a relative error of 1e-4. Eager with that error is judged as a compiler's result is."""
    eager, rng, reached, caught = parse_spec("torch:eager"), Random(setting.seed), 0, 0
    with Workers() as workers:
        for program in programs(setting, PLANTED):
            planted = TorchProgram(program.source + FAULT.format(place=rng.randrange(4)))
            right, wrong = (workers.run(each, eager) for each in (program, planted))
            if {right.status, wrong.status} != {Status.RAN}:
                continue
            ours, theirs = (Observation.decoded(o.outputs[0]).values for o in (wrong, right))
            if all(name in ours and ours[name].same_as(theirs[name]) for name in theirs):
                continue
            outcome = replace(wrong, outputs=(wrong.outputs[0], right.outputs[0]))
            caught += Trial(program, workers).judge.verdict(outcome, eager).kind is Kind.WRONG
            reached += 1
    yield Figure(f"caught, of {reached:,} that change an output at all", f"{caught / reached:.1%}")
