"""Operators that choose elements by their values."""

from __future__ import annotations

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.rules import kernel


@kernel("TopK", ignores=["sorted"])
def top_k(x: Tensor, k: int, *, axis: int = -1, largest: int = 1) -> tuple[Tensor, ...]:
    # torch.topk leaves ties open; ONNX gives them to the lower index.
    values, indices = torch.sort(x, dim=axis, descending=bool(largest), stable=True)
    return values.narrow(axis, 0, k), indices.narrow(axis, 0, k)


@kernel("Hardmax")
def hardmax(x: Tensor, *, axis: int = -1) -> Tensor:
    if x.numel() == 0:
        return x.clone()
    return torch.zeros_like(x).scatter(axis, x.argmax(axis, keepdim=True), 1)


@kernel("NonZero")
def non_zero(x: Tensor) -> Tensor:
    return torch.nonzero(x).T


@kernel("Compress")
def compress(x: Tensor, condition: Tensor, *, axis: int | None = None) -> Tensor:
    chosen = torch.nonzero(condition).flatten()
    return x.flatten()[chosen] if axis is None else x.index_select(axis, chosen)


@kernel("Unique")
def unique(x: Tensor, *, axis: int | None = None, sorted: int = 1) -> tuple[Tensor, ...]:
    if axis is None:
        x, axis = x.flatten(), 0
    values, inverse, counts = torch.unique(x, return_inverse=True, return_counts=True, dim=axis)
    positions = torch.arange(x.shape[axis])
    firsts = torch.full_like(counts, x.shape[axis]).scatter_reduce(0, inverse, positions, "amin")
    if sorted:
        return values, firsts, inverse, counts
    order = firsts.argsort()
    return values.index_select(axis, order), firsts[order], order.argsort()[inverse], counts[order]
