"""Putting probes into a compiler's modules as they are imported."""

import os
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from .board import BoardWriter
from .instrumenting import FLAGS, SourceCache

# From a module's name and path to its file's name in reports, if it is to have probes.
Chooser = Callable[[str, str], str | None]


def file_name(module: str, path: str) -> str:
    """From its package's own name on."""
    parts = module.split(".")
    return "/".join([*parts[: None if Path(path).stem == "__init__" else -1], Path(path).name])


def probe_imports(choose: Chooser, board: BoardWriter, cache: SourceCache) -> None:
    """Whichever finder locates a source file, this class loads it."""
    plain = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        path = os.fspath(loader.path)
        if (file := choose(loader.name, path)) is None:
            return plain(loader, module)
        try:
            ids, code = cache.instrumented(file, path, loader.get_data(path))
        except RecursionError:  # Python compiles deeper code from text than from a tree
            return plain(loader, module)
        flags = vars(module)[FLAGS] = board.flags_for(ids)
        flags[0] = 1
        return exec(code, vars(module))

    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
