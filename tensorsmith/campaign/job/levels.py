"""The tests that one program gets in a campaign: at which levels, options and checks."""

from functools import partial
from random import Random

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.job.tally import Tally
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.checks.metamorphic import Metamorphic
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Origin
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind
from tensorsmith.timing.selection import first_look, performance_checks

LOWER_LEVEL_EVERY = 4
STOCK_EVERY = 50  # one program in so many skips the screen, which cannot show every bug
WARM_EVERY = 5  # and one in so many is compiled again from its caches, for half a test's time


class LevelTests:
    def __init__(self, program: Program, index: int, origin: Origin, tally: Tally) -> None:
        self.index, self.origin, self.tally, self.batch = index, origin, tally, tally.batch
        self.trial = Trial(program, tally.workers, self.batch.target.peers)
        self.compiler = compiler_of(self.batch.target.spec)

    @property
    def levels(self) -> list[Spec]:
        """The highest shows most bugs, and triage finds the lowest that has one.

        Some programs go to one of the lower levels too; on a slow compiler, only there.
        """
        *lower, highest = self.batch.target.levels
        every = 1 if self.index < 2 * len(lower) else LOWER_LEVEL_EVERY
        if not lower or self.index % every:
            return [highest]
        return [*[highest] * (not self.batch.is_slow), lower[self.index // every % len(lower)]]

    def run(self, check: Check) -> list[Result]:
        results: list[Result] = []
        for level in self.levels:
            spec: Spec | None = self._randomised(level)
            while spec:
                result = self._count(self._test(spec, check), level)
                spec = self.compiler.options.second_try(level, spec, result.outcome)
                spec = None if self.tally.is_full else spec
            results.append(result)
            # An old bug at one level must not keep a new one at another from being tested.
            is_gate = self.batch.target.baseline or self.batch.plan.known.lines
            is_done = result.is_hit and not is_gate
            if self.tally.is_full or is_done or result.outcome.status is Status.REFUSED:
                break
        return results

    def run_an_equivalent(self) -> None:
        names, level = format_of(self.trial.program).equivalent_names, self.levels[0]
        shuffled = Random(self.index).sample(names, len(names))
        if name := next(filter(self.trial.equivalent, shuffled), None):
            result = self.trial.test(self._randomised(level), Metamorphic(name))
            if result.outcome.status is not Status.REFUSED:  # the program itself has been counted
                self._count(result, level)

    def time(self, passed: Result, bar: Bar) -> None:
        """Each performance check is a test of its own, run only if a quick look gives reason."""
        trial, spec, baseline = self.trial, passed.spec, self.batch.target.baseline
        seconds = first_look(trial, passed, bar)
        self.tally.report.counts[Count.TIMED, str(spec), ""] += seconds > 0
        for check in performance_checks(trial, passed, seconds, bar, baseline, Random(self.index)):
            if self.tally.is_full:
                return
            result = trial.test(spec, check)
            if result.verdict.kind is Kind.SLOW and not self.tally.duplicate_of(result):
                result = check.confirmed(trial, result)
            if self._count(result, spec).is_hit:
                return

    def _count(self, result: Result, level: Spec) -> Result:
        return self.tally.count(result, level, self.origin, self.trial)

    def _test(self, spec: Spec, check: Check) -> Result:
        """A hang that is known is not waited out again."""
        test = partial(self.trial.test, spec, check, warm=not (self.index + 1) % WARM_EVERY)
        if not any(finding.verdict == Kind.HANG for finding in self.batch.known):
            return test()
        with self.trial.workers.hurried():
            result = test()
        if result.outcome.status is not Status.HANG or self.tally.duplicate_of(result):
            return result
        return test(fresh=True)

    def _randomised(self, level: Spec) -> Spec:
        if self.batch.plan.timing:
            return level
        random = Random(f"{self.batch.plan.seed} {self.index}")
        spec = self.compiler.options.drawn(
            level, self.batch.target.build, random, self.trial.program
        )
        return self.compiler.options.screened(spec) if (self.index + 1) % STOCK_EVERY else spec
