"""Which bytes of its storage a tensor covers."""

from typing import Any

import torch


def is_dense(value: Any) -> bool:
    """Whether it is an ordinary tensor, whose elements lie in a storage at its strides."""
    return (
        type(value) in (torch.Tensor, torch.nn.Parameter)
        and value.layout is torch.strided
        and not (value.is_nested or value.is_quantized or value.is_meta or value._is_zerotensor())
    )


def byte_map(tensor: torch.Tensor) -> torch.Tensor:
    """A zero for each byte of the tensor's storage."""
    return torch.zeros(tensor.untyped_storage().nbytes(), dtype=torch.uint8, device=tensor.device)


def bytes_of(tensor: torch.Tensor, storage_map: torch.Tensor) -> torch.Tensor:
    """The tensor's view of a byte map, with a last axis for the bytes of one element."""
    size = tensor.element_size()
    strides = [stride * size for stride in tensor.stride()]
    offset = tensor.storage_offset() * size
    return storage_map.as_strided((*tensor.shape, size), (*strides, 1), offset)


def share_storage(a: torch.Tensor, b: torch.Tensor) -> bool:
    if not (a.numel() and b.numel()):
        return False
    return bool(a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr())


def overlap(a: torch.Tensor, b: torch.Tensor) -> bool:
    """Whether a write to one can change the other."""
    if not share_storage(a, b):
        return False
    covered = max(byte_map(a), byte_map(b), key=len)
    bytes_of(a, covered).fill_(1)
    return bool(bytes_of(b, covered).any())


def overlaps_itself(tensor: torch.Tensor) -> bool:
    if tensor.is_contiguous():
        return False
    covered = byte_map(tensor)
    bytes_of(tensor, covered).fill_(1)
    return bool(covered.sum() < tensor.numel() * tensor.element_size())
