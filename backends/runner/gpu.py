"""Sharing a GPU between processes, and telling its troubles from a compiler's."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.locks import Lock
from tensorsmith.graphgen.errors import BadInput

WORKER_BYTES = 2 << 30  # of device memory: a context, its libraries, a test, and a spare's context
OUT_OF_MEMORY = re.compile(
    r"out of memory|OUT_OF_MEMORY|OutOfMemoryError|cudaErrorMemoryAllocation|_ALLOC_FAILED"
    r"|ALLOCATION_FAILED|Failed to allocate memory|Available memory of \d+ is smaller"
)
# After many of these, every later call in the process fails too.
DEVICE_FAULT = re.compile(
    r"CUDA(:| ?error| failure| driver)|CUDA_ERROR|cudaError|CU(BLAS|DNN|FFT|SOLVER|SPARSE)[_ ]"
    r"|\[CUDA\]|AcceleratorError|device-side assert|illegal (memory|instruction|address)"
    r"|misaligned address|launch failure|did not start",
    re.IGNORECASE,
)


class DeviceDown(BadInput):
    """The GPU or the disk is failing, so no failure can be held against a compiler."""


class Gpu(Lock):
    """One device, as all of this user's processes on the machine share it."""

    def __init__(self, name: str) -> None:
        super().__init__(f"gpu-{name}")
        self.name = name

    def test(
        self, run: Callable[[], Outcome], restart: Callable[[], None], trouble: Callable[[], str]
    ) -> Outcome:
        """`trouble` runs trivial graphs in the current worker, and says why they fail if so."""
        outcome = run()
        if _may_be_the_device(outcome):
            if _is_out_of_memory(outcome):
                restart()  # its allocator keeps what it has taken
            self._require_sound(restart, trouble)
        if _is_out_of_memory(outcome) or (outcome.status is Status.HANG and outcome.stage == "run"):
            with self.alone():
                outcome = run()
            if _may_be_the_device(outcome):
                restart()
                self._require_sound(restart, trouble)
        is_a_crash = _is_out_of_memory(outcome) and outcome.status is not Status.REFUSED
        return replace(outcome, status=Status.CRASH) if is_a_crash else outcome

    def _require_sound(self, restart: Callable[[], None], trouble: Callable[[], str]) -> None:
        """Replace the worker only if its context is spoilt."""
        if trouble():
            restart()
            if reason := trouble():
                raise DeviceDown(f"GPU {self.name} no longer runs a trivial graph: {reason}")

    def room(self, workers: int) -> int | None:
        """How many jobs its free memory holds, with so many workers each. None if it won't say."""
        free = _free_bytes(self.name)
        return None if free is None else max(1, free // (workers * WORKER_BYTES))


@cache  # asked before our own workers take any
def _free_bytes(name: str) -> int | None:
    query = [f"--id={name}", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    try:
        return int(subprocess.check_output(["nvidia-smi", *query], timeout=60)) << 20
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def gpu_of(spec: Spec) -> Gpu | None:
    """The SPEC's device, which has one name whatever CUDA_VISIBLE_DEVICES hides."""
    if spec.gpu is None:
        return None
    visible = spec.get("env.CUDA_VISIBLE_DEVICES") or os.environ.get("CUDA_VISIBLE_DEVICES", "")
    names = re.findall(r"[\w-]+", visible)
    return Gpu(names[spec.gpu] if spec.gpu < len(names) else str(spec.gpu))


def _is_out_of_memory(outcome: Outcome) -> bool:
    return outcome.status is not Status.RAN and bool(OUT_OF_MEMORY.search(outcome.message))


def _may_be_the_device(outcome: Outcome) -> bool:
    if outcome.status in (Status.CRASH, Status.HANG) or _is_out_of_memory(outcome):
        return True
    if outcome.status is Status.ERROR and outcome.stage == "run":
        return True
    return bool(DEVICE_FAULT.search(outcome.message))  # in eager mode, it is a refusal
