"""Undoing what a program does to torch's global settings, so that the next one starts afresh."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

CONFIGS = (
    "torch._dynamo.config",
    "torch._inductor.config",
    "torch._functorch.config",
    "torch.fx.experimental._config",
)
SETTINGS = (
    (torch.get_default_dtype, torch.set_default_dtype),
    (torch.get_num_threads, torch.set_num_threads),
    (torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
    (torch.is_anomaly_enabled, torch.set_anomaly_enabled),
    (torch._C._get_mkldnn_enabled, torch._C._set_mkldnn_enabled),
    (torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled),
    (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
)


@contextmanager
def isolated() -> Iterator[None]:
    """Gradients are enabled meanwhile, as they are in a fresh interpreter."""
    import torch._dynamo
    import torch._inductor.config

    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        for read, write in SETTINGS:
            stack.callback(_restore, read, write, read())
        for config in map(sys.modules.__getitem__, CONFIGS):
            read = partial(_options, config)
            stack.callback(_restore, read, partial(_set_options, config), read())
        yield


def _restore(read: Callable[[], Any], write: Callable[[Any], object], value: Any) -> None:
    if read() != value:  # some writes have side effects
        write(value)


def _options(config: Any) -> dict[str, Any]:
    return {name: getattr(config, name) for name in config._config}


def _set_options(config: Any, options: dict[str, Any]) -> None:
    for name, value in options.items():
        if getattr(config, name) != value:
            setattr(config, name, value)
