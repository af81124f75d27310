"""The measure itself: the causes that a CPU-hour finds."""

from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.command import run, status
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.timed_campaign import campaign_of
from tensorsmith.backends.spec import BUILT_IN

FLAGS = {"usual": (), "random": ("--format=onnx", "--strategies=random", "--no-feedback")}
SEEDS, SECONDS = 3, 150  # on eight compilers, an hour
SAMPLE = 60


class Harvest(NamedTuple):
    """One compiler's campaigns, which differ in their seeds."""

    campaigns: list[Path]
    merged: Path
    causes: list[Path]  # their folders in `merged`

    def in_words(self, seconds: float) -> str:
        each = ", ".join(str(len(run("findings", campaign))) for campaign in self.campaigns)
        rate = status(self.merged)["tests"] / (seconds * len(self.campaigns))
        return f"{len(self.causes)} ({each}); {rate:.3g} tests a CPU-second"


def harvest(setting: Setting, compiler: str, kind: str = "usual") -> Harvest:
    (folder := setting.folder / f"{compiler}-{kind}").mkdir(exist_ok=True)
    seconds, flags = setting.scaled(SECONDS), (f"--backend={compiler}", *FLAGS[kind])
    campaigns = [
        campaign_of(seconds, folder / str(seed), *flags, f"--seed={seed}", cache=folder / "cache")
        for seed in range(setting.seed, setting.seed + SEEDS)
    ]
    run("merge", *campaigns, "--out", merged := folder / "merged")
    return Harvest(campaigns, merged, [Path(each["path"]) for each in run("findings", merged)])


def drawn(causes: list[Path], setting: Setting) -> list[Path]:
    return sorted(Random(setting.seed).sample(sorted(causes), min(SAMPLE, len(causes))))


def bugs(setting: Setting) -> Figures:
    """Each compiler gets three campaigns of 150 CPU-seconds, which is one CPU-hour in all. They
    have different seeds, one job, no corpus, and a cache that starts empty. Start-up and triage
    count. The figure is the number of causes after `merge`, with each campaign's in brackets. The
    baseline adds `--format onnx --strategies random --no-feedback`. `--keep DIR` gets `sample.txt`,
    with 60 of the causes drawn at random, and a campaign that is there already is not run again."""
    causes, blind, seconds = list[Path](), 0, setting.scaled(SECONDS)
    for compiler in setting.only or BUILT_IN:
        usual, random = (harvest(setting, compiler, kind) for kind in FLAGS)
        causes, blind = causes + usual.causes, blind + len(random.causes)
        yield Figure(compiler, usual.in_words(seconds), random.in_words(seconds))
    sample = "".join(f"{path}\n" for path in drawn(causes, setting))
    (setting.folder / "sample.txt").write_text(sample)
    yield Figure("all", str(len(causes)), str(blind))
