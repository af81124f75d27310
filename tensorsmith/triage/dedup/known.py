"""The known-bugs file: the ids of findings that campaigns keep quiet about, one a line."""

import re
from collections.abc import Iterable
from pathlib import Path

from tensorsmith.finding import ID_LENGTH, Finding
from tensorsmith.graphgen.disk import read_text, write_file
from tensorsmith.graphgen.errors import BadInput

FORMAT = 1
_HEADER = f"# Bugs that `tensorsmith fuzz --known FILE` keeps quiet about.\nformat {FORMAT}\n"
_ID = re.compile(rf"([0-9a-f]{{{ID_LENGTH}}})\b")


def read_known(path: Path) -> frozenset[str]:
    ids = set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.partition("#")[0].strip().lower()
        if version := re.fullmatch(r"format\s+(\d+)", text):
            if int(version[1]) > FORMAT:
                raise BadInput(f"{path} has format {version[1]}; this tensorsmith reads {FORMAT}")
        elif found := _ID.match(text):
            ids.add(found[1])
        elif text:
            raise BadInput(
                f"{path}, line {number}: {text[:40]!r} is not a finding's id "
                f"({ID_LENGTH} hex digits); start a comment with #"
            )
    return frozenset(ids)


def add_known(path: Path, findings: Iterable[Finding]) -> int:
    """Keep what the file says, and return how many lines were added."""
    text, ids = (read_text(path), read_known(path)) if path.exists() else (_HEADER, frozenset())
    lines = [
        f"{f.id}  # " + " ".join(f"{f.verdict} {f.backend} {f.title}".split())
        for f in findings
        if f.id not in ids
    ]
    write_file(path, "\n".join([text.rstrip("\n"), *lines, ""]).encode(errors="replace"))
    return len(lines)
