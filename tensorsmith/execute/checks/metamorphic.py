"""The metamorphic check: equivalent programs must agree, with or without a reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Self

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Check, Occasion, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.verdict import Kind, Verdict

EVERY = 11  # one program in so many is also tested in an equivalent form


@dataclass(frozen=True)
class Metamorphic(Check):
    equivalent: str

    keys = ("equivalent",)
    is_comparative = True
    expectation = "Two ways of writing one computation should give the same results."

    @classmethod
    def proposed(cls, trial: Trial, passed: Result, occasion: Occasion) -> Iterator[Self]:
        if not (occasion.timing or occasion.number % EVERY):
            names = list(format_of(trial.program).equivalents)
            shuffled = Random(occasion.number).sample(names, len(names))
            yield from map(cls, islice(filter(trial.equivalent, shuffled), 1))

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        """An equivalent that is wrong in itself gives its own, numeric result."""
        if (other := trial.equivalent(self.equivalent)) is None:
            return inapplicable(trial, spec, self.equivalent)
        own, result = trial.outcome(spec), NUMERIC.test(other, spec, fresh=fresh)
        if result.is_hit or {own.status, result.outcome.status} != {Status.RAN}:
            return result
        verdict = trial.judge.difference(own, other.judge, result.outcome, spec)
        if verdict.kind is not Kind.WRONG:
            return result
        title = f"{verdict.title}, as before the rewrite ({self.equivalent})"
        return Result(trial.program, spec, self, result.outcome, replace(verdict, title=title))


def inapplicable(trial: Trial, spec: Spec, equivalent: str) -> Result:
    verdict = Verdict(Kind.UNDECIDED, f"the rewrite does not apply: {equivalent}")
    return Result(trial.program, spec, NUMERIC, Outcome(Status.COMPILED), verdict)
