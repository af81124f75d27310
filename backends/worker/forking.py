"""Import a compiler once, and test in copies of that process."""

import ctypes
import os
import signal
import socket
import struct
import sys
from pathlib import Path

NUMBER = struct.Struct("<i")
PR_SET_PDEATHSIG = 1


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
