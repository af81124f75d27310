"""What a dead worker's stderr says about its death."""

import re
from pathlib import PurePath

from tensorsmith.backends.worker.server import MAX_FRAMES
from tensorsmith.graphgen.faults import is_own_file

# The most telling first.
LAST_WORDS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^SUMMARY: (\w+Sanitizer: .*)",
        r"^\s*what\(\):\s*(.+)",
        r"(Assertion .* failed)",
        r"^(LLVM ERROR: .*)",
        r"^(terminate called .*)",
        r"^((?:free|malloc|realloc|munmap_chunk)\(\): .*|double free .*|corrupted .*)",
    )
]
PYTHON_FRAME = re.compile(r'^  File "(.+)", line \d+ in (.+)$', re.MULTILINE)


def last_words(log: str) -> str:
    for pattern in LAST_WORDS:
        if found := pattern.search(log):
            return found[1].strip()
    return ""


def crash_frames(log: str) -> tuple[str, ...]:
    """From faulthandler's dump, which lists the innermost first, down to the worker's own."""
    frames = []
    for file, function in PYTHON_FRAME.findall(log):
        path = PurePath(file)
        if is_own_file(path):
            break
        frames.append(f"{path.name}:{function}")
    return tuple(frames[:MAX_FRAMES])
