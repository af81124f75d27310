"""What the driver needs of the level."""

import os
import traceback
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ....graphgen.faults import note_if_a_slip
from ...worker.driver import Unusable
from . import interpreter
from .interpreter.errors import KernelFault, Uninterpretable

LEVEL = "triton-interpret"
MISSING = f'{LEVEL} needs triton. From the checkout: pip install ".[triton]"'
# Code that runs differently, or not at all, when there is a GPU.
MACHINERY = ("/triton/", "/_inductor/runtime/")


def is_installed() -> bool:
    return find_spec("triton") is not None


class Interpreter:
    """Make it before anything imports triton, whose functions are interpreted or not for good."""

    def __init__(self) -> None:
        self._is_ours = "TRITON_INTERPRET" not in os.environ
        os.environ.setdefault("TRITON_INTERPRET", "1")
        self.is_on, self._settings = False, ExitStack()

    def leave_triton_to_a_gpu(self) -> None:
        if self._is_ours:
            del os.environ["TRITON_INTERPRET"]

    def check(self, gpu: int | None) -> None:
        if gpu is not None:
            raise Unusable(f"{LEVEL} is for the CPU. With device=cuda, inductor runs real Triton")
        if not is_installed():
            raise Unusable(MISSING)

    def switch(self, is_on: bool) -> None:
        if is_on == self.is_on:
            return
        from torch._inductor import config, graph

        if is_on:
            interpreter.install()
            if not hasattr(start := graph.GraphLowering.init_wrapper_code, "refuses_cpp"):
                graph.GraphLowering.init_wrapper_code = self._refusing_cpp(start)
            # The caches would hold compiled kernels.
            self._settings.enter_context(config.patch(cpu_backend="triton", fx_graph_cache=False))
        else:
            self._settings.close()
        self.is_on = is_on

    def is_at_fault(self, error: BaseException) -> bool:
        """Whether the error may come from having no GPU, and so says nothing about inductor."""
        cause = getattr(error, "inner_exception", error)
        if not self.is_on or isinstance(cause, KernelFault):
            return False
        note_if_a_slip("interpreting a Triton kernel", cause.__cause__ or cause)
        frames = traceback.walk_tb(cause.__traceback__)
        files = [Path(frame.f_code.co_filename).as_posix() for frame, _ in frames]
        return isinstance(cause, Uninterpretable) or any(
            part in file for file in files for part in MACHINERY
        )

    def _refusing_cpp(self, start: Any) -> Any:
        def init_wrapper_code(lowering: Any, *arguments: Any, **keywords: Any) -> Any:
            if self.is_on and lowering.cpp_wrapper:
                raise Uninterpretable("a C++ wrapper cannot call interpreted kernels")
            return start(lowering, *arguments, **keywords)

        init_wrapper_code.refuses_cpp = True  # type: ignore[attr-defined]
        return init_wrapper_code
