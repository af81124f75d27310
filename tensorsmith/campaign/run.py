"""One run of a campaign, from its executor's start to what may be concluded from it."""

import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tensorsmith.backends.runner.cgroups import OutOfMemory
from tensorsmith.campaign.coordinator.coordinator import Coordinator
from tensorsmith.campaign.executors.executor import Executor
from tensorsmith.campaign.job.preflight import introduced
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.campaign.store.reader import Statistics
from tensorsmith.campaign.store.schema import Count
from tensorsmith.campaign.store.store import FAULT_LOG, Store
from tensorsmith.coverage.lines import ChangeCoverage
from tensorsmith.feedback.guide import Seeds
from tensorsmith.finding import Finding, State
from tensorsmith.graphgen.errors import suggestion
from tensorsmith.known import Line
from tensorsmith.wording import counted


@dataclass(frozen=True)
class Ending:
    status: Statistics
    targets: Sequence[Target]
    fixed: Sequence[Finding]  # by the build that this run was given
    warnings: Sequence[str]
    problem: str  # why the run must not pass for a clean one
    was_stopped: bool
    focus: Counter[str]  # tests, and those that fired
    stale: Sequence[Line]  # of the known-bugs file
    coarsely_known: Sequence[Finding]  # only a bare id in that file silences them
    change: ChangeCoverage | None


def run_campaign(
    plan: Plan,
    seeds: Seeds,
    out: Path,
    executor: Executor,
    on_start: Callable[[Sequence[Target]], None] = lambda _: None,
    on_tick: Callable[[Store], None] = lambda _: None,
) -> Ending:
    with executor:
        targets = introduced(plan, executor.prepare())
        on_start(targets)
        with Store(out, plan) as store:
            store.begin(targets)
            targets = [replace(target, survey=None) for target in targets]
            coordinator = Coordinator(plan, targets, seeds, store, executor)
            with _stopped_by_signals(coordinator):
                for _ in coordinator.run():
                    on_tick(store)
            store.list_variants()
            return _ending(coordinator, targets)


@contextmanager
def _stopped_by_signals(coordinator: Coordinator) -> Iterator[None]:
    """An exception from a handler could land between a finding's files and its row."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, lambda *_: setattr(coordinator, "is_stopping", True))
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _ending(coordinator: Coordinator, targets: Sequence[Target]) -> Ending:
    status, warnings = coordinator.store.status(), []
    if coordinator.faults:
        log = coordinator.store.folder / FAULT_LOG
        warnings += [f"tensorsmith itself failed {counted(coordinator.faults, 'time')}; see {log}"]
    if coordinator.out_of_memory:
        tests = counted(coordinator.out_of_memory, "test")
        warnings += [f"{tests} got no verdict, because {OutOfMemory.REASON}"]
    focus = coordinator.store.focus_counts()
    change = coordinator.store.change()
    problem = _problem(coordinator, status, focus["fired"], change)
    warnings += [
        stream.why_fruitless()
        for stream in coordinator.streams
        if stream.dead_end or (stream.is_fruitless and not coordinator.had_its_tests)
        if stream.why_fruitless() not in problem
    ]
    fixed = coordinator.rechecks.fixed
    known = coordinator.store.known_bugs
    stale = [line for line in coordinator.plan.known.lines if line not in known.lines]
    silenced = (f for f in coordinator.store.read_findings() if f.state == State.KNOWN)
    coarse = [f for f in silenced if not (f.is_apart or known.covers(f))]
    was_stopped = coordinator.is_stopping
    return Ending(
        status, targets, fixed, warnings, problem, was_stopped, focus, stale, coarse, change
    )


def _problem(
    coordinator: Coordinator, status: Statistics, fired: int, change: ChangeCoverage | None
) -> str:
    plan, streams = coordinator.plan, coordinator.streams
    is_clean = not status.has_found
    untested = [s for s in streams if s.is_fruitless and not coordinator.had_its_tests]
    if is_clean and len(untested) == len(streams):
        return f"nothing was tested. {' '.join(stream.why_fruitless() for stream in streams)}"
    if is_clean and (ended := [stream for stream in streams if stream.dead_end]):
        return f"this run was cut short. {ended[0].why_fruitless()}"
    if is_clean and (idle := [stream for stream in untested if stream.has_begun]):
        return f"one back end went untested. {idle[0].why_fruitless()}"
    if is_clean and plan.timing and not status.totals(Count.TIMED).total():
        return "no graph ran long enough to be timed; lower --floor, or fuzz for longer"
    if plan.focus and not fired and any(stream.target.focus for stream in streams):
        builds = (stream.target.build for stream in streams)
        names = [*status.rewrites, *(n for b in builds for n in (*b.passes, *b.reported_passes))]
        is_new = not (plan.focus.example or {*names} & {n for s in streams for n in s.target.focus})
        hint = suggestion(plan.focus.name, dict.fromkeys(names)) if is_new else ""
        hint = hint or "Give --focus a small model that does, or fuzz for longer."
        return f"no test fired {plan.focus.name}. {hint}"
    if is_clean and plan.is_about_a_change and not (change and change.was_tested):
        return (
            "no changed line ran, so the change is untested. Fuzz for longer, or give --corpus a "
            "program that runs it; `tensorsmith record` keeps those of the compiler's own tests"
        )
    return ""
