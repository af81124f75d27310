"""What runs in a job process. Each task takes and returns plain values."""

from collections.abc import Callable
from functools import cache
from multiprocessing.util import Finalize
from typing import Any

from backends.pool import Workers
from backends.spec import Spec
from graphgen.errors import BadInput
from tensorsmith.campaign.batch import BatchRun
from tensorsmith.campaign.plan import Batch, Plan, Report, Target
from tensorsmith.campaign.preflight import prove
from tensorsmith.campaign.usage import Usage, metered
from tensorsmith.finding import Finding
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.pipeline import Triaged, triage
from tensorsmith.trial import Result

TRIAGE_COMPILES = 600


@cache
def _workers(timeout: float | None, memory: int | None) -> Workers:
    """They outlive the task, and stop with the process."""
    workers = Workers(timeout, memory)
    Finalize(None, workers.close, exitpriority=0)
    return workers


def with_usage(plan: Plan, task: Callable[..., Any], *arguments: object) -> tuple[Any, Usage]:
    with metered(_workers(plan.timeout, plan.memory)) as usage:
        return task(*arguments), usage


def prepare(plan: Plan, spec: Spec) -> Target:
    workers = _workers(plan.timeout, plan.memory)
    build, levels = workers.describe(spec), workers.expand(spec)
    if build.max_opset and (plan.graphs.opset or 0) > build.max_opset:
        raise BadInput(f"{spec} accepts opsets up to {build.max_opset}; lower --opset")
    prove(levels[0], workers)
    return Target(spec, build, tuple(levels))


def run_batch(batch: Batch) -> Report:
    return BatchRun(batch, _workers(batch.plan.timeout, batch.plan.memory)).run()


def run_triage(plan: Plan, hit: Result, known: tuple[Finding, ...], seconds: float) -> Triaged:
    workers = _workers(plan.timeout, plan.memory)
    lab = Lab(workers, plan.peers_of(hit.spec), Budget(seconds, TRIAGE_COMPILES))
    return triage(hit, lab, known, plan.reduce and seconds > 0)
