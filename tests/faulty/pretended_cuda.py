"""Starts a worker in which torch takes another device for its GPU.

It is run as `python pretended_cuda.py DEVICE -u start.py ...`. A program spoils the device's
context with `torch.is_poisoned = True`, as a device-side assert would.
"""

import importlib
import os
import runpy
import sys

kind, _, script, *arguments = sys.argv[1:]
del sys.path[0]
sys.argv = [script, *arguments]
start = runpy.run_path(script)
start["load_package"]()
cuda = importlib.import_module(f"{start['PACKAGE']}.backends.torch.cuda")


def opened(number):
    import torch

    torch.is_poisoned = False
    return torch.device(kind), f"cuda:{number} (pretended)"


def synchronise(_):
    if sys.modules["torch"].is_poisoned:
        raise RuntimeError("CUDA error: device-side assert triggered")


cuda.opened, cuda.synchronise = opened, synchronise
cuda.has_toolkit = lambda: False
if os.environ.get("NOTHING_IS_PLACED"):
    placing = importlib.import_module(f"{start['PACKAGE']}.graphgen.torch.program.placing")
    placing.CONSTRUCTORS.clear()
start["main"]()
