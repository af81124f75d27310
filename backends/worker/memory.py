"""This process's resident memory."""

import ctypes
import re
from contextlib import suppress
from pathlib import Path

MADV_COLLAPSE, HUGE_PAGE = 25, 2 << 20
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, KEPT_BYTES = -1, -3, 32 << 20
_HEAPS = re.compile(r"^(\w+)-(\w+) rw-p \w+ 00:00 0 *(?:\[heap\])?$", re.MULTILINE)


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


def keep_freed_memory() -> None:
    """Or else glibc returns each context of z3 to the system, and the next faults it in again."""
    with suppress(AttributeError):
        for parameter in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(parameter, KEPT_BYTES)


def use_huge_pages() -> None:
    """A fork then has 512 times fewer entries to copy. Linux before 6.1 declines."""
    madvise = ctypes.CDLL(None).madvise
    for low, high in _HEAPS.findall(Path("/proc/self/maps").read_text()):
        first = -(-int(low, 16) // HUGE_PAGE) * HUGE_PAGE
        # One at a time, since the kernel stops at the first that was never touched.
        for start in range(first, int(high, 16) - HUGE_PAGE + 1, HUGE_PAGE):
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(HUGE_PAGE), MADV_COLLAPSE)
