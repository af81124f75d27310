"""Two files that a job shares with its worker: the probes' ids, and a byte for each.

They outlive a crash, and every fork of the worker writes to the same.
"""

import mmap
import os
from pathlib import Path

import numpy as np

MOST_PROBES = 1 << 24
IDS, FLAGS = "probe-ids", "probe-flags"
ID_BYTES = 8


def _mapped(folder: Path) -> mmap.mmap:
    with (folder / FLAGS).open("r+b") as file:
        return mmap.mmap(file.fileno(), MOST_PROBES)


class BoardWriter:
    """The worker's side."""

    def __init__(self, folder: Path) -> None:
        self._ids = os.open(folder / IDS, os.O_RDWR | os.O_APPEND)
        self._flags, self._seen = memoryview(_mapped(folder)), 0

    def flags_for(self, ids: bytes) -> memoryview:
        """A module that an earlier fork imported gets the same ones again."""
        size = os.fstat(self._ids).st_size
        if (start := os.pread(self._ids, size - self._seen, self._seen).find(ids)) >= 0:
            start += self._seen
        else:
            os.write(self._ids, ids)
            start = os.lseek(self._ids, 0, os.SEEK_CUR) - len(ids)
        if start == self._seen:
            self._seen += len(ids)
        return self._flags[start // ID_BYTES : (start + len(ids)) // ID_BYTES]


class BoardReader:
    """The job's side. It makes the files."""

    def __init__(self, folder: Path) -> None:
        for name, size in ((IDS, 0), (FLAGS, MOST_PROBES)):
            (folder / name).unlink(missing_ok=True)
            (folder / name).touch()
            os.truncate(folder / name, size)
        self._path, self._ids = folder / IDS, np.empty(0, np.int64)
        self._flags = np.frombuffer(_mapped(folder), bool)

    def take(self) -> list[int]:
        """The probes that have been set since the last call."""
        if self._path.stat().st_size != self._ids.nbytes:
            self._ids = np.fromfile(self._path, np.int64)
        flags = self._flags[: len(self._ids)]
        places = flags.nonzero()[0]
        flags[places] = False
        return self._ids[places].tolist()
