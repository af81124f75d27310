"""Python source with probes in it, kept in the cache by its content."""

import ast
import gc
import json
import marshal
import os
import sys
import time
import warnings
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType

from . import outline
from .outline import CodeBlock, SourceFunction, functions_of, probes_in

FLAGS = "__probes__"  # a global of each module: one byte for each of its probes
KEPT_S = 30 * 24 * 3600
_RECIPE = blake2b(Path(__file__).read_bytes() + Path(outline.__file__).read_bytes()).digest()


class SourceCache:
    """A cache that cannot be written only costs time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def instrumented(self, file: str, path: str, source: bytes) -> tuple[bytes, CodeType]:
        """The ids of its probes, and its code. The module's own probe is its loader's to set."""
        suffix = f"{MAGIC_NUMBER.hex()}-{sys.flags.optimize}"
        if (data := self._read(file, source, suffix)) is not None:
            ids, code = marshal.loads(data)
            return ids, code if code.co_filename == path else _moved(code, path)
        with _parsing():
            functions = functions_of(tree := ast.parse(source, path))
            outlines = [function.outline() for function in functions]
            _insert_probes(functions)
            code = compile(tree, path, "exec", dont_inherit=True)
        ids = array("q", [probe for probe, _ in probes_in(file, outlines)]).tobytes()
        self._write(file, source, suffix, marshal.dumps((ids, code)))
        self._write(file, source, "json", _as_json(outlines))
        return ids, code

    def outline(self, file: str, source: bytes) -> bytes:
        """As JSON. Raises SyntaxError."""
        if (data := self._read(file, source, "json")) is None:
            with _parsing():
                data = _as_json([each.outline() for each in functions_of(ast.parse(source))])
            self._write(file, source, "json", data)
        return data

    def prune(self) -> None:
        with suppress(OSError):  # another campaign is at it
            for entry in os.scandir(self.folder):
                if entry.stat().st_mtime < time.time() - KEPT_S:
                    Path(entry).unlink()

    def _path(self, file: str, source: bytes, suffix: str) -> Path:
        digest = blake2b(os.fsencode(file) + b"\0" + source, digest_size=16, key=_RECIPE)
        return self.folder / f"{digest.hexdigest()}.{suffix}"

    def _read(self, file: str, source: bytes, suffix: str) -> bytes | None:
        data, path = None, self._path(file, source, suffix)
        with suppress(OSError):
            data = path.read_bytes()
            os.utime(path)
        return data

    def _write(self, file: str, source: bytes, suffix: str, data: bytes) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            (draft := self.folder / f"draft-{os.urandom(8).hex()}").write_bytes(data)
            draft.replace(self._path(file, source, suffix))


@contextmanager
def _parsing() -> Iterator[None]:
    """A syntax tree has no cycles, and looking for some would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        if was_enabled:
            gc.enable()


def _as_json(outlines: outline.Outline) -> bytes:
    return json.dumps(outlines, separators=(",", ":")).encode()


def _insert_probes(functions: list[SourceFunction]) -> None:
    blocks = [block for function in functions for block in function.blocks]
    for number, block in enumerate(blocks):
        node = block.function.node
        if node and node.name != "__del__":  # which may run when the globals are gone
            _insert_probe(block, number)


def _insert_probe(block: CodeBlock, number: int) -> None:
    first = block.statements[0] if block.statements else block.body[-1]
    place = block.body.index(first) + (not block.statements)
    flag = ast.Subscript(ast.Name(FLAGS, ast.Load()), ast.Constant(number), ast.Store())
    probe = ast.Assign([flag], ast.Constant(1))
    for node in (probe, probe.value, flag, flag.value, flag.slice):
        node.lineno = node.end_lineno = first.lineno
        node.col_offset = node.end_col_offset = first.col_offset
    block.body.insert(place, probe)


def _moved(code: CodeType, path: str) -> CodeType:
    inner = (_moved(each, path) if type(each) is CodeType else each for each in code.co_consts)
    return code.replace(co_filename=path, co_consts=tuple(inner))
