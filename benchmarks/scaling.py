"""How a campaign scales with jobs, and on a cluster."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.command import USUAL_S, started, status, usual_campaign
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
    is a scheduler and two workers on 127.0.0.1."""
    one, two, whole, maimed = np.mean([_rates(setting) for _ in range(TURNS)], axis=0)
    local = f"two jobs: {two:.0f}"
    yield Figure("tests a second, two jobs", f"{two:.0f}", f"one job: {one:.0f}")
    yield Figure("a cluster of two", f"{whole:.0f}", local)
    yield Figure("the same, with a worker killed and restarted", f"{maimed:.0f}", local)


def coordinator(setting: Setting) -> Figures:
    """The cores that a coordinator can feed are its two jobs' CPU time over its own, in five more
    minutes of a campaign on ONNX Runtime. Its own includes its clock, display and saving, which do
    not grow with the cores."""
    local = _resumed(setting, "--jobs=2", USUAL_S)
    with _cluster(setting) as (flag, _):
        remote = _resumed(setting, flag, USUAL_S)
    yield Figure(
        "cores that the coordinator can feed",
        f"{local.cores:.0f}",
        f"through Dask: {remote.cores:.0f}",
    )


def _rates(setting: Setting) -> list[float]:
    """With one job, with two, on a cluster, and on one that loses a worker."""
    runs, seconds = [_resumed(setting, f"--jobs={n}", CORE_S // n) for n in (1, 2)], CORE_S // 2
    with _cluster(setting) as (flag, nanny):

        def kill_a_worker() -> None:
            time.sleep(setting.scaled(seconds) / 3)
            next(p for p in nanny.children() if "spawn_main" in " ".join(p.cmdline())).kill()

        runs += [_resumed(setting, flag, seconds), _resumed(setting, flag, seconds, kill_a_worker)]
    return [run.rate for run in runs]


@contextmanager
def _cluster(setting: Setting) -> Iterator[tuple[str, psutil.Process]]:
    """Yields the flag that names it, and the nanny of one of its two workers."""
    file = setting.new_folder("dask") / "scheduler.json"
    with ExitStack() as stack:
        _dask(stack, "scheduler", "--port=0", f"--scheduler-file={file}")
        nannies = [_dask(stack, "worker", f"--scheduler-file={file}", "--nthreads=1") for _ in "12"]
        time.sleep(START_S)
        yield f"--cluster={json.loads(file.read_text())['address']}", nannies[0]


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
