"""The project's suite, reduced again: how long its repros are, and whether its bugs stay apart."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure, Figures, Setting
from benchmarks.repros import shows_its_bug
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import BUILT_IN
from tensorsmith.execute.cases import read_program
from tensorsmith.finding import Finding
from tensorsmith.regress.suite import Suite
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.standalone.reduction import Reduction

SUITE = Path(__file__).parents[1] / "regressions"


def reduced_again(compiler: str, folder: Path, every: int = 1) -> Iterator[tuple[Path, Finding]]:
    """Each finding goes into a folder of its case's name."""
    entries = [entry for entry in Suite(SUITE).entries() if entry.folder.parent.name == compiler]
    with Workers() as workers:
        for entry in entries[::every]:
            out, spec = folder / entry.folder.name, entry.records[0].backend
            yield out, Reduction(read_program(entry.folder), spec, out, workers).run()[0]


def suite_repros(setting: Setting) -> Figures:
    """Each case in `regressions/` is given to `reduce`, and its repro is run. Two cases are merged
    if a campaign would file them as one finding."""
    for compiler in BUILT_IN:
        lines, shown, merged, findings = [], 0, [], dict[str, Finding]()
        every = max(1, round(1 / setting.scale))
        for out, finding in reduced_again(compiler, setting.new_folder(compiler), every):
            script = out / "repro.py"
            lines.append(len(script.read_text().splitlines()))
            shown += shows_its_bug(script)
            identity = Identity([finding.id, *finding.aliases])
            merged += [
                f"{name} and {out.name}" for name, f in findings.items() if identity.names(f)
            ]
            findings[out.name] = finding
        yield Figure(f"{compiler}: median lines", f"{statistics.median(lines):g}")
        yield Figure("repros that show their bug", f"{shown} of {len(lines)}")
        yield Figure("cases that are merged", "; ".join(merged) or "none")
