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
    """Like an executor, but it outlives the death of a job, and never waits for a task to end.

    Each GPU has a few jobs of its own, because an idle worker still holds memory on the device.
    """

    def __init__(self, count: int, for_each_gpu: int) -> None:
        self._count, self._for_each_gpu = count, min(count, for_each_gpu)
        self._others = set(multiprocessing.active_children())
        self._pools: dict[str | None, ProcessPoolExecutor] = {}
        self._futures: list[Future[Any]] = []

    def submit(
        self, task: Callable[..., T], *arguments: object, gpu: str | None = None
    ) -> Future[T]:
        if gpu not in self._pools:
            self._pools[gpu] = self._new_pool(gpu)
        try:
            future = self._pools[gpu].submit(task, *arguments)
        except BrokenProcessPool:
            self._pools.pop(gpu).shutdown()
            return self.submit(task, *arguments, gpu=gpu)
        self._futures = [*(other for other in self._futures if not other.done()), future]
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not all(future.done() for future in self._futures):
            for job in set(multiprocessing.active_children()) - self._others:
                job.kill()  # its workers die with it
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    def _new_pool(self, gpu: str | None) -> ProcessPoolExecutor:
        # A forked job has its imports done, and needs no resource tracker beside it.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        count = self._for_each_gpu if gpu else self._count
        return ProcessPoolExecutor(count, context, _become_job, (os.getpid(),))


def _become_job(coordinator: int) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # unlike SIG_IGN, workers do not inherit this
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != coordinator:
        os._exit(1)
