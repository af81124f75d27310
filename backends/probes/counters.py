"""The probes of native libraries that were built with SanitizerCoverage.

It takes `-g -fsanitize-coverage=inline-8bit-counters,pc-table`. Their lines come from
llvm-symbolizer.
"""

import ctypes
import json
import os
import shutil
import struct
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .board import BoardWriter
from .outline import FunctionOutline, probes_in

SECTIONS = (b"__sancov_cntrs", b"__sancov_pcs")
SYSTEM_HEADERS = ("/usr/include/", "/usr/lib/")
_HEADER, _SECTION = struct.Struct("<4sB35xQ10xHHH"), struct.Struct("<I12xQQQ")


class SourcePlace(NamedTuple):
    path: str
    function: str
    start: int  # the function's line
    line: int


class Counters:
    def __init__(self, board: BoardWriter) -> None:
        self._board, self._seen = board, set[str]()
        self._libraries: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self.outlines: dict[str, tuple[str, list[FunctionOutline]]] = {}  # with each file's path
        self.warnings: list[str] = []

    def look_for_libraries(self) -> None:
        for path, base in _loaded():
            if path not in self._seen:
                self._seen.add(path)
                if {*SECTIONS} <= (sections := _sections(path)).keys():
                    self._adopt(path, base, *(sections[name] for name in SECTIONS))

    def collect(self) -> None:
        """Move them to the board."""
        for counters, places, flags in self._libraries:
            flags[places[counters.nonzero()]] = 1
            counters[:] = 0

    def _adopt(
        self, path: str, base: int, counted: tuple[int, int], table: tuple[int, int]
    ) -> None:
        counters, pcs = (
            np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(base + address))
            for address, size in (counted, table)
        )
        places = self._symbolised(path, pcs.view(np.int64)[::2] - base)
        if not (own := sorted(set(filter(None, places)))):
            return
        root = Path(os.path.commonpath([Path(place.path).parent for place in own])).parent
        files: dict[str, dict[tuple[str, int], list[SourcePlace]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for place in own:
            files[place.path][place.function, place.start].append(place)
        ids: list[int] = []
        for source, functions in files.items():
            outline = [
                FunctionOutline(name, start, [[place.line] for place in its])
                for (name, start), its in functions.items()
            ]
            self.outlines[file := str(Path(source).relative_to(root))] = source, outline
            ids += [probe for probe, _ in probes_in(file, outline)]
        # The last flag is for the counters that have no line.
        numbers = {place: number for number, place in enumerate(own)}
        flags = self._board.flags_for(np.array([*ids, 0], np.int64).tobytes())
        to_flags = np.array([numbers[place] if place else len(own) for place in places])
        self._libraries.append((counters, to_flags, np.frombuffer(flags, np.uint8)))

    def _symbolised(self, path: str, addresses: np.ndarray) -> list[SourcePlace | None]:
        if not (tool := os.environ.get("LLVM_SYMBOLIZER_PATH") or shutil.which("llvm-symbolizer")):
            self.warnings.append(f"the probes of {path} need llvm-symbolizer on the PATH")
            return []
        command = [tool, f"--obj={path}", "--output-style=JSON", "--no-inlines"]
        asked = "\n".join(map(hex, addresses.tolist()))
        done = subprocess.run(command, input=asked, capture_output=True, text=True, check=True)
        places = [_place(json.loads(line)["Symbol"][0]) for line in done.stdout.splitlines()]
        if not any(places):
            self.warnings.append(f"the probes of {path} have no lines; build it with -g")
        return places


def _place(symbol: dict[str, str]) -> SourcePlace | None:
    path = os.path.normpath(symbol["FileName"])
    if not symbol["Line"] or path.startswith(SYSTEM_HEADERS) or not Path(path).is_absolute():
        return None
    return SourcePlace(path, symbol["FunctionName"], int(symbol["StartLine"]), int(symbol["Line"]))


def _loaded() -> Iterator[tuple[str, int]]:
    """Each shared library, with the address of its start."""
    maps = Path("/proc/self/maps")
    for line in maps.read_text().splitlines() if maps.exists() else ():
        span, _, offset, _, _, *path = line.split(maxsplit=5)
        if path and ".so" in path[0] and not int(offset, 16) and Path(path[0]).is_file():
            yield path[0], int(span.partition("-")[0], 16)


def _sections(path: str) -> dict[bytes, tuple[int, int]]:
    """Of a 64-bit ELF file: the address and size of each."""
    with Path(path).open("rb") as file:
        header = file.read(_HEADER.size).ljust(_HEADER.size)
        magic, width, start, step, count, names_at = _HEADER.unpack(header)
        if (magic, width) != (b"\x7fELF", 2) or not count:
            return {}
        table = os.pread(file.fileno(), step * count, start)
        rows = [_SECTION.unpack_from(table, step * number) for number in range(count)]
        names = os.pread(file.fileno(), rows[names_at][3], rows[names_at][2])
    return {names[name : names.index(0, name)]: (address, size) for name, address, _, size in rows}
