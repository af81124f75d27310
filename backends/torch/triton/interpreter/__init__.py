"""Runs inductor's Triton kernels on CPU tensors, in Triton's interpreter.

It needs only torch, triton and numpy, so a repro takes a copy.
"""

import os
import sys
from functools import cache
from importlib.util import find_spec
from types import SimpleNamespace

CANNOT_RUN = 125  # the exit status that `git bisect run` skips


def stand_in_for_a_gpu() -> None:
    """For a script, before it compiles anything."""
    if find_spec("triton") is None:
        print("This needs a GPU, or else: pip install triton", file=sys.stderr)
        sys.exit(CANNOT_RUN)
    is_too_late = "triton" in sys.modules and os.environ.get("TRITON_INTERPRET") != "1"
    os.environ["TRITON_INTERPRET"] = "1"
    if is_too_late:  # triton reads it as it is imported
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    from torch._inductor import config

    install()
    config.cpu_backend = "triton"
    config.force_disable_caches = True  # they hold compiled kernels


@cache
def install() -> None:
    import torch.utils._triton
    import triton
    from torch._inductor.runtime import triton_helpers, triton_heuristics
    from triton.backends.compiler import GPUTarget
    from triton.runtime import interpreter

    from . import arithmetic, launch, libdevice, memory, reductions, syntax

    # Inductor asks which GPU there is, if only to name its files.
    gpu = SimpleNamespace(get_current_target=lambda: GPUTarget("cuda", 80, 32))
    triton.runtime.driver.set_active(gpu)
    torch.utils._triton.triton_hash_with_backend = lambda: "INTERPRETER"
    triton_helpers.set_driver_to_cpu = lambda: None
    triton_heuristics.CachingAutotuner.run = launch.run
    # As shipped, the language is patched anew for every call of a function.
    for function in (triton.language.standard.sum, triton_helpers.minimum):
        interpreter._patch_lang(function.fn)
    interpreter._patch_lang = lambda _: None
    for part in (arithmetic, libdevice, memory, reductions, syntax):
        part.install()
