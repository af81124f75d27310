"""`tensorsmith findings`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.finding import State
from tensorsmith.graphgen.disk import read_text, require_writable, write_file
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.known import add_known, read_known
from tensorsmith.report.sarif import sarif
from tensorsmith.variants import as_one
from tensorsmith.wording import counted


def run(
    folder: Path,
    show: str | None,
    marks: Mapping[str, Sequence[str]],
    note: tuple[str, str] | None,
    known_file: Path | None,
    only_listed: bool,
    everything: bool,
    only_new: bool,
    sarif_file: Path | None,
    as_json: bool,
) -> int:
    if only_listed and not known_file:
        raise BadInput("--only-listed is for --save-known FILE")
    if sarif_file:
        require_writable(sarif_file)
    with Campaign(folder) as campaign:
        campaign.restore_folders()
        marked = [
            (campaign.with_variants(campaign.find(id_)), State(state))
            for state, ids in marks.items()
            for id_ in ids
        ]
        if note:
            with campaign.db:
                campaign.set_note(campaign.find(note[0]), note[1].strip())
            if show is None:
                _show(campaign, note[0], as_json, in_full=False)
        for group, state in marked:
            for each in group:
                campaign.mark(each, state)
            finding = as_one(group)
            if as_json:
                path = campaign.path_of(finding)
                display.emit(display.finding_fields(replace(finding, state=state), path))
            else:
                others = f", with {counted(len(group) - 1, 'variant')}" * (len(group) > 1)
                display.say(f"{finding.id} is now {state}{others}: {finding.title}")
        if known_file:
            unfixed = [f for f in campaign.read_findings() if f.state != State.FIXED]
            unfixed = [*filter(read_known(known_file).names, unfixed)] if only_listed else unfixed
            added = counted(add_known(known_file, unfixed, campaign.case_of), "finding")
            upgraded = f"upgraded {counted(len(unfixed), 'finding')} in"
            display.say(
                f"{upgraded if only_listed else f'added {added} to'} {known_file}", stderr=as_json
            )
        if sarif_file:
            write_file(sarif_file, json.dumps(sarif(campaign), indent=1).encode())
        if show is not None:
            _show(campaign, show, as_json)
        elif not (marked or known_file or note):
            display.show_findings(campaign, as_json, everything, only_new)
            display.say(display.totals(campaign.status()), stderr=as_json)
    return 0


def _show(campaign: Campaign, prefix: str, as_json: bool, in_full: bool = True) -> None:
    finding = campaign.find(prefix)
    finding = as_one(group) if (group := campaign.with_variants(finding))[0] == finding else finding
    path = campaign.path_of(finding)
    if as_json:
        display.emit(display.finding_fields(finding, path))
    else:
        display.show_finding(finding, path)
        if in_full and not finding.is_apart:
            display.say("", *read_text(path / "issue.md").expandtabs().split("\n"))
