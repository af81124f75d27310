"""Standard output and error. This is imported before anything heavy."""

import io
import re
import sys
from typing import Any

# With those that reorder text, by which one name could pass for another.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Without control characters, other than tabs and line ends."""
    return _CONTROL.sub("?", text)


def plain_line(text: str) -> str:
    return plain(text).replace("\n", "?").replace("\t", "?")


class _Pipe(io.FileIO):
    """Its reader may leave early, as `head` does. The command still finishes its work."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def open_streams() -> None:
    for name in ("stdout", "stderr"):
        if old := getattr(sys, name):
            buffer = io.BufferedWriter(_Pipe(old.fileno(), "w", closefd=False))
            new = io.TextIOWrapper(buffer, old.encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, new)
