"""The job's side of one worker, which is started again whenever it is lost.

A built-in compiler is loaded and warmed up once. Tests then run in a fork of that
process, and a new fork takes milliseconds. A CUDA context does not survive a fork, so a worker
on a GPU that has had to be replaced gets a spare, which warms up meanwhile.
"""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pydantic import TypeAdapter

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.probes.board import BoardReader
from tensorsmith.backends.runner.cgroups import OutOfMemory, oom_kills
from tensorsmith.backends.runner.crash_log import crash_frames, last_words
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.history import History
from tensorsmith.backends.runner.process import (
    LOG_TAIL,
    WATCH_INTERVAL_S,
    WorkerLost,
    WorkerProcess,
)
from tensorsmith.backends.runner.startup import START_UP_TIMEOUT_S, Starter
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.backends.worker.wire import Message
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput, suggestion

BUILD = TypeAdapter(Build)
LEAST_FREE_BYTES = 4 << 20
LEAK_BYTES = 64 << 20  # a worker is replaced when it has grown by this much, and by half
LEAST_LIFE_S = 30.0  # a model that needs the memory is no leak


class Client:
    def __init__(self, spec: Spec, memory: int, has_probes: bool) -> None:
        self.spec, self.compiler, self.memory = spec, compiler_of(spec), memory
        self._starter = Starter(spec, memory, has_probes)
        self._board: BoardReader | None = None
        self.start_up_probes = set[int]()  # that imports and warm-ups have set
        self._process: WorkerProcess | None = None
        self._original: WorkerProcess | None = None  # while `_process` is its fork
        self._is_testing = False  # whether `_process` is the one that tests run in
        self._warm: dict[tuple[str | None, ...], dict[str, Any]] = {}  # settings, by mode
        self.warnings: list[str] = []  # from its warm-ups
        self._libraries = frozenset[str]()  # that the latest program imported
        self._idle_bytes = 0
        self.history = History()  # of the latest process that tests ran in
        self.slowest_s: dict[float, float] = {}  # of the tests that ended, by their time limit
        self._next_weighing = self._born = self._start_s = 0.0

    @cached_property
    def build(self) -> Build:
        reply = self.set_up({"do": "describe"})
        build = BUILD.validate_python({"name": self.spec.compiler, **reply})
        for name in (name for name in build.built_on if name not in BUILT_IN):
            hint = suggestion(name, BUILT_IN)
            raise BadInput(f"{build.name} has the unknown compiler {name!r} in BUILT_ON. {hint}")
        return replace(build, max_opset=self.compiler.max_opset or build.max_opset)

    def set_up(self, header: dict[str, Any]) -> dict[str, Any]:
        """A request that involves no model, so that its failure is never a finding."""
        process = self._running()
        return self._reply(process, partial(process.ask, Message(header)))

    def _reply(self, process: WorkerProcess, wait: Callable[[float], Message]) -> dict[str, Any]:
        try:
            reply = wait(START_UP_TIMEOUT_S).header
        except WorkerLost as loss:
            log = process.log_tail()
            self._kill()
            words = last_words(log) or log.strip().rpartition("\n")[2]
            reply = {"unusable": f"its worker did not start: {loss}. {words}"}
        except BaseException:
            self._kill()
            raise
        _pass_on_faults(reply)
        self.start_up_probes.update(self._probes())
        if "unusable" in reply:
            problem = " ".join(reply["unusable"].split())
            name = self.spec.name
            raise BadInput(problem if problem.startswith(f"{name} ") else f"{name}: {problem}")
        return reply

    def _probes(self) -> list[int]:
        return self._board.take() if self._board else []

    def warm_up(self, settings: dict[str, Any]) -> None:
        self._running()
        if (mode := self._mode(settings)) not in self._warm:
            if self._original:
                self.refresh()  # so that every later fork is warm too
            self.warnings = self.set_up({"do": "warm_up", "settings": settings})["warnings"]
            self._warm[mode] = settings
            self._idle_bytes = self._running().resident_bytes()

    def expect(self, libraries: frozenset[str]) -> None:
        """Those that one program imported may have changed the compiler, and must not linger."""
        if not self._libraries <= libraries:
            self.refresh()
        self._libraries = libraries

    def _mode(self, settings: dict[str, Any]) -> tuple[str | None, ...]:
        return (settings["level"], *map(settings["keys"].get, self.compiler.warm_up_keys))

    def test(self, request: Message, timeout: float, on_our_core: bool) -> Outcome:
        kills = oom_kills()
        outcome = self._test(request, timeout, on_our_core)
        if outcome.status not in (Status.RAN, Status.COMPILED):
            scratch = tempfile.gettempdir()
            is_full = shutil.disk_usage(scratch).free < LEAST_FREE_BYTES
            if is_full or os.strerror(errno.ENOSPC) in outcome.message:
                raise DeviceDown(f"the disk that holds {scratch} is full; make room, or set TMPDIR")
            if oom_kills() > kills:  # of the worker, or of a child such as a C++ compiler
                raise OutOfMemory(OutOfMemory.REASON)
        return outcome

    def _test(self, request: Message, timeout: float, on_our_core: bool) -> Outcome:
        process = self._testing()
        started = time.monotonic()
        try:
            reply = process.ask(request, timeout, on_our_core)
        except WorkerLost as loss:
            log, stage = process.log_tail(), process.stage()
            self._kill()
            return Outcome(
                loss.status,
                message=": ".join(filter(None, [str(loss), last_words(log)])),
                detail=log,
                frames=crash_frames(log),
                stage=stage,
                probes=self._probes(),
                cpu_s=time.monotonic() - started,  # it can no longer be asked
            )
        except BaseException:
            self._kill()
            raise
        fields: dict[str, Any] = reply.header | {"probes": self._probes()}
        is_spoilt, is_poisoned = fields.pop("is_spoilt", False), fields.pop("is_poisoned", False)
        _pass_on_faults(fields)
        if "unusable" in fields:
            raise BadInput(f"{self.spec}: {fields['unusable']}")
        fields["status"] = Status(fields["status"])
        fields["frames"] = tuple(fields.get("frames", ()))
        fields["message"] = fields.get("message", "").replace(f"{process.folder}/", "")
        fields["rewrites"] = tuple(fields["rewrites"])
        if fields["status"] is Status.ERROR or fields.get("is_declined"):
            fields["detail"] = fields["detail"][-LOG_TAIL:] + process.log_tail()
        outputs = tuple(tuple(tensor.array() for tensor in group) for group in reply.groups)
        if is_poisoned:
            self._kill()
        elif is_spoilt and self._original:  # without one, a new process would take too long
            self.refresh()
        elif "slot" not in request.header:  # a model that is held must outlive this reply
            self._retire_if_bloated(process)
        return Outcome(outputs=outputs, **fields)

    def _retire_if_bloated(self, process: WorkerProcess) -> None:
        """Or else what earlier tests leaked would push an innocent one past the limit."""
        if time.monotonic() >= self._next_weighing:
            self._next_weighing = time.monotonic() + WATCH_INTERVAL_S
            size, idle = process.resident_bytes(), self._idle_bytes
            if size > (idle + self.memory) / 2 or (
                self._is_old and size > idle + max(LEAK_BYTES, idle / 2)
            ):
                self.refresh()

    @property
    def _is_old(self) -> bool:
        """Enough so that starting another costs little of its time."""
        return time.monotonic() - self._born > max(LEAST_LIFE_S, 50 * self._start_s)

    def _testing(self) -> WorkerProcess:
        process = self._running()
        if self._is_testing:
            return process
        if self.set_up({"do": "fork"})["forks"]:
            try:
                self._original, self._process, self._start_s = process, process.fork(), 0.0
            except BaseException:
                self._kill()
                raise
        self._is_testing, self._born, self.history = True, time.monotonic(), History()
        return self._process or process

    def _running(self) -> WorkerProcess:
        while self._process is not None and not self._process.is_alive:
            self._kill()
        if self._process is not None:
            return self._process
        started, is_replacement = time.monotonic(), self._starter.has_started
        process, warm_ups, self._board = self._starter.start()
        self._process = process
        try:
            for _ in range(1 + len(warm_ups)):
                self._reply(process, process.receive)
        except BadInput:
            self._kill()
            raise
        if is_replacement and self.spec.gpu is not None and not self._is_scarce:
            self._starter.start_a_spare(self._warm.values())
        self._warm = {self._mode(settings): settings for settings in warm_ups}
        self._idle_bytes = process.resident_bytes()
        self._start_s = max(self._start_s, time.monotonic() - started)
        return process

    @property
    def _is_scarce(self) -> bool:
        """Whether the build limits its workers, or may yet turn out to."""
        return "build" not in vars(self) or bool(self.build.max_workers)

    def _release(self) -> WorkerProcess | None:
        process, self._process, self._original = self._process, self._original, None
        self._is_testing = False
        return process

    def _kill(self) -> None:
        if process := self._release():
            process.kill()

    def _stop(self) -> None:
        if process := self._release():
            process.stop()

    def refresh(self) -> None:
        """The next test gets a process in which no test has run."""
        if self._is_testing:
            self._stop()

    def close(self) -> None:
        try:
            try:
                self._stop()
            finally:
                self._stop()  # the original, if that was its fork
        finally:
            self._starter.close()


def _pass_on_faults(reply: dict[str, Any]) -> None:
    for fault in reply.pop("faults", ()):
        faults.note(fault)
    if "fault" in reply:
        raise faults.Fault(reply["fault"])
