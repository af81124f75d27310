"""Loading a serialized torch program in the worker."""

import inspect
import io
import os
import random
import re
import sys
import tempfile
import traceback
import types
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch

from . import device
from .archive import PROGRAM_FILE
from .isolation import own_operators

MODULE_NAME = "program"
PRIVATE_NAME = re.compile(rb"torch\._(?!dynamo\.graph_break\(|foreach_)")
Arguments: TypeAlias = tuple[Any, ...] | dict[str, Any]  # by position, or by keyword


def seed(number: int = 0) -> None:
    """Make random weights and inputs the same in every run."""
    random.seed(number)
    np.random.seed(number)
    torch.manual_seed(number)


def star_of(given: Any) -> str:
    """What a call puts ahead of it. Anything but a tuple, a list or keywords is one argument."""
    if isinstance(given, Mapping) and all(isinstance(key, str) for key in given):
        return "**"
    return "*" if type(given) in (tuple, list) else ""


def as_arguments(given: Any) -> Arguments:
    star = star_of(given)
    return dict(given) if star == "**" else tuple(given) if star else (given,)


def call(function: Callable[..., Any], arguments: Arguments) -> Any:
    return function(**arguments) if isinstance(arguments, dict) else function(*arguments)


class Instance:
    """One execution of program.py, with its own globals and module state."""

    def __init__(self, module: types.ModuleType) -> None:
        self.module = module
        self.forward = _uncompiled(module.forward)
        self.stars: list[str] = []  # for each of the latest `calls`

    def inputs(self) -> Arguments:
        """Fresh arguments, with the same values each time."""
        seed()
        return as_arguments(device.made(self.module.inputs))

    def calls(self) -> list[Arguments]:
        """The arguments of the earlier calls, and then `inputs`."""
        seed()
        given = list(device.made(getattr(self.module, "earlier_calls", list)))
        seed()
        given.append(device.made(self.module.inputs))
        self.stars = list(map(star_of, given))
        return list(map(as_arguments, given))

    def calls_in_turn(self) -> tuple[Iterable[Arguments], Arguments]:
        """The earlier calls, and the last. A generator of them runs on between the calls."""
        if not inspect.isgeneratorfunction(getattr(self.module, "earlier_calls", None)):
            *earlier, last = self.calls()
            return earlier, last
        seed()
        given = device.made(self.module.inputs)
        self.stars = [star_of(given)]
        return self._yielded(), as_arguments(given)

    def _yielded(self) -> Iterator[Arguments]:
        with closing(self.module.earlier_calls()) as earlier:
            for given in earlier:
                self.stars.insert(-1, star_of(given))
                yield as_arguments(given)

    def is_own(self, module_name: str | None) -> bool:
        """Whether that module is the program's, or one that came with it."""
        return module_name == MODULE_NAME or _lies_in(
            self.folder, sys.modules.get(module_name or "")
        )

    def other_modules(self) -> list[str]:
        return _modules_in(self.folder)

    @cached_property
    def torchs_globals(self) -> set[int]:
        """The ids of those that it may have imported. Listing them costs more than a small run."""
        if not any(PRIVATE_NAME.search(file.read_bytes()) for file in self.folder.rglob("*.py")):
            return set()
        modules = [each for name, each in list(sys.modules.items()) if name.startswith("torch._")]
        return {id(value) for module in modules for value in vars(module).values()}

    @property
    def folder(self) -> Path:
        return Path(str(self.module.__file__)).parent


def _uncompiled(forward: Any) -> Any:
    """The SPEC says how it is compiled, whatever the program has asked for."""
    if isinstance(forward, torch._dynamo.OptimizedModule):
        return _uncompiled(forward._orig_mod)
    if isinstance(forward, torch.nn.Module):
        vars(forward).pop("_compiled_call_impl", None)
    is_disabled = getattr(forward, "_torchdynamo_disable", False)
    is_function = isinstance(forward, types.FunctionType)
    return (
        torch._dynamo.eval_frame.innermost_fn(forward)
        if is_function and not is_disabled
        else forward
    )


def _lies_in(folder: Path, module: Any) -> bool:
    """A lazy module would import something to answer `getattr`."""
    attributes = vars(module) if isinstance(module, types.ModuleType) else {}
    file = attributes.get("__file__")
    places = (
        [file] if file else getattr(attributes.get("__spec__"), "submodule_search_locations", ())
    )
    return any(str(place).startswith(f"{folder}{os.sep}") for place in places or ())


def _modules_in(folder: Path) -> list[str]:
    """Other than the program. They were imported after it, from any of its sub-folders."""
    stems = {path.stem for path in folder.rglob("*")}
    later = takewhile(MODULE_NAME.__ne__, reversed(sys.modules))
    alike = [name for name in later if name.partition(".")[0] in stems]
    return sorted(name for name in alike if _lies_in(folder, sys.modules[name]))


class ProgramFolder:
    """A program's files on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / PROGRAM_FILE

    def load(self, random_seed: int = 0) -> Instance:
        """Execute program.py, and the sibling modules that it imports."""
        seed(random_seed)
        module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
        module.__file__ = str(self.path)
        source = self.path.read_text(encoding="utf-8")
        device.made(exec, compile(source, self.path, "exec", dont_inherit=True), vars(module))
        return Instance(module)

    def place_of(self, error: BaseException) -> str:
        """The program's innermost line on the error's stack, as "program.py, line 7"."""
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if (path := Path(frame.filename)).is_relative_to(self.folder):
                return f"{path.relative_to(self.folder)}, line {frame.lineno}"
        return PROGRAM_FILE


@contextmanager
def opened(serialized: bytes) -> Iterator[ProgramFolder]:
    """Unpack `TorchProgram.serialized`, and let the program find its siblings meanwhile."""
    with tempfile.TemporaryDirectory(prefix="program-") as folder, own_operators(folder):
        zipfile.ZipFile(io.BytesIO(serialized)).extractall(folder)
        program = ProgramFolder(Path(folder))
        device.place_modules(program.folder)
        sys.path.insert(0, folder)
        before = os.open(".", os.O_RDONLY)
        os.chdir(folder)
        try:
            yield program
        finally:
            os.fchdir(before)
            os.close(before)
            for name in _modules_in(program.folder):
                del sys.modules[name]
            sys.modules.pop(MODULE_NAME, None)
            sys.path[:] = [entry for entry in sys.path if not str(entry).startswith(folder)]
            sys.path_importer_cache.pop(folder, None)
