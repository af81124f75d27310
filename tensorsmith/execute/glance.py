"""Quick timings of a program that gave the right answer, which say what is worth measuring."""

import math
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from tensorsmith.backends.build import version_numbers
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Result
from tensorsmith.execute.timing import Runner, Untimed
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.timing import COMPILE_BAR, Bar

EQUIVALENT_FACTOR = 2  # on the threshold: two ways to write a graph may well differ somewhat


def first_look(trial: Trial, passed: Result, bar: Bar) -> float:
    """Seconds for a call, or 0 if it is too quick for any slowdown to clear the floor."""
    is_quick = passed.outcome.run_s < bar.floor_s
    seconds = 0 if is_quick else _glance(trial, passed.spec)
    return seconds if bar.floor_s < seconds < math.inf else 0


def faster_rivals(
    trial: Trial, passed: Result, ours: float, bar: Bar, baseline: Spec | None, rng: Random
) -> Iterator[tuple[Spec | None, Bar, str]]:
    """Each baseline, bar and equivalent that is worth measuring. `first_look` gave `ours`."""
    spec, build = passed.spec, trial.workers.describe(passed.spec)
    if passed.outcome.compile_s > COMPILE_BAR.floor_s:
        yield None, COMPILE_BAR, ""
    if not ours:
        return

    def is_beaten(seconds: float, by: Bar) -> bool:
        return ours > max(by.threshold * seconds, seconds + by.floor_s)

    lower = [spec.at(level) for level in build.levels_below(spec.level)]
    for others in (lower, _older_builds(trial, spec, baseline)):
        times = {s: _glance(trial, s.at(s.level or spec.level)) for s in others}
        if times and is_beaten(min(times.values()), bar):
            yield min(times, key=times.__getitem__), bar, ""
    if names := [
        name for name, way in format_of(trial.program).equivalents.items() if way.is_as_fast
    ]:
        other = trial.equivalent(name := rng.choice(names))
        higher = bar._replace(threshold=EQUIVALENT_FACTOR * bar.threshold)
        if other and is_beaten(_glance(other, spec), higher):
            yield spec.at(None), higher, name


def _glance(trial: Trial, spec: Spec) -> float:
    runner = Runner(trial.workers, trial.program, spec)
    with suppress(Untimed):
        if runner.hold().status is Status.RAN:
            return runner.sample()
    return math.inf


def _older_builds(trial: Trial, spec: Spec, baseline: Spec | None) -> list[Spec]:
    """Of the same compiler, on the same device. Of two with one version, the first given."""
    describe = trial.workers.describe
    peers = [p for p in trial.peers if (p.compiler, p.gpu) == (spec.compiler, spec.gpu)]
    peers.sort(key=lambda peer: version_numbers(describe(peer).version))
    prints = [describe(peer).fingerprint for peer in peers]
    own = describe(spec).fingerprint
    older = [*peers[: prints.index(own) if own in prints else 0], *filter(None, [baseline])]
    return [
        peer.at(None) for peer in older if spec.level is None or spec.level in describe(peer).levels
    ]
