"""Hands out batches, hits and replays to the executor, and alone writes the campaign."""

import math
import time
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from typing import Any

from tensorsmith.backends.runner.cgroups import OutOfMemory
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.campaign.coordinator.rechecks import Rechecks
from tensorsmith.campaign.coordinator.stream import Stream, open_streams
from tensorsmith.campaign.executors.executor import Executor, JobLost, Work
from tensorsmith.campaign.job import tasks
from tensorsmith.campaign.plan import Batch, Plan, Target
from tensorsmith.campaign.store.store import Store
from tensorsmith.feedback.guide import FINDING_WORTH, Seeds
from tensorsmith.finding import Finding
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.triage.confirmation import NotOnStock

TRIAGE_S = 180.0  # for one hit
GRACE_S = 8.0  # past the end of a run, for the last reductions
OVERRUN_S = 15.0  # past the end of a run, after which no task is waited for
PARTING_S = 3.0  # after a request to stop, for the batches that are running
TICK_S = 0.5
SAVE_EVERY_S = 30.0  # sooner at first, when coverage grows fastest
SHARE_EVERY_S = 300.0
MOST_ATTEMPTS = 3  # at a hit whose triage fails or kills its job; the last is unreduced


@dataclass(frozen=True)
class Task:
    stream: Stream
    work: Batch | int | Finding  # a hit goes by its number in the store; a finding is replayed
    started: float = field(default_factory=time.monotonic)


