"""Loading a serialized torch program in the worker."""

import io
import os
import random
import sys
import tempfile
import traceback
import types
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .archive import PROGRAM_FILE

MODULE_NAME = "program"


def seed(number: int = 0) -> None:
    """Make random weights and inputs the same in every run."""
    random.seed(number)
    np.random.seed(number)
    torch.manual_seed(number)


def as_arguments(given: Any) -> tuple[Any, ...]:
    return tuple(given) if type(given) in (tuple, list) else (given,)


class Instance:
    """One execution of program.py, with its own globals and module state."""

    def __init__(self, module: types.ModuleType) -> None:
        self.module = module
        self.forward = module.forward
        self.returns_one_argument = False  # `inputs()` does, and not a tuple

    def inputs(self) -> tuple[Any, ...]:
        """Fresh arguments, with the same values each time."""
        seed()
        given = self.module.inputs()
        self.returns_one_argument = type(given) not in (tuple, list)
        return as_arguments(given)

    def earlier_calls(self) -> list[tuple[Any, ...]]:
        """The arguments of the calls that come before the judged one."""
        seed()
        return [as_arguments(given) for given in getattr(self.module, "earlier_calls", list)()]


class ProgramFolder:
    """A program's files on disk, from which it can be loaded any number of times."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / PROGRAM_FILE
        self.local_names = {path.stem for path in folder.iterdir()} | {MODULE_NAME}

    def load(self) -> Instance:
        seed()
        return self.execute()

    def execute(self) -> Instance:
        """Execute program.py anew, and the sibling modules that it imports."""
        self.forget_modules()
        module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
        module.__file__ = str(self.path)
        source = self.path.read_text(encoding="utf-8")
        exec(compile(source, self.path, "exec", dont_inherit=True), vars(module))
        return Instance(module)

    def forget_modules(self) -> None:
        prefixes = tuple(f"{name}." for name in self.local_names if name != MODULE_NAME)
        inner = [name for name in sys.modules if name.startswith(prefixes)] if prefixes else []
        for name in [*(name for name in self.local_names if name in sys.modules), *inner]:
            module = sys.modules[name]
            places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
            if any(place and Path(place).is_relative_to(self.folder) for place in places):
                del sys.modules[name]

    def place_of(self, error: BaseException) -> str:
        """The program's innermost line on the error's stack, as "program.py, line 7"."""
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if (path := Path(frame.filename)).is_relative_to(self.folder):
                return f"{path.relative_to(self.folder)}, line {frame.lineno}"
        return PROGRAM_FILE


@contextmanager
def opened(serialized: bytes) -> Iterator[ProgramFolder]:
    """Unpack `TorchProgram.serialized`, and let the program find its siblings meanwhile."""
    with tempfile.TemporaryDirectory(prefix="program-") as folder:
        zipfile.ZipFile(io.BytesIO(serialized)).extractall(folder)
        program = ProgramFolder(Path(folder))
        sys.path.insert(0, folder)
        before = os.open(".", os.O_RDONLY)
        os.chdir(folder)
        try:
            yield program
        finally:
            os.fchdir(before)
            os.close(before)
            program.forget_modules()
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)
