"""Python values as source text, with their tensors set aside to be sent as arrays."""

import math
from collections.abc import Callable
from typing import Any

import torch

from ....graphgen.torch.program import device
from ....graphgen.torch.program.placing import HOST
from ...worker.wire import NUMPY_NAMES, Tensor

NAMED_BY_TORCH = (torch.dtype, torch.layout, torch.memory_format)
# Functions of `torch._dynamo`, each with where it notes the axes that it was given.
MARKS = {
    "mark_dynamic": "_dynamo_dynamic_indices",
    "maybe_mark_dynamic": "_dynamo_weak_dynamic_indices",
    "mark_static": "_dynamo_static_indices",
    "decorators.mark_unbacked": "_dynamo_unbacked_indices",
}


class NoSource(Exception):
    """The value cannot be written as an expression."""


def source_of(value: Any, name_of: Callable[[Any], str]) -> str:
    """An expression for `value`. `name_of` gives one for whatever is no literal or container."""
    if gpu := device.gpu():
        if type(value) is str and value == gpu:  # as the worker has written it into the program
            value = torch.device(gpu)
        if isinstance(value, torch.device):
            return repr(name) if (name := _other_device(value)) else "torch.device('cpu')"
    if value is None or type(value) in (bool, int, str, complex, range):
        return repr(value)
    if value is Ellipsis:
        return "..."
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, NAMED_BY_TORCH):
        return str(value)
    if isinstance(value, torch.device):
        return repr(str(value))
    if isinstance(value, slice):
        return "slice" + source_of((value.start, value.stop, value.step), name_of)
    if isinstance(value, tuple | list):
        items = ", ".join(source_of(item, name_of) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if type(value) is dict:
        pairs = (f"{source_of(k, name_of)}: {source_of(v, name_of)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    return name_of(value)


def _other_device(where: Any) -> str:
    """Its name, unless it is the device under test, which a program calls "cpu" or nothing."""
    if not device.gpu():
        return "" if where == torch.get_default_device() else str(where)
    return "" if where.type == device.gpu() else HOST if where.type == "cpu" else str(where)


def is_plain(value: Any) -> bool:
    """Whether it is a tensor that its dtype, strides and elements describe in full."""
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or value.layout != torch.strided:
        return False
    flags = value.is_nested, value.is_quantized, value.is_meta, value.is_conj(), value.is_neg()
    return not any(flags)


class Snapshots:
    """Copies of tensors. In source text, the one at position 3 is called `_3`."""

    def __init__(self) -> None:
        self.descriptions: list[dict[str, Any]] = []
        self.arrays: list[Tensor] = []
        self._storages: dict[int, tuple[int, Any]] = {}  # each is kept, and so is its address

    def take(self, tensor: Any) -> str:
        if not is_plain(tensor):
            raise NoSource(type(tensor).__name__)
        dtype = str(tensor.dtype).removeprefix("torch.")
        reach = zip(tensor.shape, tensor.stride(), strict=True)
        end = tensor.storage_offset() + 1 + sum((size - 1) * stride for size, stride in reach)
        elements = tensor.detach().as_strided((end if tensor.numel() else 0,), (1,), 0)
        if dtype not in NUMPY_NAMES:
            elements = elements.to(torch.complex64 if tensor.is_complex() else torch.float32)
        # A storage that numpy has seen can no longer grow, as an `out=` may have to.
        self.arrays.append(Tensor.of(elements.clone().numpy(force=True)))
        self.descriptions.append(
            {
                "dtype": dtype,
                "shape": tuple(tensor.shape),
                "strides": tensor.stride(),
                "offset": tensor.storage_offset(),
                "requires_grad": tensor.requires_grad,
                "device": _other_device(tensor.device),
                "storage": self.storage_of(tensor),
                "is_leaf": tensor.is_leaf,
                "marks": [
                    (mark, axis)
                    for mark, attribute in MARKS.items()
                    for axis in sorted(getattr(tensor, attribute, ()))
                ],
            }
        )
        return f"_{len(self.arrays) - 1}"

    def storage_of(self, tensor: Any) -> int:
        """A number that tensors have in common if they share memory."""
        storage = tensor.untyped_storage()
        return self._storages.setdefault(storage._cdata, (len(self._storages), storage))[0]

    def sources(self, values: Any) -> list[str | None]:
        """One for each value, or None where there is none. A tensor met twice is copied once."""
        names: dict[int, str] = {}

        def name_of(tensor: Any) -> str:
            if id(tensor) not in names:
                names[id(tensor)] = self.take(tensor)
            return names[id(tensor)]

        def source_or_none(value: Any) -> str | None:
            try:
                return source_of(value, name_of)
            except NoSource:
                return None

        return [source_or_none(value) for value in values]
