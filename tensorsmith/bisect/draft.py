"""Saying since when, in a finding's folder."""

import json
import re
from pathlib import Path

from tensorsmith.finding import DESCRIPTION
from tensorsmith.graphgen.disk import read_text, write_file
from tensorsmith.triage.repro.rendering import comment
from tensorsmith.triage.repro.variants import END_OF_DESCRIPTION

START = "Since when: "


def record(folder: Path, since: str) -> None:
    """In the draft, at the end of what happens. The rest stays as the user may have edited it."""
    fields = json.loads(read_text(folder / DESCRIPTION)) | {"since": since}
    write_file(folder / DESCRIPTION, f"{json.dumps(fields, indent=2)}\n".encode())
    if (draft := folder / "issue.md").is_file():
        text = re.sub(rf"(?m)^{START}.*\n\n?", "", read_text(draft))
        text = END_OF_DESCRIPTION.sub(lambda _: f"{START}{comment(since)}.\n\n", text, count=1)
        write_file(draft, text.encode())
