"""Where a wrong result starts: a bisection over how many of a program's operations are run.

The operations ahead of the cut are compiled together, so their fusions and gradients survive.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.execute.location import Location, Reading
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.edits import modules, statements
from tensorsmith.formats.torch.edits.candidate import Candidate
from tensorsmith.formats.torch.edits.eager import Eager
from tensorsmith.formats.torch.edits.printing import printed
from tensorsmith.formats.torch.judge import FailsInEager
from tensorsmith.formats.torch.operations import operator_of
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.oracles.verdict import Kind, Verdict
from tensorsmith.triage.reduce.search import Impossible


def locate(trial: Trial, wrong: Result) -> Location | None:
    """None if the failure does not survive the capture of the program's operations."""
    locator = _StatementLocator(trial, wrong)
    for spec in dict.fromkeys([compiler_of(wrong.spec).options.screened(wrong.spec), wrong.spec]):
        for candidate in locator.captures():
            with suppress(Impossible):
                return locator.bisected(candidate, spec)
    return None


class _StatementLocator:
    def __init__(self, trial: Trial, wrong: Result) -> None:
        assert isinstance(trial.program, TorchProgram)
        self.trial, self.program, self.is_warm = trial, trial.program, wrong.outcome.is_warm
        self.eager, self.compiles = Eager(trial.workers, wrong.spec.at("eager")), 0

    def captures(self) -> Iterator[Candidate]:
        """Forms of the program with a statement for each operation, the most faithful first."""
        whole = self.eager.taken_apart(self.program)
        if modules.hides_operations(whole):
            for edit in (lambda same: same, *modules.outermost(self.eager, whole)):
                for inlines in (False, True):
                    with suppress(Impossible):
                        yield modules.traced(self.eager, inlines, edit(whole))
        if whole.function:
            yield whole

    def bisected(self, candidate: Candidate, spec: Spec) -> Location:
        """Raises Impossible if all of it is right."""
        recording = self.eager.record(candidate)
        ends = [at for at, each in enumerate(candidate.body) if operator_of(each.node)]
        if not ends:
            raise Impossible
        readings: dict[int, Reading] = {}

        def is_wrong(position: int) -> bool:
            is_last = position == len(ends) - 1
            head = candidate if is_last else statements.head(recording, ends[position], candidate)
            verdict = self._verdict(head, spec)
            readings[position] = self._reading(candidate, ends[position], position, verdict)
            return verdict.kind is Kind.WRONG

        right, first = -1, len(ends) - 1
        if not is_wrong(first):
            raise Impossible
        while first - right > 1:
            middle = (right + first) // 2
            right, first = (right, middle) if is_wrong(middle) else (middle, first)
        seen = [at for at, each in readings.items() if at < first and each.verdict == Kind.OK]
        unseen = first - 1 - max(seen, default=-1)
        along = [readings[position] for position in sorted(readings)]
        return Location(readings[first], along, self.compiles, unseen)

    def _verdict(self, candidate: Candidate, spec: Spec) -> Verdict:
        self.compiles += 1
        try:
            return NUMERIC.test(self.trial.of(printed(candidate)), spec, warm=self.is_warm).verdict
        except FailsInEager as error:
            return Verdict(Kind.UNDECIDED, str(error))

    def _reading(self, candidate: Candidate, at: int, position: int, verdict: Verdict) -> Reading:
        statement, evidence = candidate.body[at], verdict.evidence
        kind = evidence and format_of(self.program).kind_of_value(evidence.output)
        layer = re.sub(rf"^{modules.root_name(self.program)}\b", "forward", statement.layer)
        op = operator_of(statement.node) or ""
        reading = Reading(kind or "result", layer, op, position, verdict.kind, title=verdict.title)
        if evidence and isinstance(evidence.actual, float) and isinstance(evidence.expected, float):
            error = abs(evidence.actual - evidence.expected)
            return replace(reading, error=error if error < float("inf") else None)
        return reading
