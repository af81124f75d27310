"""The check of invalid input: a program with one constraint broken must not kill the compiler."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import StrictBool

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.cases import format_at
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind, Verdict


@dataclass(frozen=True)
class Invalid(Check):
    flaw: str = "it is invalid"  # the constraint that is broken
    invalid: StrictBool = True

    keys = ("invalid",)
    needs_a_valid_program = is_reducible = False
    expectation = "It should be refused with an error message."

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        outcome = trial.outcome(spec, fresh)
        return Result(trial.program, spec, self, outcome, judge_invalid(outcome))

    def read(self, folder: Path) -> Program:
        return format_at(folder).read_invalid(folder)

    def title(self, usual: str) -> str:
        return f"an invalid graph is not refused: {self.flaw}"

    def subject(self) -> str:
        return f"an invalid model ({self.flaw})"

    def repro_values(self, result: Result, script: Callable[[Spec], str]) -> dict[str, Any]:
        return {"flaw": self.flaw}


def judge_invalid(outcome: Outcome) -> Verdict:
    """Any orderly failure is a refusal. No compiler promises to notice, but none may die."""
    title = outcome.message.strip().partition("\n")[0]
    if outcome.status in (Status.CRASH, Status.HANG):
        return Verdict(Kind(outcome.status), title)
    if outcome.status in (Status.REFUSED, Status.ERROR):
        return Verdict(Kind.OK, note=f"refused: {title}")
    return Verdict(Kind.UNDECIDED, "it accepted the invalid graph, whose result is undefined")
