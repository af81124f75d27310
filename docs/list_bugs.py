"""Writes docs/bugs.md, and the README's count, from each case's `about.toml` in regressions/."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("bugs.md")
ROOT = PAGE.parents[1]
README, SUITE = ROOT / "README.md", ROOT / "regressions"
# By a folder of the suite, or an `owner`: the project's name, and its package.
PROJECTS = {
    "onnxruntime": ("ONNX Runtime", "onnxruntime"),
    "tvm": ("TVM", "apache-tvm"),
    "torch": ("torch", "torch"),
    "openvino": ("OpenVINO", "openvino"),
    "iree": ("IREE", "iree-base-compiler"),
    **{name: (name, name) for name in ("onnxscript", "onnxslim", "onnxsim", "onnx", "onnx-ir")},
}
# By a folder: its project, and the release on which its cases were found.
FIXED = {"fixed": ("onnxruntime", "1.20.1"), "fixed-torch": ("torch", "2.13.0")}
PINS = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE))
SEVERITIES, VERDICTS = ("high", "medium", "low"), ("wrong", "crash", "hang", "error")
INTRODUCTION = """# Bugs found

<!-- Written by docs/list_bugs.py. -->

Campaigns with no corpus found these, on the CPU. The page counts causes: cases that one fix should
cure share a line, and a fault in a library that a compiler calls is counted under that library.
**The causes, their descriptions and the corners are model-labelled**, from the reduced programs,
the messages and the specifications, so some duplicates may remain. The compilers were fuzzed for
different lengths of time, so the counts do not rank them.

- A **live** cause fails on the release that is named, which `constraints.txt` pins.
  `make regress` checks that.
- A **corner** is live too, but needs [what real models seldom have](severity.md#corners), or a
  pass that is off by default. Some were marked from reading the case, so `reduce` may rank
  them higher.
- A **fixed** cause fails on an earlier release and passes on this one. That is the only
  confirmation that is not our own.

We have filed none. Where we came upon a cause upstream, it is linked; most were not searched for.
Each line links to a script that needs only the compiler, onnx and numpy, and exits 1 while the bug
is there. Beside it is the case in the [regression suite](regress.md). The lists are sorted by
[severity](severity.md).
"""


class Standing(Enum):
    ORDINARY = auto()
    CORNER = auto()
    FIXED = auto()
    UNCOUNTED = auto()


@dataclass(frozen=True)
class ListedBug:
    """A case of the suite. The fields from `culprit` on are the keys of its `about.toml`."""

    group: str
    name: str
    test: dict[str, Any]
    culprit: str
    description: str
    severity: str
    verdict: str = ""  # on the release that had the bug, if that is not the one in its test
    upstream: str = ""
    corner: str = ""  # what it needs
    owner: str = ""  # the library that is at fault
    same_as: str = ""  # the case beside it that stands for their cause
    uncounted: str = ""  # why it is no bug, or no confirmed fix

    @property
    def project(self) -> str:
        return self.owner or (FIXED[self.group][0] if self.group in FIXED else self.group)

    @property
    def failure(self) -> str:
        return self.verdict or self.test["verdict"]

    @property
    def standing(self) -> Standing:
        if self.uncounted:
            return Standing.UNCOUNTED
        if self.group in FIXED:
            return Standing.FIXED
        return Standing.CORNER if self.corner else Standing.ORDINARY

    def link(self, words: str) -> str:
        return f"[{words}](../regressions/{self.group}/{self.name}/repro.py)"


Cause = Sequence[ListedBug]  # the first stands for all


def cases() -> Iterator[ListedBug]:
    for path in sorted(SUITE.glob("*/*/expected.toml")):
        about, expected = (
            tomllib.loads(each.read_text("utf-8")) for each in (path.with_name("about.toml"), path)
        )
        yield ListedBug(*path.parts[-3:-1], expected["test"][0], **about)


def causes() -> list[Cause]:
    """The worst first. Raises KeyError if a `same_as` names no case that stands for a cause."""
    bugs = sorted(cases(), key=_place)
    found = {(bug.group, bug.name): [bug] for bug in bugs if not bug.same_as}
    for bug in bugs:
        if bug.same_as:
            found[bug.group, bug.same_as].append(bug)
    return list(found.values())


def _place(bug: ListedBug) -> tuple[int, int, str]:
    return SEVERITIES.index(bug.severity), VERDICTS.index(bug.failure), bug.culprit.lower()


def _release(project: str) -> str:
    name, package = PROJECTS[project]
    return f"{name} {PINS[package]}"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = ([str(cell).replace("|", "\\|") for cell in row] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells)]


def _counts(name: str, its: Sequence[Cause]) -> tuple[object, ...]:
    live = [bug for bug, *_ in its if bug.standing in (Standing.ORDINARY, Standing.CORNER)]
    kinds, standings = Counter(bug.failure for bug in live), Counter(c[0].standing for c in its)
    failures = kinds["wrong"], kinds["crash"] + kinds["hang"], kinds["error"]
    return name, len(live), *failures, standings[Standing.CORNER], standings[Standing.FIXED] or ""


def _words(cause: Cause) -> str:
    first, *others = cause
    words = first.link(first.description)
    words += "".join(f"; also {bug.link(f'`{bug.name}`')}" for bug in others)
    links = dict.fromkeys(bug.upstream for bug in cause if bug.upstream)
    return words + "".join(f" ([upstream]({link}))" for link in links)


def _list(heading: str, its: Sequence[Cause]) -> list[str]:
    has_corners = any(cause[0].corner for cause in its)
    head = ["severity", "culprit", "verdict", "bug", *["it needs"] * has_corners]
    rows = ((c[0].severity, c[0].culprit, c[0].failure, _words(c), c[0].corner) for c in its)
    return ["", heading, "", *_table(head, (row[: len(head)] for row in rows))] if its else []


def page() -> str:
    every = causes()

    def of(project: str, *standings: Standing) -> list[Cause]:
        return [c for c in every if c[0].project == project and c[0].standing in standings]

    failures = ["wrong results", "crashes and hangs", "errors"]
    head = ["release", "live", *failures, "corners among the live", "fixed"]
    counts = [_counts(_release(project), of(project, *Standing)) for project in PROJECTS]
    lines = [INTRODUCTION, *_table(head, [*counts, _counts("**all**", every)])]
    for heading, standing in (("## Live", Standing.ORDINARY), ("## Corners", Standing.CORNER)):
        lines += ["", heading]
        for project in PROJECTS:
            lines += _list(f"### {_release(project)}", of(project, standing))
    lines += ["", "## Fixed upstream"]
    for project, version in FIXED.values():
        lines += _list(f"### Since {PROJECTS[project][0]} {version}", of(project, Standing.FIXED))
    rest = [cause for project in PROJECTS for cause in of(project, Standing.UNCOUNTED)]
    rows = ((PROJECTS[c[0].project][0], _words(c), c[0].uncounted) for c in rest)
    lines += ["", "## Not counted", "", *_table(["project", "case", "why"], rows)]
    return "\n".join(lines) + "\n"


def readme() -> str:
    _, live, *_, corners, fixed = _counts("", causes())
    sentence = (
        f"It has found [{live} bugs](docs/bugs.md) that are live in the newest releases, {corners} "
        f"of them in corners that real models seldom reach. Upstream has fixed another {fixed}. "
        "The counts are of causes, and are model-labelled."
    )
    (old,) = re.findall(r"^It has found .*", text := README.read_text("utf-8"), re.MULTILINE)
    return text.replace(old, sentence)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
    README.write_text(readme(), "utf-8")
