"""`tensorsmith fuzz`."""

import contextlib
import secrets
import time
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.live import Live

from backends.gpu import gpu_name
from backends.spec import parse_spec
from graphgen.errors import BadInput
from graphgen.options import parse_names
from oracles.verdict import Kind
from tensorsmith import display
from tensorsmith.campaign import job
from tensorsmith.campaign.coordinator import Coordinator
from tensorsmith.campaign.folder import DATABASE, Campaign
from tensorsmith.campaign.jobs import Jobs, available_cores
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.campaign.store import FAULT_LOG, Store, require_usable
from tensorsmith.feedback.messages import Strategy
from tensorsmith.feedback.seeds import read_seeds, require_present
from tensorsmith.triage.known import read_known

REDRAW_S = 0.5
LOG_LINE_S = 15.0  # where there is no terminal
LATEST_FINDINGS = 5


def make_plan(
    backends: Sequence[str],
    out: Path,
    seed: int | None,
    jobs: int | None,
    known_file: Path | None,
    strategies: str | None,
    **settings: Any,
) -> Plan:
    """`settings` are fields of the plan."""
    if settings["seconds"] is None and settings["tests"] is None:
        raise BadInput("say how long to fuzz: --time 10m, or --tests 1000")
    specs = tuple(dict.fromkeys(map(parse_spec, backends)))
    require_usable(out)
    require_present(settings["corpus"])
    if (out / DATABASE).exists():
        with Campaign(out) as campaign:
            seed = campaign.last_seed() if seed is None else seed
    chosen = parse_names(strategies, {name: name for name in Strategy}, "strategy") or tuple(
        Strategy
    )
    if settings["corpus"] and (Strategy.SEED not in chosen or settings["invalid"]):
        raise BadInput("--corpus needs the strategy seed, and cannot go with --invalid")
    if not settings["corpus"] and chosen == (Strategy.SEED,):
        raise BadInput("the strategy seed needs --corpus")
    return Plan(
        specs,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        jobs=jobs or available_cores(),
        known=read_known(known_file) if known_file else None,
        strategies=chosen,
        **settings,
    )


def run(plan: Plan, out: Path, as_json: bool) -> int:
    seeds = read_seeds(plan.corpus, display.warn)
    if seeds.whole:
        display.say(f"fuzzing from {display.counted(len(seeds.whole), 'seed')}", stderr=True)
    with contextlib.ExitStack() as outer:
        with Jobs(plan.jobs, plan.gpu_jobs) as jobs:
            targets = _prepare(plan, jobs)
            store = outer.enter_context(Store(out, plan))
            coordinator = Coordinator(plan, targets, seeds, store, jobs)
            with (
                contextlib.suppress(KeyboardInterrupt),
                contextlib.closing(coordinator.run()) as ticks,
            ):
                _show_progress(coordinator, ticks)
        return _conclude(coordinator, as_json)


def _prepare(plan: Plan, jobs: Jobs) -> list[Target]:
    futures = [jobs.submit(job.prepare, plan, spec, gpu=gpu_name(spec)) for spec in plan.specs]
    try:
        targets = [future.result() for future in futures]
    except BrokenProcessPool:
        raise BadInput("a job was killed as it started; try fewer --jobs") from None
    for target in targets:
        name = f"{target.spec} {target.build.version}".removesuffix(" unknown")
        display.say(f"fuzzing {name}, imported from {target.build.path}", stderr=True)
    jobs_used = display.counted(plan.jobs, "job")
    display.say(f"fuzzing with seed {plan.seed}, in {jobs_used}", stderr=True)
    return targets


def _show_progress(coordinator: Coordinator, ticks: Iterator[None]) -> None:
    console, store = display.console(stderr=True), coordinator.store
    interval = REDRAW_S if console.is_terminal else LOG_LINE_S
    shown = time.monotonic()
    with Live(console=console, auto_refresh=False, transient=True) as live:
        for _ in ticks:
            if time.monotonic() - shown < interval:
                continue
            shown, status = time.monotonic(), store.status()
            line = display.totals(status)
            if coordinator.plan.seconds:
                left = coordinator.seconds_left
                line += f"; {left:.0f} s left" if left > 0 else "; finishing"
            if not console.is_terminal:
                display.say(line, stderr=True)
                continue
            latest = [f for f in store.read_findings() if f.is_open][-LATEST_FINDINGS:]
            rows = [(f.verdict, f.backend, f.title) for f in latest]
            news = [display.table(["latest", "", ""], rows)] if rows else []
            live.update(Group(line, "", display.verdict_table(status), "", *news), refresh=True)


def _conclude(coordinator: Coordinator, as_json: bool) -> int:
    store, status = coordinator.store, coordinator.store.status()
    display.show_findings(store, as_json)
    if status.tests:
        display.console(stderr=as_json).print(display.verdict_table(status))
        display.say(f"\n{display.totals(status)}", stderr=as_json)
    if status.untriaged:
        display.say("The same command resumes the campaign, and triages them.", stderr=True)
    if coordinator.faults:
        faults = display.counted(coordinator.faults, "time")
        display.warn(f"tensorsmith itself failed {faults}; see {store.folder / FAULT_LOG}")
    reasons = [stream.why_fruitless() for stream in coordinator.streams if stream.is_fruitless]
    found = bool(status.findings or status.untriaged)
    was_complete = coordinator.plan.tests is not None and status.tests >= coordinator.plan.tests
    tested_before = was_complete and status.tests > status.verdicts[Kind.UNSUPPORTED]
    if len(reasons) == len(coordinator.streams) and not found and not tested_before:
        raise BadInput(f"nothing was tested. {' '.join(reasons)}")
    for stream in coordinator.streams:
        if stream.dead_end or (stream.is_fruitless and stream.spent_s):
            display.warn(stream.why_fruitless())
    if not found and any(stream.is_down for stream in coordinator.streams):
        raise BadInput("a back end stopped working, so this run was cut short")
    return int(found)
