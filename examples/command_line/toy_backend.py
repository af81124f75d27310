"""A back end around a command-line compiler. For your own, change the two command lines."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

COMPILER = Path(__file__).with_name("toyc.py")
DECLINED = 3


def toyc(*arguments):
    done = subprocess.run([sys.executable, COMPILER, *arguments], capture_output=True, text=True)
    if done.returncode < 0:  # dying of the same signal makes the verdict a crash
        print(done.stderr, file=sys.stderr, flush=True)
        os.kill(os.getpid(), -done.returncode)
    if done.returncode:
        failure = NotImplementedError if done.returncode == DECLINED else RuntimeError
        raise failure(done.stderr.strip().rpartition("\n")[2])
    return done.stdout


VERSION = toyc("--version").strip()
LEVELS = ("O0", "O1")
PASSES = ("fold_negations", "fold_abs", "fold_relus")
FILES = (COMPILER,)  # when one of these changes, it is another build
MAX_OPSET = 21


class Program:
    def __init__(self, model, flags):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())
        log = toyc("compile", self.folder / "model.onnx", "-o", self.folder / "program", *flags)
        self.rewrites = [line.split()[1] for line in log.splitlines() if line.startswith("applied")]

    def run(self, inputs):
        np.savez(self.folder / "in.npz", *inputs)
        toyc("run", self.folder / "program", self.folder / "in.npz", self.folder / "out.npz")
        with np.load(self.folder / "out.npz") as outputs:
            return list(outputs.values())


def prepare(model, level="O1", disable=()):
    return Program(model, [f"-{level}", *(f"--disable={name}" for name in disable)])
