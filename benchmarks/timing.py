"""Does the timing oracle raise false alarms, and does it catch a planted slowdown?

python benchmarks/timing.py [--busy] [--trials 200]

Each trial is what `bench` does for one case: two workers, measured in pairs, and a second
measurement in fresh ones if the first says slow. The cases are the built-in workloads in turn,
and both workers are new for each round of them. Beside it is one call each, at the same threshold.
"""

import argparse
import contextlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

from backends.pool import Workers
from backends.spec import parse_spec
from graphgen.workloads import WORKLOADS, workload
from oracles.timing import Bar
from tensorsmith.trials.race import Runner, confirmed

SLOWED = str(Path(__file__).with_name("slowed.py"))
HOG = "import numpy\nx = numpy.ones(1 << 22)\nwhile True: numpy.tanh(x)"


def trials(ours, rival, count):
    cases, verdicts, naive = [workload(name) for name in WORKLOADS], Counter(), 0
    with Workers() as first, Workers() as second:
        for number in range(count):
            case = cases[number % len(cases)]
            runners = [
                Runner(first, case, parse_spec(ours)),
                Runner(second, case, parse_spec(rival)),
            ]
            for runner in runners if number % len(cases) == 0 else ():
                runner.renew()
            once = [runner.hold().run_s for runner in runners]
            naive += once[0] > Bar().threshold * once[1]
            verdicts[str(confirmed(*runners, Bar()).kind)] += 1
    return f"{dict(verdicts)}; one call each says slow {naive} times"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--busy", action="store_true", help="keep another core busy")
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        if arguments.busy:
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", HOG]))
            stack.callback(hog.kill)
        print("itself:", trials("onnxruntime:all", "onnxruntime:all", arguments.trials), flush=True)
        print("25% slower:", trials(f"{SLOWED},work=1.25", SLOWED, arguments.trials // 2))


if __name__ == "__main__":
    main()
