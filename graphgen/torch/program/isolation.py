"""Keeping one execution of a program from the next.

Each gets a fork. Where a process cannot fork, as on a GPU, it undoes what it can instead.
"""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from typing import Any
from unittest.mock import patch

import torch
import torch._dynamo
import torch._inductor.config
from torch.autograd import forward_ad
from torch.utils._config_module import ConfigModule


def _leave_dual_levels(level: int) -> None:
    while forward_ad._current_level > level:
        forward_ad.exit_dual_level()


def _set_default_device(device: torch.device) -> None:
    """Naming the CPU would leave a mode behind, which sees every call."""
    torch.set_default_device(None if device.type == "cpu" else device)


SETTINGS = (
    (torch.get_default_dtype, torch.set_default_dtype),
    (torch.get_default_device, _set_default_device),
    (torch.get_num_threads, torch.set_num_threads),
    (torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
    (torch.is_anomaly_enabled, torch.set_anomaly_enabled),
    (torch._C._get_mkldnn_enabled, torch._C._set_mkldnn_enabled),
    (torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled),
    (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    (lambda: forward_ad._current_level, _leave_dual_levels),
    (lambda: torch._dynamo.eval_frame._stance, torch._dynamo.eval_frame._set_stance),
)
# These call `torch.compile` even in eager, and need dynamo to find what their bodies capture.
COMPILING_OPERATORS = ("torch._higher_order_ops.", "torch.nn.attention.")


@contextmanager
def isolated() -> Iterator[None]:
    """Gradients are enabled meanwhile, as they are in a fresh interpreter."""
    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        for read, write in SETTINGS:
            stack.callback(_restore, read, write, read())
        earlier: dict[tuple[Any, str], Any] = {}
        stack.callback(_set_back, earlier)
        stack.enter_context(patch.object(ConfigModule, "__setattr__", _noting_writes(earlier)))
        yield


@contextmanager
def never_compiled() -> Iterator[list[str]]:
    """Whatever the program gives to `torch.compile` itself runs in eager meanwhile.

    It yields a list of the modules that have done so.
    """
    compile, askers = inspect.unwrap(torch.compile), []

    @wraps(compile)
    def unless_an_operator_asks(*arguments: Any, **options: Any) -> Any:
        compiled, asker = compile(*arguments, **options), sys._getframe(1).f_globals.get("__name__")
        if str(asker).startswith(COMPILING_OPERATORS):
            return torch.compiler.set_stance("default")(compiled)
        askers.append(str(asker))
        return compiled

    with (
        torch.compiler.set_stance("force_eager"),
        patch.object(torch, "compile", unless_an_operator_asks),
    ):
        yield askers


@contextmanager
def own_operators(folder: str) -> Iterator[None]:
    """The operators and kernels that modules in this folder register go when the block ends."""
    create, libraries = torch.library.Library.__init__, []

    def noted(library: Any, *arguments: Any, **options: Any) -> None:
        create(library, *arguments, **options)
        codes = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
        loading = next(code for code in codes if code.co_name == "<module>")
        if loading.co_filename.startswith(folder):
            libraries.append(library)

    try:
        with patch.object(torch.library.Library, "__init__", noted):
            yield
    finally:
        for library in reversed(libraries):
            library._destroy()


def _restore(read: Callable[[], Any], write: Callable[[Any], object], value: Any) -> None:
    if read() != value:  # some writes have side effects
        write(value)


def _noting_writes(earlier: dict[tuple[Any, str], Any]) -> Callable[..., None]:
    """Reading each of a thousand options before and after would cost as much as a small test."""
    write = ConfigModule.__setattr__

    def noted(config: Any, name: str, value: Any) -> None:
        if name in vars(config).get("_config", ()):
            earlier.setdefault((config, name), getattr(config, name))
        write(config, name, value)

    return noted


def _set_back(earlier: dict[tuple[Any, str], Any]) -> None:
    for (config, name), value in earlier.items():
        _restore(partial(getattr, config, name), partial(setattr, config, name), value)
