"""Causes for the same CPU time: of this code, of an earlier checkout, and of random graphs."""

from dataclasses import replace
from pathlib import Path

from benchmarks.bugs import BLIND
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.timed_campaign import HERE, campaign_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.variants import by_cause

SEEDS = {"onnxruntime": 3, "onnxscript": 1, "tvm": 1}
SECONDS, TRIAGE_S = 180, 30


def causes_in(folder: Path, workers: Workers) -> list[Finding]:
    """One finding for each, by today's oracle and triage."""
    known: dict[str, Finding] = {}
    with Campaign(folder) as campaign:
        stored = [(each, campaign.case_of(each)) for each in campaign.read_findings()]
    for finding, program in sorted(stored, key=lambda each: not each[0].cause):
        if not (program and finding.is_open):
            continue
        result = finding.check.replay(Trial(program, workers), finding.spec)
        if not result.verdict.kind.is_finding:
            continue
        if not finding.cause:
            finding = triage(result, Tester(workers, (), Budget(TRIAGE_S)), known.values()).finding
        known[finding.id] = finding
    return [first for first, *_ in by_cause(known.values()) if first.is_open]


def _count(setting: Setting, compiler: str, arm: str, workers: Workers) -> int:
    folder = setting.folder / f"{compiler}-{arm}-{setting.seed}"
    if not (listed := folder.with_name(f"{folder.name}.causes")).exists():
        flags = f"--backend={compiler}", f"--seed={setting.seed}", *BLIND * (arm == "random")
        checkout = setting.earlier.resolve() if setting.earlier and arm == "earlier" else HERE
        campaign_of(setting.scaled(SECONDS), folder, *flags, checkout=checkout)
        listed.write_text("".join(f"{f.verdict} {f.title}\n" for f in causes_in(folder, workers)))
    return len(listed.read_text().splitlines())


def gain(setting: Setting) -> Figures:
    """Campaigns of three CPU-minutes with one job, an empty cache and no corpus: three seeds on
    ONNX Runtime, and one on onnxscript and TVM. The baselines are the checkout that `--earlier`
    names, and `--format onnx --strategies random --no-feedback`. Today's code judges each finding
    again, triages it if it has not yet, and groups them into causes. They are not read. A campaign
    that is in `--keep DIR` already is not run again."""
    arms = {"today": "", "earlier": "earlier: ", "random": "random graphs: "}
    arms = {arm: label for arm, label in arms.items() if setting.earlier or arm != "earlier"}
    for compiler in (each for each in SEEDS if not setting.only or each in setting.only):
        seeded = [replace(setting, seed=setting.seed + n) for n in range(SEEDS[compiler])]
        with Workers() as workers:
            counts = [[_count(each, compiler, arm, workers) for each in seeded] for arm in arms]
        own, *others = (
            f"{label}{sum(its)}" + f" ({', '.join(map(str, its))})" * (len(its) > 1)
            for label, its in zip(arms.values(), counts, strict=True)
        )
        yield Figure(f"causes on {compiler}", own, "; ".join(others))
