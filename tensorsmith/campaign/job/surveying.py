"""What a start-up learns of a build's source: its own patterns, and what has changed in it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.sources import Sources
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.driver import OwnPattern
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.coverage.change import unpacked
from tensorsmith.coverage.differences import FileEdit, between_builds, in_a_diff
from tensorsmith.coverage.survey import Survey, change_of
from tensorsmith.graphgen.errors import BadInput


def with_its_patterns(
    spec: Spec, workers: Workers
) -> tuple[Build, tuple[OwnPattern, ...], list[str]]:
    """Its build, the patterns that can be written, and any warning."""
    build = workers.describe(spec)
    try:
        patterns = workers.patterns(spec)
    except BadInput as error:  # the list rests on private names
        return build, (), [f"its own patterns cannot be listed. {error}"]
    if build.reports_patterns:
        build = replace(build, watched=tuple(dict.fromkeys(each.name for each in patterns)))
    return build, tuple(each for each in patterns if each.sketch), []


def surveyed(
    plan: Plan,
    spec: Spec,
    build: Build,
    sources: Sources,
    before: Sources | None,
    usual: Collection[int],
) -> tuple[Survey, bytes]:
    """With the change, packed; that is empty if no file differs. `before` is the baseline's."""
    edits: Iterable[FileEdit] = ()
    baseline = plan.baselines.get(spec)
    if plan.diff:
        edits = in_a_diff(plan.diff, sources)
    elif before and baseline and compiler_of(baseline) is compiler_of(spec) and not plan.invalid:
        edits = between_builds(sources, before)
    change = b""
    if edits := list(edits):
        change = change_of(edits, sources, usual, build, compiler_of(spec)).packed()
    return Survey.of(sources, usual), change


def require_a_change(plan: Plan, targets: Sequence[Target]) -> None:
    changes = [unpacked(target.change) for target in targets]
    if any(change.places for change in changes):
        return
    if unseen := [file for change in changes for file in change.unseen]:
        problem = f"only files without probes have changed, such as {unseen[0]}"
    elif any(target.change for target in targets):
        problem = "only comments, docstrings and layout have changed"
    elif not any(target.has_probes for target in targets):
        problem = " ".join(targets[0].warnings)
    elif plan.diff:
        problem = f"--diff names no source file of {' or '.join(str(t.spec) for t in targets)}"
    else:
        problem = (
            f"no Python file differs between {targets[0].build.path} and its baseline. "
            "For a change in C++, give --diff"
        )
    raise BadInput(f"there is no change to aim at: {problem}")
