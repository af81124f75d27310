"""Pools. torch's own take only even padding, of up to half the kernel."""

from __future__ import annotations

import math
from typing import Any

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.operators.convolution import (
    padded,
    padding_of,
    spans_of,
)
from tensorsmith.backends.torch.translation.operators.reduction import limit_of
from tensorsmith.backends.torch.translation.rules import helper, kernel, templates


@helper
def pool_geometry(
    x: Tensor,
    kernel_shape: list[int],
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: list[int] | None = None,
    pads: list[int] | None = None,
    strides: list[int] | None = None,
) -> tuple[list[int], ...]:
    """Strides, dilations, both paddings, and how far the last window hangs over the padding."""
    rank = len(kernel_shape)
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    spans = spans_of(kernel_shape, dilations)
    before, after = padding_of(x, spans, strides, pads, auto_pad)
    overhang = [0] * rank
    for i in range(rank if ceil_mode else 0):
        slack = x.shape[2 + i] + before[i] + after[i] - spans[i]
        last_start = (slack + strides[i] - 1) // strides[i] * strides[i]
        if last_start >= x.shape[2 + i] + before[i]:
            last_start -= strides[i]
        overhang[i] = last_start - slack
    return strides, dilations, before, after, overhang


@helper
def windows(
    x: Tensor,
    kernel_shape: list[int],
    geometry: tuple[list[int], ...],
    padding: float = 0,
    beyond: float = 0,
) -> Tensor:
    """The elements of each window, along a new last axis."""
    strides, dilations, before, after, overhang = geometry
    x = padded(padded(x, before, after, padding), [0] * len(overhang), overhang, beyond)
    for i, span in enumerate(spans_of(kernel_shape, dilations)):
        x = x.unfold(2 + i, span, strides[i])[..., :: dilations[i]]
    return x.flatten(-len(kernel_shape))


@helper
def suits_torch(x: Tensor, kernel_shape: list[int], geometry: tuple[list[int], ...]) -> bool:
    _, _, before, after, _ = geometry
    axes = zip(before, kernel_shape, x.shape[2:], strict=True)
    fits = all(2 * width <= length <= size for width, length, size in axes)
    return fits and before == after and x.ndim <= 5 and x.is_floating_point()


@kernel("MaxPool")
def max_pool(
    x: Tensor, *, kernel_shape: list[int], storage_order: int = 0, outputs: int, **attributes: Any
) -> tuple[Tensor, ...]:
    geometry = pool_geometry(x, kernel_shape, **attributes)
    if outputs == 1 and suits_torch(x, kernel_shape, geometry):
        function = (F.max_pool1d, F.max_pool2d, F.max_pool3d)[x.ndim - 3]
        (strides, dilations, before, *_), ceil_mode = geometry, bool(attributes.get("ceil_mode"))
        return (function(x, kernel_shape, strides, before, dilations, ceil_mode),)
    lowest = limit_of(x.dtype, highest=False)
    values = windows(x, kernel_shape, geometry, lowest, lowest)
    y = values.amax(-1, keepdim=True)
    if outputs == 1:
        return (y.squeeze(-1),)
    order = [0, 1, *(range(x.ndim - 1, 1, -1) if storage_order else range(2, x.ndim))]
    numbered = torch.arange(x.numel()).reshape([x.shape[axis] for axis in order]).permute(order)
    positions = windows(numbered, kernel_shape, geometry, -1, -1)
    first = (((values == y) | (values != values)) & (positions >= 0)).int().argmax(-1, keepdim=True)
    return y.squeeze(-1), positions.gather(-1, first).squeeze(-1)


@kernel("AveragePool", widened=True)
def average_pool(
    x: Tensor, *, kernel_shape: list[int], count_include_pad: int = 0, **attributes: Any
) -> Tensor:
    geometry = pool_geometry(x, kernel_shape, **attributes)
    strides, dilations, before, _, overhang = geometry
    if count_include_pad and max(overhang) > 0:
        raise NotImplementedError("padding that counts cannot be told from ceil_mode's overhang")
    if max(dilations) == 1 and suits_torch(x, kernel_shape, geometry):
        function = (F.avg_pool1d, F.avg_pool2d, F.avg_pool3d)[x.ndim - 3]
        ceil_mode = bool(attributes.get("ceil_mode"))
        return function(x, kernel_shape, strides, before, ceil_mode, bool(count_include_pad))
    counted = windows(torch.ones_like(x), kernel_shape, geometry, 1 if count_include_pad else 0)
    return windows(x, kernel_shape, geometry).sum(-1) / counted.sum(-1)


@kernel("LpPool", widened=True)
def lp_pool(x: Tensor, *, kernel_shape: list[int], p: int = 2, **attributes: Any) -> Tensor:
    geometry = pool_geometry(x, kernel_shape, **attributes)
    return torch.linalg.vector_norm(windows(x, kernel_shape, geometry), p, -1)


templates(
    GlobalAveragePool="torch.mean({0}, list(range(2, {0}.ndim)), keepdim=True)",
    GlobalLpPool="torch.linalg.vector_norm({0}, {p}, list(range(2, {0}.ndim)), True)",
    GlobalMaxPool="torch.amax({0}, list(range(2, {0}.ndim)), keepdim=True)",
)


@kernel("MaxUnpool")
def max_unpool(
    x: Tensor,
    indices: Tensor,
    output_shape: list[int] | None = None,
    *,
    kernel_shape: list[int],
    **attributes: Any,
) -> Tensor:
    strides, _, before, after, _ = pool_geometry(x, kernel_shape, **attributes)
    shape = list(x.shape[:2])
    for i, size in enumerate(x.shape[2:]):
        shape.append((size - 1) * strides[i] + kernel_shape[i] - before[i] - after[i])
    if output_shape not in (None, shape):
        raise NotImplementedError("the specification does not say which shape the indices are of")
    return x.new_zeros(math.prod(shape)).scatter(0, indices.flatten(), x.flatten()).reshape(shape)
