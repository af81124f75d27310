"""A toy check: a second compile gives the same outputs, to the bit."""

from dataclasses import dataclass

import numpy as np

from tensorsmith.execute.test import Check, Result
from tensorsmith.oracles.verdict import Kind, Verdict


@dataclass(frozen=True)
class Twice(Check):
    twice: bool = True

    keys = ("twice",)
    is_comparative = True

    @classmethod
    def proposed(cls, trial, passed, occasion):
        yield cls()

    def run(self, trial, spec, fresh):
        first, second = (trial.workers.run(trial.program, spec) for _ in range(2))
        pairs = zip(first.outputs, second.outputs, strict=True)
        is_same = all(all(map(np.array_equal, *pair)) for pair in pairs)
        verdict = Verdict(Kind.OK) if is_same else Verdict(Kind.WRONG, "two compiles differ")
        return Result(trial.program, spec, self, second, verdict)

    def title(self, usual):
        return f"not repeatable: {usual}"
