"""Findings with one cause are shown as one, with the others as its variants.

Each keeps its own row and folder, and its own signatures. So the gate tells them apart as before.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tensorsmith.finding import BugVariant, Finding, State
from tensorsmith.oracles.verdict import Kind
from tensorsmith.severity import severity_of

JOINT = "; "  # between the notes that one finding has had


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Each group has its gravest first. They do not depend on the order of discovery."""
    groups = defaultdict[object, list[list[Finding]]](list)
    for finding in sorted(findings, key=_gravity):
        its = groups[_kind(finding) if finding.cause else finding.id]
        if (group := next((each for each in its if _belongs(finding, each)), None)) is None:
            its.append(group := [])
        group.append(finding)
    return [group for its in groups.values() for group in its]


def as_one(group: Sequence[Finding]) -> Finding:
    first, *others = group
    if not others:
        return first
    return replace(
        first,
        variants=tuple(BugVariant(f.id, f.verdict, f.title, f.symptom) for f in others),
        count=sum(each.count for each in group),
        note=joined_notes(each.note for each in group),
    )


def joined_notes(notes: Iterable[str]) -> str:
    """Each once, though some are joined already."""
    return JOINT.join(dict.fromkeys(part for note in notes for part in note.split(JOINT) if part))


def is_ignored_with(finding: Finding, others: Iterable[Finding]) -> bool:
    """Whether it is a variant of one that the user has ignored."""
    ignored = (each for each in others if each.state == State.IGNORED)
    alike = (
        each for each in ignored if _kind(replace(each, state=finding.state)) == _kind(finding)
    )
    return any(each.cause and each.cause.answers_for(finding.cause) for each in alike)


def _kind(finding: Finding) -> tuple[object, ...]:
    """Only these can have one cause. What is open never joins what is not."""
    return finding.compiler, finding.state, finding.is_apart, finding.owner, finding.check.is_timed


def _belongs(finding: Finding, group: Sequence[Finding]) -> bool:
    own, theirs = finding.cause, [each.cause for each in group if each.cause]
    return bool(own and any(map(own.is_one_with, theirs)) and not any(map(own.contradicts, theirs)))


def _gravity(finding: Finding) -> tuple[object, ...]:
    return severity_of(finding)[0].rank, finding.verdict != Kind.WRONG, finding.nodes, finding.id
