"""Counting a batch's tests, and sorting its failures into new, known, inherited and transient."""

from dataclasses import dataclass, replace

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.baseline import is_inherited
from tensorsmith.execute.format import format_of, program_as_text
from tensorsmith.execute.recurrence import recurrence
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Origin
from tensorsmith.finding import Finding, Mark
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Features
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.duplicates import duplicate_of, explaining
from tensorsmith.triage.dedup.signature import particular
from tensorsmith.triage.tester import Budget, Tester


@dataclass
class Tally:
    batch: Batch
    workers: Workers
    report: Report

    def __post_init__(self) -> None:
        self.fruitless = self.batch.fruitless  # programs since the last that was judged

    @property
    def is_full(self) -> bool:
        return self.report.verdicts.total() >= self.batch.most_tests

    def count(self, result: Result, spec: Spec, origin: Origin, trial: Trial) -> Result:
        """Count one test, under the SPEC that the user gave. Gives the result that counted."""
        plan, target, counts = self.batch.plan, self.batch.target, self.report.counts
        if result.is_hit:
            own = trial if result.program is trial.program else trial.of(result.program)
            result = self._sort(result, origin, own)
        self.report.verdicts[str(spec), result.verdict.kind] += 1
        if plan.invalid or result.verdict.kind.is_judged:
            counts[Count.JUDGED, str(target.spec), target.signature] += 1
            self.fruitless = 0
        counts[Count.TIME, str(spec), "compile"] += result.outcome.compile_s
        counts[Count.TIME, str(spec), "run"] += result.outcome.run_s
        for name in result.outcome.rewrites:
            counts[Count.REWRITE, name, ""] += 1
        if plan.focus:
            counts[Count.FOCUS, plan.focus.name, "tests"] += 1
        return result

    def duplicate_of(self, result: Result) -> Finding | None:
        target = self.batch.target
        tester = Tester(self.workers, target.peers, Budget())
        known = explaining(self.batch.known, result, target.baseline, tester.trial(result.program))
        return duplicate_of(result, known, tester)

    def _sort(self, hit: Result, origin: Origin, trial: Trial) -> Result:
        program, target, counts = hit.program, self.batch.target, self.report.counts
        if hit.check.needs_a_valid_program and (reason := format_of(program).flaw(program)):
            text = program_as_text(program)  # feedback shaped it, so its seed cannot bring it back
            raise AssertionError(f"an invalid graph was generated: {reason}\n{text}")
        if is_inherited(hit, target.baseline, trial):
            counts[Count.INHERITED, str(target.spec), ""] += hit.verdict.kind.is_finding
            return hit
        result, finding = hit, self.duplicate_of(hit)
        is_unsure = finding is None or Mark.FLAKY in finding.marks
        if is_unsure and hit.verdict.kind.is_finding:
            with self.workers.hurried(hit.verdict.kind is Kind.HANG):  # triage waits it out
                result, _ = recurrence(trial, hit, self.duplicate_of)
        if result is not hit and result.is_hit:
            finding = self.duplicate_of(result)
        if not result.is_hit:
            counts[Count.TRANSIENT, str(target.spec), hit.verdict.kind] += 1
        elif finding:
            self.report.duplicates.append((finding.id, guilty_node(program, finding)))
        else:
            bare = replace(result, outcome=replace(result.outcome, outputs=()))
            self.report.hits.append((bare, origin))
        return result


def guilty_node(program: Program, finding: Finding) -> Features:
    """Its features, if the bug needs just one operator and this program has just one of those."""
    wanted = set(particular([op for op, _ in finding.pattern], program))
    matches = [its for op, its in format_of(program).features(program).values() if op in wanted]
    return matches[0] if len(wanted) == len(matches) == 1 else frozenset()
