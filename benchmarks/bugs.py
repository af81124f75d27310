"""The measure itself: distinct findings against CPU time."""

from benchmarks.command import fuzz, metered, run, status
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.spec import BUILT_IN

BLIND = ("--format=onnx", "--strategies=random", "--no-feedback")


def bugs(setting: Setting) -> Figures:
    """Ten minutes on each compiler, with one job, no corpus and triage on. The baseline is the same
    with plain random ONNX graphs: `--format onnx --strategies random --no-feedback`. Findings are
    counted as the campaign merged them, unread. The CPU time is that of all its processes. The
    baseline runs second, and so has the first's answers on what the build supports."""
    for compiler in BUILT_IN:
        ours, blind = (_yield_of(setting, compiler, *flags) for flags in ((), BLIND))
        yield Figure(compiler, ours, f"random graphs: {blind}")


def _yield_of(setting: Setting, compiler: str, *flags: str) -> str:
    with metered() as cost:
        campaign = fuzz(setting, compiler, 600, *flags)
    findings, tests = len(run("findings", campaign)), status(campaign)["tests"]
    return f"{findings} in {tests:,} tests, {cost.cpu_s / 60:.1f} CPU-minutes"
