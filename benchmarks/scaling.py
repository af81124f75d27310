"""How does a campaign scale with jobs, and on a cluster? It needs two idle cores.

python benchmarks/scaling.py CAMPAIGN [TIME]

Every run resumes a copy of CAMPAIGN, a long one on ONNX Runtime, so that none is mostly the triage
of first findings.
The cluster is a scheduler and two workers on 127.0.0.1. In its second run a worker is killed after
a third of the time, and its nanny starts another.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from tensorsmith.cli.flags import duration

TENSORSMITH = [sys.executable, "-m", "tensorsmith"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def status(folder):
    return json.loads(subprocess.check_output([*TENSORSMITH, "status", folder, "--json"]))


def fuzz(folder, seconds, *flags):
    command = [*TENSORSMITH, "fuzz", "--backend", "onnxruntime", "--seed", "1", *flags]
    return subprocess.Popen([*command, "--time", str(seconds), "--out", folder], **QUIET)


def gain(warm, seconds, *flags, meanwhile=lambda: None):
    """What the run added to each number of `status`."""
    folder = shutil.copytree(warm, tempfile.mkdtemp(dir=warm.parent), dirs_exist_ok=True)
    with fuzz(folder, seconds, *flags) as campaign:
        meanwhile()
    assert campaign.returncode in (0, 1)
    before, after = status(warm), status(folder)
    keys = ("tests", "seconds", "compiler_cpu_s", "own_cpu_s", "coordinator_cpu_s")
    return {key: after[key] - before[key] for key in keys}


def describe(name, run, unit, unit_name):
    rate, work_s = run["tests"] / run["seconds"], run["compiler_cpu_s"] + run["own_cpu_s"]
    print(
        f"{name}: {rate:.0f} tests a second, {rate * unit['seconds'] / unit['tests']:.2f} times "
        f"{unit_name}; the coordinator takes {1e6 * run['coordinator_cpu_s'] / run['tests']:.0f} "
        f"µs a test, and so can feed {work_s / run['coordinator_cpu_s']:.0f} cores",
        flush=True,
    )


def start(stack, *arguments):
    process = psutil.Popen([sys.executable, "-m", "dask", *arguments, *LOCAL], **QUIET)
    stack.callback(process.wait)
    stack.callback(process.terminate)
    return process


def main():
    os.environ.setdefault("DASK_CONFIG", str(Path(__file__).parents[1] / "docker/dask.yaml"))
    seconds = duration((sys.argv[2:] or ["1m"])[0])
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        warm, file = Path(scratch, "warm"), Path(scratch, "scheduler.json")
        shutil.copytree(sys.argv[1], warm)
        one, two = (gain(warm, seconds, "--jobs", jobs) for jobs in "12")
        describe("two jobs", two, one, "one job")
        more = {key: two[key] - one[key] for key in one}
        cost_s = max(more["coordinator_cpu_s"], 0.01)  # `status` rounds to that
        print(
            f"without what it spends anyway, on its clock, display and saves: "
            f"{1e6 * cost_s / more['tests']:.0f} µs for each further test, or "
            f"{(more['compiler_cpu_s'] + more['own_cpu_s']) / cost_s:.0f} cores"
        )
        start(stack, "scheduler", "--port", "0", "--scheduler-file", file)
        nannies = [
            start(stack, "worker", "--scheduler-file", file, "--nthreads", "1") for _ in "12"
        ]
        time.sleep(8)
        cluster = ("--cluster", json.loads(file.read_text())["address"])
        describe("a cluster of two", gain(warm, seconds, *cluster), two, "two jobs")

        def kill_a_worker():
            time.sleep(seconds / 3)
            next(p for p in nannies[0].children() if "spawn_main" in " ".join(p.cmdline())).kill()

        killed = gain(warm, seconds, *cluster, meanwhile=kill_a_worker)
        describe("with a worker killed", killed, two, "two jobs")


if __name__ == "__main__":
    main()
