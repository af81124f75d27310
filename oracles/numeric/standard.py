"""Judging by the user's own standard: their outputs, and their tolerance if they give one."""

import math

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import Array, is_float, roundoff, widen
from tensorsmith.oracles.numeric.compare import Bounds, alike
from tensorsmith.oracles.verdict import Tolerance


@np.errstate(all="ignore")
def bounds_around(wanted: Array, tolerance: Tolerance | None, envelope: Bounds | None) -> Bounds:
    """The range around an output that the user wants.

    With no tolerance it is as wide as the envelope; with neither, half of the digits must agree.
    """
    if tolerance is None and envelope and alike(wanted, envelope.expected):
        around = Bounds.around(wanted, envelope, envelope)
        return around or Bounds.within(wanted, None, np.ones(wanted.shape, bool))
    if not is_float(wanted.dtype):
        if tolerance is None or wanted.dtype.kind == "b":
            return Bounds.within(wanted)
        radius = np.floor(tolerance.atol + tolerance.rtol * np.abs(wanted.astype(np.float64)))
        return Bounds.within(wanted, radius if radius.any() else None)
    size = np.nan_to_num(np.abs(widen(wanted)), posinf=0)
    if tolerance is None:
        share = 4 * math.sqrt(roundoff(wanted.dtype))
        tolerance = Tolerance(share, share * size.max(initial=0) / 10)
    return Bounds.within(wanted, tolerance.atol + tolerance.rtol * size)
