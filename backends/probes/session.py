"""All of one worker's probes, and where its compiler's source is."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .board import BoardWriter
from .counters import Counters
from .importing import Chooser, probe_imports
from .instrumenting import SourceCache


class WorkerProbes:
    def __init__(self, choose: Chooser, folder: str, cache: str) -> None:
        """Make it before the compiler is imported."""
        board = BoardWriter(Path(folder))
        probe_imports(choose, board, SourceCache(Path(cache)))
        self.counters, self._tests = Counters(board), 0

    def after_set_up(self) -> None:
        self.counters.look_for_libraries()
        self.counters.collect()

    def after_a_test(self) -> None:
        """A library may be loaded late, but looking costs as much as a quick test."""
        self._tests += 1
        if not self._tests & (self._tests - 1):
            self.counters.look_for_libraries()
        self.counters.collect()

    def native(self) -> dict[str, Any]:
        return {"native": self.counters.outlines, "warnings": self.counters.warnings}


def whereabouts(packages: Iterable[str]) -> dict[str, str]:
    """The folder of each top-level package, or a module's file, by its name in reports."""
    found = {}
    for package in packages:
        with suppress(ValueError):  # a module that was made, and not imported
            if not (spec := find_spec(package)):
                continue
            if folders := list(spec.submodule_search_locations or ()):
                found[spec.name] = folders[0]
            elif spec.origin and spec.origin.endswith(".py"):
                found[Path(spec.origin).name] = spec.origin
    return found
