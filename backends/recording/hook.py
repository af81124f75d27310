"""Tapping a compiler's entry points as soon as the program imports them."""

import os
import sys
from importlib import import_module

SPOOL_VARIABLE, TAPS_VARIABLE = "TENSORSMITH_RECORDS", "TENSORSMITH_TAPS"


class TapFinder:
    """It finds nothing itself. `folders` has, for each module, the compiler that taps it."""

    def __init__(self, folders: dict[str, str], spool: str) -> None:
        self.folders, self.spool = folders, spool

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        others = sys.meta_path[sys.meta_path.index(self) + 1 :] if name in self.folders else ()  # type: ignore[arg-type]
        finds = (getattr(finder, "find_spec", None) for finder in others)
        spec = next(filter(None, (find(name, path, target) for find in finds if find)), None)
        if spec and spec.has_location:
            plain = spec.loader.exec_module

            def exec_module(module: object) -> None:
                del spec.loader.exec_module
                plain(module)
                import_module(".taps", __package__).tap_module(name, self.folders[name], self.spool)

            spec.loader.exec_module = exec_module
        return spec


def install() -> None:
    folders = dict(pair.split("=") for pair in os.environ[TAPS_VARIABLE].split(","))
    sys.meta_path.insert(0, TapFinder(folders, os.environ[SPOOL_VARIABLE]))  # type: ignore[arg-type]
