"""From a probe, or a line of a traceback, to its function in a build's source."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, takewhile
from pathlib import Path, PurePath
from textwrap import dedent
from typing import NamedTuple

from tensorsmith.backends.probes.outline import MODULE, entry_of, entry_probe
from tensorsmith.backends.sources import Sources, source_cache
from tensorsmith.coverage.change import TEST_FILE

EXCERPT_LINES, LONGEST_LINE = 4, 200
SPECIAL_CALLERS = 10  # of a method such as `__call__`, which is seldom called by name
_CALL = re.compile(rb"\b(def )?(\w++)\(")


class ProbedFile(NamedTuple):
    file: str
    path: Path
    source: bytes
    outline: bytes  # as JSON


class ProbedFunction(NamedTuple):
    file: str
    name: str
    line: int
    blocks: Sequence[Sequence[int]]  # for each, the first lines of its statements
    entry: int  # its first probe

    def lines_of(self, probe: int) -> Sequence[int]:
        return self.blocks[probe - self.entry]


def probed_files(sources: Sources) -> Iterator[ProbedFile]:
    """Each file with probes, imported or not."""
    cache = source_cache()
    for file, path in sources.files.items():
        if sources.has_probes(file) and (file == sources.main or not TEST_FILE.search(file)):
            with suppress(SyntaxError, RecursionError):  # a worker gives it no probes either
                source = path.read_bytes()
                yield ProbedFile(file, path, source, cache.outline(file, source))
    for file, (path, outline) in sources.native.items():
        source = path.read_bytes() if path.is_file() else b""
        yield ProbedFile(file, path, source, json.dumps(outline).encode())


class SourceMap:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._lines = sources, dict[str, list[str]]()
        self._paths, self._functions = dict[str, Path](), dict[str, list[ProbedFunction]]()
        for file, path, _, outline in probed_files(sources):
            self._paths[file] = path
            self._functions[file] = [
                ProbedFunction(file, name, line, blocks, entry_probe(file, name))
                for name, line, blocks in json.loads(outline)
                if name != MODULE
            ]
        self._by_entry = {f.entry: f for its in self._functions.values() for f in its}

    def function_of(self, probe: int) -> ProbedFunction | None:
        function = self._by_entry.get(entry_of(probe))
        return function if function and probe - function.entry < len(function.blocks) else None

    def function_at(self, file: str, line: int, name: str) -> ProbedFunction | None:
        """As a traceback names it. A lambda or a comprehension is part of the one around it."""
        earlier = (each for each in self._functions.get(file, ()) if each.line <= line)
        named = [f for f in earlier if name[:1] == "<" or plain_name(f.name).endswith(name)]
        return max(named, key=lambda function: function.line, default=None)

    def callers(self, function: str) -> float:
        """About how many places call it: the calls of its name, for each function of that name."""
        name = function.rpartition(".")[2].encode()
        if name.endswith(b"__"):
            return SPECIAL_CALLERS
        return self._calls[b"", name] / max(1, self._calls[b"def ", name])

    def excerpt(self, file: str, line: int) -> str:
        lines = takewhile(str.strip, self.lines(file)[line - 1 : line - 1 + EXCERPT_LINES])
        return dedent("\n".join(text[:LONGEST_LINE] for text in lines))

    def file_at(self, path: str) -> str | None:
        """The name of a file of the compiler's packages, whether or not it has probes."""
        return self._files.get(str(PurePath(path)))

    def lines(self, file: str) -> Sequence[str]:
        if file not in self._lines:
            path = self._paths.get(file) or self._sources.files.get(file)
            data = path.read_bytes() if path and path.is_file() else b""
            self._lines[file] = [line.decode(errors="replace") for line in data.splitlines()]
        return self._lines[file]

    @cached_property
    def _calls(self) -> Counter[tuple[bytes, bytes]]:
        paths = filter(Path.is_file, self._paths.values())
        return Counter(chain.from_iterable(_CALL.findall(path.read_bytes()) for path in paths))

    @cached_property
    def _files(self) -> dict[str, str]:
        return {str(path): file for file, path in (self._sources.files | self._paths).items()}


def plain_name(function: str) -> str:
    """Without the number that tells two functions of one name apart."""
    return function.partition("#")[0]
