"""Where a campaign's CPU time goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tensorsmith.backends.runner.workers import Workers


@dataclass
class Usage:
    """In CPU seconds. Starting a worker counts as neither."""

    compiler_s: float = 0.0  # compiling and running, in the workers
    own_s: float = 0.0  # generating, judging and reducing, in the jobs


@contextmanager
def metered(workers: Workers) -> Iterator[Usage]:
    """What it yields is filled in when the block ends."""
    usage = Usage(-workers.compiler_s, -time.thread_time())
    yield usage
    usage.compiler_s += workers.compiler_s
    usage.own_s += time.thread_time()
