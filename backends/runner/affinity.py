"""A job and its worker take turns, so one core does for both.

Left to the scheduler each wakes on an idle core, whose caches are cold. That shows in tests of a
millisecond, above all in a virtual machine on a busy host. There the cores also differ in speed,
so the two sides of a timing share one.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LIBC = ctypes.CDLL(None)
CAN_PIN = hasattr(os, "sched_setaffinity") and hasattr(_LIBC, "sched_getcpu")


class Affinity:
    """Of one worker. Between two requests the job is free to move, and the worker follows it."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._its: set[int] = set()  # empty while the worker has never been pinned
        self._allowed = os.sched_getaffinity(0) if CAN_PIN else set()

    @contextmanager
    def together(self) -> Iterator[None]:
        if not CAN_PIN:
            yield
            return
        here = {_LIBC.sched_getcpu()}
        _set(0, here)
        self._move(here)
        try:
            yield
        finally:
            _set(0, self._allowed)

    def release(self) -> None:
        if self._its:
            self._move(self._allowed)

    def _move(self, cores: set[int]) -> None:
        if cores != self._its:
            _set(self._pid, cores)
            self._its = cores


def _set(pid: int, cores: set[int]) -> None:
    with suppress(OSError):  # the worker has died, or a sandbox forbids it
        os.sched_setaffinity(pid, cores)
