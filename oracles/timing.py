"""The one way to measure: interleaved pairs, sampled until the ratio's interval decides."""

import math
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict

RISK = 0.01  # that the true median lies outside an interval
LOOKS = (8, 16, 32, 64, 128, 256)  # pairs; each look is a chance to err, so they are few
PATIENCE_S = 10.0  # after which no further look is begun
WARM_UPS = 2
SHORTEST_S = 1e-9

Sample = Callable[[], float]  # seconds for one call


class Bar(NamedTuple):
    """The ratio and the difference that a slowdown must both exceed."""

    threshold: float = 1.1
    floor_s: float = 20e-6

    def but(self, threshold: float | None, floor_s: float | None) -> "Bar":
        return Bar(threshold or self.threshold, floor_s or self.floor_s)


CAMPAIGN_BAR = Bar(1.5, 100e-6)
COMPILE_BAR = Bar(100, 1.0)


class Interval(NamedTuple):
    low: float
    middle: float
    high: float


@dataclass(frozen=True)
class Timing:
    kind: Kind  # slow, ok or undecided
    seconds: Interval
    baseline_seconds: Interval
    ratio: Interval

    def verdict(self, baseline: str) -> Verdict:
        ours, its = self.seconds.middle, self.baseline_seconds.middle
        low, ratio, high = self.ratio
        title = (
            f"runs in {in_words(ours)}, against {in_words(its)} {baseline}: "
            f"{ratio:.2f} times as long ({low:.2f} to {high:.2f})"
        )
        evidence = Evidence(Aspect.RUN_TIME, actual=ours, expected=its, low=low, high=high)
        return Verdict(self.kind, title, evidence)


def in_words(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    number = seconds * scale
    return f"{number:.{0 if number >= 100 else 1 if number >= 10 else 2}f} {unit}"


def median_interval(values: Sequence[float]) -> Interval:
    """A confidence interval for the median, from order alone: timings fit no distribution."""
    ordered, count = sorted(values), len(values)
    skipped, tail = 0, 1 + count
    while 2 * tail / 2**count <= RISK:
        skipped += 1
        tail += math.comb(count, skipped + 1)
    return Interval(ordered[skipped], statistics.median(ordered), ordered[-1 - skipped])


def compare(ours: Sample, baseline: Sample, bar: Bar, least_s: float = 0.0) -> Timing:
    """Times both in pairs. `least_s` goes on after the decision, for a narrower interval."""
    for _ in range(WARM_UPS):
        ours(), baseline()
    pairs: list[tuple[float, float]] = []
    started = time.monotonic()
    for look in LOOKS:
        while len(pairs) < look:  # each side goes first as often as the other
            pairs.append((ours(), baseline()))
            pairs.append((baseline(), ours())[::-1])
        timing, spent = _decide(pairs, bar), time.monotonic() - started
        if spent > PATIENCE_S or (timing.kind is not Kind.UNDECIDED and spent >= least_s):
            break
    return timing


def _decide(pairs: Sequence[tuple[float, float]], bar: Bar) -> Timing:
    ratio = median_interval([ours / max(its, SHORTEST_S) for ours, its in pairs])
    excess = median_interval([ours - its for ours, its in pairs])
    if ratio.low > bar.threshold and excess.low > bar.floor_s:
        kind = Kind.SLOW
    elif ratio.high <= bar.threshold or excess.high <= bar.floor_s:
        kind = Kind.OK
    else:
        kind = Kind.UNDECIDED
    ours, its = map(median_interval, zip(*pairs, strict=True))
    return Timing(kind, ours, its, ratio)


def judge_compile(seconds: float, usual_s: float, bar: Bar) -> Verdict:
    """Judges a compile time by one sample, since its threshold is far beyond any noise."""
    if seconds <= max(bar.threshold * usual_s, bar.floor_s):
        return Verdict(Kind.OK)
    title = f"compiles in {in_words(seconds)}, where {in_words(usual_s)} is usual for its size"
    ratio = seconds / max(usual_s, SHORTEST_S)
    evidence = Evidence(
        Aspect.COMPILE_TIME, actual=seconds, expected=usual_s, low=ratio, high=ratio
    )
    return Verdict(Kind.SLOW, title, evidence)
