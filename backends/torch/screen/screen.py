"""Switching the screen on and off in a worker, once it has proved itself."""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from . import trimming
from .kernels import KernelBuilder
from .rehearsal import rehearse
from .toolchain import Toolchain, toolchains


class Screen:
    def __init__(self) -> None:
        self._builder: KernelBuilder | None = None  # None until it is proved
        self._trims_dynamo = False  # likewise
        self._patches = ExitStack()

    def switch(self, is_on: bool) -> None:
        """Off, torch is stock again. So it is on a build where the proof failed."""
        self._patches.close()
        if is_on and self._builder:
            self._builder.install(self._patches)
            trimming.install(self._patches)

    def switch_for_dynamo(self) -> None:
        """For a level that builds no kernel."""
        self._patches.close()
        if self._trims_dynamo:
            trimming.install_for_dynamo(self._patches)

    def prove_for_dynamo(self) -> str:
        """Why it cannot work here, if it cannot."""
        if self._trims_dynamo:
            return ""
        try:
            trimming.install_for_dynamo(self._patches)
            rehearse()
        except Exception as error:
            return _in_brief(error)
        finally:
            self.switch(False)
        self._trims_dynamo = True
        gc.collect()
        gc.freeze()
        return ""

    def prove(self) -> str:
        """Why it cannot work here, if it cannot. An old clang may fail where g++ does not."""
        problem = ""
        for first in range(len(known := toolchains())):
            if self._builder or not (problem := self._problem_with(known[first:])):
                gc.collect()
                gc.freeze()  # all that is loaded by now stays, and need never be looked at again
                break
        return problem

    def _problem_with(self, toolchains: list[Toolchain]) -> str:
        self._builder = builder = KernelBuilder(toolchains)
        try:
            self.switch(True)
            _try_a_program()
            if not builder.built or builder.failure:
                raise RuntimeError(builder.failure or "inductor built its kernels elsewhere")
        except Exception as error:
            self._builder = None
            return _in_brief(error)
        finally:
            self.switch(False)
        return ""


def _in_brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _try_a_program() -> None:
    """It has two kernels, vector maths, a size as an argument and a check that throws."""
    import torch

    def program(x: Any, rows: Any) -> Any:
        return (x.exp() @ x.T)[rows].sum(1)

    torch._dynamo.reset()
    compiled: Callable[..., Any] = torch.compile(program)
    x = torch.linspace(-1, 1, 3 * 37, device="cpu").reshape(3, 37)
    rows, outside = torch.tensor([2, 0], device="cpu"), torch.tensor([2, 3], device="cpu")
    torch._dynamo.mark_dynamic(rows, 0)
    torch.testing.assert_close(compiled(x, rows), program(x, rows), rtol=1e-4, atol=1e-4)
    try:
        compiled(x, outside)
    except (RuntimeError, IndexError):
        return
    raise RuntimeError("an index out of bounds went unnoticed")
