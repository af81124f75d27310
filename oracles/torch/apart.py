"""Executing a program in eager without letting it change the worker."""

from collections.abc import Callable
from typing import TypeVar

import torch

from ...backends.worker import forking
from ...graphgen import faults
from ...graphgen.torch.program import device
from ...graphgen.torch.program.isolation import isolated, never_compiled

T = TypeVar("T")


def apart(work: Callable[[], T], *expected: type[Exception]) -> T:
    """Do what executes a program in eager. Any error but those expected is a Fault."""

    def in_eager() -> T:
        with isolated(), never_compiled():
            return work()

    if forking.is_safe_to_fork() and not (device.gpu() or torch.cuda.is_initialized()):
        return forking.in_a_copy(in_eager, *expected)
    torch._dynamo.reset()  # `torch.cond` compiles even in eager, and recompiling has a limit
    with faults.as_ours(*expected):
        return in_eager()
