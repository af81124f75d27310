"""GridSample."""

from itertools import product

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import FLOATS, INT64, Array, roundoff
from tensorsmith.graphgen.onnx.operators._rules import along, largest_finite
from tensorsmith.graphgen.onnx.operators.resize import cubic_weight
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Domain


def _coordinate(grid: Array, length: int, align_corners: int) -> Array:
    return (grid + 1) * (length - 1) / 2 if align_corners else ((grid + 1) * length - 1) / 2


def _brought_inside(x: Array, length: int, padding_mode: str, align_corners: int) -> Array:
    if padding_mode == "zeros":
        return x
    if padding_mode == "reflection":
        low, span = (0, length - 1) if align_corners else (-0.5, length)
        x = low + span - np.abs((x - low) % (2 * span) - span) if span else 0 * x
    return np.clip(x, 0, length - 1)


def grid_sample(
    x: Array, grid: Array, align_corners: int, mode: str, padding_mode: str, fp: Arithmetic
) -> Array:
    lost = ~np.isfinite(grid).all(-1, keepdims=True)
    grid = np.where(lost, 0, grid)
    taps_by_axis = []
    for axis, length in enumerate(x.shape[2:]):
        at = _coordinate(grid[..., ~axis], length, align_corners)
        if "cubic" in mode:
            taps = [np.floor(at) + offset for offset in (-1, 0, 1, 2)]
            weights = [cubic_weight(tap - at, -0.75) for tap in taps]
            taps = [_brought_inside(tap, length, padding_mode, align_corners) for tap in taps]
        else:
            at = _brought_inside(at, length, padding_mode, align_corners)
            taps = [np.rint(at)] if mode == "nearest" else [np.floor(at), np.floor(at) + 1]
            weights = [np.ones_like(at) if mode == "nearest" else 1 - np.abs(t - at) for t in taps]
        taps_by_axis.append(
            [
                (tap.clip(0, length - 1).astype(INT64), weight * ((tap >= 0) & (tap < length)))
                for tap, weight in zip(taps, weights, strict=True)
            ]
        )
    pixels, batches = np.moveaxis(x, 1, -1), along(np.arange(len(x)), 0, grid.ndim - 1)
    y = np.where(lost, np.nan, 0)
    for corner in product(*taps_by_axis):
        indices, shares = zip(*corner, strict=True)
        y = y + pixels[(batches, *indices)] * np.prod(shares, 0)[..., None]
    y = np.moveaxis(y, -1, 1)
    if mode == "nearest":
        return y

    def error() -> Array:  # mostly that of the coordinates, times the steepest slope
        largest = largest_finite(x, tuple(range(2, x.ndim)))
        return np.asarray(
            largest * (16 + 2 * sum(x.shape[2:]) * (1 + np.abs(grid).max(-1)[:, None]))
        )

    return fp.disturb(y, error)


def _between_two_pixels(low: Call, high: Call) -> Masks:
    if low.node.get("mode") != "nearest":
        return None
    mask = np.zeros((), bool)
    for axis, length in enumerate(low.operands[0].shape[2:]):
        first, last = (
            _coordinate(call.operands[1][..., ~axis], length, low.node.get("align_corners"))
            for call in (low, high)
        )
        slack = 4 * max(roundoff(low.dtypes[1]), 2**-24) * (np.abs(first) + length)
        mask = mask | (np.rint(first - slack) != np.rint(last + slack))
    return mask[:, None]


_SAMPLED = COMPOSITE.but(
    single=True,
    structural=(),
    steps=_between_two_pixels,
    undefined=lambda call: _between_two_pixels(call, call),
)


@operator("GridSample", grid_sample, _SAMPLED, weight=2)
def _grid_sample(site: Site) -> Shape:
    x = site.operand(rank=[4, 5] if site.opset >= 20 else [4], dtype=FLOATS)
    prefix = "bi" if site.opset < 20 else ""
    site.option("mode", f"{prefix}linear", "nearest", *[f"{prefix}cubic"] * (x.rank == 4))
    site.option("padding_mode", "zeros", "border", "reflection")
    site.flag("align_corners")
    batch, channels, *space = x.shape
    positions = [site.size(1, 5) for _ in space]
    site.operand(shape=[batch, *positions, len(space)], dtype=x.dtype, domain=Domain(-1.5, 1.5))
    return [batch, channels, *positions]


def affine_grid(theta: Array, size: Array, align_corners: int, fp: Arithmetic) -> Array:
    def centres(length: int) -> Array:
        return np.linspace(-1, 1, length) * (1 if align_corners else (length - 1) / length)

    grids = np.meshgrid(*map(centres, size[2:].tolist()), indexing="ij")
    points = np.stack([*grids[::-1], np.ones_like(grids[0])], -1)
    y = np.einsum("...j,nij->n...i", points, theta)
    scale = np.abs(theta).sum(2).reshape(len(theta), *[1] * len(grids), -1)
    return fp.disturb(y, lambda: (8 + size[2:].max()) * scale)  # coordinates may be running sums


def _has_one_aligned_point(call: Call) -> Masks:
    """It would be both corners at once."""
    return bool(call.node.get("align_corners") and 1 in call.operands[1][2:])


_AFFINE = COMPOSITE.but(single=True, undefined=_has_one_aligned_point)


@operator("AffineGrid", affine_grid, _AFFINE, weight=0.4)
def _affine_grid(site: Site) -> Shape:
    space = [site.size(1, 6) for _ in range(site.choice((2, 2, 3)))]
    batch = site.operand(shape=[None, len(space), len(space) + 1]).shape[0]
    site.integers("size", [batch, site.size(1, 3), *space])
    site.flag("align_corners")
    return [batch, *space, len(space)]
