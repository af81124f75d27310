"""Counting a batch's tests, and sorting its failures into new, known, inherited and transient."""

import time
from dataclasses import dataclass, replace

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.baseline import is_inherited, lost_support
from tensorsmith.execute.format import format_of, program_as_text
from tensorsmith.execute.recurrence import recurrence
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Origin
from tensorsmith.finding import Finding, Mark, State
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Features
from tensorsmith.oracles.verdict import Kind
from tensorsmith.signature import Signature
from tensorsmith.triage.dedup.duplicates import Match, duplicate_of
from tensorsmith.triage.dedup.ids import particular
from tensorsmith.triage.pipeline import triage_inherited
from tensorsmith.triage.tester import Budget, Tester

INHERITED_S = 5.0  # for reducing a failure that the baseline has too


@dataclass
class Tally:
    batch: Batch
    workers: Workers
    report: Report

    def __post_init__(self) -> None:
        self.fruitless = self.batch.fruitless  # programs since the last that was judged
        self._known = {finding.id: finding for finding in self.batch.known}
        self._listed = self.batch.target.listed(self.batch.plan)

    @property
    def is_full(self) -> bool:
        return self.report.verdicts.total() >= self.batch.most_tests

    def count(self, result: Result, spec: Spec, origin: Origin, trial: Trial) -> Result:
        """Count one test, under the SPEC that the user gave. Gives the result that counted."""
        plan, target, counts = self.batch.plan, self.batch.target, self.report.counts
        own = trial if result.program is trial.program else trial.of(result.program)
        if result.is_hit:
            result = self._sort(result, origin, own)
        elif result.verdict.kind is Kind.UNSUPPORTED:
            self.count_refusal(result, origin, own)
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

    def count_refusal(self, refused: Result, origin: Origin, trial: Trial) -> None:
        """It is a failure if the baseline runs the program."""
        if lost := lost_support(refused, self.batch.target.baseline, trial):
            self._sort(lost, origin, trial)

    def duplicate_of(self, result: Result) -> Match | None:
        return duplicate_of(result, self._known.values(), self._tester())

    def _tester(self) -> Tester:
        target = self.batch.target
        tester = Tester(self.workers, target.peers, Budget(), baseline=target.baseline)
        return replace(tester, listed=self._listed, seeks_variants=self.batch.has_leisure)

    def _sort(self, hit: Result, origin: Origin, trial: Trial) -> Result:
        program, target, counts = hit.program, self.batch.target, self.report.counts
        if hit.check.needs_a_valid_program and (reason := format_of(program).flaw(program)):
            text = program_as_text(program)  # feedback shaped it, so its seed cannot bring it back
            raise AssertionError(f"an invalid graph was generated: {reason}\n{text}")
        if is_inherited(hit, target.baseline, trial):
            if hit.verdict.kind.is_finding:
                self._keep_inherited(hit)
            return hit
        result, match = hit, self.duplicate_of(hit)
        is_unsure = not match or (match.finding and Mark.FLAKY in match.finding.marks)
        if is_unsure and hit.verdict.kind.is_finding:
            with self.workers.hurried(hit.verdict.kind is Kind.HANG):  # triage waits it out
                result, _ = recurrence(trial, hit, self.duplicate_of)
        if result is not hit and result.is_hit:
            match = self.duplicate_of(result)
        if not result.is_hit:
            counts[Count.TRANSIENT, str(target.spec), hit.verdict.kind] += 1
            return result
        if match and match.finding:
            self._count_duplicate(match.finding, match.signature, program)
        else:
            kept = match.piece if match else result
            self.report.hits.append(
                (replace(kept, outcome=replace(kept.outcome, outputs=())), origin)
            )
        if match and match.rest and match.rest.node_count and not result.check.is_timed:
            # A bug that goes unreported must not hide another in the same program.
            rest = result.check.test(its := trial.of(match.rest), result.spec)
            if symptom(rest) == symptom(result) and not format_of(program).flaw(match.rest):
                self._sort(rest, origin, its)
        return result

    def _count_duplicate(self, finding: Finding, signature: Signature, program: Program) -> None:
        self.report.duplicates.append((finding.id, guilty_node(program, signature)))
        self.report.counts[Count.INHERITED, str(self.batch.target.spec), ""] += (
            finding.state == State.INHERITED
        )
        if signature not in finding.signatures:
            self.report.widened.append((finding.id, signature))
            self._known[finding.id] = finding.with_signatures([signature])

    def _keep_inherited(self, hit: Result) -> None:
        """One case of each kind."""
        started, report = time.monotonic(), self.report
        report.counts[Count.INHERITED, str(self.batch.target.spec), ""] += 1
        has_leisure = self.batch.has_leisure and not self.batch.is_slow
        seconds = INHERITED_S * (has_leisure and report.leisure_s < INHERITED_S)
        tester = Tester(self.workers, (), Budget(seconds), seeks_variants=False)
        with self.workers.hurried(hit.verdict.kind is Kind.HANG):
            triaged = triage_inherited(hit, tester, self._known.values())
        report.inherited.append(triaged)
        if triaged.files is None or triaged.finding.id not in self._known:
            self._known[triaged.finding.id] = triaged.finding
        report.leisure_s += time.monotonic() - started


def guilty_node(program: Program, signature: Signature) -> Features:
    """Its features, if the bug needs just one operator and this program has just one of those."""
    wanted = set(particular([op for op, _ in signature.pattern], program))
    matches = [x.features for x in format_of(program).isolable_nodes(program) if x.op in wanted]
    return matches[0] if len(wanted) == len(matches) == 1 else frozenset()
