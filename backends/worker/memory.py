"""This process's resident memory."""

import ctypes
import re
from contextlib import suppress
from pathlib import Path


def forget_the_peak() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_bytes() -> int:
    """`getrusage` would count what the parent held before this interpreter started."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) << 10 if found else 0


def give_back() -> None:
    """glibc keeps what was freed, which after a large model is several times its size."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
