"""How much of an optimiser a campaign reaches, and what it finds there."""

from pathlib import Path

from benchmarks.command import USUAL_S, fuzz, run, status, usual_campaign
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.known import known_bugs
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.tester import Budget, Tester


def passes(setting: Setting) -> Figures:
    """Five minutes on ONNX Runtime with one job and no corpus; the baseline adds
    `--strategies random --no-feedback`. A known bug is found again only if a campaign would file
    it as that finding. The known bugs are those of `tests/cases`, which shaped our patterns."""
    known, rows = _triaged("onnxruntime"), []
    blind = fuzz(setting, "onnxruntime", USUAL_S, "--strategies=random", "--no-feedback")
    for folder in (usual_campaign(setting), blind):
        counts = status(folder)
        with Campaign(folder) as campaign:
            findings = [finding for finding in campaign.read_findings() if finding.is_open]
        again = sum(any(map(Identity([bug.id, *bug.aliases]).names, findings)) for bug in known)
        refused = f"{counts['verdicts'].get('unsupported', 0)} of {counts['tests']:,}"
        rows.append((len(counts["rewrites"]), len(findings), again, refused))
        total = len(counts["rewrites"]) + len(counts["passes_not_reached"]["onnxruntime"])
    names = (
        f"transformers that changed a graph, of {total}",
        "findings",
        f"known bugs found again, of {len(known)}",
        "`unsupported` tests",
    )
    for name, aimed, random in zip(names, *rows, strict=True):
        yield Figure(name, str(aimed), f"random graphs: {random}")


def _triaged(compiler: str) -> list[Finding]:
    with Workers() as workers:
        bugs = (bug for bug in known_bugs(compiler) if bug.is_sure)
        results = (NUMERIC.search(Trial(read_case(bug.folder), workers), bug.spec) for bug in bugs)
        return [triage(hit, Tester(workers, (), Budget(60)), ()).finding for hit in results]


def focus(setting: Setting) -> Figures:
    """45 s of `--focus examples/gelu.onnxtxt` on ONNX Runtime."""
    example = Path(__file__).parents[1] / "examples" / "gelu.onnxtxt"
    (counts,) = status(fuzz(setting, "onnxruntime", 45, f"--focus={example}"))["focus"].values()
    usual = status(usual_campaign(setting))
    fired = sum(count for name, count in usual["rewrites"].items() if name.startswith("GeluFusion"))
    share, baseline = counts["fired"] / counts["tests"], fired / usual["tests"]
    yield Figure("tests that fire its fusion", f"{share:.0%}", f"with no focus: {baseline:.1%}")


def slowdowns(setting: Setting) -> Figures:
    """Five minutes of `--timing` on ONNX Runtime."""
    findings = run("findings", fuzz(setting, "onnxruntime", USUAL_S, "--timing"))
    slow = [finding["culprit"] for finding in findings if finding["verdict"] == "slow"]
    yield Figure("`slow` findings", f"{len(slow)}, with {len(set(slow))} culprits")
