"""Arithmetic that makes, on purpose, the errors that a correct compiler may make."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Accuracy, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic, Lazy
from tensorsmith.graphgen.onnx.dtypes import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    Array,
    DType,
    from_code,
    is_float,
    is_storage_only,
    limits,
    roundoff,
    smallest_normal,
)
from tensorsmith.oracles.bias import Bias

# Samples err by twice the stated bounds, so that they cross any kink that a compiler may reach.
AMPLIFICATION = 2
LEAST_EXPONENT = -744.0  # whose exponential is not zero in float64


@dataclass(frozen=True)
class Precision:
    roundoff: float
    largest: float
    smallest: float

    @staticmethod
    def of(dtype: DType) -> "Precision":
        return Precision(roundoff(dtype), limits(dtype)[1], smallest_normal(dtype))

    def coarsened(self, other: "Precision | None") -> "Precision":
        if other is None:
            return self
        return Precision(
            max(self.roundoff, other.roundoff),
            min(self.largest, other.largest),
            max(self.smallest, other.smallest),
        )


SINGLE = Precision.of(FLOAT32)
DECLARED = {
    "float16": Precision.of(FLOAT16),
    "bfloat16": Precision.of(BFLOAT16),
    "tf32": Precision(roundoff(FLOAT16), SINGLE.largest, SINGLE.smallest),
    "float32": SINGLE,
}
# The reference is itself computed in float64, so there its own error counts too.
_DOUBLE = Precision(2 * roundoff(FLOAT64), limits(FLOAT64)[1] / 4, smallest_normal(FLOAT64))


def float_attributes(call: Call) -> list[float]:
    schema = call.node.schema
    values = ((schema.defaults if schema else {}) | call.node.attributes).values()
    return [v for value in values for v in np.ravel(value).tolist() if isinstance(v, float)]


def precision_of(call: Call, accuracy: Accuracy, declared: Precision | None) -> Precision:
    """The coarsest format in which a node may rightly be computed."""
    dtypes = [d for d in (*call.result_dtypes[:1], *call.dtypes) if d is not None and is_float(d)]
    if accuracy.converts:
        dtypes = dtypes[:1]
    for name in ("stash_type", "softmax_precision", "precision"):
        if code := call.node.get(name):
            dtypes.append(from_code(code))
    precision = _DOUBLE.coarsened(declared)
    for dtype in filter(is_float, dtypes):
        precision = precision.coarsened(SINGLE if is_storage_only(dtype) else Precision.of(dtype))
    # An attribute such as 0.1 is stored as a float32, but a compiler may hold it as a float64.
    if accuracy.single or any(value * 1024 % 1 for value in float_attributes(call)):
        return replace(precision, roundoff=max(precision.roundoff, SINGLE.roundoff))
    return precision


class ErrorRecorder(Arithmetic):
    """Runs a kernel undisturbed, and notes how far each of its inexact steps may be off.

    With `poison`, a step gives NaN wherever the dtype overflows on the way to it. With
    `is_vast`, float64 itself may overflow, and so a step that is infinite counts as well.
    """

    def __init__(self, precision: Precision, poison: bool = False, is_vast: bool = False) -> None:
        self.precision, self.poison, self.is_vast = precision, poison, is_vast
        self.roundoff = precision.roundoff
        self.amplitudes: list[Array] = []
        self.overflowed = False
        if precision.roundoff > SINGLE.roundoff:  # narrow formats borrow float32's functions
            self.approximation_error = 4

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        value, precision = np.asarray(value), self.precision
        if value.dtype != FLOAT64:
            return value
        size = np.abs(value)
        finite = size < np.inf
        flushable = (size < 4 * precision.smallest) & (size > 0)
        amplitude = AMPLIFICATION * precision.roundoff * error()
        # Where an infinity spoils the bound, only a zero, such as exp(-inf), is still sure.
        amplitude = np.where(np.isnan(amplitude), np.where(size == 0, 0, np.inf), amplitude)
        self.amplitudes.append(np.where(finite, amplitude + flushable * precision.smallest, 0))
        highest = size if peak is None else np.fmax(size, peak())
        overflows = (finite | self.is_vast) & (highest > precision.largest)
        self.overflowed |= bool(overflows.any())
        return np.where(overflows, np.nan, value) if self.poison else value

    def exp(self, x: Array) -> Array:
        """A fast one clamps its argument, and so gives a subnormal where float64 has only zero."""
        return super().exp(np.where(np.isfinite(x), np.maximum(x, LEAST_EXPONENT), x))


class Noise(Arithmetic):
    """Moves each inexact step of the same kernel by the amplitude that a recorder found."""

    def __init__(self, amplitudes: Iterable[Array], bias: Bias, rng: np.random.Generator) -> None:
        self.amplitudes, self.bias, self.rng = iter(amplitudes), bias, rng

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        value = np.asarray(value)
        if value.dtype != FLOAT64:
            return value
        return np.asarray(value + next(self.amplitudes, 0) * self._directions(value))

    def _directions(self, value: Array) -> Array | float:
        if (signs := self.bias.toward(value)) is not None:
            return np.sign(signs)
        steps = self.rng.random(None if self.bias is Bias.BY_STEP else value.shape) - 0.5
        return steps + np.copysign(0.5, steps)  # never small, and never twice the same
