"""What sharing a GPU costs a campaign, measured without one."""

from benchmarks.command import fuzz, status
from benchmarks.figure import FAULTY, Figure, Figures, Setting


def gpu_sharing(setting: Setting) -> Figures:
    """A back end starts in 3 s, compiles in 0.3 s and fails at run time on a tenth of all graphs.
    It waits and does not compute, so four jobs fit on any machine. It is fuzzed for a minute with
    `device=cuda`, which it only pretends to have, and for a minute without."""
    flags = ("--jobs=4", "--no-reduce", "--ops=Abs,Add,Mul,Neg,Relu,Sub", "--dtypes=float32")
    on_a_gpu, on_the_cpu = (
        status(fuzz(setting, f"{FAULTY / 'slow_gpu.py'}{keys}", 60, *flags))["tests"]
        for keys in (",device=cuda", "")
    )
    share = f"{on_a_gpu:,}, or {on_a_gpu / on_the_cpu:.0%}"
    yield Figure("tests with device=cuda", share, f"on the CPU: {on_the_cpu:,}")
