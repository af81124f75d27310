"""Faults of tensorsmith itself. The work may go on after one, but never in silence."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PurePath

_ROOT = Path(__file__).resolve().parents[1]
_OWN_FOLDERS = [_ROOT / name for name in ("backends", "graphgen", "oracles")]

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("collectors", default=())


class Fault(Exception):
    """A fault in another process, or one that must not pass for the compiler's error."""


def described(error: BaseException) -> str:
    return str(error) if isinstance(error, Fault) else "".join(traceback.format_exception(error))


def note(fault: str) -> None:
    """Give it to each open collector. With none, it is a Python warning."""
    for faults in _collectors.get():
        faults.append(fault)
    if not _collectors.get():
        warnings.warn(f"tensorsmith itself failed: {fault}", stacklevel=2)


def note_error(activity: str, error: BaseException) -> None:
    note(f"while {activity}\n{described(error)}")


@contextmanager
def collected() -> Iterator[list[str]]:
    """The faults that this thread notes meanwhile. Whoever opens the outermost must show them."""
    faults: list[str] = []
    token = _collectors.set((*_collectors.get(), faults))
    try:
        yield faults
    finally:
        _collectors.reset(token)


def so_far() -> list[str]:
    """Of the innermost collector."""
    return next(reversed(_collectors.get()), [])


@contextmanager
def survived(activity: str, kind: type[Exception] = Exception) -> Iterator[None]:
    """Note an error of that kind, and go on."""
    try:
        yield
    except kind as error:
        note_error(activity, error)


@contextmanager
def as_ours(*expected: type[Exception]) -> Iterator[None]:
    """Any other error becomes a Fault."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (Fault, *expected)):
            raise
        raise Fault(described(error)) from None


def is_own_file(path: PurePath) -> bool:
    """Whether it is among those of ours that a worker loads."""
    return any(map(path.is_relative_to, _OWN_FOLDERS))


def is_ours(error: BaseException) -> bool:
    """In a worker: whether our own code raised it, and not a program or a library."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, Fault) or is_own_file(Path(files[-1]).resolve())


def note_if_a_slip(activity: str, error: BaseException) -> None:
    """For a handler around native code, whose errors have our frame for their innermost too."""
    if isinstance(error, AttributeError | ImportError | NameError | Fault) and is_ours(error):
        note_error(activity, error)
