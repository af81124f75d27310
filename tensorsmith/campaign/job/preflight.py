"""From a SPEC to a target: proof that it gets a trivial graph right."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.sources import Sources
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.fingerprint import fingerprint
from tensorsmith.campaign.job.stale import stale_lines
from tensorsmith.campaign.job.surveying import require_a_change, surveyed, with_its_patterns
from tensorsmith.campaign.plan import Plan, Target, say_nothing
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_named
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.focus import aimed_at, passes_of
from tensorsmith.feedback.generator import Generator
from tensorsmith.feedback.messages import Strategy
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.ids import digest

NOTICED_START_S, SLOW_START_S = 30.0, 100.0  # as `Compiler.start_up_s` counts them


def prepare(plan: Plan, workers: Workers, spec: Spec) -> Target:
    gpu_jobs = plan.jobs_on_the_gpu_of(spec)
    say = plan.say if compiler_of(spec).start_up_s >= NOTICED_START_S else say_nothing
    say(f"fuzzing {spec.compiler} soon: importing it")
    build, baseline = workers.describe(spec), plan.baselines.get(spec)
    formats, left_out, unknown = formats_for(plan, spec, workers)
    levels = workers.expand(aimed_at(plan.focus, spec, build) if plan.focus else spec)
    ordinary = [level for level in levels if level.level not in build.side_levels]
    if plan.timing and not ordinary:
        raise BadInput(f"{spec} is not meant to be fast; --timing needs one of its usual levels")
    say(f"fuzzing {spec.compiler} soon: warming it up, which takes longer with a cold cache")
    first = levels[0] if plan.timing else compiler_of(spec).options.screened(levels[0])
    trivial, obstacle = proved_with_probes(first, workers, not plan.timing)
    levels, warnings = (ordinary[-1:], []) if plan.timing else warmed_up(spec, levels, workers)
    build, patterns, complaints = with_its_patterns(spec, workers)
    warnings += [*complaints, *filter(None, [obstacle])]
    focus = passes_of(plan.focus, (ordinary or levels)[-1], build, workers) if plan.focus else ()
    stale = frozenset(stale_lines(plan.known, spec, workers))
    marks = [build.fingerprint, repr(spec.environment)]
    say(
        f"fuzzing {spec.compiler} soon: reading its source" + " and its baseline's" * bool(baseline)
    )
    sources = workers.sources(spec)
    usual = {*trivial, *workers.start_up_probes(spec)}
    if build.max_workers:  # it will get jobs of its own
        workers.release(spec)
    before = None
    if baseline:
        before, its_fingerprint = _looked_at(baseline, sources.packages, workers)
        marks += [str(baseline), its_fingerprint]
    has_probes = not (plan.timing or obstacle)
    survey, change = (
        surveyed(plan, spec, build, sources, before, usual) if has_probes else (None, b"")
    )
    if baseline and build.max_workers:
        workers.release(baseline)
    return Target(
        spec,
        build,
        tuple(levels),
        baseline,
        digest(*marks),
        focus,
        formats=formats,
        left_out=left_out,
        unknown=unknown,
        warnings=(*warnings, *sources.warnings),
        most_jobs=min(filter(None, [build.max_workers, gpu_jobs]), default=None),
        stale=stale,
        has_probes=has_probes,
        patterns=patterns,
        change=change,
        survey=survey,
    )


def _looked_at(baseline: Spec, packages: Sequence[str], workers: Workers) -> tuple[Sources, str]:
    """A baseline's files and its fingerprint."""
    if is_proved_later(baseline):
        sources = workers.locate(baseline, packages)
        if root := sources.roots.get(baseline.name):
            return sources, fingerprint(root, cache=cache_folder())
    prove(workers.expand(baseline)[0], workers)
    return workers.sources(baseline, packages), workers.describe(baseline).fingerprint


def is_proved_later(baseline: Spec) -> bool:
    """After the first batch, if its start-up would keep the first test waiting."""
    return compiler_of(baseline).start_up_s > SLOW_START_S


def proved_with_probes(spec: Spec, workers: Workers, has_probes: bool) -> tuple[Sequence[int], str]:
    """The probes that a trivial program sets; or a warning, if the build works only without."""
    try:
        return prove(spec, workers), ""
    except BadInput as error:
        if not (has_probes and workers.start_up_probes(spec)):
            raise
        workers.release(spec)
        workers.set_probes(spec, False)
        prove(spec, workers)
        return (), f"it is tested without probes, since with them {error}"


