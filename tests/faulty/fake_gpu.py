"""Stands in for a compiler on a GPU. Its device is the folder that FAKE_GPU names.

On a graph with Neg, `trouble=` says what the device does, and `on_the_cpu=` what the CPU does.
"""

import os
import time
from pathlib import Path

import planted

KEYS = ("trouble", "on_the_cpu")
DEVICE = Path(os.environ["FAKE_GPU"])
is_poisoned = False

(DEVICE / f"worker-{os.getpid()}-{os.environ.get('NVIDIA_TF32_OVERRIDE')}").touch()


def supports_device(device):
    return device == "CUDA:0"


class prepare(planted.Correct):
    def __init__(self, model, device=None, trouble="", on_the_cpu=""):
        super().__init__(model)
        if trouble == "lost" and (DEVICE / "troubled").exists():
            raise RuntimeError("CUDA error: unspecified launch failure")
        self.trouble = (trouble if device else on_the_cpu) if planted.is_triggered(model) else ""
        (DEVICE / "compiled").write_text(str(os.getpid()))

    def run(self, inputs):
        global is_poisoned
        is_first = not (DEVICE / "troubled").exists()
        if self.trouble:
            (DEVICE / "troubled").touch()
        if self.trouble == "full" or (self.trouble == "crowded" and is_first):
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 MiB")
        if self.trouble == "busy" and is_first:
            time.sleep(600)
        if self.trouble == "launch":
            raise RuntimeError("CUDA error: invalid configuration argument")
        is_poisoned |= self.trouble in ("fault", "lost")
        if is_poisoned:
            raise RuntimeError("CUDA error: an illegal memory access was encountered")
        outputs = super().run(inputs)
        return list(map(planted.spoiled, outputs)) if self.trouble == "wrong" else outputs
