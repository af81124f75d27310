"""The known-bugs file: the bugs that campaigns keep quiet about, one signature a line."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.cause import Cause
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of, program_as_text
from tensorsmith.finding import ID_LENGTH, SCHEME, Finding, Mark, State
from tensorsmith.graphgen.disk import one_line, read_text, write_file
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.migrations import ids as old
from tensorsmith.signature import Signature

FORMAT = 2
LONGEST_CASE = 16_000  # characters
_HEADER = "# Bugs that `tensorsmith fuzz --known FILE` keeps quiet about."
_FORMAT = re.compile(r"format\s+(\d{1,9})\s*(#.*)?", re.IGNORECASE)
_ID = re.compile(rf"([0-9a-f]{{{ID_LENGTH}}})\b(?:\s+(v\d+)\b)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class KnownBug:
    """The JSON of a line. With its case, a campaign can tell whether the bug is still there."""

    signature: Signature
    level: str | None = None
    keys: tuple[tuple[str, str], ...] = ()  # the random ones
    case: str = ""  # as `program_as_text` gives it; never code
    cause: Cause | None = None


@dataclass(frozen=True)
class Line:
    number: int
    id: str  # with its scheme after it, unless that is the first
    entry: KnownBug | None  # None: a bare id, as earlier releases wrote
    remark: str = ""


_CODEC = TypeAdapter(KnownBug)


@dataclass(frozen=True)
class KnownBugs:
    path: Path = Path()
    lines: tuple[Line, ...] = ()

    @property
    def signatures(self) -> list[Signature]:
        return [line.entry.signature for line in self.lines if line.entry]

    @property
    def bare_ids(self) -> set[str]:
        return {line.id for line in self.lines if not line.entry}

    def without(self, numbers: Collection[int]) -> "KnownBugs":
        return replace(self, lines=tuple(x for x in self.lines if x.number not in numbers))

    def covers(self, finding: Finding) -> bool:
        causes = (line.entry.cause for line in self.lines if line.entry and line.entry.cause)
        return finding.is_covered_by(self.signatures) or any(
            cause.answers_for(finding.cause) for cause in causes
        )

    def names(self, finding: Finding) -> bool:
        """By a bare id, or if the finding has no signature. Either may stand for several bugs."""
        ids = self.bare_ids if finding.signatures else {line.id for line in self.lines}
        return bool(old.names_in(finding, ids))


def read_known(path: Path) -> KnownBugs:
    parsed = (_parsed(path, *each) for each in enumerate(read_text(path).split("\n"), 1))
    return KnownBugs(path, tuple(filter(None, parsed)))


def _parsed(path: Path, number: int, text: str) -> Line | None:
    if not (text := text.replace("\N{NO-BREAK SPACE}", " ").strip()) or text.startswith("#"):
        return None
    if version := _FORMAT.fullmatch(text):
        if int(version[1]) > FORMAT:
            raise BadInput(f"{path} has format {version[1]}; this tensorsmith reads {FORMAT}")
        return None
    if not (found := _ID.match(text)):
        raise BadInput(
            f"{path}, line {number}: {text.partition('#')[0].strip()[:40]!r} is not a finding's id "
            f"({ID_LENGTH} hex digits); start a comment with #"
        )
    id_, rest, entry = " ".join(filter(None, found.groups())).lower(), text[found.end() :], None
    if rest.startswith("{"):
        try:
            fields, end = json.JSONDecoder().raw_decode(rest)
            entry, rest = _CODEC.validate_python(fields), rest[end:]
        except (ValueError, RecursionError) as error:
            problem = one_line(error, 120)
            raise BadInput(f"{path}, line {number}: the signature is damaged: {problem}") from None
    return Line(number, id_, entry, rest.strip().removeprefix("#").strip())


def add_known(
    path: Path, findings: Iterable[Finding], case_of: Callable[[Finding], Program | None]
) -> int:
    """Keep what the file says, and return how many findings it did not list.

    A bare id gives way to the signatures of the findings that it names.
    """
    known = read_known(path) if path.exists() else KnownBugs()
    texts = read_text(path).rstrip("\n").split("\n") if path.exists() else [_HEADER, "format 1"]
    lines = {line.number: line for line in known.lines}
    added, upgraded = 0, set[int]()
    for finding in findings:
        names = old.names_in(finding, known.bare_ids)
        bare = [line for line in known.lines if not line.entry and line.id in names]
        words = " ".join(f"{finding.verdict} {finding.backend} {finding.title}".split())
        remarks = [line.remark for line in bare if line.remark]
        new = _lines_for(finding, case_of, [*lines.values()], known)
        added += bool(new and not bare)
        upgraded.update(line.number for line in bare if finding.signatures)
        for line in new:
            texts.append("")
            remark = " | ".join(dict.fromkeys(remarks or [words]))
            lines[len(texts)] = replace(line, number=len(texts), remark=remark)
        own = (x for x in lines.values() if x.number not in upgraded and _is_about(x, finding))
        if (note := " ".join(finding.note.split())) and (first := next(own, None)):
            remark = first.remark if note in first.remark else f"{first.remark} | {note}"
            lines[first.number] = replace(first, remark=remark.removeprefix(" | "))
    for line in set(lines.values()).difference(known.lines):
        texts[line.number - 1] = _as_text(line)
    kept = [text for number, text in enumerate(texts, 1) if number not in upgraded]
    if any(line.entry for line in lines.values()):
        kept = [f"format {FORMAT}" if _FORMAT.fullmatch(text.strip()) else text for text in kept]
    write_file(path, "\n".join([*kept, ""]).encode(errors="replace"))
    return added


def _lines_for(
    finding: Finding,
    case_of: Callable[[Finding], Program | None],
    present: list[Line],
    known: KnownBugs,
) -> list[Line]:
    if not finding.signatures:
        return [] if known.names(finding) else [Line(0, old.bare_id(finding), None)]
    if finding.state == State.KNOWN and finding.is_covered_by(known.signatures):
        return []
    first, *others = finding.signatures
    own = replace(_with_its_case(first, finding, case_of(finding)), cause=finding.cause)
    listed = [replace(line.entry, cause=None) for line in present if line.entry]
    entries = (e for e in [own, *map(KnownBug, others)] if replace(e, cause=None) not in listed)
    return [Line(0, f"{finding.id} v{SCHEME}", entry) for entry in entries]


def _with_its_case(signature: Signature, finding: Finding, program: Program | None) -> KnownBug:
    is_steady = finding.check == NUMERIC and Mark.FLAKY not in finding.marks
    if not (program and is_steady and signature.pattern) or format_of(program).is_code:
        return KnownBug(signature)
    spec, case = finding.spec, program_as_text(program)
    keys = tuple(pair for pair in spec.keys if pair[0] in compiler_of(spec).options.keys)
    return KnownBug(signature, spec.level, keys, case if len(case) <= LONGEST_CASE else "")


def _is_about(line: Line, finding: Finding) -> bool:
    if line.entry and any(map(line.entry.signature.covers, finding.signatures)):
        return True
    return bool(old.names_in(finding, [line.id]))


def _as_text(line: Line) -> str:
    fields = _CODEC.dump_python(line.entry, exclude_defaults=True) if line.entry else None
    entry = f" {json.dumps(fields, separators=(',', ':'))}" if fields else ""
    return f"{line.id}{entry}" + f"  # {line.remark}" * bool(line.remark)
