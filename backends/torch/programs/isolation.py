"""Undoing what a program does to torch's global settings, so that the next one starts afresh."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._config_module import ConfigModule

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
        earlier: dict[tuple[Any, str], Any] = {}
        stack.callback(_set_back, earlier)
        stack.enter_context(patch.object(ConfigModule, "__setattr__", _noting_writes(earlier)))
        yield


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
