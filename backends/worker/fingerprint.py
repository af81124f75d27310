"""A name for a build that changes when it is rebuilt, as its version does not."""

import hashlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

CODE_SUFFIXES = (".py", ".so", ".dylib")
FOLDERS_WITHOUT_CODE = {"__pycache__", "include"}


def fingerprint(*paths: Path) -> str:
    """Of files, and of packages' code. It reads only content, so machines can compare theirs."""
    files = {file.resolve() for path in paths for file in _files_of(path)}
    return hashlib.sha256(repr(sorted(map(_checksum, files))).encode()).hexdigest()[:16]


def _checksum(file: Path) -> tuple[int, int]:
    """A compiler can be gigabytes, for which a CRC is several times quicker than a hash."""
    crc = 0
    with file.open("rb", buffering=0) as stream:
        while chunk := stream.read(1 << 16):
            crc = zlib.crc32(chunk, crc)
        return stream.tell(), crc


def _files_of(path: Path) -> list[Path]:
    return [path] if path.is_file() else [*_code_under(path), *_loaded_libraries(path.name)]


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
