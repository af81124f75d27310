"""Gathering and scattering."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.rules import helper, kernel


@helper
def from_front(indices: Tensor, size: int) -> Tensor:
    return torch.where(indices < 0, indices.long() + size, indices.long())


@kernel("Gather")
def gather(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    axis %= x.ndim
    rows = x.index_select(axis, from_front(indices, x.shape[axis]).flatten())
    return rows.reshape(x.shape[:axis] + indices.shape + x.shape[axis + 1 :])


@kernel("GatherElements")
def gather_elements(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    return torch.gather(x, axis, from_front(indices, x.shape[axis]))


@helper
def row_numbers(indices: Tensor, sizes: list[int]) -> Tensor:
    """Coordinates, along the last axis of `indices`, as positions in a flattened grid."""
    rows = indices.new_zeros(indices.shape[:-1])
    for axis, size in enumerate(sizes):
        rows = rows * size + from_front(indices[..., axis], size)
    return rows


@kernel("GatherND")
def gather_nd(x: Tensor, indices: Tensor, *, batch_dims: int = 0) -> Tensor:
    depth = batch_dims + indices.shape[-1]
    batch, grid, rest = x.shape[:batch_dims], x.shape[batch_dims:depth], x.shape[depth:]
    rows = row_numbers(indices, grid)
    if batch_dims:
        starts = torch.arange(math.prod(batch)) * math.prod(grid)
        rows = rows + starts.reshape(batch + (1,) * (rows.ndim - batch_dims))
    table = x.reshape(math.prod(x.shape[:depth]), *rest)
    return table.index_select(0, rows.flatten()).reshape(rows.shape + rest)


@kernel("ScatterElements", widened=True)
def scatter_elements(
    x: Tensor, indices: Tensor, updates: Tensor, *, axis: int = 0, reduction: str = "none"
) -> Tensor:
    indices = from_front(indices, x.shape[axis])
    if reduction == "none":
        return torch.scatter(x, axis, indices, updates)
    name = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}[reduction]
    return torch.scatter_reduce(x, axis, indices, updates, name)


@kernel("ScatterND", widened=True)
def scatter_nd(x: Tensor, indices: Tensor, updates: Tensor, *, reduction: str = "none") -> Tensor:
    grid, rest = x.shape[: indices.shape[-1]], x.shape[indices.shape[-1] :]
    rows = row_numbers(indices, grid).reshape(-1, 1)
    updates = updates.reshape(rows.shape[0], math.prod(rest))
    table = x.reshape(math.prod(grid), math.prod(rest))
    table = scatter_elements(table, rows.expand_as(updates), updates, reduction=reduction)
    return table.reshape(x.shape)


@kernel("TensorScatter")
def tensor_scatter(
    cache: Tensor,
    update: Tensor,
    starts: Tensor | None = None,
    *,
    axis: int = -2,
    mode: str = "linear",
) -> Tensor:
    axis %= cache.ndim
    positions = torch.arange(update.shape[axis]).reshape([-1] + [1] * (cache.ndim - 1 - axis))
    if starts is not None:
        positions = positions + starts.reshape([-1] + [1] * (cache.ndim - 1))
    if mode == "circular":
        positions = positions % cache.shape[axis]
    return torch.scatter(cache, axis, positions.expand_as(update), update)
