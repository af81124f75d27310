"""Counting a batch's tests, and sorting its failures into new, duplicate and inherited."""

from dataclasses import dataclass, replace

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.baseline import is_inherited
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Origin
from tensorsmith.finding import Finding
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Features
from tensorsmith.triage.dedup.duplicates import duplicate_of
from tensorsmith.triage.dedup.signature import particular
from tensorsmith.triage.tester import Budget, Tester


@dataclass
class Tally:
    batch: Batch
    workers: Workers
    report: Report

    @property
    def is_full(self) -> bool:
        return self.report.verdicts.total() >= self.batch.most_tests

    def count(self, result: Result, spec: Spec, origin: Origin) -> None:
        """Count one test, under the SPEC that the user gave."""
        program, plan, target = result.program, self.batch.plan, self.batch.target
        is_checked = result.is_hit and result.check.needs_a_valid_program
        if is_checked and (reason := format_of(program).flaw(program)):
            raise AssertionError(f"an invalid graph was generated: {reason}")
        counts, outcome = self.report.counts, result.outcome
        self.report.verdicts[str(spec), result.verdict.kind] += 1
        counts[Count.TIME, str(spec), "compile"] += outcome.compile_s
        counts[Count.TIME, str(spec), "run"] += outcome.run_s
        for name in outcome.rewrites:
            counts[Count.REWRITE, name, ""] += 1
        if plan.focus:
            counts[Count.FOCUS, plan.focus.name, "tests"] += 1
        if not result.is_hit:
            return
        if is_inherited(result, target.baseline, Trial(program, self.workers, target.peers)):
            counts[Count.INHERITED, str(target.spec), ""] += result.verdict.kind.is_finding
        elif finding := self.duplicate_of(result):
            self.report.duplicates.append((finding.id, guilty_node(program, finding)))
        else:
            self.report.hits.append((replace(result, outcome=replace(outcome, outputs=())), origin))

    def duplicate_of(self, result: Result) -> Finding | None:
        tester = Tester(self.workers, self.batch.target.peers, Budget())
        return duplicate_of(result, self.batch.known, tester)


def guilty_node(program: Program, finding: Finding) -> Features:
    """Its features, if the bug needs just one operator and this program has just one of those."""
    wanted = set(particular([op for op, _ in finding.pattern], program))
    matches = [its for op, its in format_of(program).features(program).values() if op in wanted]
    return matches[0] if len(wanted) == len(matches) == 1 else frozenset()
