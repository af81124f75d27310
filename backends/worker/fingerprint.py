"""A name for a build that changes when it is rebuilt, as its version does not."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CODE_SUFFIXES = (".py", ".so", ".dylib")
CACHE_VARIABLE = "TENSORSMITH_CACHE"
REMEMBERED_BYTES = 16 << 20
FOLDERS_WITHOUT_CODE = {"__pycache__", "include"}


def fingerprint(*paths: Path, cache: Path | None = None) -> str:
    """Of files, and of packages' code. It reads only content, so machines can compare theirs."""
    files = {file.resolve() for path in paths for file in _files_of(path)}
    checksums = (_checksum(file, cache or os.environ.get(CACHE_VARIABLE)) for file in files)
    return hashlib.sha256(repr(sorted(checksums)).encode()).hexdigest()[:16]


def _checksum(file: Path, folder: Path | str | None) -> tuple[int, int]:
    """That of a large file is remembered for as long as the file is untouched."""
    status = file.stat()
    if status.st_size < REMEMBERED_BYTES or not folder:
        return _read_checksum(file)
    state = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = Path(folder, "checksums", hashlib.sha256(os.fsencode(file)).hexdigest()[:20])
    with suppress(OSError, ValueError):
        *noted, crc = json.loads(note.read_bytes())
        if noted == list(state):
            return status.st_size, crc
    size, crc = _read_checksum(file)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps([*state, crc]))
    return size, crc


def _read_checksum(file: Path) -> tuple[int, int]:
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
