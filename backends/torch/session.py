"""One test of a torch program in the worker."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from ...graphgen.faults import Fault
from ...graphgen.torch.program.isolation import isolated, never_compiled
from ...graphgen.torch.program.loading import opened
from ...oracles.torch.observation import Observation
from ...oracles.torch.observing import ObservedRun
from ..worker.driver import Refusal, Request

Function = Callable[..., Any]


class OpenProgram:
    """A program's files and global settings stay until `close`, so that its calls can be timed."""

    def __init__(self, request: Request) -> None:
        self.with_gradients = request.settings.keys.get("grad") != "false"
        self.enter, self.stack = request.enter, ExitStack()
        self.stack.enter_context(isolated())
        self.folder = self.stack.enter_context(opened(request.program))
        self.seen_in_eager: Observation | None = None

    def close(self) -> None:
        self.stack.close()

    def eager(self) -> ObservedRun:
        """Raises Refusal, with the place and the cause, if the program itself is broken."""
        with never_compiled():
            try:
                instance = self.folder.load()
                run = ObservedRun(instance, instance.forward)
                run.forward()
            except Fault:
                raise
            except (Exception, SystemExit) as error:
                raise Refusal(self._in_words(error)) from error
            try:
                if self.with_gradients:
                    run.backward()
            except Fault:
                raise
            except Exception as error:  # such as a write to a tensor that was saved
                run.seen.backward_error = str(error).strip().partition("\n")[0] or repr(error)
        return run

    def observe_eager_first(self) -> None:
        with isolated():
            self.seen_in_eager = self.eager().seen
        self.with_gradients &= not self.seen_in_eager.backward_error

    def compiled(self, compile: Callable[[Function], Function]) -> ObservedRun:
        try:
            instance = self.folder.load()
        except (Exception, SystemExit) as error:  # no compiler has had a part in it
            raise Refusal(f"the program does not load again: {self._in_words(error)}") from error
        run = ObservedRun(instance, compile(instance.forward))
        run.forward()
        if self.with_gradients:
            self.enter("backward")
            run.backward()
        return run

    def _in_words(self, error: BaseException) -> str:
        cause = f"{type(error).__name__}: {error}".strip().removesuffix(":")
        return f"{self.folder.place_of(error)}: {cause}"
