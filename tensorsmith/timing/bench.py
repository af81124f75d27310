"""Back ends side by side on given models. The first is the baseline."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import NamedTuple, Self

from tensorsmith.backends.compiler import THREAD_VARIABLES, compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.locks import CORES
from tensorsmith.execute.timing import Runner, Untimed, confirmed, latency
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Bar, Interval
from tensorsmith.oracles.verdict import Kind, Verdict

LEAST_S = 0.3  # of sampling, for an interval worth printing
COMPILES, CHEAP_COMPILE_S = 3, 0.2


@dataclass(frozen=True)
class Row:
    case: str
    backend: str
    position: int  # of the back end, which may be given twice
    verdict: Kind
    title: str = ""
    compile_s: float | None = None
    seconds: Interval | None = None
    ratio: Interval | None = None
    peak_bytes: int | None = None
    is_checked: bool = True  # whether its answer could be judged


class Side(NamedTuple):
    label: str
    spec: Spec
    workers: Workers


class Bench:
    """Each back end has a worker of its own, so that its memory is its own."""

    def __init__(self, bar: Bar, threads: int, timeout: float | None, memory: int | None) -> None:
        self.bar, self._threads, self._limits = bar, threads, (timeout, memory)
        self.sides: list[Side] = []
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add(self, given: Spec) -> None:
        compiler = compiler_of(given)
        if compiler.options.is_its_level(given):
            raise BadInput(f"{given} is no one way to compile; name a level, or give passes=")
        spec = _with_threads(given, self._threads) if self._threads > 1 else given
        for side in self.sides:  # a board cannot be shared out
            if side.spec.name == spec.name and side.workers.describe(side.spec).max_workers:
                workers = side.workers
                break
        else:
            workers = self._new_workers()
        is_scarce = workers.describe(spec).max_workers
        for number, level in enumerate(
            filterfalse(compiler.options.is_its_level, workers.expand(spec))
        ):
            own = workers if is_scarce or not number else self._new_workers()
            self.sides.append(Side(str(given.at(level.level)), level, own))

    def _new_workers(self) -> Workers:
        return self._stack.enter_context(Workers(*self._limits))

    def rows(self, name: str, program: Program) -> Iterator[Row]:
        trial = Trial(program, self.sides[0].workers, [side.spec for side in self.sides])
        runners = [Runner(s.workers, program, s.spec, at) for at, s in enumerate(self.sides)]
        for runner in runners:
            runner.renew()
        compiled = [_compiled(runner) for runner in runners]
        verdicts = list(map(trial.judge.verdict, compiled, (side.spec for side in self.sides)))
        is_timed = list(map(_may_be_right, compiled, verdicts))
        baseline = runners[0] if is_timed[0] else None
        for runner, outcome, verdict in zip(runners, compiled, verdicts, strict=True):
            row = Row(name, self.sides[runner.slot].label, runner.slot, verdict.kind, verdict.title)
            row = replace(row, is_checked=verdict.kind.is_judged)
            if is_timed[runner.slot]:
                peak = outcome.peak_bytes or None
                row = replace(row, compile_s=outcome.compile_s, peak_bytes=peak)
            if is_timed[runner.slot] and outcome.status is Status.RAN:
                with CORES.alone():
                    row = self._timed(row, runner, baseline if compiled[0].outputs else None)
            yield row

    def _timed(self, row: Row, runner: Runner, baseline: Runner | None) -> Row:
        try:
            for each in filter(None, [runner, baseline]):
                each.keep()
            if baseline is None or baseline is runner:
                ratio = Interval(1.0, 1.0, 1.0) if baseline else None
                return replace(row, seconds=latency(runner, LEAST_S), ratio=ratio)
            timing = confirmed(runner, baseline, self.bar, LEAST_S)
        except Untimed as error:
            return replace(row, verdict=Kind.UNDECIDED, title=str(error))
        if not row.is_checked and timing.kind is not Kind.SLOW:
            return replace(row, seconds=timing.seconds, ratio=timing.ratio)
        title = timing.verdict(f"on {self.sides[0].label}").title
        return replace(
            row, verdict=timing.kind, title=title, seconds=timing.seconds, ratio=timing.ratio
        )


def geometric_means(rows: Sequence[Row]) -> tuple[dict[int, float], int]:
    """Of each back end's ratios, by its position; and over how many cases.

    Only cases that every ranked back end was checked on count. One that is ever wrong has no rank.
    """
    failed = {row.position for row in rows if row.verdict.is_finding and not row.seconds}
    ratios: dict[int, dict[str, float]] = {}
    for row in rows:
        if row.ratio and row.is_checked and row.position not in failed:
            ratios.setdefault(row.position, {})[row.case] = row.ratio.middle
    common = sorted({row.case for row in rows}.intersection(*ratios.values()))
    if not (ratios and common):
        return {}, 0
    means = {at: statistics.geometric_mean(its[c] for c in common) for at, its in ratios.items()}
    return means, len(common)


def _compiled(runner: Runner) -> Outcome:
    """A first compile also loads code, so a cheap one is done again for its time."""
    first = runner.hold()
    if first.status is not Status.RAN or first.compile_s > CHEAP_COMPILE_S:
        return first
    times = [first.compile_s, *(runner.hold().compile_s for _ in range(COMPILES - 1))]
    return replace(first, compile_s=statistics.median(times))


def _may_be_right(outcome: Outcome, verdict: Verdict) -> bool:
    is_unjudged = verdict.kind is Kind.UNDECIDED and not verdict.evidence
    return verdict.kind is Kind.OK or (is_unjudged and outcome.status is Status.RAN)


def _with_threads(spec: Spec, threads: int) -> Spec:
    compiler = compiler_of(spec)
    variables = [f"env.{name}" for name in (*THREAD_VARIABLES, *compiler.thread_variables)]
    for key in [compiler.thread_key] if compiler.thread_key else variables:
        spec = spec.with_default(key, str(threads))
    return spec
