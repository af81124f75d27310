"""A campaign at a glance: a panel that is redrawn on a terminal, and plain lines elsewhere."""

import time
from typing import Self

from rich.console import Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign, Statistics
from tensorsmith.oracles.verdict import Kind
from tensorsmith.wording import clock

REDRAW_S = 1.0
LOG_LINE_S = 15.0
LONGEST_LOG_LINE_S = 600.0  # lines get rarer, so that a weekend's log stays short
LATEST_FINDINGS = 5


class Dashboard:
    def __init__(self) -> None:
        self._console = display.console(stderr=True)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._started = self._shown = time.monotonic()
        self._announced: set[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def update(self, campaign: Campaign) -> None:
        now, is_terminal = time.monotonic(), self._console.is_terminal
        if self._announced is None:
            self._announced = {finding.id for finding in campaign.read_findings()}
        log_interval = min(max(LOG_LINE_S, (now - self._started) / 20), LONGEST_LOG_LINE_S)
        if now - self._shown < (REDRAW_S if is_terminal else log_interval):
            return
        self._shown, status = now, campaign.status()
        if is_terminal:
            self._live.start()
            self._live.update(Panel(overview(status), title="tensorsmith"), refresh=True)
            return
        for _, finding in status.discoveries:
            if finding.is_open and self._announced.isdisjoint(finding.ids):
                self._announced.update(finding.ids)
                news = f"new: {finding.verdict} {finding.backend} {finding.title}"
                display.say(news, stderr=True)
        facts = (f"{name} {value}" for name, value in _facts(status).items() if value)
        display.say("; ".join([display.totals(status), *facts]), stderr=True)


def overview(status: Statistics) -> RenderableType:
    facts = Table.grid(padding=(0, 2))
    for name, value in _facts(status).items():
        if value:
            facts.add_row(Text(name, "dim"), Text(value))
    parts: list[RenderableType] = [Text(display.totals(status), "bold"), facts]
    parts += ["", verdict_table(status)]
    latest = [each for each in status.discoveries if each.finding.is_open][-LATEST_FINDINGS:]
    if latest:
        rows = [(clock(at), f.verdict, f.backend.split(",")[0], f.title) for at, f in latest[::-1]]
        parts += ["", display.table(["latest", "", "", ""], rows)]
    return Group(*parts)


def verdict_table(status: Statistics) -> Table:
    kinds = [kind for kind in Kind if status.verdicts[kind]]
    rows = [
        [
            backend,
            f"{counts.total():,}",
            _rate(counts.total(), status.seconds),
            *(f"{counts[kind]:,}" for kind in kinds),
        ]
        for backend, counts in sorted(status.by_backend.items(), key=lambda r: r[0].split(":")[0])
    ]
    return display.table(["back end", "tests", "a second", *kinds], rows, numeric=True)


def _facts(status: Statistics) -> dict[str, str]:
    quiet, left = status.quiet_s, status.seconds_left
    return {
        "tests a second": _rate(status.tests, status.seconds),
        "coverage": f"{status.features:,} features, {len(status.rewrites)} passes",
        "last new finding": "" if quiet is None else f"{clock(quiet)} ago",
        "time left": "" if left is None else clock(left) if left else "none; finishing",
    }


def _rate(count: int, seconds: float) -> str:
    rate = count / seconds if seconds else 0
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
