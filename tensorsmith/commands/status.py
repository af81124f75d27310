"""`tensorsmith status`."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorsmith import display
from tensorsmith.campaign.folder import Campaign, Reach

GROWTH_ROWS = 6


def run(folder: Path, as_json: bool) -> int:
    with Campaign(folder) as campaign:
        status, reach = campaign.status(), campaign.reach()
    if as_json:
        display.emit(
            {
                "tests": status.tests,
                "findings": status.findings,
                "verdicts": status.verdicts,
                "backends": {name: counts.total() for name, counts in status.by_backend.items()},
                "rewrites": status.rewrites,
                "verdicts_by_backend": status.by_backend,
                "untriaged": status.untriaged,
                "seconds": round(status.seconds, 1),
                "compiler_cpu_s": round(status.compiler_s, 1),
                "own_cpu_s": round(status.own_s, 1),
                "passes_not_reached": reach.unreached,
                "coverage": reach.growth,
                "strategies": reach.strategies,
                "corpus": reach.corpus,
            }
        )
        return 0
    display.say(display.totals(status))
    inside, own = f"{status.compiler_s:,.0f} s", f"{status.own_s:,.0f} s"
    display.say(f"CPU time: {inside} in the compilers, {own} in tensorsmith\n")
    display.console().print(display.verdict_table(status))
    _show_table(["pass", "graphs changed"], [(name, n) for name, n in status.rewrites.items()])
    for compiler, names in reach.unreached.items():
        display.say("\n" + textwrap.fill(f"not reached in {compiler}: {', '.join(names)}", 100))
    _show_reach(reach)
    return 0


def _show_reach(reach: Reach) -> None:
    growth = reach.growth[::-1][:: max(1, math.ceil(len(reach.growth) / GROWTH_ROWS))][::-1]
    _show_table(
        ["after", "tests", "features", "passes"],
        [(display.clock(g["seconds"]), g["tests"], g["features"], g["passes"]) for g in growth],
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
