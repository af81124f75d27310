"""What the commands print. Names and messages from models and compilers are always plain text."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tensorsmith.campaign.store.reader import Campaign, Statistics
from tensorsmith.finding import Finding, State
from tensorsmith.oracles.verdict import Kind
from tensorsmith.severity import severity_of
from tensorsmith.terminal import plain_line
from tensorsmith.wording import builds_in_words, changed_in_words, clock, counted, place_in_words

_INDENT = " " * 9
_UNWRAPPED = 1000
WORST = 5  # findings, with which a longer list ends


def console(stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _UNWRAPPED
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(*lines: str, stderr: bool = False) -> None:
    print(*map(plain_line, lines), sep="\n", file=sys.stderr if stderr else sys.stdout)


def warn(text: str) -> None:
    say(f"warning: {text}", stderr=True)


def emit(fields: Mapping[str, object]) -> None:
    print(json.dumps(fields))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: bool = False) -> Table:
    grid = Table(box=None, pad_edge=False)
    for position, name in enumerate(header):
        justify = "right" if numeric and position else "left"
        grid.add_column(Text(plain_line(name)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        grid.add_row(*(Text(plain_line(cell)) for cell in row))
    return grid


def totals(status: Statistics) -> str:
    text = f"{counted(status.tests, 'test')} in {clock(status.seconds)}"
    waiting = f", {counted(status.untriaged, 'hit')} awaiting triage" if status.untriaged else ""
    return f"{text}: {counted(status.findings, 'finding')}{waiting}"


def others_in_words(others: Mapping[str, str]) -> str:
    """Back ends that gave the same are named together, and a compiler's name is given once."""
    by_answer: dict[str, list[str]] = {}
    for backend, answer in others.items():
        by_answer.setdefault(answer, []).append(backend)
    return "; ".join(f"{_joined(specs)}: {answer}" for answer, specs in by_answer.items())


def _joined(specs: list[str]) -> str:
    """Such as "tvm:default/zero,llvm=0, onnxruntime:disable"."""
    levels: dict[tuple[str, str], list[str]] = {}
    for spec in specs:
        head, comma, keys = spec.partition(",")
        name, colon, level = head.partition(":")
        levels.setdefault((name + colon, comma + keys), []).append(level)
    return ", ".join(
        name + ("/" if keys else ", ").join(its) + keys for (name, keys), its in levels.items()
    )


def finding_fields(finding: Finding, path: Path) -> dict[str, object]:
    internal = ("signatures", "outcome", "cure", "cause", "check", "dtypes")
    fields = {name: value for name, value in finding.to_json().items() if name not in internal}
    severity, reason = severity_of(finding)
    fields["needs"] = [dict(signature.needs) for signature in finding.signatures]
    fields["suspects"] = [
        {"file": each.file, "line": each.line, "function": each.function}
        for each in finding.suspects
    ]
    return fields | {"severity": severity, "severity_reason": reason, "path": str(path.resolve())}


def show_finding(finding: Finding, path: Path) -> None:
    times = "once" if finding.count == 1 else f"{finding.count:,} times"
    state = [] if finding.state == State.OPEN else [finding.state]
    facts = ", ".join([counted(finding.nodes, "node"), f"hit {times}", *finding.marks, *state])
    say(f"{finding.verdict:<8} {finding.backend}  {finding.title}  ({facts})")
    heard = (others_in_words(finding.others), builds_in_words(finding.builds))
    family = f"the same with each of {', '.join(finding.family)}" * bool(finding.family)
    severity = "{} severity: {}".format(*severity_of(finding))
    note = f"note: {finding.note}" * bool(finding.note)
    needs = finding.signatures[0].needs_in_words() if finding.signatures else ""
    for line in (
        finding.symptom,
        f"the fault is in {finding.owner}, which {finding.compiler} calls" * bool(finding.owner),
        *(
            f"suspect: {place_in_words(each.file, each.line, each.function)}"
            for each in finding.suspects[:1]
            if each.file  # or else it is the pass, which the title names
        ),
        _variants_in_words(finding),
        family,
        needs and f"it needs {needs}",
        *heard,
        f"the baseline, {finding.passes_on}, passes" * bool(finding.passes_on),
        *(f"it runs the changed {each}" for each in changed_in_words(finding.changed)[:3]),
        severity,
        note,
        _short(path / "repro.py"),
    ):
        if line:
            say(_INDENT + line)


def _variants_in_words(finding: Finding) -> str:
    if not finding.variants:
        return ""
    first, *rest = finding.variants
    return f"{counted(len(finding.variants), 'variant')}: {first.title}" + "; …" * bool(rest)


def listing_order(f: Finding) -> tuple[object, ...]:
    is_open, is_wrong = f.state == State.OPEN, f.verdict == Kind.WRONG
    rank = severity_of(f)[0].rank
    return _heading(f), not is_open, rank, f.compiler, not is_wrong, f.verdict, f.title


def show_findings(
    campaign: Campaign, as_json: bool, everything: bool = False, only_new: bool = False
) -> None:
    findings, new = campaign.read_causes(), campaign.news()
    news = {finding.id for finding in findings if not new.isdisjoint(finding.ids)}
    findings = [f for f in findings if not only_new or f.id in news]
    listed = [f for f in findings if everything or f.state in (State.OPEN, State.UNTESTABLE)]
    listed.sort(key=listing_order)
    for before, finding in zip([None, *listed], listed, strict=False):
        if as_json:
            if everything or finding.is_open:
                emit(
                    finding_fields(finding, campaign.path_of(finding)) | {"new": finding.id in news}
                )
            continue
        if (heading := _heading(finding)) != (_heading(before) if before else ""):
            say(heading, "")
        show_finding(finding, campaign.path_of(finding))
        say()
    if not as_json and (hidden := len(findings) - len(listed)):
        say(f"{hidden} fixed, ignored, known or inherited; `findings --all` lists them", "")
    if not as_json and len(listed) > WORST:
        _show_the_worst([finding for finding in listed if finding.is_open])


def _show_the_worst(findings: Sequence[Finding]) -> None:
    """The start of a long list has scrolled away by its end. They come in `listing_order`."""
    if not findings:
        return
    severities = [severity_of(finding)[0] for finding in findings]
    counts = ", ".join(f"{count:,} {name}" for name, count in Counter(severities).items())
    say(f"The worst of {counted(len(findings), 'open finding')} ({counts}):")
    for finding, severity in zip(findings[:WORST], severities, strict=False):
        kind = f"{severity:<6}  {finding.verdict:<5}"
        say(f"  {finding.id}  {kind}  {finding.owner or finding.compiler}  {finding.title}")
    say()


def _heading(finding: Finding) -> str:
    if finding.is_apart:
        return "Listed apart, and not held against the compiler:"
    if finding.state == State.UNTESTABLE:
        return "Listed apart, because the baseline cannot run them:"
    return ""


def _short(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)
