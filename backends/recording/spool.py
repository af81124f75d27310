"""The folder in which any number of processes leave programs, within one limit on its size."""

import fcntl
import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...graphgen.containers import packed
from ..worker import wire
from ..worker.wire import Message, Tensor

ROOM, NOT_KEPT, INPUTS, MODEL = "room", "not-kept", "inputs.bin", "model.onnx"
NO_ROOM = "it would pass --max-size"
NOT_KEPT_BYTES = 1 << 20
_EXTERNAL = re.compile(rb"\n\x08location\x12([\x01-\x7f])")  # in a serialised model


class NotKept(Exception):
    """With the reason, for the user."""


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.latest: Path | None = None  # the program that this process gave last

    def keep(self, identity: bytes, size: int, files: Callable[[], Mapping[str, bytes]]) -> Path:
        """One that has the same `identity` as an earlier one is kept once."""
        self.latest, folder = None, self.folder / hashlib.sha256(identity).hexdigest()[:16]
        if not folder.exists():
            self._take(size)
            draft = folder.with_name(f".{os.urandom(8).hex()}")
            for name, data in files().items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # or else another process was quicker
                    raise
        self.latest = folder
        return folder

    def keep_model(self, model: Any) -> Path:
        """An ONNX model: a path, bytes, or a ModelProto."""
        if not isinstance(model, str | os.PathLike):
            data = model if isinstance(model, bytes) else model.SerializeToString()
            return self.keep(data, len(data), lambda: {MODEL: data})
        path = Path(model)
        self._take(path.stat().st_size, only_asks=True)
        data = path.read_bytes()
        names = {data[m.end() : m.end() + m[1][0]] for m in _EXTERNAL.finditer(data)}
        beside = {name: path.parent / name for name in map(os.fsdecode, names) if _is_inner(name)}
        weights = {name: file for name, file in sorted(beside.items()) if file.is_file()}
        size = len(data) + sum(file.stat().st_size for file in weights.values())
        identity = data + repr([(file, file.stat().st_mtime) for file in weights.values()]).encode()
        return self.keep(
            identity, size, lambda: {MODEL: data} | {n: f.read_bytes() for n, f in weights.items()}
        )

    def keep_inputs(self, program: Path | None, given: Mapping[str, Any] | Sequence[Any]) -> None:
        """Those of its first call, by name or in order."""
        if program is None or (program / INPUTS).exists():
            return
        names = list(given) if isinstance(given, Mapping) else None
        values = given.values() if isinstance(given, Mapping) else given
        arrays = [packed(x.numpy() if hasattr(x, "numpy") else x) for x in values]
        self._take(sum(array.nbytes for array in arrays))
        draft = program / f".{os.urandom(8).hex()}"
        draft.write_bytes(wire.encode(Message({"names": names}, [[*map(Tensor.of, arrays)]])))
        draft.replace(program / INPUTS)

    def note(self, reason: str) -> None:
        with (self.folder / NOT_KEPT).open("a", encoding="utf-8", errors="replace") as file:
            if file.tell() < NOT_KEPT_BYTES:
                file.write(" ".join(reason.split())[:300] + "\n")

    def _take(self, size: int, only_asks: bool = False) -> None:
        with (self.folder / ROOM).open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if (left := int(file.read()) - size) < 0:
                raise NotKept(NO_ROOM)
            if not only_asks:
                file.seek(0)
                file.write(f"{left:<24}")


def _is_inner(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts
