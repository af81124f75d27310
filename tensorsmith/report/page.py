"""The report's page. Everything from a model or a compiler is escaped, and only our script runs."""

import base64
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from itertools import accumulate

import jinja2
from markupsafe import Markup

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign, FeedbackTotals, Statistics
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.cases import format_at
from tensorsmith.finding import Finding
from tensorsmith.graphgen.disk import read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.timing import in_words
from tensorsmith.oracles.verdict import Kind
from tensorsmith.report.plots import over_time
from tensorsmith.severity import Severity, severity_of
from tensorsmith.triage.repro.draft import SHOWN_SUSPECTS
from tensorsmith.wording import builds_in_words, changed_in_words, clock, place_in_words

LONGEST_REPRO = 1 << 18  # bytes
MOST_POINTS = 400


@dataclass(frozen=True)
class Card:
    finding: Finding
    drawings: Sequence[object]
    source: str  # of a program that is text
    repro: str
    is_new: bool
    severity: Severity
    reason: str

    @property
    def rank(self) -> int:
        return self.severity.rank


def page(campaign: Campaign) -> str:
    status, reach, news = campaign.status(), campaign.reach(), campaign.news()
    findings = sorted(campaign.read_causes(), key=display.listing_order)
    script = _asset("report.js")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tensorsmith.report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clock=clock,
        duration=in_words,
        builds=builds_in_words,
        lines=changed_in_words,
        place=lambda suspect: place_in_words(suspect.file, suspect.line, suspect.function),
        grouped="{:,.0f}".format,
    )
    return environment.get_template("report.html.jinja").render(
        name=campaign.folder.name,
        versions=campaign.versions(),
        status=status,
        reach=reach,
        change=campaign.change(),
        kinds=[kind for kind in Kind if status.verdicts[kind]],
        times=status.counts[Count.TIME],
        lost=status.counts[Count.LOST],
        cards=[_card(campaign, finding, not news.isdisjoint(finding.ids)) for finding in findings],
        shown_suspects=SHOWN_SUSPECTS,
        plots=_plots(status, reach),
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (resources.files("tensorsmith.report") / "templates" / name).read_text("utf-8")


def _card(campaign: Campaign, finding: Finding, is_new: bool) -> Card:
    folder, drawings, source, repro = campaign.path_of(finding), list[object](), "", ""
    with suppress(BadInput):
        writer = format_at(folder).repro()
        drawings = writer.drawings(folder, finding.evidence.get("output", ""))
        source = read_text(folder / writer.source_file, LONGEST_REPRO) if writer.source_file else ""
    with suppress(BadInput):
        repro = read_text(folder / "repro.py", LONGEST_REPRO)
    return Card(finding, drawings, source, repro, is_new, *severity_of(finding))


def rising(growth: Sequence[dict[str, float]]) -> list[dict[str, float]]:
    """After a merge, each campaign's own counts start from nothing again."""
    return [*accumulate(growth, lambda before, now: {k: max(before[k], now[k]) for k in now})]


def _plots(status: Statistics, reach: FeedbackTotals) -> dict[str, Markup]:
    growth = rising(reach.growth)[::-1][:: 1 + len(reach.growth) // MOST_POINTS][::-1]
    found = [(at, count) for count, (at, _) in enumerate(status.discoveries, 1)]
    series: dict[str, Sequence[tuple[float, float]]] = {
        "Findings": found,
        "Coverage, in features": [(point["seconds"], point["features"]) for point in growth],
        "Passes that changed a graph": [(point["seconds"], point["passes"]) for point in growth],
    }
    return {
        title: Markup(over_time(points, status.seconds, steps=points is found))
        for title, points in series.items()
    }
