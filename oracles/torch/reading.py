"""Recording one tensor, number or other plain value in an observation."""

import hashlib
import re
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np
import torch

from ...backends.worker.wire import Tensor
from .memory import is_dense
from .observation import Observation
from .parts import NUMBERS, in_brief, tensor_parts

BITS = {1: torch.uint8, 2: torch.int16}  # by size, for the floats that numpy lacks
ADDRESS = re.compile(r" at 0x[0-9a-f]+")  # in the default `repr`
Watcher = Callable[[str, Any], None]


class Reader:
    """`folder` is the program's, which is another in each run."""

    def __init__(self, seen: Observation, folder: str, on_read: Watcher | None) -> None:
        self.seen, self.folder, self.on_read = seen, folder, on_read
        self._copies: dict[int, tuple[torch.Tensor, Tensor]] = {}

    def forget(self) -> None:
        """The tensors that have been read may have changed."""
        self._copies.clear()

    def in_words(self, text: str) -> str:
        return in_brief(ADDRESS.sub("", text.replace(self.folder, ".")))

    def read(self, name: str, value: Any) -> None:
        if isinstance(value, torch.Tensor):
            self._read_tensor(name, value)
        elif (numbers := _numbers(value)) is not None:
            self.seen.types[name] = f"Python {type(value).__name__}"
            if numbers.ndim and not isinstance(value, complex):
                self.seen.types[name] += f" of {numbers.dtype}{list(numbers.shape)}"
            self.seen.values[name] = Tensor.of(numbers)
        else:
            self.seen.types[name] = self.in_words(_spelt(value))
        if self.on_read and name in self.seen.values:
            self.on_read(name, value)

    def _read_tensor(self, name: str, tensor: torch.Tensor) -> None:
        seen, is_plain = self.seen, type(tensor) in (torch.Tensor, torch.nn.Parameter)
        dtype = str(tensor.dtype).removeprefix("torch.")
        seen.types[name] = dtype if is_plain else f"{type(tensor).__name__} of {dtype}"
        seen.shapes[name] = list(tensor.shape)
        try:
            if id(tensor) not in self._copies:
                self._copies[id(tensor)] = tensor, _copied(tensor)
            seen.values[name] = self._copies[id(tensor)][1]
        except (RuntimeError, TypeError) as error:
            if is_plain or not any(torch.is_tensor(part.value) for part in tensor_parts(tensor)):
                seen.unreadable[name] = str(error).strip().partition("\n")[0]


def version_of(value: Any) -> object:
    """Something that changes whenever the value does."""
    if isinstance(value, torch.Tensor):
        return id(value), 0 if value.is_inference() else value._version
    numbers = _numbers(value)
    return value if numbers is None else (type(value), hashlib.sha256(numbers.tobytes()).digest())


def _spelt(value: Any) -> str:
    if isinstance(value, Enum) and "_name_" not in vars(value):  # a compiler has made it by halves
        return f"a {type(value).__name__} with no name"
    return hex(value) if type(value) is int else repr(value)


def _numbers(value: Any) -> np.ndarray | None:
    if not isinstance(value, (*NUMBERS, np.ndarray, list, tuple)):
        return None
    numbers = np.array(value)
    if numbers.dtype.kind == "c":
        numbers = np.stack([numbers.real, numbers.imag], axis=-1)
    if numbers.dtype.kind not in "biuf":
        return None
    return numbers.astype(np.float64) if numbers.dtype == np.longdouble else numbers


def _copied(tensor: torch.Tensor) -> Tensor:
    tensor = tensor.detach()
    if is_dense(tensor) and tensor.numel():
        # A kernel would read past the storage's end, where this raises.
        tensor.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
    tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    tensor = tensor.to("cpu", copy=True).resolve_conj().resolve_neg().contiguous()
    tensor = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    dtype = str(tensor.dtype).removeprefix("torch.")
    if dtype.startswith(("bfloat", "float8")):
        bits = tensor.view(BITS[tensor.element_size()]).numpy()
        return Tensor(dtype, bits.view(f"u{bits.itemsize}"))
    return Tensor(dtype, tensor.numpy())
