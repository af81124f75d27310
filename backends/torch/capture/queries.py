"""What the reducer may ask a worker about a torch program."""

import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch

from ....graphgen.faults import note_if_a_slip
from ....graphgen.torch.program.isolation import never_compiled
from ....graphgen.torch.program.loading import opened
from ...worker.driver import Refusal
from ...worker.wire import Tensor
from . import expressions, modules, recording, tracing
from .values import NoSource, Snapshots

QUESTIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "run": recording.run,
    "arguments": recording.arguments,
    "record": recording.record,
    "values": expressions.values,
    "trace": tracing.trace,
    "module_calls": modules.module_calls,
    "module_arguments": modules.module_arguments,
}


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], Sequence[Tensor]]:
    """A report, and the elements of the tensors that it lists under "tensors".

    Only "run" expects the program to fail. The rest are for one that is known to be valid.
    """
    snapshots, what = Snapshots(), details["what"]
    torch._dynamo.reset()  # `torch.cond` compiles even in eager, and recompiling has a limit
    watching = tracing.functions_watched() if what == "trace" else nullcontext()
    expected = (Exception, SystemExit) if what == "run" else (NoSource, TimeoutError)
    try:
        with never_compiled(), watching, opened(program) as folder, _time_limit(details["seconds"]):
            report = QUESTIONS[what](folder.load(), snapshots, **details["arguments"])
    except expected as error:
        note_if_a_slip("running a candidate", error)
        raise Refusal(f"{type(error).__name__}: {error}") from None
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
