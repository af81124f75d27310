"""What the reducer may ask a worker about a torch program."""

import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from ...worker.wire import Tensor
from ..programs.loading import opened
from . import modules, recording, tracing
from .values import Snapshots

QUESTIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "run": recording.run,
    "arguments": recording.arguments,
    "record": recording.record,
    "trace": tracing.trace,
    "module_calls": modules.module_calls,
    "module_arguments": modules.module_arguments,
}


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], Sequence[Tensor]]:
    """A report, and the elements of the tensors that it lists under "tensors"."""
    snapshots = Snapshots()
    torch._dynamo.reset()  # `torch.cond` compiles even in eager, and recompiling has a limit
    with opened(program) as folder, _time_limit(details["seconds"]):
        report = QUESTIONS[details["what"]](folder.load(), snapshots, **details["arguments"])
    return {**report, "tensors": snapshots.descriptions}, snapshots.arrays


@contextmanager
def _time_limit(cpu_seconds: float) -> Iterator[None]:
    """An edit can make a loop endless. This ends it without the loss of a warm worker."""

    def stop(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
