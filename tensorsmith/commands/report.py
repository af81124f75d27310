"""`tensorsmith report`."""

from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.campaign.store.schema import DATABASE
from tensorsmith.graphgen.disk import require_writable, write_file
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.report.page import page


def run(folder: Path, out: Path, as_json: bool) -> int:
    require_writable(out)
    if out.name.startswith(DATABASE):
        raise BadInput(f"--out {out} would replace a campaign's database")
    with Campaign(folder) as campaign:
        campaign.restore_folders()
        write_file(out, page(campaign).encode(errors="replace"))
    if as_json:
        display.emit({"path": str(out.resolve())})
    else:
        display.say(f"wrote {out}")
    return 0
