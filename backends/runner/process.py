"""One worker process: its pipes, its limits, and its end."""

import contextlib
import ctypes
import fcntl
import os
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.affinity import Affinity
from tensorsmith.backends.runner.launch import Copy, Descriptors
from tensorsmith.backends.runner.sweeper import Sweeper
from tensorsmith.backends.worker import wire
from tensorsmith.backends.worker.locks import WAITING
from tensorsmith.backends.worker.memory import give_back
from tensorsmith.backends.worker.wire import Message

Launch = Callable[[Descriptors], "subprocess.Popen[bytes] | Copy"]

WATCH_INTERVAL_S = 0.05
LONGEST_LOOK_S = 2.0  # between two looks at a worker; any more, and we were suspended
CHILDREN_INTERVAL_S = 0.5  # finding them reads every process's status
EXIT_GRACE_S = 10.0  # a build made for coverage writes its counters as it exits
LOG_TAIL = 16_000
LOG_LIMIT = 16 << 20
PUNCH_HOLE = 0x03  # FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE


class WorkerLost(Exception):
    """The worker died, or must be killed."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def _new_file(folder: Path, flags: int) -> int:
    """In memory where that can be, since every test writes to it several times."""
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("tensorsmith")
    else:
        descriptor, _ = tempfile.mkstemp(dir=folder)
    fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
    return descriptor


class WorkerProcess:
    def __init__(
        self, launch: Launch, folder: Path, memory: int, original: "WorkerProcess | None" = None
    ) -> None:
        self.folder, self.memory = folder, memory
        self._log: int = os.dup(original._log) if original else _new_file(folder, os.O_APPEND)
        self._stage: int = os.dup(original._stage) if original else _new_file(folder, 0)
        os.ftruncate(self._stage, 0)
        self._socket, theirs = socket.socketpair()  # unlike a pipe, it can carry descriptors
        self._requests = self._socket.fileno()
        self._replies, their_replies = os.pipe()
        try:
            self._child = launch(
                Descriptors(theirs.fileno(), their_replies, self._stage, self._log)
            )
        except OSError:
            self._close_descriptors()
            raise
        finally:
            theirs.close()
            os.close(their_replies)
        # The kernel kills the worker when we die, but not its children, and it removes no files.
        self._sweeper = Sweeper(self._child.pid, folder)
        os.set_blocking(self._requests, False)
        self._writable, self._readable = select.poll(), select.poll()
        self._writable.register(self._requests, select.POLLOUT)
        self._readable.register(self._replies, select.POLLIN)
        self._handle = psutil.Process(self._child.pid)
        self._affinity = Affinity(self._child.pid)
        self._timeout = self._deadline = self._next_watch = self._next_census = 0.0

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def fork(self) -> "WorkerProcess":
        """Once the worker has agreed to. It answers nothing more until the copy has ended."""
        return WorkerProcess(partial(Copy, self._socket), self.folder, self.memory, self)

    def ask(self, request: Message, timeout: float, on_our_core: bool = False) -> Message:
        """After any exception the process is out of step, and must be killed."""
        if on_our_core:
            with self._affinity.together():
                return self._ask(request, timeout)
        self._affinity.release()
        return self._ask(request, timeout)

    def _ask(self, request: Message, timeout: float) -> Message:
        os.ftruncate(self._log, 0)
        self.send(request, timeout)
        return wire.decode(self._read)

    def receive(self, timeout: float) -> Message:
        """The reply to the oldest request that was only sent."""
        self._start_the_clock(timeout)
        return wire.decode(self._read)

    def send(self, request: Message, timeout: float) -> None:
        self._start_the_clock(timeout)
        parts = wire.parts(request)
        if len(parts) > 1:
            give_back()
        while parts:
            self._write(memoryview(parts.pop(0)))

    def _start_the_clock(self, timeout: float) -> None:
        now = time.monotonic()
        self._timeout, self._deadline = timeout, now + timeout
        self._next_watch, self._next_census = now + WATCH_INTERVAL_S, now + CHILDREN_INTERVAL_S

    def _write(self, pending: memoryview) -> None:
        while pending:
            self._wait_for(self._writable)
            try:
                pending = pending[os.write(self._requests, pending) :]
            except ConnectionError:
                raise self._death() from None

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        missing = memoryview(data)
        while missing:
            self._wait_for(self._readable)
            count = os.readv(self._replies, [missing])
            if not count:
                raise self._death()
            missing = missing[count:]
        return data

    def _wait_for(self, pipe: "select.poll") -> None:
        while not pipe.poll(max(0.0, self._next_watch - time.monotonic()) * 1000):
            self._affinity.release()  # in a long test, another core may be the idle one
            self._enforce_limits()
            self._next_watch = time.monotonic() + WATCH_INTERVAL_S

    def _enforce_limits(self) -> None:
        if not self.is_alive:  # a child of the worker may be holding the pipe open
            raise self._death()
        if (late := time.monotonic() - self._next_watch) > LONGEST_LOOK_S:
            self._deadline += late
        elif self.stage() == WAITING:
            self._deadline += late + WATCH_INTERVAL_S
        census_due = time.monotonic() >= self._next_census
        if census_due:
            self._next_census = time.monotonic() + CHILDREN_INTERVAL_S
        if self.resident_bytes(with_children=census_due) > self.memory:
            raise WorkerLost(Status.CRASH, f"past the memory limit of {self.memory >> 20} MiB")
        if time.monotonic() > self._deadline:
            raise WorkerLost(Status.HANG, f"no answer within {self._timeout:g} s")
        if os.fstat(self._log).st_blocks * 512 > LOG_LIMIT:
            self._shorten_log()

    def _shorten_log(self) -> None:
        """A hole frees the start, and cannot lose what the worker is writing meanwhile."""
        length = ctypes.c_int64(os.fstat(self._log).st_size - LOG_TAIL)
        punch = getattr(ctypes.CDLL(None), "fallocate64", None)
        if not punch or punch(self._log, PUNCH_HOLE, ctypes.c_int64(0), length):
            tail = self.log_tail()
            os.ftruncate(self._log, 0)
            os.write(self._log, tail.encode())

    def _death(self) -> WorkerLost:
        try:
            code = self._child.wait(EXIT_GRACE_S)
        except subprocess.TimeoutExpired:
            return WorkerLost(Status.CRASH, "closed its pipe")
        if code >= 0:
            return WorkerLost(Status.CRASH, f"exited with status {code}")
        names = {number.value: number.name for number in signal.Signals}
        return WorkerLost(Status.CRASH, f"killed by {names.get(-code, f'signal {-code}')}")

    def resident_bytes(self, with_children: bool = False) -> int:
        total = 0
        with contextlib.suppress(psutil.Error):
            total = self._handle.memory_info().rss
            for child in self._handle.children(recursive=True) if with_children else ():
                with contextlib.suppress(psutil.Error):
                    total += child.memory_full_info().uss  # a fork shares the rest
        return total

    def log_tail(self) -> str:
        start = max(0, os.fstat(self._log).st_size - LOG_TAIL)
        return os.pread(self._log, LOG_TAIL, start).decode(errors="replace")

    def stage(self) -> str:
        return os.pread(self._stage, 64, 0).decode().strip()

    def stop(self) -> None:
        """Let the worker exit by itself first."""
        try:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                os.write(self._requests, wire.encode(Message({"do": "exit"})))
                self._child.wait(EXIT_GRACE_S)
        finally:
            self.kill()

    def kill(self) -> None:
        self._sweeper.kill_the_group()
        self._child.wait()
        self._close_descriptors()

    def _close_descriptors(self) -> None:
        self._socket.close()
        for descriptor in (self._log, self._stage, self._replies):
            os.close(descriptor)
