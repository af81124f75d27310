"""The measure itself: distinct findings against CPU time."""

from benchmarks.command import fuzz, run, status
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.spec import BUILT_IN

BLIND = ("--format=onnx", "--strategies=random", "--no-feedback")


def bugs(setting: Setting) -> Figures:
    """Ten minutes on each compiler, with one job, no corpus and triage on. The baseline is the same
    with plain random ONNX graphs: `--format onnx --strategies random --no-feedback`. Findings are
    counted as the campaign merged them, unread."""
    for compiler in BUILT_IN:
        ours, blind = (_yield_of(setting, compiler, *flags) for flags in ((), BLIND))
        yield Figure(compiler, ours, f"random graphs: {blind}")


def _yield_of(setting: Setting, compiler: str, *flags: str) -> str:
    counts = status(campaign := fuzz(setting, compiler, 600, *flags))
    minutes = sum(counts[f"{part}_cpu_s"] for part in ("compiler", "own", "coordinator")) / 60
    findings = len(run("findings", campaign))
    return f"{findings} findings, {counts['tests']:,} tests, {minutes:.1f} CPU-minutes"
