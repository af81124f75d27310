"""Timing programs in their workers."""

import math
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.gpu import Gpu, gpu_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.clock import YARDSTICK_SLOT
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Bar, Interval, Sample, Timing, compare
from tensorsmith.oracles.verdict import Kind


class Untimed(Exception):
    """A model that ran once did not run again."""


class Runner(NamedTuple):
    """One side of a measurement."""

    workers: Workers
    program: Program
    spec: Spec
    slot: int = 0  # the two sides may share a worker

    def hold(self) -> Outcome:
        return self.workers.hold(self.program, self.spec, self.slot)

    def keep(self) -> None:
        """Hold it, unless its worker still does."""
        if self.workers.sample(self.spec, self.slot).status is not Status.RAN:
            self.hold()

    def sample(self) -> float:
        outcome = self.workers.sample(self.spec, self.slot)
        if outcome.status is not Status.RAN:
            raise Untimed(f"{self.spec} failed on a later call: {outcome.message[:200]}")
        return outcome.run_s

    def yardstick(self) -> float:
        """The time of a fixed piece of work in its worker, which owes nothing to the compiler."""
        return self._replace(slot=YARDSTICK_SLOT).sample()

    def renew(self) -> None:
        self.workers.renew(self.spec)


def measure(ours: Runner, baseline: Runner | Sample, bar: Bar, least_s: float = 0.0) -> Timing:
    """Compare runners that hold their models, while no other process of ours uses their GPUs."""
    runners = [ours, baseline] if isinstance(baseline, Runner) else [ours]
    with ExitStack() as locks:
        for name in sorted({gpu.name for each in runners if (gpu := gpu_of(each.spec))}):
            locks.enter_context(Gpu(name).alone())
        sample = baseline.sample if isinstance(baseline, Runner) else baseline
        return compare(ours.sample, sample, bar, least_s)


def latency(runner: Runner, least_s: float) -> Interval:
    """Of one runner, against no limit."""
    return measure(runner, lambda: math.inf, Bar(), least_s).seconds


def confirmed(ours: Runner, baseline: Runner | Sample, bar: Bar, least_s: float = 0.0) -> Timing:
    """A slowdown stands only if fresh workers show it too: a process can be slow by its layout."""
    first = measure(ours, baseline, bar, least_s)
    if first.kind is not Kind.SLOW:
        return first
    runners = [baseline, ours] if isinstance(baseline, Runner) else [ours]
    for step in (Runner.renew, Runner.hold):
        for runner in runners:
            step(runner)
    second = measure(ours, baseline, bar, least_s)
    return second if second.kind is Kind.SLOW else replace(second, kind=Kind.UNDECIDED)
