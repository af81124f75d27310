"""Listing a finding's variants in its folder, which is written before they are known."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from zlib import crc32

from tensorsmith.finding import DESCRIPTION, BugVariant
from tensorsmith.graphgen.disk import read_text, write_file
from tensorsmith.triage.repro.folder import DRAFT, edited_in
from tensorsmith.triage.repro.rendering import render

LISTED = re.compile(r"^The same cause also shows as:\n\n(?:- .*\n)+\n", re.MULTILINE)
END_OF_DESCRIPTION = re.compile(
    r"^(?=### (To reproduce|Step|Reproduction|Environment|Error logs)|\Z)", re.MULTILINE
)


def write_variants(folder: Path, variants: Sequence[BugVariant]) -> None:
    """In place of those that it lists. A draft that the user has edited is left alone."""
    fields = json.loads(read_text(folder / DESCRIPTION))
    if fields.get("variants", []) == (listed := [asdict(variant) for variant in variants]):
        return
    if (folder / DRAFT).is_file() and DRAFT not in edited_in(folder):
        paragraph = render("variants.md", variants=variants) + "\n" if variants else ""
        text = LISTED.sub("", read_text(folder / DRAFT))
        data = END_OF_DESCRIPTION.sub(lambda _: paragraph, text, count=1).encode(errors="replace")
        write_file(folder / DRAFT, data)
        fields["checksums"][DRAFT] = crc32(data)
    description = json.dumps(fields | {"variants": listed}, indent=2) + "\n"
    write_file(folder / DESCRIPTION, description.encode())
