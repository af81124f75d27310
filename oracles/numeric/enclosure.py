"""A tensor together with all that a correct compiler might have computed for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tensorsmith.graphgen.onnx.allowance import Dequantised
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, widen

# The envelope is this many times as wide as the farthest sample is from the reference.
MARGIN = 2

Mask = Array | None  # None: nowhere


def union(*masks: Mask) -> Mask:
    found = [mask for mask in masks if mask is not None and mask.any()]
    return np.logical_or.reduce(found) if found else None


@dataclass(eq=False)
class Enclosure:
    reference: Array  # in its own dtype
    samples: list[Array] | None = None  # disturbed evaluations, wide; None if all would be equal
    # Every correct result equals the reference. Samples may still differ from it: a rewrite that
    # merges this node with a later, inexact one can bring its rounding back.
    certain: bool = True
    undefined: Mask = None  # cannot be judged
    special: Mask = None  # depends on a NaN, an invalid operation, an overflow or a zero's sign
    stepped: bool = False  # its samples lie on either side of a step
    dequantised: Dequantised | None = None  # so a compiler may have kept it in integers

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        centre = widen(self.reference)
        if self.certain or not self.samples:
            return centre, centre
        low = high = centre
        for sample in self.samples:
            low, high = np.minimum(low, sample), np.maximum(high, sample)
        if centre.dtype != FLOAT64:
            return np.asarray(low), np.asarray(high)
        radius = np.where(np.isfinite(centre), MARGIN * np.maximum(centre - low, high - centre), 0)
        return np.asarray(centre - radius), np.asarray(centre + radius)

    @property
    def spread(self) -> Mask:
        """Where correct results may differ."""
        if self.certain:
            return None
        low, high = self.bounds
        return union(np.asarray(low < high))

    @property
    def masked(self) -> bool:
        return self.undefined is not None or self.special is not None


Operands = Sequence[Enclosure | None]  # None: an optional one left out
