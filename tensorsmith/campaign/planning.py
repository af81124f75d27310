"""From the user's options to a plan, with the seeds that it starts from."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.capacity import default_jobs
from tensorsmith.campaign.plan import Plan
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.campaign.store.writer import require_usable
from tensorsmith.coverage.differences import read_diff
from tensorsmith.execute.baseline import pair_up
from tensorsmith.execute.format import parse_format
from tensorsmith.feedback.focus import Focus, read_focus
from tensorsmith.feedback.guide import Seeds
from tensorsmith.feedback.messages import Strategy
from tensorsmith.feedback.seeds import read_seeds, require_present
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import parse_names
from tensorsmith.known import KnownBugs, read_known
from tensorsmith.options import FuzzOptions
from tensorsmith.oracles.timing import CAMPAIGN_BAR

AS_GIVEN = ("seconds", "tests", "timeout", "memory", "invalid", "gpu_jobs")
FROM_SEEDS = (Strategy.SEED, Strategy.SURROUNDED)
FROM_AN_EXAMPLE = (*FROM_SEEDS, Strategy.MUTANT, Strategy.SEARCH)


def make_plan(options: FuzzOptions, warn: Callable[[str], None]) -> tuple[Plan, Seeds]:
    if not options.timing and (options.threshold or options.floor):
        raise BadInput("--threshold and --floor are for --timing")
    out, seed, focus, baselines = options.out, options.seed, options.focus, options.baseline or ()
    given = map(parse_spec, options.backend)
    specs = tuple(dict.fromkeys(v for spec in given for v in _variants(spec)))
    plan = Plan(
        specs,
        options.graphs,
        seed=0,
        reduce=not options.no_reduce,
        feedback=not options.no_feedback,
        exact_nodes=options.nodes is not None,
        corpus=tuple(options.corpus or ()),
        timing=CAMPAIGN_BAR.but(options.threshold, options.floor) if options.timing else None,
        **{name: getattr(options, name) for name in AS_GIVEN},
    )
    if plan.seconds is None and plan.tests is None:
        raise BadInput("say how long to fuzz: --time 10m, or --tests 1000")
    if plan.invalid and (plan.corpus or plan.timing or focus):
        raise BadInput("--invalid cannot go with --corpus, --timing or --focus")
    is_about_a_change = options.changed or options.diff is not None
    if is_about_a_change and (plan.invalid or plan.timing or focus):
        raise BadInput("--changed and --diff cannot go with --invalid, --timing or --focus")
    if options.changed and not (baselines or options.diff):
        raise BadInput("--changed needs a --baseline to compare with; without one, give --diff")
    require_usable(out)
    require_present(plan.corpus)
    if seed is None and is_campaign(out):
        with Campaign(out) as campaign:
            seed = campaign.last_seed()
    aim, pieces = read_focus(focus) if focus is not None else (None, [])
    chosen = parse_names(options.strategies, {name: name for name in Strategy}, "strategy")
    chosen = chosen or (FROM_AN_EXAMPLE if pieces else tuple(Strategy))
    if is_about_a_change and Strategy.CHANGE not in chosen:
        raise BadInput("--changed and --diff need the strategy change")
    if chosen == (Strategy.CHANGE,) and not (is_about_a_change or baselines):
        raise BadInput("the strategy change needs --changed or --diff")
    has_seeds = bool(plan.corpus or pieces)
    if has_seeds and not {*chosen} & {*FROM_SEEDS}:
        raise BadInput("--corpus, and --focus on a case, need the strategy seed")
    if not has_seeds and {*chosen} <= {*FROM_SEEDS}:
        raise BadInput(f"the strategy {chosen[0]} needs --corpus")
    if plan.timing:
        plan = replace(plan, graphs=plan.graphs.large(plan.exact_nodes))
    plan = replace(
        plan,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        jobs=options.jobs or default_jobs(len(specs) + len(baselines)),
        known=read_known(options.known) if options.known else KnownBugs(),
        strategies=chosen,
        baselines=pair_up(specs, list(dict.fromkeys(map(parse_spec, baselines)))),
        focus=aim,
        is_about_a_change=is_about_a_change,
        diff=read_diff(options.diff) if options.diff else "",
        format=_format(options.format, aim, specs),
    )
    taken = {name for spec in specs for name in compiler_of(spec).formats}
    formats = {plan.format} if plan.format else taken
    seeds, example = read_seeds(plan.corpus, formats, warn), aim.example if aim else None
    return plan, Seeds([*filter(None, [example]), *seeds.whole], [*pieces, *seeds.pieces])


def _variants(spec: Spec) -> list[Spec]:
    settings = () if spec.gpu is None else compiler_of(spec).gpu_variants
    return [spec, *(spec.with_default(*setting) for setting in settings)]


def _format(asked: str | None, focus: Focus | None, specs: Sequence[Spec]) -> str | None:
    """An example in focus is mutated in its own format."""
    example = focus.example.format if focus and focus.example else None
    format = example if asked is None else parse_format(asked)
    if example not in (None, format):
        raise BadInput(f"--format is {format}, and --focus names a program of the format {example}")
    for spec in specs:
        if format not in (None, *compiler_of(spec).formats):
            raise BadInput(f"{spec} does not take {format} programs")
    return format
