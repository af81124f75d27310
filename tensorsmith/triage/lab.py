"""Where triage runs its experiments, and what they may cost."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from backends.draws import undrawn
from backends.outcome import Status
from backends.pool import Workers
from backends.spec import Spec
from graphgen.case import Case, Tensors
from oracles.verdict import Kind, Verdict
from tensorsmith.opinions import WITNESS
from tensorsmith.trial import Result, Trial


@dataclass
class Budget:
    seconds: float = math.inf
    compiles: float = math.inf
    spent: int = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.compiles or time.monotonic() - self._started >= self.seconds


class Lab:
    def __init__(
        self,
        workers: Workers,
        peers: Sequence[Spec],
        budget: Budget,
        on_fewer_nodes: Callable[[Case, Budget], None] = lambda *_: None,
    ) -> None:
        self.workers, self.peers, self.budget = workers, peers, budget
        self.on_fewer_nodes = on_fewer_nodes
        self._trial: Trial | None = None

    def trial(self, case: Case, flaw: str = "") -> Trial:
        """The last one is kept, since experiments on one case follow one another."""
        if self._trial is None or self._trial.case is not case:
            self._trial = Trial(case, self.workers, self.peers, flaw)
        return self._trial

    def repeat(
        self, test: Result, case: Case | None = None, spec: Spec | None = None, fresh: bool = False
    ) -> Result:
        """The same kind of test, on another case or back end if one is given.

        Only a fresh one waits out the whole time limit for a hang.
        """
        self.budget.spent += 1
        with self.workers.hurried(test.outcome.status is Status.HANG and not fresh):
            return self._repeat(
                test, self.trial(case or test.case, test.flaw), spec or test.spec, fresh
            )

    def _repeat(self, test: Result, trial: Trial, spec: Spec, fresh: bool) -> Result:
        if not test.rewrite:
            return trial.test(spec, fresh)
        for variant, its_trial in trial.equivalents():
            if variant.name == test.rewrite:
                return trial.test_equivalent(variant, its_trial, spec, fresh)
        return Result(trial.case, spec, test.outcome, Verdict(Kind.UNDECIDED))

    def record(self, case: Case, spec: Spec) -> Sequence[Tensors]:
        """The outputs of a case that the reference cannot evaluate, from an unoptimised run."""
        for other in dict.fromkeys(map(undrawn, [spec, *self.peers, WITNESS])):
            outcome = self.workers.run(case, other.at(self.workers.describe(other).control_level))
            names = case.output_names
            if outcome.status is Status.RAN and all(len(o) == len(names) for o in outcome.outputs):
                return [dict(zip(names, outputs, strict=True)) for outputs in outcome.outputs]
        return ()
