"""Judging by the user's own standard: their outputs, and their tolerance if they give one."""

import math

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import Array, is_float, roundoff, widen
from tensorsmith.oracles.numeric.compare import Bounds, alike
from tensorsmith.oracles.verdict import Tolerance as Tolerance


def bounds_around(wanted: Array, tolerance: Tolerance | None, envelope: Bounds | None) -> Bounds:
    """With no tolerance, as wide as the envelope; with neither, half of the digits must agree."""
    if tolerance is None and envelope and alike(wanted, envelope.expected):
        everywhere = np.ones(wanted.shape, bool)
        around = Bounds.around(wanted, envelope, envelope)
        return around or Bounds(wanted, wanted, wanted, everywhere, ~everywhere)
    centre, nowhere = widen(wanted), np.zeros(wanted.shape, bool)
    if not is_float(wanted.dtype):
        if tolerance is None or wanted.dtype.kind == "b":
            return Bounds(wanted, centre, centre, nowhere, nowhere)
        radius = np.floor(tolerance.atol + tolerance.rtol * np.abs(centre.astype(np.float64)))
        low, high = (centre - radius, centre + radius) if radius.any() else (centre, centre)
        return Bounds(wanted, np.asarray(low), np.asarray(high), nowhere, nowhere)
    size = np.where(np.isfinite(centre), np.abs(centre), 0)
    if tolerance is None:
        share = 4 * math.sqrt(roundoff(wanted.dtype))
        tolerance = Tolerance(share, share * size.max(initial=0) / 10)
    radius = tolerance.atol + tolerance.rtol * size
    return Bounds(
        wanted, np.asarray(centre - radius), np.asarray(centre + radius), nowhere, nowhere
    )
