"""A graph evaluated with errors of the usual size, with each step left to fall as it may."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Results
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic, Lazy
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT32,
    FLOAT64,
    Array,
    is_float,
    limits,
    narrow,
    widen,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.evaluate import Reference, StandIn, make_call
from tensorsmith.graphgen.onnx.reference.kernels import compute, undefined_elements
from tensorsmith.graphgen.onnx.registry import structural
from tensorsmith.graphgen.onnx.walker import Scope
from tensorsmith.oracles.numeric.allowed import Allowed
from tensorsmith.oracles.numeric.noise import Precision, precision_of

# Of a stand-in's result, relative to its norm. A vendor's kernel may compute in 8 bits inside.
STAND_IN_ERROR = 0.005


class Typical(Arithmetic):
    """Moves each inexact step in a random direction. Unlike a bound, errors may then cancel."""

    def __init__(self, precision: Precision, rng: np.random.Generator) -> None:
        self.precision, self.rng, self.roundoff = precision, rng, precision.roundoff

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        if (value := np.asarray(value)).dtype != FLOAT64:
            return value
        size, precision = np.abs(value), self.precision
        amplitude = precision.roundoff * error() + (size < precision.smallest) * size
        # Whole numbers come out exactly, as the zeros of an attention mask must.
        is_exact = (np.rint(value) == value) & (amplitude < 0.5) | ~np.isfinite(amplitude)
        moved = value + np.where(is_exact, 0, amplitude) * self.rng.uniform(-1, 1, value.shape)
        top = np.maximum(size, precision.largest)  # and its lowest float must stay finite
        # Narrower floats are computed in float32, so only its range can be passed on the way.
        overflows = peak is not None and peak() > max(precision.largest, limits(FLOAT32)[1])
        return np.asarray(np.where(overflows, np.copysign(np.inf, value), moved.clip(-top, top)))

    def summed(self, value: Array, magnitude: Lazy, terms: int) -> Array:
        """Each partial sum is rounded, and they wander as far as the root of the count."""
        return self.disturb(value, lambda: magnitude() + sqrt(terms) * np.abs(value))

    def operand(self, x: Any) -> Any:
        """As an inexact kernel reads it."""
        return x

    def quantised(self, steps: Array) -> Array:
        """One step that falls otherwise sets off others, until all are as good as random."""
        return np.asarray(np.rint(steps + self.rng.uniform(-0.5, 0.5, np.shape(steps))))


class RoundedOperands(Typical):
    """As hardware with a narrow format computes: it rounds operands, and works in float32."""

    def operand(self, x: Any) -> Any:
        return x if x is None else self.disturb(x, lambda: np.abs(x))

    def approximated(self, value: Array, floor: Lazy | None = None) -> Array:
        return self.disturb(value, lambda: np.abs(value))

    def summed(self, value: Array, magnitude: Lazy, terms: int) -> Array:
        return self.disturb(value, lambda: np.abs(value))


class Sample(Reference):
    """One such evaluation. An undefined element gets a random value."""

    def __init__(
        self,
        seed: int,
        declared: Precision | None,
        stand_in: StandIn | None,
        arithmetic: type[Typical] = Typical,
        allowed: Allowed | None = None,
    ) -> None:
        super().__init__(stand_in=stand_in)
        self.allowed = allowed
        self.rng, self.declared, self.arithmetic = np.random.default_rng(seed), declared, arithmetic

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        call = make_call(node, operands)
        fp = self.arithmetic(precision_of(call, entry.accuracy, self.declared), self.rng)
        if not entry.accuracy.exact:
            kept, wide_operands = structural(node), enumerate(call.operands)
            call = call.on([x if slot in kept else fp.operand(x) for slot, x in wide_operands])
        wide = compute(entry, call, fp)
        if not entry.accuracy.either_way:
            masks = undefined_elements(entry, call, wide)
            wide = tuple(map(self._with_random_values, wide, masks))
        if self.allowed:  # dither stands for what integer kernels may do
            errors = self.allowed.errors(entry, call, wide, [None] * len(operands))
            wide = tuple(map(self._with_an_allowance, wide, errors))
        return tuple(map(narrow, wide, call.result_dtypes))

    def stood_in(self, node: Node, scope: Scope) -> Sequence[Any]:
        return [y if y is None else self._blurred(y) for y in super().stood_in(node, scope)]

    def _with_an_allowance(self, y: Array, error: Array | None) -> Array:
        if error is None:
            return y
        if y.dtype == FLOAT64:
            y = y + np.where(np.isinf(error), 0, error) * self.rng.uniform(-1, 1, y.shape)
        return self._with_random_values(np.asarray(y), np.isinf(error))

    def _with_random_values(self, y: Array, mask: Array | None) -> Array:
        if mask is None or y.dtype.kind not in "fiub":
            return y
        size = 1 + np.abs(1.0 * y).max(initial=0, where=np.isfinite(y))
        values = self.rng.standard_normal(y.shape) * 4 * size
        return np.where(mask, values > 0 if y.dtype.kind == "b" else values.astype(y.dtype), y)

    def _blurred(self, y: Array) -> Array:
        value, directions = widen(y), self.rng.uniform(-1, 1, y.shape)
        if is_float(y.dtype):
            return narrow(np.asarray(value + STAND_IN_ERROR * norm(value) * directions), y.dtype)
        if y.dtype.kind in "iu" and y.itemsize == 1:  # quantised
            return np.asarray(np.clip(np.rint(value + directions), *limits(y.dtype)), y.dtype)
        return y


def norm(x: Array) -> float:
    """The root mean square of the finite elements."""
    finite = np.abs(x[np.isfinite(x)], dtype=FLOAT64)
    scale = finite.max(initial=0)
    return float(scale * np.sqrt(np.mean((finite / scale) ** 2))) if scale else 0.0
