"""The GPU that a worker puts programs on. A repro has a copy of the first two functions."""

import contextlib
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .placing import placed

_gpu: str | None = None


def setting_up(device: str) -> contextlib.ExitStack:
    """Until it is closed, tensors are made on the device, with the CPU's random values."""

    class DrawingOnTheCpu(TorchDispatchMode):
        def __torch_dispatch__(
            self, op: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            kwargs = kwargs or {}
            draws = torch.Tag.nondeterministic_seeded in op.tags and len(op._schema.returns) == 1
            generator = kwargs.get("generator")
            if not draws or "out" in kwargs or (generator and generator.device.type != "cpu"):
                return op(*args, **kwargs)
            if op.overloadpacket.__name__.endswith("_"):
                x, *others = args
                drawn = torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="cpu")
                return x.copy_(op(drawn, *map(to_cpu, others), **kwargs))
            home = (
                kwargs.get("device") or next(filter(torch.is_tensor, args), torch.empty(0)).device
            )
            kwargs |= {"device": torch.device("cpu")} if "device" in kwargs else {}
            return op(*map(to_cpu, args), **kwargs).to(home)

    def to_cpu(value: Any) -> Any:
        return value.cpu() if torch.is_tensor(value) else value

    stack, before = contextlib.ExitStack(), torch.get_default_device()
    stack.callback(torch.set_default_device, None if before.type == "cpu" else before)
    torch.set_default_device(device)
    stack.enter_context(DrawingOnTheCpu())
    return stack


def made_on(device: str, make: Any, *arguments: Any, **keywords: Any) -> Any:
    with setting_up(device):
        return make(*arguments, **keywords)


def use(gpu: str | None) -> None:
    """For every later program. `gpu` is a type of device, such as "cuda"; None is the CPU."""
    global _gpu
    _gpu = gpu


def gpu() -> str | None:
    return _gpu


def made(make: Any, *arguments: Any) -> Any:
    """Run what sets a program up: its top level, or a function that gives its arguments."""
    return made_on(_gpu, make, *arguments) if _gpu else make(*arguments)


def with_the_device(source: str) -> str:
    return placed(source, repr(_gpu)) if _gpu else source


def place_modules(folder: Path) -> None:
    for file in folder.rglob("*.py") if _gpu else ():
        with contextlib.suppress(UnicodeDecodeError):  # it is left to name its own devices
            file.write_text(with_the_device(file.read_text("utf-8")), "utf-8")
