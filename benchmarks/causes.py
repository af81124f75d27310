"""Whether a campaign gives one finding for each planted fault."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.command import run
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.planted.overlay import COMPILERS, Planted, overlay, planted_in
from benchmarks.suspects import Placed, placings

SECONDS = {"onnxscript": 90, "onnxslim": 90, "tvm": 120, "torch": 300}
FAILURES = ("wrong", "error", "crash", "hang")


def _campaign(faults: Sequence[Planted], seed: int, setting: Setting) -> Path:
    compiler, corpus = faults[0].compiler, setting.new_folder("programs")
    for number, fault in enumerate(faults):
        (folder := corpus / str(number)).mkdir()
        fault.write_program(folder)
    build = f"{compiler},env.PYTHONPATH={overlay(setting.folder / f'all-{compiler}', faults)}"
    out, seconds = setting.new_folder(f"{compiler}-{seed}"), setting.scaled(SECONDS[compiler])
    flags = f"--corpus={corpus}", f"--time={seconds}", "--jobs=1"
    run("fuzz", f"--backend={build}", *flags, f"--seed={seed}", f"--out={out}")
    return out


def _failures(campaign: Path, build: str) -> set[tuple[str, str]]:
    """Ids, each with its error or its verdict."""
    tests = (t for t in run("check", campaign, f"--backend={build}") if t["verdict"] in FAILURES)
    return {(t["id"], t["title"][:60] if t["verdict"] == "error" else t["verdict"]) for t in tests}


def faults_of(campaign: Path, faults: Sequence[Planted], folder: Path) -> dict[str, set[Planted]]:
    """For each finding and variant: the faults with which it fails as the release does not."""
    compiler, found = faults[0].compiler, defaultdict[str, set[Planted]](set)
    old = _failures(campaign, compiler)
    for fault in faults:
        build = f"{compiler},env.PYTHONPATH={overlay(folder / 'overlay', [fault])}"
        for id_, _ in _failures(campaign, build) - old:
            found[id_].add(fault)
    return found


class Tally:
    def __init__(self) -> None:
        self.findings, self.forms, self.mixed = Counter[Planted](), 0, 0
        self.placed: list[Placed] = []

    def add(self, finding: Mapping[str, Any], faults: Mapping[str, set[Planted]]) -> None:
        ids = [finding["id"], *(variant["id"] for variant in finding["variants"])]
        if not (theirs := [faults[id_] for id_ in ids if id_ in faults]):
            return
        shared = set.intersection(*theirs)
        self.forms += len(theirs)
        self.mixed += not shared or len(theirs) < len(ids)
        fault = min(shared or theirs[0], key=lambda each: (self.findings[each], each.name))
        self.findings[fault] += 1
        self.placed.append(Placed(fault, finding["suspects"]))

    def figures(self, what: str, planted: Sequence[Planted]) -> Figures:
        count, found = self.findings.total(), len(self.findings)
        split = ", ".join(f"{fault.name}: {n}" for fault, n in self.findings.items() if n > 1)
        yield Figure(
            f"{what}: findings for each fault that has one",
            f"{count / found:.2f} ({count} for {found} of {len(planted)})"
            + f"; {split}" * bool(split),
            f"by ids alone: {self.forms / found:.2f}",
        )
        yield Figure(f"{what}: findings that hold two causes", str(self.mixed))
        missing = ", ".join(fault.name for fault in planted if fault not in self.findings)
        yield Figure(f"{what}: faults with no finding", missing or "none")


def causes(setting: Setting) -> Figures:
    """All of a compiler's faults from `suspects` are planted together. Two campaigns with no
    baseline and different seeds have those faults' programs as their corpus, and are then merged.
    Each finding and each variant is replayed with every fault alone, and on the release. A finding
    holds two causes if no one fault explains all its variants. The release's own bugs do not
    count, unless one shares a finding with a planted fault."""
    alone, merged, planted = Tally(), Tally(), list[Planted]()
    for compiler in (each for each in COMPILERS if not setting.only or each in setting.only):
        silent = (fault for fault in planted_in("silent") if fault.compiler == compiler)
        planted += (faults := [*planted_in(compiler), *silent])
        first, second = (_campaign(faults, setting.seed + n, setting) for n in range(2))
        run("merge", first, second, "--out", both := setting.new_folder(f"{compiler}-merged"))
        its_faults = faults_of(both, faults, setting.folder)
        for tally, campaign in ((alone, first), (merged, both)):
            for finding in run("findings", campaign):
                tally.add(finding, its_faults)
    yield from alone.figures("one campaign", planted)
    yield from merged.figures("two, merged", planted)
    yield from placings("a merged finding's fault", merged.placed)
