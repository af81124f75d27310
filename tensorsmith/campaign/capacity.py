"""How many jobs fit: the machine's cores and memory, or a container's limits if they are lower."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tensorsmith.backends.runner.cgroups import CGROUPS, MEMBERSHIP, groups

JOB_BYTES = 400 << 20
WORKER_BYTES = 600 << 20  # in use, as a rule; `--memory` is only for a runaway


def default_jobs(compilers: int, cgroups: Path = CGROUPS, membership: Path = MEMBERSHIP) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    limits = [cores, psutil.virtual_memory().total / (each := JOB_BYTES + compilers * WORKER_BYTES)]
    for folder in groups(cgroups, membership):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
                limits += [quota / period] if quota > 0 else []
        for file in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                limits.append(int((folder / file).read_text()) / each)
    return max(1, int(min(limits)))
