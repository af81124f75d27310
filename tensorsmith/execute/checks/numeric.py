"""The numeric check: a program's results must be those of its reference."""

from dataclasses import dataclass, replace

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial

WARM = "only when it is compiled again, from the caches that the first compile filled"


@dataclass(frozen=True)
class Numeric(Check):
    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        verdict = trial.judge.verdict(outcome := trial.outcome(spec, fresh), spec)
        return trial.judge.reviewed(Result(trial.program, spec, self, outcome, verdict))

    def with_warm_caches(self, trial: Trial, cold: Result) -> Result:
        outcome = trial.warm_outcome(cold.spec, cold.outcome)
        if not (verdict := trial.judge.verdict(outcome, cold.spec)).kind.is_finding:
            return cold
        verdict = replace(verdict, note="; ".join(filter(None, [WARM, verdict.note])))
        return trial.judge.reviewed(replace(cold, outcome=outcome, verdict=verdict))


NUMERIC = Numeric()
