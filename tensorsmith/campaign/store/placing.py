"""Where a new finding goes among a campaign's others, when it has the id of one."""

import json
from collections.abc import Callable, Collection, Container
from dataclasses import replace
from itertools import count

from tensorsmith.execute.format import format_of
from tensorsmith.finding import DESCRIPTION, Finding, State
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.dedup.ids import digest
from tensorsmith.triage.dedup.sighting import settings_of


def same_bug(
    new: Finding, findings: Collection[Finding], case_of: Callable[[Finding], Program | None]
) -> Finding | None:
    """The one to join. A finding that goes unreported never takes one that would be reported."""
    ids = {new.id, *new.aliases, *new.former_ids}
    related = [old for old in findings if old.id in ids or new.id in old.aliases]
    for old in sorted(related, key=lambda old: old.state != new.state):
        if old.state == new.state:
            return old
        if old.state == State.IGNORED and old.signatures:
            is_same = new.is_covered_by(old.signatures)
        else:  # its case alone says what a fixed bug was, or one that an earlier release stored
            is_ruled_out = old.state in (State.INHERITED, State.UNTESTABLE)
            is_vague = old.state == State.FIXED or not (old.signatures or is_ruled_out)
            is_same = is_vague and _has_its_case(new, old, case_of(old))
        if is_same:
            return old
    return None


def _has_its_case(new: Finding, old: Finding, case: Program | None) -> bool:
    traits = (format_of(case).traits(case) if case else {}) | settings_of(old.spec)
    return any(signature.admits(traits) for signature in new.signatures)


def other_id(finding: Finding, taken: Container[str]) -> str:
    """The same in each campaign where another bug has this one's id."""
    needs = [(each.operators, sorted(each.needs.items())) for each in finding.signatures[:1]]
    ids = (digest(finding.id, repr(needs), str(attempt)) for attempt in count())
    return next(id_ for id_ in ids if id_ not in taken)


def renamed(finding: Finding, files: Files, id_: str) -> tuple[Finding, Files]:
    finding = replace(finding, id=id_, aliases=(finding.id, *finding.aliases))
    if DESCRIPTION not in files:
        return finding, files
    fields = json.loads(files[DESCRIPTION]) | {"id": id_, "aliases": finding.aliases}
    return finding, {**files, DESCRIPTION: f"{json.dumps(fields, indent=2)}\n".encode()}
