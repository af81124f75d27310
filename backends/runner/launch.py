"""The two ways to a worker process: a new interpreter, or a copy of a worker that is ready."""

import os
import select
import signal
import socket
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tensorsmith.backends.worker.forking import NUMBER

START_SCRIPT = Path(__file__).resolve().parents[1] / "worker" / "start.py"


class Descriptors(NamedTuple):
    """The worker's ends."""

    requests: int
    replies: int
    stage: int
    log: int


def interpreter(python: str, env: Mapping[str, str], its: Descriptors) -> "subprocess.Popen[bytes]":
    inherited = (its.requests, its.replies, its.stage)
    return subprocess.Popen(
        [python, "-u", START_SCRIPT, str(os.getpid()), *map(str, inherited)],
        stdin=subprocess.DEVNULL,
        stdout=its.log,
        stderr=its.log,
        pass_fds=inherited,
        env=env,
        start_new_session=True,
    )


class Copy:
    """Like a Popen, of a worker's fork. It shares that worker's log and stage files."""

    def __init__(self, original: socket.socket, its: Descriptors) -> None:
        self._original = original
        self._news = select.poll()
        self._news.register(original, select.POLLIN)
        self._status: int | None = None
        socket.send_fds(original, [b"\0"], [its.requests, its.replies])
        self._news.poll()
        if (pid := self._receive()) is None:
            raise ConnectionError("the worker died as it forked")
        self.pid = pid

    def poll(self, timeout: float | None = 0) -> int | None:
        if self._status is None and self._news.poll(timeout and timeout * 1000):
            status = self._receive()
            self._status = -signal.SIGKILL if status is None else status  # it dies with its parent
        return self._status

    def wait(self, timeout: float | None = None) -> int:
        if (status := self.poll(timeout)) is None:
            raise subprocess.TimeoutExpired("worker", timeout or 0)
        return status

    def _receive(self) -> int | None:
        try:
            return (
                int(NUMBER.unpack(data)[0]) if (data := self._original.recv(NUMBER.size)) else None
            )
        except ConnectionError:
            return None
