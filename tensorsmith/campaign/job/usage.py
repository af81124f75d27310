"""Where a task's CPU time goes, and what goes wrong in tensorsmith itself meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.faults import collected


@dataclass
class Usage:
    """In CPU seconds. Starting a worker counts as neither."""

    compiler_s: float = 0.0  # compiling and running, in the workers
    own_s: float = 0.0  # generating, judging and reducing, in the jobs
    faults: list[str] = field(default_factory=list)


@contextmanager
def metered(workers: Workers) -> Iterator[Usage]:
    """What it yields is filled in when the block ends."""
    usage = Usage(-workers.compiler_s, -time.thread_time())
    with collected() as usage.faults:
        yield usage
    usage.compiler_s += workers.compiler_s
    usage.own_s += time.thread_time()
