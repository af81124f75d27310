"""Running a suite's tests, and telling what has changed since they were recorded."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from tensorsmith.backends.compiler import checked
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.locks import CORES
from tensorsmith.execute.baseline import like
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.performance import Performance
from tensorsmith.execute.recurrence import recurrence
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.symptom import symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.execute.timing import Runner
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Kind
from tensorsmith.regress.latency import against_the_limit, staleness, with_its_latency
from tensorsmith.regress.record import Record
from tensorsmith.regress.suite import SuiteCase

WORTH_TIMING_S = 1e-3
LONGEST_SYMPTOM = 200
PASSING = (Kind.OK, Kind.SPECIAL)


class Change(StrEnum):
    PASSING = "passing"
    NEW = "new"  # newly failing
    KNOWN = "known"
    FIXED = "fixed"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Run:
    """One test of one case."""

    entry: SuiteCase
    before: Record
    now: Record
    seconds: float
    stale: str = ""  # why its stored time was not used
    detail: str = ""  # the compiler's traceback and log
    is_broken: bool = False  # this build cannot even say what the right answer is

    @property
    def change(self) -> Change:
        before, now = self.before.verdict, self.now.verdict
        if now is before and not self.is_broken:
            return Change.PASSING if now in PASSING else Change.KNOWN
        if now is Kind.OK:
            return Change.PASSING if before in PASSING else Change.FIXED
        # Only `ok` shows that a bug is gone.
        return Change.NEW if now.is_finding or before in PASSING else Change.UNDECIDED

    def in_words(self) -> str:
        before, now = self.before, self.now
        is_other = before.version not in ("", now.version)
        was = f"was {before.verdict}{f' in {before.version}' * is_other}, now "
        parts = [was * (now.verdict is not before.verdict) + now.verdict, now.symptom]
        if now.latency_ms != before.latency_ms:
            parts.append(f"latency {before.latency_ms or '?'} ms, now {now.latency_ms} ms")
        parts.append(self.stale and f"its stored time is stale ({self.stale})")
        return ": ".join(filter(None, parts))


@dataclass
class SuiteRunner:
    """`builds` take the place of those that were recorded. `baseline` is timed alongside."""

    workers: Workers
    builds: Sequence[Spec] = ()
    baseline: Spec | None = None
    threshold: float | None = None

    def plan(self, entries: Sequence[SuiteCase]) -> list[tuple[SuiteCase, list[Record]]]:
        """What to run, with the verdicts expected. Raises BadInput if a back end is missing."""
        compilers = {record.backend.compiler for entry in entries for record in entry.records}
        planned = []
        for entry in entries:
            moved = (r for build in self.builds for r in self._moved(entry, build, compilers))
            if records := list(moved) if self.builds else list(entry.records):
                planned.append((entry, records))
        every = (record for _, its in planned for record in its)
        specs = {spec for r in every for spec in (r.backend, r.reference, *r.check.other_specs())}
        for spec in sorted(filter(None, {*specs, self.baseline}), key=str):
            try:
                self.workers.describe(checked(spec))
            except BadInput as error:
                hint = "" if self.builds else " --backend runs the suite on another build."
                raise BadInput(f"{str(error).rstrip('.')}.{hint}") from None
        return planned

    def _moved(self, entry: SuiteCase, build: Spec, compilers: set[str]) -> Iterator[Record]:
        own = [record for record in entry.records if record.backend.compiler == build.compiler]
        if build.compiler in compilers and not own:
            return
        levels = self.workers.describe(build).levels
        wanted = [build.level] if build.level else [*levels, None]
        if fitting := [record for record in own if record.backend.level in wanted]:
            yield from (record.on(build) for record in fitting)
            return
        # Nothing was recorded for it, so it stands in for what was.
        last = (own or entry.records)[-1]
        is_alike = bool(own) or not (build.is_builtin or last.backend.is_builtin)
        verdict = last.verdict if is_alike and not last.check.is_timed else Kind.OK
        check = NUMERIC if last.check.is_comparative else last.check
        for spec in self.workers.expand(build):
            is_timed = is_alike and spec.level == last.backend.level and not last.check.is_timed
            stored = last if is_timed else last.untimed(check)
            yield replace(stored, backend=spec, verdict=verdict)

    def run(
        self, entry: SuiteCase, records: Sequence[Record], retimes: bool = False
    ) -> Iterator[Run]:
        """With `retimes`, a stored time is measured anew and not judged."""
        program = records[0].check.read(entry.folder)

        @cache
        def trial_by(standard: Standard | None) -> Trial:
            its, standard = standard.applied_to(program) if standard else (program, None)
            return Trial(its, self.workers, standard=standard)

        for record in records:
            started, trial = time.monotonic(), trial_by(record.standard(entry.folder))
            try:
                result = self._test(trial, record)
            except DeviceDown:
                raise
            except BadInput as error:
                now = replace(record, verdict=Kind.ERROR, symptom=str(error))
                yield Run(entry, record, now, time.monotonic() - started, is_broken=True)
                continue
            now, stale = self._observed(record, result), ""
            if runner := self._runner(result):
                if self.baseline:
                    now = self._beside_the_baseline(trial, now, result)
                elif record.max_ms is not None and retimes:
                    now = with_its_latency(runner, now, self.threshold)
                elif record.max_ms is not None and not (stale := staleness(record, self.workers)):
                    now = against_the_limit(runner, now)
            yield Run(entry, record, now, time.monotonic() - started, stale, result.outcome.detail)

    def record(self, trial: Trial, record: Record, timing: bool | None) -> Record:
        """What a new test does today. By default, only a call that is long enough is timed."""
        result = self._test(trial, record)
        now = self._observed(record, result)
        is_wanted = result.outcome.run_s >= WORTH_TIMING_S if timing is None else timing
        if not (is_wanted and (runner := self._runner(result))):
            return now
        timed = with_its_latency(runner, now, self.threshold)
        return timed if timing or (timed.latency_ms or 0) >= 1000 * WORTH_TIMING_S else now

    def _runner(self, result: Result) -> Runner | None:
        """For a test that passed, and whose check has not timed it already."""
        if result.verdict.kind is Kind.OK and result.outcome.outputs and not result.check.is_timed:
            return Runner(self.workers, result.program, result.spec)
        return None

    def _test(self, trial: Trial, record: Record) -> Result:
        trial.require_its_reference()
        is_known_to_hang = record.verdict is Kind.HANG  # which is not waited out
        with CORES.alone() if record.check.is_timed else self.workers.hurried(is_known_to_hang):
            result = record.check.search(trial, record.backend)
        is_news = result.verdict.kind.is_finding and result.verdict.kind is not record.verdict
        return recurrence(trial, result).result if is_news else result

    def _observed(self, record: Record, result: Result) -> Record:
        kind = result.verdict.kind
        if result.check.is_timed and kind is Kind.UNDECIDED and result.verdict.evidence:
            kind = Kind.SLOW if record.verdict is Kind.SLOW else Kind.OK  # too close to call
        return replace(
            record,
            verdict=kind,
            symptom="" if kind is Kind.OK else symptom_in_words(result)[:LONGEST_SYMPTOM],
            version=self.workers.describe(record.backend).version,
        )

    def _beside_the_baseline(self, trial: Trial, now: Record, passed: Result) -> Record:
        assert self.baseline is not None
        bar = now.bar._replace(threshold=self.threshold or now.bar.threshold)
        baseline = like(passed.spec, self.baseline, self.workers.describe(self.baseline))[0]
        if passed.outcome.run_s <= bar.floor_s:
            return now
        with CORES.alone():
            result = Performance.of(baseline, bar).replay(trial, passed.spec)
        is_slow = result.verdict.kind is Kind.SLOW
        return replace(now, verdict=Kind.SLOW, symptom=result.verdict.title) if is_slow else now
