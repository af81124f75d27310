"""Hands out batches and hits to the jobs, and alone writes the campaign."""

import math
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

from backends.gpu import DeviceDown
from tensorsmith.campaign import job
from tensorsmith.campaign.jobs import Jobs
from tensorsmith.campaign.plan import Batch, Plan, Target
from tensorsmith.campaign.store import Store
from tensorsmith.campaign.stream import BATCH_S, Stream
from tensorsmith.feedback.guide import FINDING_WORTH, Guide, Seeds
from tensorsmith.probing import load_support, save_support
from tensorsmith.triage.signature import id_by_message

TRIAGE_S = 180.0  # for one hit
GRACE_S = 15.0  # past the end of a run, for the last reductions
TICK_S = 0.5
SAVE_EVERY_S = 60.0  # sooner at first, when coverage grows fastest
MOST_ATTEMPTS = 2  # at a hit whose triage fails through a fault of ours; the last is unreduced


@dataclass(frozen=True)
class Task:
    stream: Stream
    work: Batch | int  # a hit goes by its number in the store
    started: float = field(default_factory=time.monotonic)


class Coordinator:
    def __init__(
        self, plan: Plan, targets: Sequence[Target], seeds: Seeds, store: Store, jobs: Jobs
    ) -> None:
        self.plan, self.store, self.jobs = plan, store, jobs
        self.streams = [self._stream_of(target, seeds) for target in targets]
        self.faults = 0
        self._tasks: dict[Future[Any], Task] = {}
        self._attempts: dict[int, int] = {}
        self._end = time.monotonic() + (plan.seconds or math.inf)

    def _stream_of(self, target: Target, seeds: Seeds) -> Stream:
        plan, name, memory = self.plan, str(target.spec), self.store.memory
        index = self.store.next_index(name, plan.seed)
        memory.note_passes(target.build)
        rng = Random(f"guide/{plan.seed}/{index}")
        guide = Guide(plan.strategies, plan.feedback, seeds, *memory.recall(name), rng)
        return Stream(target, load_support(target.build, target.spec), guide, index)

    def run(self) -> Generator[None, None, None]:
        """Yields about twice a second, so that the caller can show progress."""
        saved = started = time.monotonic()
        try:
            while self._hand_out():
                for future in wait(self._tasks, TICK_S, FIRST_COMPLETED).done:
                    self._collect(future, self._tasks.pop(future))
                if time.monotonic() - saved > min(SAVE_EVERY_S, 3 + (saved - started) / 2):
                    self._save()
                    saved = time.monotonic()
                yield
        finally:
            self._save()

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def _hand_out(self) -> bool:
        """Each free job works for the back end that has had the least time."""
        while len(self._tasks) < self.plan.jobs:
            streams = sorted(filter(self._has_room, self.streams), key=self._time_had)
            if not any(self._start_triage(s) or self._start_batch(s) for s in streams):
                break
        return bool(self._tasks)

    def _has_room(self, stream: Stream) -> bool:
        on_its_gpu = sum(task.stream.gpu == stream.gpu for task in self._tasks.values())
        return not stream.is_down and not (stream.gpu and on_its_gpu >= self.plan.gpu_jobs)

    def _time_had(self, stream: Stream) -> float:
        running = (task for task in self._tasks.values() if task.stream is stream)
        expected = max(BATCH_S, stream.graph_s)
        return stream.spent_s + sum(max(expected, time.monotonic() - t.started) for t in running)

    def _start_triage(self, stream: Stream) -> bool:
        taken = [task.work for task in self._tasks.values() if isinstance(task.work, int)]
        for number, hit in self.store.hits(stream.name, taken):
            if (same := id_by_message(hit)) and same in self.store.findings:
                self.store.settle(number, self.store.findings[same])
                self.store.seen_in(stream.target.build, [same])
                continue
            attempt = self._attempts[number] = self._attempts.get(number, 0) + 1
            if attempt > MOST_ATTEMPTS:
                continue
            seconds = min(TRIAGE_S, self.seconds_left + GRACE_S) if attempt == 1 else 0
            known = tuple(self.store.findings.values())
            self._submit(Task(stream, number), job.run_triage, self.plan, hit, known, seconds)
            return True
        return False

    def _start_batch(self, stream: Stream) -> bool:
        tests_left = None
        if self.plan.tests is not None:
            batches = (task.work for task in self._tasks.values() if isinstance(task.work, Batch))
            tests_left = self.plan.tests - self.store.tests - sum(b.most_tests for b in batches)
        if (
            stream.dead_end
            or self.seconds_left <= 0
            or (tests_left is not None and tests_left <= 0)
        ):
            return False
        batch = stream.next_batch(self.plan, tests_left, self.store.findings.values())
        self._submit(Task(stream, batch), job.run_batch, batch)
        return True

    def _submit(self, task: Task, function: Callable[..., object], *arguments: object) -> None:
        submit = partial(self.jobs.submit, job.with_usage, gpu=task.stream.gpu)
        self._tasks[submit(self.plan, function, *arguments)] = task

    def _collect(self, future: Future[Any], task: Task) -> None:
        stream, seconds = task.stream, time.monotonic() - task.started
        stream.spent_s += seconds
        if isinstance(error := future.exception(), DeviceDown):
            stream.stop(str(error))
            return
        if error:
            self._log_faults([f"{stream.name}\n{''.join(traceback.format_exception(error))}"])
            if isinstance(task.work, Batch):
                stream.lose(task.work)
            return
        done, usage = future.result()
        self.store.charge(usage)
        if isinstance(task.work, Batch):
            stream.absorb(task.work, done, seconds)
            self.store.record(stream.name, self.plan.seed, stream.next_index, done)
            self._log_faults(done.faults)
        elif origin := self.store.settle(task.work, done.finding, done.files):
            stream.guide.pay(origin, FINDING_WORTH, 0)
        ids = (
            [id_ for id_, _ in done.repeats] if isinstance(task.work, Batch) else [done.finding.id]
        )
        self.store.seen_in(stream.target.build, ids)

    def _log_faults(self, faults: list[str]) -> None:
        self.faults += len(faults)
        self.store.log_faults(faults)

    def _save(self) -> None:
        for stream in self.streams:
            save_support(stream.target.build, stream.target.spec, stream.support)
        self.store.remember({stream.name: stream.guide for stream in self.streams})
