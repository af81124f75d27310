"""Stands in for a compiler on a GPU. Its device is the folder that FAKE_GPU names.

On a graph with Neg, `trouble=` says what the device does.
"""

import os
import time
from pathlib import Path

import planted

KEYS = ("trouble",)
DEVICE = Path(os.environ["FAKE_GPU"])
is_poisoned = False


def supports_device(device):
    return device == "CUDA:0"


def prepare(model, device, trouble=""):
    global is_poisoned
    (DEVICE / f"worker-{os.getppid()}-{os.environ.get('NVIDIA_TF32_OVERRIDE')}").touch()
    if planted.is_triggered(model):
        is_first = not (DEVICE / "troubled").exists()
        (DEVICE / "troubled").touch()
        if trouble == "full" or (trouble == "crowded" and is_first):
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 MiB")
        if trouble == "busy" and is_first:
            time.sleep(600)
        is_poisoned = trouble == "fault"
    if is_poisoned:
        raise RuntimeError("CUDA error: an illegal memory access was encountered")
    if trouble == "lost" and (DEVICE / "troubled").exists():
        raise RuntimeError("CUDA error: unspecified launch failure")
    return planted.Correct(model)
