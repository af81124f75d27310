"""Where triage runs its experiments, and what they may cost."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.opinions import WITNESS
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.graphgen.onnx.case import Case, Tensors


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
        baseline: Spec | None = None,
        standard: Standard | None = None,
    ) -> None:
        self.workers, self.peers, self.budget = workers, peers, budget
        self.on_fewer_nodes, self.baseline = on_fewer_nodes, baseline
        self.standard = standard
        self._trial: Trial | None = None

    def trial(self, case: Case, flaw: str = "") -> Trial:
        """The last one is kept, since experiments on one case follow one another."""
        last = self._trial
        if last is None or last.case is not case or last.standard is not self.standard:
            last = self._trial = Trial(case, self.workers, self.peers, flaw, self.standard)
        return last

    def repeat(
        self, test: Result, case: Case | None = None, spec: Spec | None = None, fresh: bool = False
    ) -> Result:
        """The same kind of test, on another case or back end if one is given.

        Only a fresh one waits out the whole time limit for a hang.
        """
        self.budget.spent += 1
        with self.workers.hurried(test.outcome.status is Status.HANG and not fresh):
            trial = self.trial(case or test.case, test.flaw)
            return trial.ask(spec or test.spec, test.rewrite, test.race, fresh)

    def record(self, case: Case, spec: Spec) -> Sequence[Tensors]:
        """The outputs of a case that the reference cannot evaluate, from an unoptimised run."""
        reference = self.standard.reference if self.standard else None
        controls = map(self.workers.control, dict.fromkeys([spec, *self.peers, WITNESS]))
        for other in filter(None, chain([reference], controls)):
            outcome = self.workers.run(case, other)
            names = case.output_names
            if outcome.status is Status.RAN and all(len(o) == len(names) for o in outcome.outputs):
                return [dict(zip(names, outputs, strict=True)) for outputs in outcome.outputs]
        return ()
