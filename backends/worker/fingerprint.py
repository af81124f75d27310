"""A name for a build that changes when it is rebuilt, as its version does not."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

CODE_SUFFIXES = (".py", ".so", ".dylib")
FOLDERS_WITHOUT_CODE = {"__pycache__", "include"}


def fingerprint(path: Path) -> str:
    """Of one file's content, or of the sizes and dates of a package's code."""
    if path.is_file():
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    digest = hashlib.sha256()
    for file in sorted({*_code_under(path), *_loaded_libraries(path.name)}):
        status = file.stat()
        digest.update(f"{file.name} {status.st_size} {status.st_mtime_ns}\n".encode())
    return digest.hexdigest()[:16]


def _code_under(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = set(subfolders) - FOLDERS_WITHOUT_CODE
        files = (Path(folder, n) for n in names if n.endswith(CODE_SUFFIXES) or ".so." in n)
        yield from filter(Path.exists, files)


def _loaded_libraries(package: str) -> Iterator[Path]:
    """A developer's build keeps its libraries outside the Python package."""
    maps = Path("/proc/self/maps")
    for line in maps.read_text().splitlines() if maps.exists() else ():
        library = Path(line.split(maxsplit=5)[-1])
        if library.name.startswith(f"lib{package}") and library.exists():
            yield library
