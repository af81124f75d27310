"""From the user's flags to a plan, with the seeds that it starts from."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.capacity import default_jobs
from tensorsmith.campaign.plan import Plan
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.campaign.store.writer import require_usable
from tensorsmith.execute.baseline import pair_up
from tensorsmith.execute.format import parse_format
from tensorsmith.feedback.focus import Focus, read_focus
from tensorsmith.feedback.guide import Seeds
from tensorsmith.feedback.messages import Strategy
from tensorsmith.feedback.seeds import read_seeds, require_present
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import parse_names
from tensorsmith.known import KnownBugs, read_known

FROM_SEEDS = (Strategy.SEED, Strategy.SURROUNDED)
FROM_AN_EXAMPLE = (*FROM_SEEDS, Strategy.MUTANT, Strategy.SEARCH)


def make_plan(
    backends: Sequence[str],
    out: Path,
    warn: Callable[[str], None],
    seed: int | None = None,
    jobs: int | None = None,
    known: Path | None = None,
    strategies: str | None = None,
    baselines: Sequence[str] = (),
    focus: str | None = None,
    format: str | None = None,
    **fields: Any,
) -> tuple[Plan, Seeds]:
    """`fields` go into the plan as they are."""
    given = map(parse_spec, backends)
    specs = tuple(dict.fromkeys(v for spec in given for v in _variants(spec)))
    plan = Plan(specs, seed=0, **fields)
    if plan.seconds is None and plan.tests is None:
        raise BadInput("say how long to fuzz: --time 10m, or --tests 1000")
    if plan.invalid and (plan.corpus or plan.timing or focus):
        raise BadInput("--invalid cannot go with --corpus, --timing or --focus")
    require_usable(out)
    require_present(plan.corpus)
    if seed is None and is_campaign(out):
        with Campaign(out) as campaign:
            seed = campaign.last_seed()
    aim, pieces = read_focus(focus) if focus is not None else (None, [])
    chosen = parse_names(strategies, {name: name for name in Strategy}, "strategy")
    chosen = chosen or (FROM_AN_EXAMPLE if pieces else tuple(Strategy))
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
        jobs=jobs or default_jobs(len(specs) + len(baselines)),
        known=read_known(known) if known else KnownBugs(),
        strategies=chosen,
        baselines=pair_up(specs, list(dict.fromkeys(map(parse_spec, baselines)))),
        focus=aim,
        format=_format(format, aim, specs),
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
