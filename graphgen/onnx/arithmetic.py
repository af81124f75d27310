"""The inexact steps of a kernel, named so that the oracle can disturb each of them."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import Array

Lazy = Callable[[], Any]  # evaluated only by an arithmetic that disturbs
MOST_CANCELLED = 0.25  # of a variance: beyond that, a normalised value is not even roughly right


class Arithmetic:
    """Plain float64. Subclasses override `disturb`, and so see every bound stated here.

    Errors are in units of the roundoff of the node's dtype. docs/oracle.md gives the reasons.
    """

    approximation_error = 8
    roundoff = 0.0  # of the node's dtype, wherever an error is evaluated

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        """`value`, which may be off by `error`, and on the way to which `peak` was reached."""
        return value

    def rounded(self, value: Array) -> Array:
        """One product of exact operands."""
        return self.disturb(value, lambda: 2 * np.abs(value))

    def summed(self, value: Array, magnitude: Lazy, terms: int) -> Array:
        """A sum in any order. `magnitude` is the sum of the terms' absolute values."""
        # Errors of mixed sign grow with the root of the count; those of one sign, with the count.
        return self.disturb(
            value, lambda: sqrt(terms + 2) * magnitude() + terms / 4 * np.abs(value), magnitude
        )

    def cancelled(self, value: Array, error: Lazy, floor: float) -> Array:
        """A variance that may be taken as a difference. `floor` is added before it is used."""
        most = MOST_CANCELLED * (value + floor)
        return self.disturb(value, lambda: np.minimum(error(), most / self.roundoff))

    def divided(self, value: Array) -> Array:
        """A quotient or a root, which may be computed through a reciprocal."""
        return self.disturb(value, lambda: 3 * np.abs(value))

    def approximated(self, value: Array, floor: Lazy | None = None) -> Array:
        """A transcendental function. `floor` scales the part of its error that is absolute."""
        return self.disturb(
            value, lambda: self.approximation_error * (np.abs(value) + (floor() if floor else 0))
        )

    def quantised(self, steps: Array) -> Array:
        """A number of steps on a grid, rounded to a whole one."""
        return np.rint(steps)

    def add(self, *terms: Array) -> Array:
        total = terms[0]
        for term in terms[1:]:
            total = total + term
        return self.summed(total, lambda: sum(np.abs(term) for term in terms), len(terms))

    def sum(self, x: Array, axis: Any, keepdims: bool = True) -> Array:
        total = x.sum(axis, keepdims=keepdims)
        terms = x.size // max(np.size(total), 1)
        return self.summed(total, lambda: np.abs(x).sum(axis, keepdims=keepdims), terms)

    def mean(self, x: Array, axis: Any, keepdims: bool = True) -> Array:
        total = self.sum(x, axis, keepdims)
        return self.divided(total / np.float64(x.size // max(np.size(total), 1)))

    def matmul(self, a: Array, b: Array) -> Array:
        return self.summed(np.matmul(a, b), lambda: np.matmul(np.abs(a), np.abs(b)), a.shape[-1])

    def exp(self, x: Array) -> Array:
        y = np.exp(x)
        # Reducing the argument costs a rounding of x, which the function magnifies.
        return self.approximated(y, lambda: y * np.abs(x) / 4)


class WholeNumbers(Arithmetic):
    """Marks with NaN whatever leaves the whole numbers that a dtype holds exactly."""

    def __init__(self, limit: float) -> None:
        self.limit = limit

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        reached = np.abs(value) if peak is None else peak()
        return np.where(reached > self.limit, np.nan, value)


PLAIN = Arithmetic()
