"""Running tensorsmith as its users do."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from benchmarks.figure import Setting

TENSORSMITH = (sys.executable, "-m", "tensorsmith")
USUAL_S = 300


def started(
    *arguments: object, program: tuple[str, ...] = TENSORSMITH, **keywords: Any
) -> psutil.Popen:
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    return psutil.Popen([*program, *map(str, arguments)], **quiet | keywords)


def run(*arguments: object) -> list[dict[str, Any]]:
    """Its lines of JSON."""
    command = [*TENSORSMITH, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{' '.join(command)} exits {done.returncode}: {done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def status(campaign: Path) -> dict[str, Any]:
    return run("status", campaign)[0]


def repro_status(finding: Path, python: object = sys.executable, **variables: str) -> int:
    """The exit status of a finding's `repro.py`."""
    command, environment = [str(python), "repro.py"], os.environ | variables
    return subprocess.run(command, cwd=finding, env=environment, capture_output=True).returncode


def fuzz(setting: Setting, backend: str, seconds: int, *flags: object) -> Path:
    """A new campaign with one job."""
    folder, length = setting.new_folder(Path(backend).stem), setting.scaled(seconds)
    common = ("--jobs=1", f"--seed={setting.seed}", f"--time={length}", f"--out={folder}")
    run("fuzz", f"--backend={backend}", *common, *flags)
    return folder


@dataclass
class Cost:
    wall_s: float = 0.0
    cpu_s: float = 0.0  # of every process that was started, and of theirs


@contextmanager
def metered() -> Iterator[Cost]:
    """What it yields is filled in when the block ends."""

    def cpu_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cost = Cost(-time.monotonic(), -cpu_s())
    yield cost
    cost.wall_s += time.monotonic()
    cost.cpu_s += cpu_s()


@cache
def usual_campaign(setting: Setting) -> Path:
    """Five minutes on ONNX Runtime, which several benchmarks look at and none changes."""
    return fuzz(setting, "onnxruntime", USUAL_S)


@contextmanager
def paused(root: psutil.Process) -> Iterator[None]:
    """A process and all below it."""
    stopped = []
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            process.suspend()
            stopped.append(process)
    try:
        yield
    finally:
        for process in stopped:
            with suppress(psutil.Error):
                process.resume()


def tree_bytes(root: psutil.Process) -> int:
    """The proportional set size of a process and all below it."""
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def cpu_s(root: psutil.Process) -> float:
    """Of a running process and all below it."""
    total = 0.0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
    return total
