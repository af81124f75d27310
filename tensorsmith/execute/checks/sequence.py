"""The check of a sequence: a compiler must not be spoilt by what it compiled before."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import program_from_text
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.program import Program


@dataclass(frozen=True)
class InSequence(Check):
    """One fresh worker runs the `earlier` programs, then the test's own until it fails."""

    repeats: int = 1  # at most
    earlier: tuple[str, ...] = ()  # as `program_as_text` gives them

    keys = ("repeats", "earlier")
    is_comparative, is_reducible = True, False
    culprit = "earlier compiles"

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        workers = trial.workers
        workers.refresh(spec)
        for program in self.earlier_programs():
            workers.run(program, spec, in_sequence=True)
        for _ in range(self.repeats):
            outcome = workers.run(trial.program, spec, in_sequence=True)
            verdict = trial.judge.verdict(outcome, spec)
            if verdict.kind.is_finding:
                break
        workers.refresh(spec)  # it may be spoilt
        return Result(trial.program, spec, self, outcome, verdict)

    def earlier_programs(self) -> list[Program]:
        return list(map(program_from_text, self.earlier))

    def symptom(self) -> tuple[str, ...]:
        return (self.culprit,)

    def remark(self) -> str:
        if self.earlier:
            return "only in a process that has first compiled what is in earlier/"
        return f"only when one process compiles it again and again, up to {self.repeats} times"

    def repro_values(self, result: Result, script: Callable[[Spec], str]) -> dict[str, Any]:
        return {"sequence": self}
