"""What runs in a job, on this machine or a cluster's. Each task takes and returns plain values."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from multiprocessing.util import Finalize
from typing import Any

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.job.batch import BatchRun
from tensorsmith.campaign.job.preflight import is_proved_later, prove
from tensorsmith.campaign.job.usage import Usage, metered
from tensorsmith.campaign.plan import Batch, Hit, Plan, Report, Target
from tensorsmith.coverage.change import unpacked
from tensorsmith.execute.baseline import ever_has_it, is_inherited
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding, Mark, State, Triaged
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.pipeline import narrowed_to_this_build, triage
from tensorsmith.triage.tester import Budget, Tester

TRIAGE_COMPILES = 600

stopping = threading.Event()  # batches end early, so that workers can exit by themselves
# By run and thread: on a cluster, each thread is a job. They stop with the process at the latest.
_workers: dict[tuple[str, int], Workers] = {}


def with_usage(plan: Plan, task: Callable[..., Any], *arguments: object) -> tuple[Any, Usage]:
    key = plan.run, threading.get_ident()
    if key not in _workers:
        _end([other for other in list(_workers) if other[1] == key[1]])
        _workers[key] = Workers(plan.timeout, plan.memory, gives_way=bool(plan.timing))
        for spec in plan.specs:
            _workers[key].set_probes(spec, not plan.timing)
        Finalize(None, _end, [[key]], exitpriority=0)
    with metered(workers := _workers[key]) as usage:
        return task(plan, workers, *arguments), usage


def end_run(plan: Plan, _: Workers) -> None:
    _end([key for key in list(_workers) if key[0] == plan.run])


def _end(keys: Sequence[tuple[str, int]]) -> None:
    for key in keys:
        if workers := _workers.pop(key, None):
            workers.close()


def run_batch(_: Plan, workers: Workers, batch: Batch) -> Report:
    report, baseline = BatchRun(batch, workers).run(stopping), batch.target.baseline
    if batch.is_first and baseline and is_proved_later(baseline):
        try:
            prove(compiler_of(baseline).options.screened(workers.expand(baseline)[0]), workers)
        except BadInput as error:
            report.bad_baseline = str(error)
    return report


def run_triage(
    plan: Plan,
    workers: Workers,
    target: Target,
    hit: Hit,
    known: Sequence[Finding],
    seconds: float,
    has_leisure: bool,
) -> Triaged | None:
    """None for a hit from an earlier build, which this one does not show."""
    result, budget = hit.result, Budget(seconds, TRIAGE_COMPILES)
    workers.set_probes(target.spec, target.has_probes)
    tester = Tester(workers, target.peers, budget, baseline=target.baseline)
    tester.change = unpacked(target.change)
    tester.listed, tester.seeks_variants = (
        target.listed(plan),
        has_leisure and plan.reduce and seconds > 0,
    )
    if hit.build != target.signature:
        spec, check = result.spec.on(target.spec), result.check.on(result.spec, target.spec)
        if spec.level not in (None, *target.build.levels):
            return None
        result = tester.repeat(replace(result, check=check), spec=spec)
        is_old = is_inherited(result, target.baseline, tester.trial(result.program))
        if symptom(result) != symptom(hit.result) or is_old:
            return None
    return triage(result, tester, known, plan.reduce and seconds > 0)


def recheck(
    plan: Plan, workers: Workers, targets: Sequence[Target], finding: Finding, program: Program
) -> tuple[State | None, Finding]:
    """The finding's state on these builds of its compiler, or None if they cannot tell."""
    states, trial = set[State | None](), Trial(program, workers)
    for target in targets:
        spec, check = finding.spec.on(target.spec), finding.check.on(finding.spec, target.spec)
        if spec.level not in (None, *target.build.levels):
            states.add(None)
            continue
        with workers.hurried(finding.verdict == Kind.HANG):
            result = check.replay(trial, spec)
        if result.is_hit:
            recurs = Mark.FLAKY not in finding.marks
            states.add(State.by_baseline(ever_has_it(result, target.baseline, trial, recurs)))
            tester = Tester(workers, target.peers, Budget(), listed=target.listed(plan))
            finding = narrowed_to_this_build(finding, result, tester)
        else:
            is_clear = result.verdict.kind is Kind.OK
            states.add(State.FIXED if is_clear and Mark.FLAKY not in finding.marks else None)
    order = (State.OPEN, None, State.UNTESTABLE, State.INHERITED, State.FIXED)
    return min(states, key=order.index), finding
