"""Timing calls from inside the worker."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

SAMPLE_S = 0.002
MOST_CALLS = 40
YARDSTICK_SLOT = -1


def yardstick() -> None:
    """A little of each: arithmetic, memory traffic and the interpreter."""
    square = np.full((160, 160), 0.01, np.float32)
    np.tanh(square @ square).T.copy().sum()
    sum(range(2000))


def sample(call: Callable[[], object]) -> float:
    """Seconds for one call: the median of a few, after one that refills the caches."""
    with _time_kept_waiting() as waited:

        def timed() -> float:
            before = waited()
            started = time.perf_counter()
            call()
            elapsed = time.perf_counter() - started
            lost = waited() - before
            return elapsed - lost if lost < elapsed else elapsed

        if (first := timed()) > 10 * SAMPLE_S:
            return first
        times = [timed()]
        while sum(times) < SAMPLE_S and len(times) < MOST_CALLS:
            times.append(timed())
    return statistics.median(times)


@contextmanager
def _time_kept_waiting() -> Iterator[Callable[[], float]]:
    """Linux counts how long a thread was ready to run while another had its core."""
    try:
        counters = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
    except OSError:
        yield lambda: 0.0
        return
    try:
        yield lambda: int(os.pread(counters, 80, 0).split()[1]) / 1e9
    finally:
        os.close(counters)
