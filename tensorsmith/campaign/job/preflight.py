"""From a SPEC to a target: proof that it gets a trivial graph right."""

from collections.abc import Sequence
from dataclasses import replace

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.focus import aimed_at, passes_of
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.signature import digest


def prepare(plan: Plan, workers: Workers, spec: Spec) -> Target:
    build, baseline = workers.describe(spec), plan.baselines.get(spec)
    if build.max_opset and (plan.graphs.opset or 0) > build.max_opset:
        raise BadInput(f"{spec} accepts opsets up to {build.max_opset}; lower --opset")
    levels = workers.expand(aimed_at(plan.focus, spec, build) if plan.focus else spec)
    ordinary = [level for level in levels if level.level not in build.side_levels]
    if plan.timing and not ordinary:
        raise BadInput(f"{spec} is not meant to be fast; --timing needs one of its usual levels")
    prove(levels[0], workers)
    focus = passes_of(plan.focus, (ordinary or levels)[-1], workers) if plan.focus else ()
    marks = [build.fingerprint, repr(spec.environment)]
    if build.max_workers:  # it will get jobs of its own
        workers.release(spec)
    if baseline:
        marks += [str(baseline), workers.describe(baseline).fingerprint]
        prove(workers.expand(baseline)[0], workers)
        if build.max_workers:
            workers.release(baseline)
    levels = ordinary[-1:] if plan.timing else levels
    return Target(spec, build, tuple(levels), baseline, digest(*marks), focus)


def introduced(targets: Sequence[Target]) -> list[Target]:
    """Each with its peers. Only the jobs of a GPU or a board start workers on it."""
    return [
        replace(target, peers=tuple(t.spec for t in targets if t.scarce in (None, target.scarce)))
        for target in targets
    ]


def prove(spec: Spec, workers: Workers) -> None:
    verdicts = []
    for node in TRIVIAL_NODES:
        verdicts.append(Trial(trivial_case(node), workers).test(spec).verdict)
        if verdicts[-1].kind is Kind.OK:
            return
    first = verdicts[0]
    raise BadInput(
        f"{spec} gets no trivial graph right, so nothing can be tested. "
        f"y = {TRIVIAL_NODES[0]} is {first.kind}: {' '.join(first.title.split())[:300]}"
    )
