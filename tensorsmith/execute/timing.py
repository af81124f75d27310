"""A race: a test that is judged by how long it takes beside a rival."""

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.backends.worker.clock import YARDSTICK_SLOT
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case
from tensorsmith.oracles.timing import Bar, Interval, Sample, Timing, compare, judge_compile
from tensorsmith.oracles.verdict import Kind, Verdict

USUAL_NODES = 10  # up to this many, a graph may take as long to compile as any other


@dataclass(frozen=True)
class Race:
    """A rival with no level runs at the test's own. With no rival, the compile is timed."""

    rival: Spec | None
    bar: Bar

    def rival_of(self, spec: Spec) -> Spec:
        assert self.rival is not None
        return self.rival.at(self.rival.level or spec.level)

    def to_json(self) -> dict[str, Any]:
        return {"rival": self.rival and str(self.rival), **self.bar._asdict()}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Race":
        rival = read_spec(fields["rival"]) if fields["rival"] else None
        return cls(rival, Bar(fields["threshold"], fields["floor_s"]))


class Untimed(Exception):
    """A model that ran once did not run again."""


class Runner(NamedTuple):
    """One side of a measurement."""

    workers: Workers
    case: Case
    spec: Spec
    slot: int = 0  # the two sides may share a worker

    def hold(self) -> Outcome:
        return self.workers.hold(self.case, self.spec, self.slot)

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


def measure(ours: Runner, rival: Runner | Sample, bar: Bar, least_s: float = 0.0) -> Timing:
    """Of runners that hold their models."""
    if not isinstance(rival, Runner):
        with ours.workers.alone(ours.spec):
            return compare(ours.sample, rival, bar, least_s)
    with ExitStack() as turns:
        for runner in sorted([ours, rival], key=lambda runner: runner.spec.gpu or 0):
            turns.enter_context(runner.workers.alone(runner.spec))
        return compare(ours.sample, rival.sample, bar, least_s)


def latency(runner: Runner, least_s: float) -> Interval:
    """Of one runner, against no limit."""
    return measure(runner, lambda: math.inf, Bar(), least_s).seconds


def confirmed(ours: Runner, rival: Runner | Sample, bar: Bar, least_s: float = 0.0) -> Timing:
    """A slowdown stands only if fresh workers show it too: a process can be slow by its layout."""
    first = measure(ours, rival, bar, least_s)
    if first.kind is not Kind.SLOW:
        return first
    runners = [rival, ours] if isinstance(rival, Runner) else [ours]
    for step in (Runner.renew, Runner.hold):
        for runner in runners:
            step(runner)
    second = measure(ours, rival, bar, least_s)
    return second if second.kind is Kind.SLOW else replace(second, kind=Kind.UNDECIDED)


def judge_compile_time(
    runner: Runner, outcome: Outcome, bar: Bar, plain: Callable[[], Outcome]
) -> Verdict:
    """`plain` runs it unoptimised: folding constants may rightly take as long as that."""
    seconds = min(outcome.compile_s, outcome.cpu_s)  # not the time that others had the core
    if seconds <= bar.floor_s:
        return Verdict(Kind.OK)
    trivial = (runner.workers.run(trivial_case(node), runner.spec) for node in TRIVIAL_NODES[:2])
    size = max(1, runner.case.node_count / USUAL_NODES)
    usual_s = size * max(each.compile_s for each in trivial) + plain().run_s
    return judge_compile(seconds, usual_s, bar)
