"""Running a draft in eager, to learn that it ends soon and that its values stay small and exact."""

import random
import re
import sys
import types
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ..errors import RejectStatement
from ..program.loading import MODULE_NAME

FILE = "<python>"
MOST_STEPS = 150  # lines, for each call: dynamo unrolls every loop
MOST_LOADING_STEPS = 600
LARGEST, LONGEST, DEEPEST = 1 << 11, 24, 5
CONTAINERS = (list, tuple, set, frozenset, deque)
UNFIT = (NameError, RuntimeError, FloatingPointError, OverflowError, BufferError)
# Dynamo cannot hand an error of a kernel to a handler, and says so.
OF_A_KERNEL = re.compile(r"(?i)tensor|dimension|torch|array|axis|ufunc|broadcast|numpy")


class Raised(RejectStatement):
    """The program ends with an error that it could catch."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


class _Stop(BaseException):
    """No handler of a program catches it."""


def run(parts: Sequence[str]) -> None:
    """The top-level statements of a program, and then its calls. Raises RejectStatement."""
    module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
    codes, tracer, before = list(map(_compiled, parts)), _Tracer(), sys.gettrace()
    sys.settrace(tracer)
    try:
        with torch.enable_grad(), np.errstate(all="raise"):
            _run(codes, module, tracer)
    except _Stop:
        raise RejectStatement("it is too long or too large, or a kernel fails") from None
    except Exception as error:  # whatever it raises, it is the program's
        kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        raise Raised(next(kinds).__name__) from error
    finally:
        sys.settrace(before)
        del sys.modules[MODULE_NAME]
    if tracer.has_stopped:  # a `finally` may have swallowed it
        raise RejectStatement("it is too long or too large, or a kernel fails")


def _run(codes: Sequence[types.CodeType], module: types.ModuleType, tracer: "_Tracer") -> None:
    random.seed(0)
    for code in codes:
        exec(code, vars(module))
    if not hasattr(module, "forward"):
        return
    last = module.inputs()
    earlier = module.earlier_calls() if hasattr(module, "earlier_calls") else ()
    random.seed(0)  # as in a test; seeding torch too would cost more than the run
    try:
        for arguments in (each for some in (earlier, [last]) for each in some):
            tracer.steps_left = MOST_STEPS
            _require_small([module.forward(*arguments), arguments], DEEPEST + 2)
    finally:
        sys.settrace(None)
        getattr(earlier, "close", list)()  # it may have a mode open
    _require_small([v for name, v in vars(module).items() if name[0] != "_"][-LONGEST:], DEEPEST)


@lru_cache(256)
def _compiled(source: str) -> types.CodeType:
    return compile(source, FILE, "exec", dont_inherit=True)


class _Tracer:
    def __init__(self) -> None:
        self.steps_left, self.has_stopped = MOST_LOADING_STEPS, False

    def __call__(self, frame: types.FrameType, event: str, value: Any) -> Callable[..., Any] | None:
        if frame.f_code.co_filename != FILE:
            return None
        self.steps_left -= 1
        is_large = event == "line" and not all(map(_is_short, frame.f_locals.values()))
        if self.steps_left < 0 or is_large or (event == "exception" and _is_unfit(value[1])):
            self.has_stopped = True
            raise _Stop
        return self


def _is_unfit(error: BaseException) -> bool:
    is_ours = isinstance(error, UNFIT)
    words = " ".join(each for each in error.args if type(each) is str)
    return is_ours or bool(OF_A_KERNEL.search(words))


def _is_short(value: Any) -> bool:
    if type(value) in (int, float):
        return bool(abs(value) <= LARGEST)
    return type(value) not in (*CONTAINERS, str, bytes, bytearray) or len(value) <= 4 * LONGEST


def _require_small(value: Any, depth: int) -> None:
    parts: Any = ()
    kind = type(value)
    if issubclass(kind, torch.Tensor):
        value = value.as_subclass(torch.Tensor).detach().double().numpy()
    if issubclass(kind, torch.Tensor | np.ndarray):
        parts = [float(np.abs(np.asarray(value, float)).max(initial=0))]
    elif kind in CONTAINERS:
        parts = value
    elif issubclass(kind, dict):
        parts = dict.values(value)
    if depth < 0 or len(parts) > LONGEST or not _is_short(value):
        raise _Stop
    for part in parts:
        _require_small(part, depth - 1)
