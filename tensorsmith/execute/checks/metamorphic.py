"""The metamorphic check: equivalent programs must agree, with or without a reference."""

from dataclasses import dataclass, replace

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.verdict import Kind, Verdict


@dataclass(frozen=True)
class Metamorphic(Check):
    equivalent: str

    keys = ("equivalent",)
    is_comparative = True

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        """An equivalent that is wrong in itself gives its own, numeric result."""
        if (other := trial.equivalent(self.equivalent)) is None:
            return inapplicable(trial, spec, self.equivalent)
        own, result = trial.outcome(spec), other.test(spec, fresh=fresh)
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
