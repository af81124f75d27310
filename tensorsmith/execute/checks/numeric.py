"""The numeric check: a program's results must be those of its reference."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.test import Check, Result

if TYPE_CHECKING:
    from tensorsmith.execute.trial import Trial


@dataclass(frozen=True)
class Numeric(Check):
    def run(self, trial: "Trial", spec: Spec, fresh: bool) -> Result:
        verdict = trial.judge.verdict(outcome := trial.outcome(spec, fresh), spec)
        return trial.judge.reviewed(Result(trial.program, spec, self, outcome, verdict))


NUMERIC = Numeric()
