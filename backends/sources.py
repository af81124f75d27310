"""Where a build's source files are, as its worker found them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.probes.instrumenting import SourceCache
from tensorsmith.backends.probes.outline import FunctionOutline
from tensorsmith.backends.worker.driver import is_within


def source_cache() -> SourceCache:
    return SourceCache(cache_folder().absolute() / "probes")


@dataclass(frozen=True)
class Sources:
    """A file's name starts with its package's own, as in `torch/_inductor/ir.py`."""

    roots: Mapping[str, Path]  # each top-level package's folder, or module's file
    probed: Sequence[str]  # the packages and modules that get probes
    main: str = ""  # a user's back end, if it is a file
    native: Mapping[str, tuple[Path, Sequence[FunctionOutline]]] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    @property
    def packages(self) -> list[str]:
        return [name.removesuffix(".py") for name in self.roots if name != self.main]

    @cached_property
    def files(self) -> dict[str, Path]:
        """Those in Python."""
        files = {name: root for name, root in self.roots.items() if root.is_file()}
        for package, root in self.roots.items():
            for folder, subfolders, names in os.walk(root, followlinks=True):
                subfolders[:] = sorted(filter(str.isidentifier, subfolders))
                prefix = package + folder.removeprefix(str(root))
                paths = {f"{prefix}/{n}": Path(folder, n) for n in names if n.endswith(".py")}
                files |= {name: path for name, path in sorted(paths.items()) if path.is_file()}
        return files

    def has_probes(self, file: str) -> bool:
        return is_within(file.removesuffix(".py").replace("/", "."), self.probed)
