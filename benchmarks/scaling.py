"""How a campaign scales with jobs, and on a cluster."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.command import started, status, usual_campaign
from benchmarks.figure import Figure, Figures, Setting

LOCAL = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
DASK_CONFIG = Path(__file__).parents[1] / "docker" / "dask.yaml"
CORE_S, START_S, TURNS = 60, 8, 3


class Run(NamedTuple):
    rate: float  # tests a second
    cores: float  # that its coordinator could feed


def scaling(setting: Setting) -> Figures:
    """Each run resumes a copy of one campaign on ONNX Runtime, so that none is mostly triage, and
    gets 60 core-seconds. The figures are the means of three turns, on two idle cores. The cluster
    is a scheduler and two workers on 127.0.0.1. The cores that a coordinator can feed are its
    jobs' CPU time over its own."""
    turns = [_turn(setting) for _ in range(TURNS)]
    one, two, whole, maimed = (Run(*np.mean(runs, axis=0)) for runs in zip(*turns, strict=True))
    local = f"two jobs: {two.rate:.0f}"
    yield Figure("tests a second, two jobs", f"{two.rate:.0f}", f"one job: {one.rate:.0f}")
    yield Figure("a cluster of two", f"{whole.rate:.0f}", local)
    yield Figure("the same, with a worker killed and restarted", f"{maimed.rate:.0f}", local)
    yield Figure(
        "cores that the coordinator can feed",
        f"{two.cores:.0f}",
        f"through Dask: {whole.cores:.0f}",
    )


def _turn(setting: Setting) -> list[Run]:
    """With one job, with two, on a cluster, and on one that loses a worker."""
    local = [_resumed(setting, f"--jobs={jobs}", CORE_S // jobs) for jobs in (1, 2)]
    file, seconds = setting.new_folder("dask") / "scheduler.json", CORE_S // 2
    with ExitStack() as stack:
        _dask(stack, "scheduler", "--port=0", f"--scheduler-file={file}")
        nannies = [_dask(stack, "worker", f"--scheduler-file={file}", "--nthreads=1") for _ in "12"]
        time.sleep(START_S)
        flag = f"--cluster={json.loads(file.read_text())['address']}"

        def kill_a_worker() -> None:
            time.sleep(setting.scaled(seconds) / 3)
            next(p for p in nannies[0].children() if "spawn_main" in " ".join(p.cmdline())).kill()

        whole = _resumed(setting, flag, seconds)
        return [*local, whole, _resumed(setting, flag, seconds, kill_a_worker)]


def _resumed(
    setting: Setting, flag: str, seconds: int, meanwhile: Callable[[], None] = lambda: None
) -> Run:
    warm, folder = usual_campaign(setting), setting.new_folder("scaling")
    shutil.copytree(warm, folder, dirs_exist_ok=True)
    flags = ("--backend=onnxruntime", flag, f"--time={setting.scaled(seconds)}", f"--out={folder}")
    with started("fuzz", *flags, env=_environment()) as campaign:
        meanwhile()
    assert campaign.returncode in (0, 1)
    before, after = status(warm), status(folder)
    keys = ("tests", "seconds", "compiler_cpu_s", "own_cpu_s", "coordinator_cpu_s")
    tests, spent_s, compiler_s, own_s, coordinator_s = (after[key] - before[key] for key in keys)
    return Run(tests / spent_s, (compiler_s + own_s) / coordinator_s)


def _dask(stack: ExitStack, *arguments: str) -> psutil.Popen:
    command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL, env=_environment())
    stack.callback(process.wait)
    stack.callback(process.terminate)
    return process


def _environment() -> dict[str, str]:
    return os.environ | {"DASK_CONFIG": str(DASK_CONFIG)}
