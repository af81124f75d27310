"""`tensorsmith merge`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.store.merger import Merger
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.campaign.store.schema import new_run
from tensorsmith.graphgen.errors import BadInput


def run(folders: Sequence[Path], out: Path, as_json: bool) -> int:
    others = [f for f in dict.fromkeys(map(Path.resolve, folders)) if f != out.resolve()]
    if not others:
        raise BadInput(f"give a campaign other than {out} to merge into it")
    with ExitStack() as stack:
        sources = [stack.enter_context(Campaign(folder)) for folder in others]
        for source in sources:
            source.require_whole()
        merger = stack.enter_context(Merger(out, new_run()))
        for source in sources:
            merger.absorb(source)
        merger.list_variants()
        status, new = merger.status(), merger.news()
        news = sum(not new.isdisjoint(finding.ids) for finding in merger.read_causes())
    if as_json:
        fields = {"tests": status.tests, "findings": status.findings, "new": news}
        display.emit({"path": str(out.resolve()), **fields})
    else:
        display.say(f"{display.totals(status)}; this merge added or brought back {news:,}")
    return 0
