"""Messages between a job and its worker: a JSON header, then raw bytes."""

import json
import struct
from ast import literal_eval
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...graphgen.containers import is_packed, laid_out, layout_of

LENGTHS = struct.Struct("<QQ")
JOINED_BYTES = 1 << 20
STRING = "object"
NUMPY_DTYPES = {np.dtype(code): np.dtype(code).name for code in "?bhilqBHILQefdFD"}
NUMPY_NAMES = frozenset(NUMPY_DTYPES.values())


class Tensor(NamedTuple):
    """An array whose dtype numpy may not know; `data` then holds its bits."""

    dtype: str
    data: np.ndarray

    @classmethod
    def of(cls, array: np.ndarray) -> "Tensor":
        if array.dtype in NUMPY_DTYPES:
            return cls(NUMPY_DTYPES[array.dtype], array)
        if array.dtype.kind in "OUS":
            return cls(STRING, array.astype(object))
        if not array.dtype.isnative:
            return cls.of(array.astype(array.dtype.newbyteorder("=")))
        if array.dtype.type.__module__ == "numpy":  # structured, a date, or a long double
            raise TypeError(f"an array of {array.dtype} is no tensor of numbers")
        return cls(array.dtype.name, array.view(f"u{array.itemsize}"))

    @property
    def is_bits(self) -> bool:
        return self.dtype not in NUMPY_NAMES and self.dtype != STRING

    def array(self) -> np.ndarray:
        if not self.is_bits:
            return self.data
        import ml_dtypes

        return self.data.view(getattr(ml_dtypes, self.dtype, self.dtype))

    def copy(self) -> "Tensor":
        return Tensor(self.dtype, self.data.copy())

    def content(self) -> bytes:
        if self.dtype != STRING:
            return self.data.tobytes()
        texts = [t.decode(errors="replace") if isinstance(t, bytes) else t for t in self.data.flat]
        return json.dumps(texts, default=str).encode()

    def same_as(self, other: "Tensor") -> bool:
        return layout_of(self.data) == layout_of(other.data) and self.content() == other.content()


@dataclass
class Message:
    header: dict[str, Any]
    groups: Sequence[Sequence[Tensor]] = ()
    blob: bytes = b""

    def take_blob(self) -> bytes:
        """So that a large model's memory is free as soon as its one user is done."""
        blob, self.blob = self.blob, b""
        return blob


def encode(message: Message) -> bytes:
    return b"".join(parts(message))


def parts(message: Message) -> list[bytes]:
    """A large message stays in parts, so that it is not copied again."""
    chunks = []
    layout = []
    for group in message.groups:
        entries = []
        for tensor in group:
            chunks.append(tensor.content())
            data = tensor.data
            shape = repr(layout_of(data)) if is_packed(data) else data.shape
            entries.append((tensor.dtype, data.dtype.str, shape, len(chunks[-1])))
        layout.append(entries)
    header = json.dumps([message.header, len(message.blob), layout]).encode()
    size = sum(map(len, chunks))
    head = [LENGTHS.pack(len(header), size), header, *chunks]
    if size + len(message.blob) > JOINED_BYTES:
        return [*head, message.take_blob()]
    return [b"".join([*head, message.blob])]


def decode(read: Callable[[int], bytes | bytearray]) -> Message:
    """`read(n)` gives exactly n bytes, or raises."""
    header_size, body_size = LENGTHS.unpack(read(LENGTHS.size))
    is_large = body_size > JOINED_BYTES  # then each tensor keeps the buffer that it is read into
    content = memoryview(read(header_size + body_size * (not is_large)))
    header, blob_size, layout = json.loads(bytes(content[:header_size]))
    offset = header_size
    groups = []
    for entries in layout:
        group = []
        for dtype, stored_as, shape, size in entries:
            chunk = read(size) if is_large else content[offset : offset + size]
            offset += size
            if dtype == STRING:
                data = np.array(json.loads(bytes(chunk)), dtype=object)
            else:
                data = np.frombuffer(chunk, stored_as)
                data = (
                    data if isinstance(chunk, bytearray) else data.copy()
                )  # aligned, and writable
            form = literal_eval(shape) if isinstance(shape, str) else tuple(shape)
            group.append(Tensor(dtype, laid_out(data, form)))
        groups.append(group)
    return Message(header, groups, bytes(read(blob_size)) if blob_size else b"")
