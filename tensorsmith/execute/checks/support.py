"""The check of support: a program that the baseline runs must not be refused."""

from dataclasses import dataclass, replace

from pydantic import StrictBool

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.verdict import Kind, Verdict


@dataclass(frozen=True)
class Supported(Check):
    supported: StrictBool = True

    keys = ("supported",)
    is_comparative = True
    expectation = "It should compile and run, as it did before."

    def run(self, trial: Trial, spec: Spec, fresh: bool) -> Result:
        result = replace(NUMERIC.run(trial, spec, fresh), check=self)
        if result.verdict.kind is not Kind.UNSUPPORTED:
            return result
        words = result.verdict.title
        outcome = replace(
            result.outcome, status=Status.ERROR, message=result.outcome.message or words
        )
        return replace(result, outcome=outcome, verdict=Verdict(Kind.ERROR, words))

    def on_another_compiler(self) -> Check:
        return NUMERIC

    def title(self, usual: str) -> str:
        return f"no longer supported: {usual}"

    def subject(self) -> str:
        return "a valid model that an earlier build runs"

    def remark(self) -> str:
        return "the baseline runs it"
