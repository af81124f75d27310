"""Import a compiler once, and test in copies of that process."""

import ctypes
import faulthandler
import os
import pickle
import signal
import socket
import struct
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, NoReturn, TypeVar

from ...graphgen import faults

T = TypeVar("T")

NUMBER = struct.Struct("<i")
PR_SET_PDEATHSIG = 1
COVERAGE_VARIABLES = ("LLVM_PROFILE_FILE", "GCOV_PREFIX")


def die_with(parent: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    try:
        os.kill(parent, 0)  # it may have died before the request took effect
    except ProcessLookupError:
        sys.exit(1)


def is_safe_to_fork() -> bool:
    """A copy would wait for ever on a thread that was not copied."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1


def leave() -> None:
    """End a copy. Python's clean-up is slow, and the original's to do; C's writes coverage."""
    ctypes.PyDLL(None).exit(0)


def in_a_copy(work: Callable[[], T], *expected: type[Exception]) -> T:
    """Do it in a fork, so that it changes nothing here. If the fork dies, so does this process.

    An error of an expected kind is raised here too, and any other as a Fault.
    """
    with tempfile.TemporaryFile() as file:
        parent = os.getpid()
        if not (copy := os.fork()):
            try:
                die_with(parent)
                _write_the_result(work, expected, file)
                if any(name in os.environ for name in COVERAGE_VARIABLES):
                    leave()
                os._exit(0)  # torch's destructors take as long as a small test
            except SystemExit as request:
                os._exit(request.code if isinstance(request.code, int) else 1)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if status or not file.seek(0, os.SEEK_END):
            _end_with(status)
        file.seek(0)
        result, error, noted = pickle.load(file)
    for fault in noted:
        faults.note(fault)
    if error:
        raise error
    return result


def _write_the_result(
    work: Callable[[], object], expected: tuple[type[Exception], ...], file: IO[bytes]
) -> None:
    result, failure = None, None
    with faults.collected() as noted:
        try:
            with faults.as_ours(*expected):
                result = work()
        except Exception as error:
            failure = error
    pickle.dump((result, failure, noted), file, pickle.HIGHEST_PROTOCOL)
    file.flush()


def _end_with(status: int) -> NoReturn:
    if status < 0:
        faulthandler.disable()  # the copy has said where it died
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def fork(request_fd: int) -> list[int] | None:
    """In the copy, its own request and reply descriptors. Here, None once the copy has ended.

    The job sends those descriptors, and is sent the copy's id and then its exit status.
    """
    with socket.socket(fileno=os.dup(request_fd)) as job:
        _, descriptors, _, _ = socket.recv_fds(job, 1, 2)
        parent, copy = os.getpid(), os.fork()
        if not copy:
            die_with(parent)
            os.setsid()
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            job.sendall(NUMBER.pack(os.getpid()))
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        job.sendall(NUMBER.pack(os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])))
    return None
