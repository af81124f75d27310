"""`--baseline`: a build whose own bugs are old news."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.sequence import InSequence
from tensorsmith.execute.checks.support import Supported
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Check, Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Kind

ALIKE = 0.01  # two builds may round otherwise. A greater difference only earns a closer look
STEADY_ASKS, UNSTEADY_ASKS = (1.0, 20), (10.0, 400)  # at most: seconds, and tests


def pair_up(specs: Sequence[Spec], baselines: Sequence[Spec]) -> dict[Spec, Spec]:
    """Each back end with the baseline of its compiler. A lone baseline may have any name."""
    if len(baselines) == 1 and len({spec.compiler for spec in specs}) == 1:
        return dict.fromkeys(specs, baselines[0])
    by_compiler = {baseline.compiler: baseline for baseline in baselines}
    if len(by_compiler) < len(baselines):
        raise BadInput("give one --baseline for each compiler")
    if idle := by_compiler.keys() - {spec.compiler for spec in specs}:
        raise BadInput(f"--baseline {by_compiler[min(idle)]} is a build of no --backend")
    return {spec: by_compiler[spec.compiler] for spec in specs if spec.compiler in by_compiler}


def like(spec: Spec, other: Spec, build: Build) -> list[Spec]:
    """The same test on another build, where the guilty pass may run only at a higher level."""
    for key in compiler_of(spec).options.given(spec) if other.name == spec.name else ():
        other = other.with_default(key, spec.get(key))
    other = compiler_of(other).options.within(other, build)
    levels = [n for n in dict.fromkeys([spec.level, build.highest_level]) if n in build.levels]
    return [other] if other.level or not levels else [other.at(level) for level in levels]


def replays(result: Result, other: Spec, trial: Trial) -> Iterator[Result]:
    """The test on another build; not at all if that lacks a pass or a setting that it needs."""
    check = result.check.on(result.spec, other)
    try:
        for spec in like(result.spec, other, trial.workers.describe(other)):
            with trial.workers.hurried(result.outcome.status is Status.HANG):
                replay = check.test(trial, spec)
            yield replay
    except DeviceDown:
        raise
    except BadInput:
        return


def asked(result: Result, baseline: Spec | None, trial: Trial) -> Result | None:
    """The very same test on the baseline: at its own level, unless the baseline lacks that."""
    return next(replays(result, baseline, trial), None) if baseline else None


def is_inherited(result: Result, baseline: Spec | None, trial: Trial) -> bool:
    """The baseline fails in just the same way. Other wrong values may hide a second bug."""
    replay = asked(result, baseline, trial)
    if replay is None or symptom(replay) != symptom(result):
        return False
    ours, theirs = ([*chain(*each.outcome.outputs)] for each in (result, replay))
    return len(ours) == len(theirs) and all(map(_is_about, ours, theirs))


@np.errstate(all="ignore")
def _is_about(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    if "float" not in ours.dtype.name:
        return np.array_equal(ours, theirs)
    return np.allclose(ours.astype(float), theirs.astype(float), ALIKE, ALIKE, equal_nan=True)


def has_it(smallest: Result, baseline: Spec | None, trial: Trial) -> bool | None:
    """Whether the baseline has the bug; None if it refuses the case, or fails on it otherwise.

    On a reduced case, one kind of failure is one bug, whatever the words.
    """
    replay = asked(smallest, baseline, trial)
    return shown_by([replay] if replay else [], smallest) if baseline else False


def ever_has_it(failure: Result, baseline: Spec | None, trial: Trial, recurs: bool) -> bool | None:
    """A wrong answer may come and go, and then one pass does not clear the baseline."""
    if (once := has_it(failure, baseline, trial)) is not False or not baseline:
        return once
    if isinstance(check := failure.check, InSequence):
        recurs = False
    elif check == NUMERIC and failure.verdict.kind is Kind.WRONG:
        check = InSequence()
    else:
        return False
    seconds, most = STEADY_ASKS if recurs else UNSTEADY_ASKS
    asks = min(most, int(seconds / (failure.outcome.compile_s + failure.outcome.run_s + 1e-3)))
    if recurs and asks < 2:
        return False
    again = replace(failure, check=replace(check, repeats=max(asks, check.repeats, 2)))
    return bool(has_it(again, baseline, trial))


def lost_support(refused: Result, baseline: Spec | None, trial: Trial) -> Result | None:
    """The refusal as a failure, if the baseline is of the same compiler and runs the program."""
    spec = refused.spec
    if not baseline or (baseline.name != spec.name and (baseline.is_builtin or spec.is_builtin)):
        return None
    result = Supported().test(trial, spec)
    return result if result.is_hit and has_it(result, baseline, trial) is False else None


def shown_by(found: Sequence[Result], smallest: Result) -> bool | None:
    """Whether these replays show the bug; None if they neither show it nor pass."""
    if any(replay.verdict.kind is smallest.verdict.kind for replay in found):
        return True
    return False if any(map(_passes, found)) else None


def _passes(replay: Result) -> bool:
    kind = replay.verdict.kind
    return kind is Kind.OK or (replay.outcome.status is Status.RAN and not kind.is_finding)


def moved(spec: Spec, check: Check, build: Spec, workers: Workers) -> tuple[Spec, Check]:
    """A stored test on another build: at the level that it names, its own, or else the highest."""
    described = workers.describe(build)
    own = spec.level if spec.level in described.levels else None
    level = build.level or own or described.highest_level
    if build.name != spec.name and (build.is_builtin or spec.is_builtin):
        return build.at(level), check.on_another_compiler()
    return spec.on(build).at(level), check.on(spec, build)
