"""Writes docs/bugs.md from the `about.toml` and `expected.toml` of each case in regressions/."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("bugs.md")
SUITE = PAGE.parents[1] / "regressions"
HEADINGS = {
    "onnxruntime": "ONNX Runtime",
    "tvm": "TVM",
    "torch": "torch",
    "openvino": "OpenVINO",
    "iree": "IREE",
    **{name: name for name in ("onnxscript", "onnxslim", "onnxsim")},
}
FIXED = {"fixed": "Fixed since ONNX Runtime 1.20.1", "fixed-torch": "Fixed since torch 2.13.0"}
SEVERITIES, VERDICTS = ("high", "medium", "low"), ("wrong", "crash", "hang", "error")
INTRODUCTION = """# Bugs found

<!-- Written by docs/list_bugs.py. -->

Campaigns with no corpus found these, on the CPU. Findings with one root cause share a line.
**The root causes and their descriptions are model-labelled**, from the reduced programs, the
messages and the specifications. We have filed none. Some are known upstream, and those that we
came upon there are linked; most were not searched for. The compilers were fuzzed for different
lengths of time, so the counts do not rank them.

Each line links to a script that needs only the compiler, onnx and numpy, and exits 1 while the bug
is there. Beside it is the case in the [regression suite](regress.md). The lists are sorted by
[severity](severity.md).
"""
Bug = dict[str, Any]


def bugs_in(group: str) -> list[Bug]:
    bugs = []
    for folder in sorted((SUITE / group).iterdir()):
        about, expected = (_read(folder / f"{name}.toml") for name in ("about", "expected"))
        bugs.append({**expected["test"][0], **about, "folder": f"{group}/{folder.name}"})
    return sorted(bugs, key=_place)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def _place(bug: Bug) -> tuple[int, int, str]:
    return SEVERITIES.index(bug["severity"]), VERDICTS.index(bug["verdict"]), bug["culprit"].lower()


def _counts(name: str, bugs: list[Bug]) -> str:
    kinds = Counter(bug["verdict"] for bug in bugs)
    numbers = len(bugs), kinds["wrong"], kinds["crash"] + kinds["hang"], kinds["error"]
    return f"| {name} | {' | '.join(map(str, numbers))} |"


def _row(bug: Bug) -> str:
    words = bug["description"].replace("|", "\\|")
    link = f"[{words}](../regressions/{bug['folder']}/repro.py)"
    upstream = f" ([upstream]({bug['upstream']}))" if "upstream" in bug else ""
    return f"| {bug['severity']} | {bug['culprit']} | {bug['verdict']} | {link}{upstream} |"


def page() -> str:
    live = {name: bugs_in(group) for group, name in HEADINGS.items()}
    sections = {f"{name} {its[0]['version'].split('+')[0]}": its for name, its in live.items()}
    lines = [INTRODUCTION, "| compiler | bugs | wrong results | crashes and hangs | errors |"]
    lines += ["| --- " * 5 + "|", *(_counts(*pair) for pair in sections.items())]
    lines += [_counts("**the current releases**", [bug for its in live.values() for bug in its])]
    for group, heading in FIXED.items():
        sections[heading] = bugs_in(group)
        lines += [_counts(heading, sections[heading])]
    for heading, bugs in sections.items():
        lines += ["", f"## {heading}", "", "| severity | culprit | verdict | bug |"]
        lines += ["| --- " * 4 + "|", *map(_row, bugs)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