def warmed_up(spec: Spec, levels: list[Spec], workers: Workers) -> tuple[list[Spec], list[str]]:
    """The levels with each extra one that works, and warnings about what does not."""
    screened, warnings = compiler_of(spec).options.screened, []
    if screened(levels[-1]) != levels[-1]:
        warnings += workers.warm_up(screened(levels[-1]))
    for level in () if spec.level else workers.describe(spec).extra_levels:
        try:
            prove(screened(extra := levels[-1].at(level)), workers)
            levels = [extra, *levels]
        except BadInput as error:
            warnings.append(f"the level {level} is left out. {error}")
    return levels, warnings


def formats_for(
    plan: Plan, spec: Spec, workers: Workers
) -> tuple[dict[str, GraphOptions], tuple[str, ...], dict[str, str]]:
    """Those that the back end takes and the flags admit, why each other is left out, and the
    complaint about each excluded name that none of them has."""
    formats, reasons, complaints = {}, {}, []
    for name in [plan.format] if plan.format else compiler_of(spec).formats:
        generator = format_named(name).generator
        try:
            if plan.invalid and not generator.makes_invalid:
                raise BadInput(f"--invalid is not for {name} programs")
            if plan.strategies == (Strategy.DIRECT,) and not generator.checks_directly:
                raise BadInput(f"the strategy direct is not for {name} programs")
            baseline = plan.baselines.get(spec)
            if baseline and name not in compiler_of(baseline).formats:
                raise BadInput(f"the baseline {baseline} does not take them")
            builds = (
                [generator.writer(spec, baseline)] if generator.has_a_worker else [baseline, spec]
            )
            *others, own = filter(None, builds)
            options, unknown = _with_known_exclusions(plan.graphs, generator, own, workers)
            for other in others:
                generator.checked(options, other, workers)
            formats[name] = generator.checked(options, own, workers)
            complaints.append(unknown)
        except BadInput as error:
            reasons[name] = str(error)
    if not formats:
        raise BadInput(" ".join(reasons.values()))
    left_out = tuple(f"no {name} programs: {reason}" for name, reason in reasons.items())
    return formats, left_out, _in_all(complaints)


def _with_known_exclusions(
    options: GraphOptions, generator: type[Generator], spec: Spec, workers: Workers
) -> tuple[GraphOptions, dict[str, str]]:
    """A name that this format lacks may be another's, so its complaint is only noted."""
    unknown: dict[str, str] = {}

    def is_known(name: str, alone: GraphOptions) -> bool:
        try:
            generator.checked(alone, spec, workers)
        except BadInput as error:
            unknown[name] = str(error)
        return name not in unknown

    ops = (x for x in options.excluded_ops if is_known(x, GraphOptions(excluded_ops=(x,))))
    dtypes = (x for x in options.excluded_dtypes if is_known(x, GraphOptions(excluded_dtypes=(x,))))
    return replace(options, excluded_ops=tuple(ops), excluded_dtypes=tuple(dtypes)), unknown


def _in_all(complaints: Sequence[Mapping[str, str]]) -> dict[str, str]:
    shared = (name for name in complaints[0] if all(name in each for each in complaints))
    return {name: " ".join(dict.fromkeys(each[name] for each in complaints)) for name in shared}


def introduced(plan: Plan, targets: Sequence[Target]) -> list[Target]:
    """Each with its peers. Only the jobs of a GPU or a board start workers on it."""
    for complaint in _in_all([target.unknown for target in targets]).values():
        raise BadInput(complaint)
    if plan.is_about_a_change:
        require_a_change(plan, targets)
    return [
        replace(
            target,
            peers=tuple(t.spec for t in targets if t.scarce in (None, target.scarce)),
            stale=target.stale.intersection(
                *(t.stale for t in targets if t.spec.compiler == target.spec.compiler)
            ),
        )
        for target in targets
    ]


def prove(spec: Spec, workers: Workers) -> Sequence[int]:
    """Gives the probes of the trivial program that it gets right."""
    failures = []
    for name, program in compiler_of(spec).trivial_programs().items():
        result = NUMERIC.test(Trial(program, workers), spec)
        if (verdict := result.verdict).kind is Kind.OK:
            return result.outcome.probes
        failures.append(f"{name} is {verdict.kind}: {' '.join(verdict.title.split())[:300]}")
    raise BadInput(f"{spec} gets no trivial graph right, so nothing can be tested. {failures[0]}")
