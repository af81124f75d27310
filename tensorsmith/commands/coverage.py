"""`tensorsmith coverage`."""

from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.coverage.lines import as_lcov
from tensorsmith.graphgen.disk import require_writable, write_file
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.wording import counted


def run(folder: Path, lcov: Path | None, as_json: bool) -> int:
    if lcov:
        require_writable(lcov)
    with Campaign(folder) as campaign:
        files = campaign.coverage()
    if not files:
        raise BadInput(
            f"{folder} has no coverage: that needs a compiler in Python, or a build with "
            "SanitizerCoverage, and a campaign without --timing"
        )
    if lcov:
        write_file(lcov, "".join(f"{line}\n" for line in as_lcov(files)).encode())
    counts = [(each.file, each.reached, len(each.lines)) for each in files]
    if as_json:
        for file, reached, total in counts:
            display.emit({"file": file, "reached": reached, "total": total})
        return 0
    counts.append(("all", sum(row[1] for row in counts), sum(row[2] for row in counts)))
    rows = [(name, f"{ran:,}", f"{total:,}", f"{ran / total:.0%}") for name, ran, total in counts]
    display.console().print(display.table(["file", "ran", "lines", ""], rows, numeric=True))
    display.say("", f"{counted(sum(not each.reached for each in files), 'file')} never entered")
    return 0
