"""How many planted regressions a short campaign finds."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from statistics import median
from typing import TypeVar

import psutil

from benchmarks.command import repro_status, started
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.planted.overlay import Planted, overlay, planted_in
from benchmarks.timed_campaign import ENDLESS, run_for, stopped
from tensorsmith.backends.cache import cache_folder
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.feedback.messages import Strategy

T = TypeVar("T")
CPU_S = {"onnxscript": 60, "onnxslim": 60, "tvm": 300, "torch": 300}  # for each fault
AIMED = ("--changed",)
UNAIMED = (f"--strategies={','.join(name for name in Strategy if name != Strategy.CHANGE)}",)
WITH_A_BASELINE = ("onnxscript", "onnxslim")  # on the others, each miss costs five minutes
HARMLESS, HARMLESS_SHARE = 2, 1 / 3  # changes to each compiler, and their share of a fault's time


@dataclass(frozen=True)
class Hunt:
    """One campaign on one planted fault."""

    fault: Planted
    cpu_s: float | None  # until its first finding
    findings: int = 0
    strays: int = 0  # that the release fails on too, or that the planted build passes


@dataclass(frozen=True)
class Lane:
    """A core's own overlay and cache. The cache is warm, and its index is empty."""

    setting: Setting
    compiler: str
    folder: Path

    def build(self, fault: Planted) -> str:
        return f"{self.compiler},env.PYTHONPATH={overlay(self.folder / 'overlay', [fault])}"

    def fuzz(self, build: str, out: Path, *flags: str) -> psutil.Popen:
        shutil.rmtree(cache := self.folder / "cache", ignore_errors=True)
        cache.mkdir(parents=True)
        for name in ("checksums", "probes", "torch"):
            (cache_folder() / name).mkdir(parents=True, exist_ok=True)
            (cache / name).symlink_to(cache_folder() / name)
        builds = f"--backend={build}", f"--baseline={self.compiler}"
        common = *ENDLESS, f"--seed={self.setting.seed}", f"--out={out}"
        with out.with_suffix(".log").open("w") as log:
            environment = os.environ | {"TENSORSMITH_CACHE": str(cache)}
            return started(
                "fuzz", *builds, *common, *flags, env=environment, stdout=log, stderr=log
            )

    def harmless(self, fault: Planted) -> int:
        """The exit status, when the fault's place is only written in another way."""
        build = self.build(replace(fault, new=f"[{fault.old}][0]"))
        out = self.setting.new_folder(f"{self.compiler}-harmless")
        campaign = self.fuzz(build, out, *AIMED)
        run_for(HARMLESS_SHARE * self.setting.scaled(CPU_S[self.compiler]), campaign)
        return stopped(campaign)

    def hunt(self, fault: Planted, flags: Sequence[str]) -> Hunt:
        build, limit = self.build(fault), self.setting.scaled(CPU_S[self.compiler])
        out = self.setting.new_folder(fault.name.replace(" ", "-"))
        campaign = self.fuzz(build, out, *flags)
        spent = run_for(limit, campaign, partial(_open_findings, out))
        found = _open_findings(out)
        stopped(campaign)
        strays = sum(_is_a_stray(path, self.folder / "overlay") for path in found)
        print(f"{fault.name} {flags[0][:9]}: {len(found)} in {spent:.0f} s", file=sys.stderr)
        return Hunt(fault, spent if len(found) > strays else None, len(found), strays)


def _open_findings(out: Path) -> list[Path]:
    if not is_campaign(out):
        return []
    with Campaign(out) as campaign:
        return [campaign.path_of(each) for each in campaign.read_findings() if each.is_open]


def _is_a_stray(finding: Path, planted: Path) -> bool:
    """By its own repro, which runs with no probes and no tensorsmith."""
    return bool(repro_status(finding)) or not repro_status(finding, PYTHONPATH=str(planted))


def _on_lanes(
    lanes: Sequence[Lane], work: Callable[[Lane, Planted], T], faults: Sequence[Planted]
) -> list[T]:
    free = SimpleQueue[Lane]()
    for lane in lanes:
        free.put(lane)

    def on_a_free_one(fault: Planted) -> T:
        try:
            return work(lane := free.get(), fault)
        finally:
            free.put(lane)

    with ThreadPoolExecutor(len(lanes)) as pool:
        return list(pool.map(on_a_free_one, faults))


def _in_words(hunts: Sequence[Hunt]) -> str:
    times = [hunt.cpu_s for hunt in hunts if hunt.cpu_s is not None]
    typical = f", in a median of {median(times):.0f} CPU-s" if times else ""
    missed = ", ".join(hunt.fault.name for hunt in hunts if hunt.cpu_s is None)
    return f"{len(times)} of {len(hunts)}{typical}" + f"; not {missed}" * bool(missed)


def regressions(setting: Setting) -> Figures:
    """One-line faults are planted in an overlay of the release, one at a time. Their places were
    drawn at random by `benchmarks/planted/draw.py`. In the order of that draw, each was kept if a
    program could be written that it breaks, and a trivial program still compiles. No campaign sees
    those programs.

    Each gets `fuzz --baseline --changed` with one job, no corpus and an empty index. It is found if
    a finding is written in time, start-up and reduction included, whose repro fails with the fault
    and passes without. The baseline is the same gate without the strategy `change`. A harmless
    change writes a fault's place in another way, and is fuzzed for a third of the time.
    """
    for compiler, seconds in CPU_S.items():
        if setting.only and compiler not in setting.only:
            continue
        faults, cores = planted_in(compiler), len(os.sched_getaffinity(0))
        lanes = [Lane(setting, compiler, setting.folder / f"lane-{n}") for n in range(cores)]
        statuses = _on_lanes(lanes, Lane.harmless, faults[-HARMLESS:])
        aimed, unaimed = _on_lanes(lanes, partial(Lane.hunt, flags=AIMED), faults), ""
        if compiler in WITH_A_BASELINE:
            unaimed = _in_words(_on_lanes(lanes, partial(Lane.hunt, flags=UNAIMED), faults))
        yield Figure(
            f"{compiler}: found in {setting.scaled(seconds)} CPU-s", _in_words(aimed), unaimed
        )
        findings, strays = (sum(getattr(h, key) for h in aimed) for key in ("findings", "strays"))
        yield Figure(
            f"{compiler}: findings that are the fault", f"{findings - strays} of {findings}"
        )
        yield Figure(f"{compiler}: exit status of harmless changes", ", ".join(map(str, statuses)))
