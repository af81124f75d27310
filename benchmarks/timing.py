"""The timing oracle's false alarms and misses."""

import subprocess
import sys
from collections import Counter

from benchmarks.figure import FAULTY, Figure, Figures, Setting
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.timing import Runner, confirmed
from tensorsmith.graphgen.onnx.workloads import WORKLOADS, workload
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind

SLOWED = FAULTY / "slowed.py"
HOG = "import numpy\nx = numpy.ones(1 << 22)\nwhile True: numpy.tanh(x)"


def timing(setting: Setting) -> Figures:
    """Each trial is what `bench` does for one of its built-in workloads, while another process
    keeps a core busy. The baseline is one call each, at the same threshold."""
    pairs = [
        ("ONNX Runtime against itself", "onnxruntime:all", "onnxruntime:all", 200),
        ("a planted slowdown of 25%", f"{SLOWED},work=1.25", str(SLOWED), 100),
    ]
    with subprocess.Popen([sys.executable, "-c", HOG]) as hog:
        try:
            for name, ours, baseline, count in pairs:
                counts = _trials(ours, baseline, trials := setting.scaled(count))
                result = f"{counts[Kind.SLOW]} slow, {counts[Kind.UNDECIDED]} undecided"
                yield Figure(f"{name}, {trials} times", result, f"one call: {counts['once']} slow")
        finally:
            hog.kill()


def _trials(ours: str, baseline: str, count: int) -> Counter[str]:
    """Both workers are new for each round of the workloads."""
    cases, counts = [workload(name) for name in WORKLOADS], Counter[str]()
    with Workers() as first, Workers() as second:
        for number in range(count):
            case = cases[number % len(cases)]
            pair = Runner(first, case, parse_spec(ours)), Runner(second, case, parse_spec(baseline))
            for runner in pair if number % len(cases) == 0 else ():
                runner.renew()
            ours_s, baseline_s = (runner.hold().run_s for runner in pair)
            counts["once"] += ours_s > Bar().threshold * baseline_s
            counts[confirmed(*pair, Bar()).kind] += 1
    return counts
