"""Runs triage's tests, within a budget."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.coverage.change import SourceChange
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.program import Program
from tensorsmith.signature import Signature
from tensorsmith.triage.spectrum import Spectrum


@dataclass
class Budget:
    seconds: float = math.inf
    compiles: float = math.inf
    spent: int = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.compiles or time.monotonic() - self._started >= self.seconds


@dataclass
class Tester:
    workers: Workers
    peers: Sequence[Spec]
    budget: Budget
    on_fewer_nodes: Callable[[Program, Budget], None] = lambda *_: None
    baseline: Spec | None = None
    standard: Standard | None = None
    listed: Sequence[Signature] = ()  # in the known-bugs file
    seeks_variants: bool = (
        True  # whether an open bug is reduced again, if it is hit in another form
    )
    change: SourceChange = field(default_factory=SourceChange)  # that the campaign is about
    spectrum: Spectrum = field(default_factory=Spectrum)  # shared with its copies
    _trial: Trial | None = field(default=None, init=False)

    def trial(self, program: Program) -> Trial:
        """The last one is kept, since experiments on one case follow one another."""
        last = self._trial
        if last is None or last.program is not program or last.standard is not self.standard:
            last = self._trial = Trial(program, self.workers, self.peers, self.standard)
        return last

    def aside(self, budget: Budget) -> "Tester":
        """With no baseline. It keeps the outcomes of the last trial, which a copy would drop."""
        other = replace(self, budget=budget, baseline=None)
        other._trial = self._trial
        return other

    def repeat(
        self,
        test: Result,
        program: Program | None = None,
        spec: Spec | None = None,
        fresh: bool = False,
    ) -> Result:
        """The same kind of test, on another case or back end if one is given.

        Only a fresh one waits out the whole time limit for a hang. Only a failure that took warm
        caches is tried with them.
        """
        self.budget.spent += 1
        with self.workers.hurried(test.outcome.status is Status.HANG and not fresh):
            trial = self.trial(program or test.program)
            result = test.check.test(trial, spec or test.spec, fresh, warm=test.outcome.is_warm)
        self.spectrum.note(result)
        return result
