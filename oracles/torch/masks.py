"""Which elements are undefined or special, followed from operator to operator."""

import math
from functools import reduce
from typing import TypeAlias

import torch
from torch.utils.weak import WeakIdKeyDictionary

from .accuracy import SELECTIONS, ErrorClass, accuracy_of, is_elementwise
from .calls import AtenCall, is_inexact, widen
from .memory import byte_map, bytes_of
from .observation import SPECIAL, UNDEFINED

Mask: TypeAlias = torch.Tensor | None  # of bits, in uint8. None: no element has any.
# What a marked element is replaced by, to see which results depend on it.
PROBES = (math.nan, -math.inf, 0.0, 1.0)


class Masks:
    """A mask for each byte of each storage, so that views and writes need no rule of their own."""

    def __init__(self) -> None:
        self._by_storage = WeakIdKeyDictionary()

    def _storage_map(self, tensor: torch.Tensor) -> torch.Tensor:
        storage = tensor.untyped_storage()
        known = self._by_storage.get(storage)
        if known is None or len(known) < storage.nbytes():
            grown = self._by_storage[storage] = byte_map(tensor)
            if known is not None:
                grown[: len(known)] = known
        return self._by_storage[storage]

    def read(self, tensor: torch.Tensor) -> Mask:
        if not tensor.numel() or tensor.untyped_storage() not in self._by_storage:
            return None
        mask = reduce(torch.bitwise_or, bytes_of(tensor, self._storage_map(tensor)).unbind(-1))
        return mask.clone() if mask.any() else None

    def write(self, tensor: torch.Tensor, mask: Mask) -> None:
        if not tensor.numel() or (
            mask is None and tensor.untyped_storage() not in self._by_storage
        ):
            return
        place = bytes_of(tensor, self._storage_map(tensor))
        if mask is None:
            place.fill_(0)
        elif 0 in place.stride() and not place.is_contiguous():
            place.fill_(bits_in(mask))
        else:
            place.copy_(mask.unsqueeze(-1))

    def mark_uninitialised(self, tensor: torch.Tensor, first_byte: int = 0) -> None:
        self._storage_map(tensor)[first_byte:] = UNDEFINED

    def anywhere_in_storage(self, tensor: torch.Tensor) -> int:
        return bits_in(self._by_storage.get(tensor.untyped_storage()))


def bits_in(mask: Mask) -> int:
    return 0 if mask is None else sum(bit for bit in (UNDEFINED, SPECIAL) if (mask & bit).any())


def marked(where: torch.Tensor | None, bit: int) -> Mask:
    return where.to(torch.uint8) * bit if where is not None and where.any() else None


def everywhere(like: torch.Tensor, bits: int) -> Mask:
    return torch.full(like.shape, bits, dtype=torch.uint8, device=like.device) if bits else None


def union(*masks: Mask) -> Mask:
    found = [mask for mask in masks if mask is not None]
    return reduce(torch.bitwise_or, found) if found else None


def differs(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    a, b = widen(a), widen(b)
    return (a != b) & ~(a.isnan() & b.isnan())


def inherited(call: AtenCall, masks: list[Mask]) -> list[Mask]:
    """For each result, the bits of the operands' elements that it depends on."""
    bits = bits_in(
        union(*(mask.new_tensor(bits_in(mask)).cpu() for mask in masks if mask is not None))
    )
    if not bits:
        return [None] * len(call.results)
    if call.name == "copy":
        masks = masks[1:]
    condition = next(
        (m for t, m in zip(call.operands, masks, strict=False) if t.dtype == torch.bool), None
    )
    selects = call.name in SELECTIONS and condition is None
    if is_elementwise(call) and not selects and "_foreach_" not in call.func.name():
        return [union(*masks)] * len(call.results)
    if accuracy_of(call) is ErrorClass.NORMWISE:
        return [everywhere(result, bits) for result in call.results]
    by_bit = [_probed(call, masks, bit) for bit in (UNDEFINED, SPECIAL) if bit & bits]
    return [union(*found) for found in zip(*by_bit, strict=True)]


def _probed(call: AtenCall, masks: list[Mask], bit: int) -> list[Mask]:
    """Integers are probed as floats. An index refuses that, and then it may reach any result."""
    places = [None if mask is None else (mask & bit) > 0 for mask in masks]
    dtypes = {t.dtype for t, at in zip(call.operands, places, strict=True) if at is not None}
    operands = [
        t.double() if t.dtype in dtypes and not is_inexact(t) else widen(t) for t in call.operands
    ]
    runs = [call.rerun(operands)]
    for value in PROBES:
        pairs = zip(operands, places, strict=True)
        runs.append(call.rerun([t if at is None else t.masked_fill(at, value) for t, at in pairs]))
    complete = [run for run in runs if run is not None]
    if len(complete) < len(runs):
        return [everywhere(result, bit) for result in call.results]
    return [
        union(*(marked(differs(first, other), bit) for other in others))
        for first, *others in zip(*complete, strict=True)
    ]
