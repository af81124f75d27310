"""What the driver needs of a CUDA device."""

import operator
from functools import cache
from pathlib import Path
from typing import Any

from ..worker.driver import Unusable
from .settings import cuda_flags

NO_TOOLKIT = "on a GPU, cpp_wrapper and export need the CUDA toolkit: install it, or set CUDA_HOME"
# Dynamo 2.11 would leave these tensors on the CPU, if they did not name their device.
PROOF = """
import torch

def forward(x):
    return x + torch.arange(2) + torch.tensor([1.0, 2.0])
"""


def opened(number: int) -> tuple[Any, str]:
    """The device, which is now the current one, and its name."""
    import torch

    if not torch.backends.cuda.is_built():
        raise Unusable(f"device=cuda needs a CUDA build, and this is {torch.__version__}")
    if not torch.cuda.is_available() or number >= torch.cuda.device_count():
        raise Unusable(f"it finds no CUDA device {number}")
    torch.cuda.set_device(number)
    return torch.device("cuda", number), f"cuda:{number} ({torch.cuda.get_device_name(number)})"


def synchronise(device: Any) -> None:
    import torch

    torch.cuda.synchronize(device)


def set_precision(tf32: bool) -> None:
    """Only what differs is set, since importing torch's own test helpers freezes the flags."""
    import torch

    for path, allowed in cuda_flags(tf32).items():
        owner, _, name = path.rpartition(".")
        if getattr(flags := operator.attrgetter(owner)(torch.backends), name) != allowed:
            setattr(flags, name, allowed)


@cache
def has_toolkit() -> bool:
    """Whether inductor's C++ would find CUDA's headers. torch's wheels alone do not give them."""
    try:
        from torch.utils.cpp_extension import include_paths

        folders = [*include_paths("cuda"), "/usr/include"]
    except (ImportError, OSError):
        return False
    return any(Path(folder, "cuda.h").is_file() for folder in folders)
