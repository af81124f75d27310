"""Resize and GridSample."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.rules import helper, kernel


@kernel("Resize", widened=True)
def resize(
    x: Tensor,
    roi: list[float] | None = None,
    scales: list[float] | None = None,
    sizes: list[int] | None = None,
    *,
    antialias: int = 0,
    axes: list[int] | None = None,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
) -> Tensor:
    if mode != "nearest" and not x.is_floating_point():
        raise NotImplementedError("the rounding of interpolated integers is not specified")
    axes = [axis % x.ndim for axis in axes] if axes else list(range(x.ndim))
    old = [x.shape[axis] for axis in axes]
    if sizes:
        scales = [new / size for new, size in zip(sizes, old, strict=True)]
        if keep_aspect_ratio_policy != "stretch":
            scale = min(scales) if keep_aspect_ratio_policy == "not_larger" else max(scales)
            scales, sizes = [scale] * len(axes), [int(scale * size + 0.5) for size in old]
    assert scales
    sizes = sizes or [int(scale * size) for scale, size in zip(scales, old, strict=True)]
    crops = coordinate_transformation_mode == "tf_crop_and_resize"
    outside = torch.tensor(False)
    for i, axis in enumerate(axes):
        region = roi[i :: len(axes)] if roi and crops else [0.0, 1.0]
        if scales[i] == 1 and region == [0.0, 1.0]:
            continue
        points = source_points(old[i], sizes[i], scales[i], region, coordinate_transformation_mode)
        if mode == "nearest":
            x = x.index_select(axis, nearest(points, nearest_mode).clamp(0, old[i] - 1))
        else:
            stretch = min(scales[i], 1.0) if antialias else 1.0
            cubic = cubic_coeff_a if mode == "cubic" else None
            x = interpolated(x, axis, points, stretch, cubic, bool(exclude_outside))
        if crops:
            beyond = (points < 0) | (points > old[i] - 1)
            outside = outside | beyond.reshape([sizes[i]] + [1] * (x.ndim - 1 - axis))
    return x.masked_fill(outside, extrapolation_value) if crops else x


@helper
def source_points(old: int, new: int, scale: float, region: list[float], mode: str) -> Tensor:
    """Worked out in Python, where no compiler can turn a tie by rearranging the arithmetic."""
    if mode in ("align_corners", "tf_crop_and_resize"):
        start, length = region[0] * (old - 1), region[1] - region[0]
        if new != 1:
            points = [i * length * (old - 1) / (new - 1) + start for i in range(new)]
        else:
            points = [0.0 if mode == "align_corners" else length * (old - 1) / 2 + start]
    elif mode == "asymmetric":
        points = [i / scale for i in range(new)]
    elif mode == "pytorch_half_pixel" and new == 1:
        points = [0.0]
    elif mode in ("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric"):
        shift = old / 2 * (1 - new / (scale * old)) if mode == "half_pixel_symmetric" else 0.0
        points = [shift + (i + 0.5) / scale - 0.5 for i in range(new)]
    else:
        raise NotImplementedError(f"the coordinate transformation {mode} is not supported")
    return torch.tensor(points, dtype=torch.float64)


@helper
def nearest(points: Tensor, mode: str) -> Tensor:
    below = points.floor()
    part = points - below
    if mode == "floor":
        return below.long()
    if mode == "round_prefer_ceil":
        return below.long() + (part >= 0.5)
    return below.long() + (part > (0 if mode == "ceil" else 0.5))


@helper
def interpolated(
    x: Tensor, axis: int, points: Tensor, stretch: float, a: float | None, exclude_outside: bool
) -> Tensor:
    """Linear, or cubic with the coefficient `a`. A `stretch` below 1 widens the filter."""
    size, reach = x.shape[axis], math.ceil((1 if a is None else 2) / stretch)
    taps = points.floor().long()[:, None] + torch.arange(1 - reach, reach + 1)
    d = (taps - points[:, None]).abs() * stretch
    if a is None:
        weights = (1 - d).clamp(min=0)
    else:
        far = torch.where(d < 2, a * (d - 1) * (d - 2) ** 2, 0)
        weights = torch.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, far)
    if exclude_outside:
        weights = weights * ((taps >= 0) & (taps < size))
    weights = (weights / weights.sum(1, keepdim=True)).to(x.dtype)
    return (x.movedim(axis, -1)[..., taps.clamp(0, size - 1)] * weights).sum(-1).movedim(-1, axis)


@kernel("GridSample", widened=True)
def grid_sample(
    x: Tensor,
    grid: Tensor,
    *,
    align_corners: int = 0,
    mode: str = "linear",
    padding_mode: str = "zeros",
) -> Tensor:
    if mode != "nearest" and not x.is_floating_point():
        raise NotImplementedError("the rounding of interpolated integers is not specified")
    dtype = x.dtype if x.dtype == grid.dtype else torch.float64
    image, grid = x.to(dtype), grid.to(dtype)
    if x.ndim == 3:
        image, grid = image.unsqueeze(2), F.pad(grid, [0, 1]).unsqueeze(1)
    mode = {"linear": "bilinear", "cubic": "bicubic"}.get(mode, mode)
    y = F.grid_sample(image, grid, mode, padding_mode, bool(align_corners)).to(x.dtype)
    return y.squeeze(2) if x.ndim == 3 else y
