"""The local pool of job processes."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Self, TypeVar

PR_SET_PDEATHSIG = 1
T = TypeVar("T")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Jobs:
    """Like an executor, but it outlives the death of a job, and never waits for a task to end."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._others = set(multiprocessing.active_children())
        self._pool = self._new_pool()
        self._futures: list[Future[Any]] = []

    def submit(self, task: Callable[..., T], *arguments: object) -> Future[T]:
        try:
            future = self._pool.submit(task, *arguments)
        except BrokenProcessPool:
            self._pool.shutdown()
            self._pool = self._new_pool()
            future = self._pool.submit(task, *arguments)
        self._futures = [*(other for other in self._futures if not other.done()), future]
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not all(future.done() for future in self._futures):
            for job in set(multiprocessing.active_children()) - self._others:
                job.kill()  # its workers die with it
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        # A forked job has its imports done, and needs no resource tracker beside it.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        return ProcessPoolExecutor(self._count, context, _become_job, (os.getpid(),))


def _become_job(coordinator: int) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # unlike SIG_IGN, workers do not inherit this
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != coordinator:
        os._exit(1)
