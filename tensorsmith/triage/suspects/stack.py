"""The places that an error's stack and its message name."""

import re
from collections.abc import Iterator
from os.path import normpath
from pathlib import PurePath
from typing import NamedTuple

from tensorsmith.backends.outcome import Outcome
from tensorsmith.finding import Suspect

_START = "Traceback (most recent call last)"
_FRAME = re.compile(r'^ *File "(.+)", line (\d+)(,?) in (.+)$', re.MULTILINE)
_NATIVE = r"\.(?:cc|cpp|cu|h|hpp)"
# As in "x.cc:30 Compute" and "x.cc:30 virtual Status ort::Conv<T>::Compute(...".
_NAMED = re.compile(
    rf"(?<![\w./+-])([\w./+-]+{_NATIVE}):(\d{{1,9}})"
    r"(?: (?:[\w:<>*&, ]{1,80}? )??([\w<>]+::[\w:<>~]+)\(| ([A-Za-z]+[A-Z]\w*|Compute) )?"
)
_ROOTS = ("src", "include")


class StackFrame(NamedTuple):
    path: str
    line: int
    function: str


def frames_in(outcome: Outcome) -> list[StackFrame]:
    """The innermost first, and the frames of a cause ahead of those of its wrappers."""
    frames = []
    for text in outcome.detail.split(_START):
        found = _FRAME.findall(text)
        is_a_dump = any(not comma for _, _, comma, _ in found)  # faulthandler's, of a crash
        ordered = found if is_a_dump else reversed(found)
        frames += [StackFrame(path, int(line), name) for path, line, _, name in ordered]
    return frames


def native_places(outcome: Outcome, compiler: str) -> Iterator[Suspect]:
    """In C++: those of the message, the innermost first, and then the stack's."""
    named = [
        StackFrame(path, int(line), long or short)
        for path, line, long, short in reversed(_NAMED.findall(outcome.message))
    ]
    native = (frame for frame in frames_in(outcome) if re.search(f"{_NATIVE}$", frame.path))
    for path, line, signature in dict.fromkeys([*named, *native]):
        if file := _in_the_checkout(PurePath(normpath(path)).parts, compiler):
            yield Suspect(file, line, signature.partition("(")[0].rpartition(" ")[2])


def _in_the_checkout(parts: tuple[str, ...], compiler: str) -> str:
    """Without the folders of the machine that built it. Empty for code that it has generated."""
    for roots in ((compiler,), _ROOTS):
        if starts := [at for at, part in enumerate(parts[:-1]) if part in roots]:
            return "/".join(parts[starts[-1] if compiler in roots else starts[0] :])
    return parts[0] if len(parts) == 1 else ""
