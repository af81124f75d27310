"""Wrapping the functions that a compiler's `recording.py` lists."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, wraps
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from .spool import NotKept, Spool

# It is given the spool and a call's arguments, in the function's own order, ahead of the call.
# It may give a function for the call's result to pass through.
Tap = Callable[..., object]
_is_inside = ContextVar("is_inside", default=False)  # what a compiler gives itself is not kept


@cache
def _spool(folder: str) -> Spool:
    return Spool(Path(folder))


def tap_module(module: str, compiler: str, folder: str) -> None:
    taps = import_module(f"..{compiler}.recording", __package__).TAPS[module]
    for path, tap in taps.items():
        owner, _, name = path.rpartition(".")
        try:
            its = attrgetter(owner)(sys.modules[module]) if owner else sys.modules[module]
            setattr(its, name, _tapped(getattr(its, name), tap, _spool(folder)))
        except AttributeError:
            with suppress(OSError):
                _spool(folder).note(f"this build has no {module}.{path} to record")


def _tapped(function: Callable[..., Any], tap: Tap, spool: Spool) -> Callable[..., Any]:
    @wraps(function)
    def recorded(*arguments: Any, **named: Any) -> Any:
        if _is_inside.get():
            return function(*arguments, **named)
        after = guarded(
            spool, lambda: tap(spool, *inspect.signature(function).bind(*arguments, **named).args)
        )
        token = _is_inside.set(True)
        try:
            result = function(*arguments, **named)
        finally:
            _is_inside.reset(token)
        return after(result) if callable(after) else result

    return recorded


def guarded(spool: Spool, record: Callable[[], object]) -> object:
    """Nothing that goes wrong in it reaches the program. It is told to the user afterwards."""
    try:
        return record()
    except Exception as error:
        with suppress(OSError):  # the recording has ended
            spool.note(
                str(error) if isinstance(error, NotKept) else f"{type(error).__name__}: {error}"
            )
        return None


def keeps_model(spool: Spool, model: Any, *_: object) -> None:
    """A tap for a function that takes an ONNX model first."""
    spool.keep_model(model)
