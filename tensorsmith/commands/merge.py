"""`tensorsmith merge`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from graphgen.errors import BadInput
from tensorsmith import display
from tensorsmith.campaign.folder import Campaign
from tensorsmith.campaign.merging import Merger
from tensorsmith.campaign.schema import new_run


def run(folders: Sequence[Path], out: Path, as_json: bool) -> int:
    others = [
        f for f in dict.fromkeys(folder.resolve() for folder in folders) if f != out.resolve()
    ]
    if not others:
        raise BadInput(f"give a campaign other than {out} to merge into it")
    with ExitStack() as stack:
        sources = [stack.enter_context(Campaign(folder)) for folder in others]
        merger = stack.enter_context(Merger(out, new_run()))
        for source in sources:
            merger.absorb(source)
        status, news = merger.status(), len(merger.news())
    if as_json:
        fields = {"tests": status.tests, "findings": status.findings, "new": news}
        display.emit({"path": str(out.resolve()), **fields})
    else:
        display.say(f"{display.totals(status)}; this merge added or brought back {news:,}")
    return 0
