"""The known-bugs file: the ids of findings that campaigns keep quiet about, one a line."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from tensorsmith.finding import ID_LENGTH, SCHEME, Finding
from tensorsmith.graphgen.disk import read_text, write_file
from tensorsmith.graphgen.errors import BadInput

FORMAT = 1
_HEADER = f"# Bugs that `tensorsmith fuzz --known FILE` keeps quiet about.\nformat {FORMAT}\n"
_ID = re.compile(rf"[0-9a-f]{{{ID_LENGTH}}}\b(\s+v\d+\b)?")


def read_known(path: Path) -> frozenset[str]:
    """Each id, with its scheme after it unless that is the first."""
    ids = set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.partition("#")[0].strip().lower()
        if version := re.fullmatch(r"format\s+(\d+)", text):
            if int(version[1]) > FORMAT:
                raise BadInput(f"{path} has format {version[1]}; this tensorsmith reads {FORMAT}")
        elif entry := _entry_in(line):
            ids.add(entry)
        elif text:
            raise BadInput(
                f"{path}, line {number}: {text[:40]!r} is not a finding's id "
                f"({ID_LENGTH} hex digits); start a comment with #"
            )
    return frozenset(ids)


def is_listed(finding: Finding, known: Collection[str]) -> bool:
    """An id with no scheme also stands for each bug that scheme 1 did not tell from its own."""
    own = (finding.id, *finding.aliases)
    names = (*own, *finding.former_ids, *(f"{id_} v{SCHEME}" for id_ in own))
    return any(name in known for name in names)


def add_known(path: Path, findings: Iterable[Finding]) -> int:
    """Keep what the file says, add each note that it lacks, and return how many are new."""
    text, ids = (read_text(path), read_known(path)) if path.exists() else (_HEADER, frozenset())
    lines, added = text.rstrip("\n").split("\n"), 0
    for finding in findings:
        if not is_listed(finding, ids):
            entry = f"{finding.id} v{SCHEME}" if finding.former_ids else finding.id
            words = " ".join(f"{finding.verdict} {finding.backend} {finding.title}".split())
            lines.append(f"{entry}  # {words}")
            added += 1
        if note := " ".join(finding.note.split()):
            at = next(n for n, line in enumerate(lines) if is_listed(finding, [_entry_in(line)]))
            lines[at] += f"{'' if '#' in lines[at] else '  #'} | {note}" * (note not in lines[at])
    write_file(path, "\n".join([*lines, ""]).encode(errors="replace"))
    return added


def _entry_in(line: str) -> str:
    found = _ID.match(line.strip().lower())
    return " ".join(found[0].split()) if found else ""
