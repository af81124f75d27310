"""Operators that read an image at computed points."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.rules import helper, kernel


@helper
def bilinear_terms(planes: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """The four weighted neighbours of each point, on a new first axis. Outside lie zeros.

    `planes` is [n, channels, height, width], the points are [n, ...], and each of the four terms
    is [n, channels, ...].
    """
    height, width = planes.shape[2:]
    terms = []
    for row in (rows.floor(), rows.floor() + 1):
        for column in (columns.floor(), columns.floor() + 1):
            inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
            weight = (1 - (rows - row).abs()) * (1 - (columns - column).abs()) * inside
            at = torch.where(inside, row * width + column, 0).long().flatten(1)[:, None]
            values = planes.flatten(2).gather(2, at.expand(-1, planes.shape[1], -1))
            terms.append(values.unflatten(2, weight.shape[1:]) * weight[:, None])
    return torch.stack(terms)


@kernel("DeformConv", widened=True, ignores=["kernel_shape"])
def deformable_conv(
    x: Tensor,
    w: Tensor,
    offset: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    dilations: list[int] | None = None,
    group: int = 1,
    offset_group: int = 1,
    pads: list[int] | None = None,
    strides: list[int] | None = None,
) -> Tensor:
    if x.ndim != 4:
        raise NotImplementedError("only two-dimensional DeformConv is supported")
    strides, dilations, pads = strides or [1, 1], dilations or [1, 1], pads or [0, 0]
    count, taps, places = x.shape[0] * offset_group, w.shape[2:], offset.shape[2:]
    row, column = (
        (torch.arange(taps[i]) * dilations[i])[:, None]
        + torch.arange(places[i]) * strides[i]
        - pads[i]
        for i in range(2)
    )
    offset = offset.reshape(count, *taps, 2, *places)
    rows = row[:, None, :, None] + offset[:, :, :, 0]
    columns = column[None, :, None, :] + offset[:, :, :, 1]
    samples = bilinear_terms(x.reshape(count, -1, *x.shape[2:]), rows, columns).sum(0)
    if mask is not None:
        samples = samples * mask.reshape(count, 1, *taps, *places)
    samples = samples.reshape(x.shape[0], group, -1, math.prod(places))
    y = (w.reshape(group, w.shape[0] // group, -1) @ samples).reshape(x.shape[0], -1, *places)
    return y if bias is None else y + bias[:, None, None]


@kernel("RoiAlign", widened=True)
def roi_align(
    x: Tensor,
    rois: Tensor,
    batch_indices: Tensor,
    *,
    coordinate_transformation_mode: str = "output_half_pixel",
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
) -> Tensor:
    shifted = coordinate_transformation_mode == "half_pixel"
    pooled = []
    for image, box in zip(x[batch_indices], rois * spatial_scale - 0.5 * shifted, strict=True):
        rows = bin_points(box[1], box[3], output_height, sampling_ratio, shifted)[:, None, :, None]
        columns = bin_points(box[0], box[2], output_width, sampling_ratio, shifted)[:, None]
        near = (rows >= -1) & (rows <= x.shape[2]) & (columns >= -1) & (columns <= x.shape[3])
        rows, columns = rows.clamp(0, x.shape[2] - 1), columns.clamp(0, x.shape[3] - 1)
        rows, columns = torch.broadcast_tensors(rows, columns)
        terms = bilinear_terms(image[None], rows[None], columns[None]) * near
        pooled.append(terms.sum(0).mean((-2, -1)) if mode == "avg" else terms.amax((0, -2, -1)))
    return torch.cat(pooled)


@helper
def bin_points(start: Tensor, end: Tensor, bins: int, samples: int, may_be_thin: bool) -> Tensor:
    length = (end - start if may_be_thin else (end - start).clamp(min=1)) / bins
    samples = samples or math.ceil(length.item())
    if samples <= 0:
        raise NotImplementedError("an empty region is not supported")
    within = (torch.arange(samples, dtype=start.dtype) + 0.5) / samples
    return start + (torch.arange(bins)[:, None] + within) * length
