"""How much of an optimiser a campaign reaches, and what it finds there."""

from pathlib import Path

from benchmarks.bugs import FLAGS, harvest
from benchmarks.command import USUAL_S, fuzz, run, status, usual_campaign
from benchmarks.figure import Figure, Figures, Setting


def passes(setting: Setting) -> Figures:
    """The transformers of ONNX Runtime that changed a graph, in the campaigns of `bugs`."""
    usual, random = (status(harvest(setting, "onnxruntime", kind).merged) for kind in FLAGS)
    total = len(usual["rewrites"]) + len(usual["passes_not_reached"]["onnxruntime"])
    aimed, blind = (len(counts["rewrites"]) for counts in (usual, random))
    yield Figure(f"transformers, of {total}", str(aimed), f"random graphs: {blind}")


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
