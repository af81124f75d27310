"""A compiler's tracebacks and messages, as they are fit to publish."""

import re
from pathlib import Path

from tensorsmith.graphgen import faults

MOST_FRAMES, MOST_LINES = 8, 50
FRAME = re.compile(r'^ *File "(.*)", line .*\n(?: {4}.*\n)*', re.MULTILINE)
HEADING = "Traceback (most recent call last):\n"
PATH = re.compile(r"(?<![\w.:/>)\]-])(?:/[\w.+@-]+){2,}")


def without_local_paths(text: str, package: str) -> str:
    """Each file of this machine goes by its path in its package, or else by its name."""
    home = f"{Path(package).parent}/" if package else "/"

    def shortened(match: re.Match[str]) -> str:
        _, is_installed, inner = match[0].rpartition("-packages/")
        if is_installed:
            return inner
        if home.strip("/") and match[0].startswith(home):
            return match[0].removeprefix(home)
        path = Path(match[0])  # any other is from the machine that built the compiler
        return path.name if Path(*path.parts[:2]).is_dir() else match[0]

    return PATH.sub(shortened, text)


def log_excerpt(detail: str, package: str) -> str:
    """With the innermost frames of each traceback, and none of tensorsmith's."""

    def innermost(stack: re.Match[str]) -> str:
        found = FRAME.finditer(stack[0])
        frames = [f[0] for f in found if not faults.is_own_file(Path(f[1]).resolve())]
        if len(frames) > MOST_FRAMES:  # native ones with no file would crowd the others out
            frames = [frame for frame in frames if '"<unknown>"' not in frame] or frames
        left_out = ["  ...\n"] * (len(frames) > MOST_FRAMES)
        return "".join([HEADING, *left_out, *frames[-MOST_FRAMES:]]) if frames else ""

    text = re.sub(r"(?m)^ {4} *[~^]+\n", "", detail + "\n")
    text = re.sub(r"(?m)^[\d :.-]+ \[[IV]:.*\n", "", text)  # the verbose log that we asked for
    text = re.sub(rf"(?m)(?:{re.escape(HEADING)})?(?:{FRAME.pattern})+", innermost, text)
    lines = without_local_paths(text, package).strip().splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES // 2 : -MOST_LINES // 2] = ["..."]
    return "\n".join(lines)
