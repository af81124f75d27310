"""`tensorsmith status`."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign, FeedbackTotals, Statistics
from tensorsmith.campaign.store.schema import Count
from tensorsmith.dashboard import overview
from tensorsmith.wording import clock

GROWTH_ROWS, MOST_NAMES = 6, 40


def run(folder: Path, as_json: bool) -> int:
    with Campaign(folder) as campaign:
        status, reach, change = campaign.status(), campaign.reach(), campaign.change()
    if as_json:
        display.emit(_fields(status, reach) | {"changed": change and change.to_json()})
        return 0
    display.console().print(overview(status))
    cpu = status.totals(Count.CPU)
    own = cpu["own"] + cpu["coordinator"]
    display.say(
        "", f"CPU time: {cpu['compiler']:,.0f} s in the compilers, {own:,.0f} s in tensorsmith"
    )
    if change:
        display.say("", *change.in_words())
    _show_table(["pass", "graphs changed"], list(status.rewrites.items()))
    for compiler, names in reach.unreached.items():
        more = f", and {len(names) - MOST_NAMES} more that --json lists" * (len(names) > MOST_NAMES)
        words = f"not reached in {compiler}: {', '.join(names[:MOST_NAMES])}{more}"
        display.say("", *textwrap.wrap(words, 100))
    _show_reach(reach)
    return 0


def _fields(status: Statistics, reach: FeedbackTotals) -> dict[str, object]:
    cpu = status.totals(Count.CPU)
    return {
        "tests": status.tests,
        "findings": status.findings,
        "verdicts": status.verdicts,
        "backends": status.totals(Count.VERDICT),
        "rewrites": status.rewrites,
        "verdicts_by_backend": status.by_backend,
        "untriaged": status.untriaged,
        "running": status.is_running,
        "seconds": round(status.seconds, 1),
        "seconds_left": status.seconds_left and round(status.seconds_left, 1),
        "seconds_since_finding": status.quiet_s and round(status.quiet_s, 1),
        **{f"{part}_cpu_s": round(cpu[part], 2) for part in ("compiler", "own", "coordinator")},
        "passes_not_reached": reach.unreached,
        "coverage": reach.growth,
        "strategies": reach.strategies,
        "corpus": reach.corpus,
        "timed": status.totals(Count.TIMED).total(),
        "focus": status.counts[Count.FOCUS],
        "inherited": status.totals(Count.INHERITED).total(),
        "newly_refused": {name: sorted(nodes) for name, nodes in status.counts[Count.LOST].items()},
    }


def _show_reach(reach: FeedbackTotals) -> None:
    growth = reach.growth[::-1][:: max(1, math.ceil(len(reach.growth) / GROWTH_ROWS))][::-1]
    _show_table(
        ["after", "tests", "features", "passes"],
        [(clock(g["seconds"]), g["tests"], g["features"], g["passes"]) for g in growth],
    )
    _show_table(
        ["strategy", "graphs", "seconds", "new features", "findings"],
        [(name, *row.values()) for name, row in reach.strategies.items()],
    )


def _show_table(header: list[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        cells = [(label, *(f"{number:,.0f}" for number in numbers)) for label, *numbers in rows]
        display.say()
        display.console().print(display.table(header, cells, numeric=True))
