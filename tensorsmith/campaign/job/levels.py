"""The tests that one program gets in a campaign: at which levels, options and checks."""

from functools import partial
from random import Random

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.job.tally import Tally
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.checks.kinds import CHECKS
from tensorsmith.execute.test import Check, Occasion, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Draw, Origin
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind

LOWER_LEVEL_EVERY = 4
STOCK_EVERY = 50  # one program in so many skips the screen, which cannot show every bug
WARM_EVERY = 5  # and one in so many is compiled again from its caches, for half a test's time


class LevelTests:
    def __init__(
        self,
        program: Program,
        index: int,
        origin: Origin,
        tally: Tally,
        given: Draw | None = None,
        clues: Clues | None = None,
    ) -> None:
        """`clues` are of the changed code that the program is aimed at."""
        self.given, self.clues = given, clues
        self.index, self.origin, self.tally, self.batch = index, origin, tally, tally.batch
        self.trial = Trial(program, tally.workers, self.batch.target.peers)
        self.compiler = compiler_of(self.batch.target.spec)

    @property
    def levels(self) -> list[Spec]:
        """The highest shows most bugs, and triage finds the lowest that has one.

        Some programs go to one of the lower levels too; on a slow compiler, only there.
        """
        *lower, highest = self.batch.target.levels
        if self.is_cheap and self.given:
            return [highest.at(self.given.level)]
        for level in self.batch.target.levels:
            if self.given and level.level == self.given.level:
                return [level]
        every = 1 if self.index < 2 * len(lower) else LOWER_LEVEL_EVERY * (2 if self.clues else 1)
        if not lower or self.index % every:
            return [highest]
        return [*[highest] * (not self.batch.is_slow), lower[self.index // every % len(lower)]]

    @property
    def is_cheap(self) -> bool:
        """Whether it was made for a level that the campaign tests beside the target's own."""
        level = self.given and self.given.level
        return bool(level) and level in self.batch.advice.levels

    def draw(self, level: Spec) -> Draw:
        seed = self.given.seed if self.given else f"{self.batch.plan.seed} {self.index}"
        return Draw(level.level, seed)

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

    def follow_up(self, passed: Result) -> bool:
        """Run the checks that propose themselves, until one fails. Says whether any did."""
        trial, level, has_run = self.trial, self.levels[0], False

        def on_timed() -> None:
            self.tally.report.counts[Count.TIMED, str(passed.spec), ""] += 1

        occasion = Occasion(
            self.index, self.batch.target.baseline, self.batch.plan.timing, on_timed
        )
        for check in (each for kind in CHECKS for each in kind.proposed(trial, passed, occasion)):
            if self.tally.is_full:
                break
            result, has_run = check.test(trial, passed.spec), True
            result = check.confirmed(trial, result, self.tally.duplicate_of)
            # A refusal would count against a program that has been counted already.
            if result.outcome.status is not Status.REFUSED and self._count(result, level).is_hit:
                break
        return has_run

    def _count(self, result: Result, level: Spec) -> Result:
        return self.tally.count(result, level, self.origin, self.trial)

    def _test(self, spec: Spec, check: Check) -> Result:
        """A hang that is known is not waited out again."""
        test = partial(check.test, self.trial, spec, warm=not (self.index + 1) % WARM_EVERY)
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
        random, target = Random(self.draw(level).seed), self.batch.target
        spec = self.compiler.options.drawn(level, target.build, random, self.trial.program)
        if self.clues and target.baseline:  # which tells what an unusual option has always done
            spec = self.compiler.options.aimed(spec, target.build, random, self.clues)
        return self.compiler.options.screened(spec) if (self.index + 1) % STOCK_EVERY else spec
