"""The local pool of job processes."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess

from tensorsmith.backends.runner.gpu import gpu_of
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.forking import die_with
from tensorsmith.backends.worker.memory import keep_freed_memory
from tensorsmith.campaign.executors.executor import Executor, Work
from tensorsmith.campaign.job import preflight, tasks
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.graphgen.errors import BadInput

YOUNG_OBJECTS = 20_000  # more than a graph has, so that few outlive a collection


class LocalExecutor(Executor):
    """It outlives the death of a job.

    A GPU or a board has a few jobs of its own, because even an idle worker holds on to it.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._others = set(multiprocessing.active_children())
        self._pools: dict[str | None, ProcessPoolExecutor] = {}
        self._running: dict[Work, str | None] = {}

    @property
    def size(self) -> int:
        return self.plan.jobs

    def prepare(self) -> list[Target]:
        """Users' back ends go one by one: until it is loaded, nobody knows what each can share."""
        specs = self.plan.specs
        early = {spec: self._prepare(spec) for spec in specs if spec.is_builtin}
        try:
            return [(early.get(spec) or self._prepare(spec)).result()[0] for spec in specs]
        except BrokenProcessPool:
            raise BadInput("a job was killed as it started; try fewer --jobs") from None

    def _prepare(self, spec: Spec) -> Work:
        scarce = gpu.name if (gpu := gpu_of(spec)) else None
        return self._submit(scarce, self.plan.jobs_on_the_gpu_of(spec), preflight.prepare, spec)

    def has_room(self, target: Target) -> bool:
        busy = [scarce for work, scarce in self._running.items() if not work.done()]
        most = target.most_jobs or self.size
        return len(busy) < self.size and busy.count(target.scarce) < most

    def submit(self, target: Target, task: Callable[..., object], *arguments: object) -> Work:
        return self._submit(target.scarce, target.most_jobs, task, *arguments)

    def _submit(
        self, scarce: str | None, most: int | None, task: Callable[..., object], *arguments: object
    ) -> Work:
        if scarce not in self._pools:
            self._pools[scarce] = _new_pool(min(self.size, most or self.size))
        try:
            work = self._pools[scarce].submit(tasks.with_usage, self.plan, task, *arguments)
        except BrokenProcessPool:
            self._pools.pop(scarce).shutdown()
            return self._submit(scarce, most, task, *arguments)
        self._running = {other: its for other, its in self._running.items() if not other.done()}
        self._running[work] = scarce
        return work

    def hurry(self) -> None:
        for process in self._processes():
            os.kill(process.pid or 0, signal.SIGINT)

    def close(self) -> None:
        if not all(work.done() for work in self._running):
            for process in self._processes():
                process.kill()  # its workers die with it
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    def _processes(self) -> set[BaseProcess]:
        return set(multiprocessing.active_children()) - self._others


def _new_pool(count: int) -> ProcessPoolExecutor:
    # A forked job has its imports done, and needs no resource tracker beside it.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    return ProcessPoolExecutor(count, context, _become_job, (os.getpid(),))


def _become_job(coordinator: int) -> None:
    os.setpgid(0, 0)  # a signal to the whole group is the coordinator's to act on
    signal.signal(signal.SIGINT, lambda *_: tasks.stopping.set())
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # the modules, which it would walk again and again
    gc.set_threshold(YOUNG_OBJECTS)
    keep_freed_memory()
    die_with(coordinator)
    if os.getppid() != coordinator:
        os._exit(1)
