"""A shared or exclusive lock on a GPU or on the cores, among one user's processes."""

import fcntl
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

WAITING = "waiting"  # the stage of a worker that waits for a lock


class _Held(threading.local):
    def __init__(self) -> None:
        self.names: set[str] = set()


_held = _Held()  # a second lock on the same file would wait for the first


class Lock:
    """`folder` is by default the temporary one. A worker has its own, so it is told its job's."""

    def __init__(self, resource: str, folder: str | None = None) -> None:
        self.resource, self._folder = resource, folder

    @property
    def folder(self) -> str:
        return self._folder or tempfile.gettempdir()

    @property
    def is_held(self) -> bool:
        """Whether this thread has it alone."""
        return self.resource in _held.names

    @contextmanager
    def shared(self) -> Iterator[None]:
        if self.is_held:
            yield
            return
        with self._lock_file("use") as use:
            with self._lock_file("queue") as queue:  # whoever waits to be alone holds this
                fcntl.flock(queue, fcntl.LOCK_EX)
                fcntl.flock(use, fcntl.LOCK_SH)
            try:
                yield
            finally:
                fcntl.flock(use, fcntl.LOCK_UN)  # a child forked meanwhile has the file open too

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Waits for the tests that are running, and keeps others from starting."""
        if self.is_held:
            yield
            return
        with self._lock_file("use") as use, self._lock_file("queue") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            fcntl.flock(use, fcntl.LOCK_EX)
            _held.names.add(self.resource)
            try:
                yield
            finally:
                _held.names.remove(self.resource)

    def _lock_file(self, purpose: str) -> IO[bytes]:
        name = f"tensorsmith.{os.getuid()}.{self.resource}.{purpose}"
        flags = os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW
        return os.fdopen(os.open(Path(self.folder, name), flags, 0o600), "rb")


CORES = Lock("cores")
