"""Whether a finding's suspects hold the planted fault."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.command import run
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.planted.overlay import COMPILERS, Planted, overlay, planted_in

FIRST_FEW = 5


class Placed(NamedTuple):
    fault: Planted
    suspects: Sequence[Mapping[str, Any]]

    @property
    def has_the_file_first(self) -> bool:
        return [each["file"] for each in self.suspects[:1]] == [self.fault.file]

    @property
    def has_the_function(self) -> bool:
        named = [(each["file"], each["function"]) for each in self.suspects[:FIRST_FEW]]
        return (self.fault.file, self.fault.function) in named


def placings(what: str, placed: Sequence[Placed]) -> Iterator[Figure]:
    for words, hits in {
        "its file is first": [each.has_the_file_first for each in placed],
        f"its function is in the first {FIRST_FEW}": [each.has_the_function for each in placed],
    }.items():
        missed = ", ".join(p.fault.name for p, hit in zip(placed, hits, strict=True) if not hit)
        result = f"{sum(hits)} of {len(hits)}" + f"; not {missed}" * bool(missed)
        yield Figure(f"{what}: {words}", result)


def _reduced(fault: Planted, setting: Setting) -> Placed:
    folder = setting.new_folder(fault.name.replace(" ", "-"))
    build = f"{fault.compiler},env.PYTHONPATH={overlay(setting.folder / 'overlay', [fault])}"
    try:
        (finding,) = run(
            "reduce", fault.write_program(folder), f"--backend={build}", "--out", folder / "out"
        )
    except RuntimeError as error:  # such as a refusal, which only a baseline makes a finding
        print(error, file=sys.stderr)
        return Placed(fault, ())
    return Placed(fault, finding["suspects"])


def suspects(setting: Setting) -> Figures:
    """Each fault of `regressions` is planted alone, and its program goes to `reduce`, with no
    baseline and no diff. A case that `reduce` does not take counts as a miss. Most of those faults
    raise an error, whose stack helps, so a second list has faults that give only wrong results.
    The ranking was tuned with both lists in view."""
    for what, lists in {"drawn": COMPILERS, "silent": ("silent",)}.items():
        faults = [fault for name in lists for fault in planted_in(name)]
        chosen = (f for f in faults if not setting.only or f.compiler in setting.only)
        yield from placings(what, [_reduced(fault, setting) for fault in chosen])