class Coordinator:
    def __init__(
        self, plan: Plan, targets: Sequence[Target], seeds: Seeds, store: Store, executor: Executor
    ) -> None:
        self.plan, self.store, self.executor = plan, store, executor
        self.streams = open_streams(plan, targets, seeds, store)
        # A campaign that has all its tests says nothing of a build that none of them judged.
        is_stale = store.tests >= (plan.tests or 0) and not all(map(store.has_judged, targets))
        self._tests_wanted = (plan.tests or math.inf) + store.tests * is_stale
        self.had_its_tests = store.tests >= self._tests_wanted
        self._shares = [stream.share_of_time for stream in self.streams]
        self.rechecks = Rechecks(targets, store)
        self.faults = 0
        self.out_of_memory = 0  # tests that were given up for that
        self.is_stopping = False  # a signal handler may set it
        self._tasks: dict[Work, Task] = {}
        self._attempts: Counter[int] = Counter()
        self._end = time.monotonic() + (plan.seconds or math.inf)

    def run(self) -> Generator[None, None, None]:
        """Yields about twice a second, so that the caller can show progress."""
        saved = shared = time.monotonic()
        started = saved - sum(stream.earlier_s for stream in self.streams)
        self.store.forget_the_start_up()
        try:
            while not self.is_stopping and self.seconds_left > -OVERRUN_S and self._hand_out():
                if not self._tasks:
                    time.sleep(TICK_S)
                self._collect(wait(self._tasks, TICK_S, FIRST_COMPLETED).done)
                if (now := time.monotonic()) - saved > min(SAVE_EVERY_S, 3 + (saved - started) / 2):
                    self._save()
                    saved = now
                if now - shared > SHARE_EVERY_S:
                    self._share()
                    shared = now
                yield
            if self._tasks:
                self.executor.hurry()
                self._collect(wait(self._tasks, PARTING_S).done)
        except BadInput:
            self._save()
            raise
        self._save()
        self._share()

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def _hand_out(self) -> bool:
        """Each free job works for the back end that is owed most time. False at the end."""
        self.executor.look_around()
        for stream in self.streams:
            if self.executor.is_deserted(stream.target):
                stream.stop("no worker is left for it")
        while any(map(self._start, sorted(self.streams, key=self._time_had))):
            pass
        return bool(self._tasks) or any(map(self._wants_a_batch, self.streams))

    def _time_had(self, stream: Stream) -> float:
        running = [task for task in self._tasks.values() if task.stream is stream]
        if stream.is_opening and not running:
            return 0
        expected, now = max(stream.batch_s, stream.graph_s), time.monotonic()
        so_far = sum(max(expected, now - task.started) for task in running)
        return stream.share_of_time.charged_s + so_far / stream.share_of_time.weight(self._shares)

    def _start(self, stream: Stream) -> bool:
        if stream.is_down or not self.executor.has_room(stream.target):
            return False
        starts = (self._start_recheck, self._start_triage, self._start_batch)
        if stream.is_opening:
            starts = (self._start_recheck, self._start_batch, self._start_triage)
        return any(start(stream) for start in starts)

    def _start_recheck(self, stream: Stream) -> bool:
        if replay := self.rechecks.take(stream.target):
            self._submit(Task(stream, replay.finding), tasks.recheck, *replay)
        return replay is not None

    def _start_triage(self, stream: Stream) -> bool:
        taken = {task.work for task in self._tasks.values() if isinstance(task.work, int)}
        taken |= {number for number, tries in self._attempts.items() if tries >= MOST_ATTEMPTS}
        for hit in self.store.hits(stream.name, taken):
            self._attempts[hit.number] += 1
            is_last = self._attempts[hit.number] == MOST_ATTEMPTS
            seconds = 0 if is_last else min(TRIAGE_S, self.seconds_left + GRACE_S)
            task, known = Task(stream, hit.number), self.store.known()
            self._submit(
                task, tasks.run_triage, stream.target, hit, known, seconds, stream.has_leisure
            )
            return True
        return False

    def _tests_left(self) -> float:
        batches = (task.work for task in self._tasks.values() if isinstance(task.work, Batch))
        return self._tests_wanted - self.store.tests - sum(batch.most_tests for batch in batches)

    def _wants_a_batch(self, stream: Stream) -> bool:
        return not stream.dead_end and self.seconds_left > 0 and self._tests_left() > 0

    def _start_batch(self, stream: Stream) -> bool:
        if not self._wants_a_batch(stream):
            return False
        findings = self.store.known()
        batch = stream.next_batch(self.plan, self._tests_left(), self.seconds_left, findings)
        self._submit(Task(stream, batch), tasks.run_batch, batch)
        return True

    def _submit(self, task: Task, function: Callable[..., object], *arguments: object) -> None:
        self._tasks[self.executor.submit(task.stream.target, function, *arguments)] = task

    def _collect(self, finished: set[Work]) -> None:
        for work in finished:
            task = self._tasks.pop(work)
            task.stream.spent_s += (seconds := time.monotonic() - task.started)
            task.stream.share_of_time.spend(seconds, self._shares)
            if error := work.exception():
                self._fail(work, task, error)
                continue
            done, usage = work.result()
            self.store.charge(usage)
            self._log_faults([f"{task.stream.name}, {fault}" for fault in usage.faults])
            self._absorb(work, task, done, seconds)

    def _absorb(self, work: Work, task: Task, done: Any, seconds: float) -> None:
        stream, store = task.stream, self.store
        if isinstance(task.work, Batch):
            if done.bad_baseline:
                raise BadInput(done.bad_baseline)
            stream.absorb(task.work, done, seconds)
            self.out_of_memory += done.out_of_memory
            store.record(stream.target, stream.next_index, done)
            store.seen_in(stream.target.build, [id_ for id_, _ in done.duplicates])
            if done.breakdown:
                self._break_down(work, stream, done.breakdown)
        elif isinstance(task.work, Finding):
            state, finding = done
            if finding.signatures != task.work.signatures:
                store.narrow(finding)
            self.rechecks.settle(task.work, state)
        else:
            del self._attempts[task.work]
            if done is None:
                store.discard(task.work)
                return
            stream.leisure_s += seconds * (done.files is None)
            id_, origin = store.settle(task.work, done)
            if origin:
                stream.guide.pay(origin, FINDING_WORTH, 0)
                stream.share_of_time.findings += 1
                stream.guide.levels.note_finding(done.finding.spec.level)
                if stream.guide.aim and done.finding.is_open:
                    stream.guide.aim.note_finding(done.finding.changed)
            store.seen_in(stream.target.build, [id_])

    def _fail(self, work: Work, task: Task, error: BaseException) -> None:
        stream = task.stream
        if self.is_stopping:  # the same signal may have ended the job
            return
        if isinstance(task.work, Batch):
            stream.lose(task.work, is_ours=not isinstance(error, JobLost))
        if isinstance(error, DeviceDown):
            self._break_down(work, stream, str(error))
        elif isinstance(error, JobLost | OutOfMemory):
            self.out_of_memory += isinstance(error, OutOfMemory)
            if isinstance(task.work, Finding):
                self.rechecks.put_back(task.work)
        elif isinstance(task.work, Finding) and isinstance(error, BadInput):
            self.rechecks.settle(task.work, None)  # this build lacks a pass that it needs
        elif isinstance(task.work, int) and isinstance(error, NotOnStock):
            del self._attempts[task.work]
            self.store.discard(task.work)
            self._log_faults([f"{stream.name}\n{error}"])
        elif isinstance(error, BrokenProcessPool):
            self._log_faults([f"{stream.name}\na job was killed, perhaps for lack of memory"])
        else:
            self._log_faults([f"{stream.name}\n{''.join(traceback.format_exception(error))}"])

    def _break_down(self, work: Work, stream: Stream, reason: str) -> None:
        if not self.executor.carries_on_without(work, stream.target, reason):
            stream.stop(reason)

    def _log_faults(self, faults: list[str]) -> None:
        self.faults += len(faults)
        self.store.log_faults(faults)

    def _save(self) -> None:
        self.store.remember({stream.topic: stream.guide for stream in self.streams})

    def _share(self) -> None:
        for stream in self.streams:
            stream.share()
