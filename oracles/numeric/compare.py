"""Comparing outputs with what they may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import (
    Array,
    is_float,
    limits,
    roundoff,
    smallest_normal,
    widen,
)
from tensorsmith.oracles.numeric.enclosure import Enclosure
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict

FREE_ULPS = 4  # a float this close to the reference passes without further question
NEAR_THE_TOP = 0.9  # of a dtype's largest exponent
PARTLY_JUDGED = "some elements are undefined, random or next to a step, and were not judged"


def _slack(expected: Array) -> Array:
    size = np.abs(widen(expected))
    slack = 2 * FREE_ULPS * roundoff(expected.dtype) * size
    return np.where(np.isfinite(size), slack + (size < smallest_normal(expected.dtype)) * size, 0)


def alike(actual: Array, expected: Array) -> bool:
    """Whether shape and dtype are the same. A string may come as Python's, or as numpy's."""
    both_text = actual.dtype.kind in "OUS" and expected.dtype.kind in "OUS"
    return actual.shape == expected.shape and (actual.dtype == expected.dtype or both_text)


def close(actual: Array, expected: Array) -> bool:
    if not alike(actual, expected):
        return False
    if not is_float(expected.dtype):
        return np.array_equal(actual, expected)
    if actual.tobytes() == expected.tobytes():
        return True
    a, e = widen(actual), widen(expected)
    return bool(((np.abs(a - e) <= _slack(expected)) | (a == e) | (a != a) & (e != e)).all())


@dataclass(frozen=True)
class Bounds:
    """The range of each element of one output."""

    expected: Array
    low: Array
    high: Array
    undefined: Array
    special: Array

    @staticmethod
    def within(value: Array, radius: Any = None, undefined: Array | None = None) -> "Bounds":
        """The range around a given value, or without a radius that value alone."""
        centre, nowhere = widen(value), np.zeros(value.shape, bool)
        low, high = (centre, centre) if radius is None else (centre - radius, centre + radius)
        undefined = nowhere if undefined is None else undefined
        return Bounds(value, np.asarray(low), np.asarray(high), undefined, nowhere)

    @staticmethod
    @np.errstate(all="ignore")
    def of(enclosure: Enclosure) -> "Bounds":
        expected = enclosure.reference
        low, high = enclosure.bounds
        if is_float(expected.dtype):
            low, high = np.asarray(low - _slack(expected)), np.asarray(high + _slack(expected))
        undefined, special = (
            np.zeros(expected.shape, bool) if mask is None else np.asarray(mask)
            for mask in (enclosure.undefined, enclosure.special)
        )
        return Bounds(expected, low, high, undefined, special)

    @staticmethod
    def around(value: Array, first: "Bounds", second: "Bounds") -> "Bounds | None":
        """Where a second correct result lies, if `value` is a first one."""
        if first.undefined.all() or second.undefined.all():
            return None
        if not (alike(value, first.expected) and alike(value, second.expected)):
            return Bounds.within(value)
        unsure = ~(first.judged & second.judged)
        if not is_float(value.dtype):
            unsure |= (first.low != first.high) | (second.low != second.high)
            return Bounds.within(value, None, unsure)
        width = np.maximum(first.high, second.high) - np.minimum(first.low, second.low)
        return Bounds.within(value, np.nan_to_num(width), unsure)

    @property
    def judged(self) -> Array:
        return np.asarray(~(self.undefined | self.special))

    def strain(self, actual: Array) -> float:
        """The largest error of a judged float, as a share of what it may have."""
        if not is_float(actual.dtype):
            return 0.0
        error = np.abs(widen(actual) - widen(self.expected)) / ((self.high - self.low) / 2)
        return float(np.max(error, initial=0, where=self.judged & np.isfinite(error)))

    def outside(self, actual: Array) -> Array:
        value, expected = widen(actual), widen(self.expected)
        if value.dtype.kind not in "fiub":  # text and complex numbers have no order
            return np.asarray(value != expected)
        inside = (self.low <= value) & (value <= self.high)
        return np.asarray(~(inside | (value != value) & (expected != expected)))


def _number(value: object) -> str:
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def wrong_count(
    actual: Sequence[object], expected: Sequence[object], input_set: int
) -> Verdict | None:
    if len(actual) == len(expected):
        return None
    title = f"{len(actual)} outputs, expected {len(expected)}"
    return Verdict(Kind.WRONG, title, Evidence(Aspect.COUNT, input_set=input_set))


def wrong_type(name: str, actual: Array, expected: Array, input_set: int) -> Verdict | None:
    if alike(actual, expected):
        return None
    if actual.shape != expected.shape:
        title = f"{name} has shape {list(actual.shape)}, expected {list(expected.shape)}"
        return Verdict(Kind.WRONG, title, Evidence(Aspect.SHAPE, name, input_set))
    title = f"{name} is {actual.dtype}, expected {expected.dtype}"
    return Verdict(Kind.WRONG, title, Evidence(Aspect.DTYPE, name, input_set))


def wrong_value(
    kind: Kind, name: str, actual: Array, bounds: Bounds, outside: Array, input_set: int
) -> Verdict:
    """Names the element that is farthest out, measured by its own range."""
    value, expected = widen(actual), widen(bounds.expected)
    excess = outside * 1.0
    if is_float(actual.dtype):
        ratio = np.abs(value - expected) / (bounds.high - bounds.low)
        excess = np.where(outside, np.nan_to_num(ratio, nan=np.inf), -1)
    element = tuple(map(int, np.unravel_index(excess.argmax(), actual.shape)))
    got, wanted, low, high = (
        np.asarray(x).item(element) for x in (value, expected, bounds.low, bounds.high)
    )
    place = f"{name}[{', '.join(map(str, element))}]" if element else name
    shown = [_number(got), _number(wanted)]
    if shown[0] == shown[1]:
        shown = [repr(got), repr(wanted)]
    count = int(outside.sum())
    evidence = Evidence(
        Aspect.VALUE, name, input_set, element, got, wanted, low, high, count, actual.size
    )
    return Verdict(kind, f"{place} is {shown[0]}, expected {shown[1]}", evidence)


def near_the_top(array: Array) -> Array:
    """Where moving a factor across a sum or a product is enough for an overflow."""
    if not is_float(array.dtype):
        return np.zeros(array.shape, bool)
    size = np.abs(widen(array))
    return np.asarray((size > limits(array.dtype)[1] ** NEAR_THE_TOP) & (size < np.inf))


def _overflowed(actual: Array, expected: Array, may_overflow: bool) -> Array:
    if not is_float(expected.dtype):
        return np.zeros(expected.shape, bool)
    if may_overflow:
        return np.asarray(~np.isfinite(widen(actual)))
    is_infinite = widen(actual) == np.copysign(np.inf, widen(expected))
    return np.asarray(near_the_top(expected) & is_infinite)


@np.errstate(all="ignore")
def judge_output(
    name: str, actual: Array, bounds: Bounds | None, input_set: int, may_overflow: bool = False
) -> Verdict:
    if bounds is not None:
        if verdict := wrong_type(name, actual, bounds.expected, input_set):
            return verdict
        outside = bounds.outside(actual) & ~bounds.undefined
        special = bounds.special | _overflowed(actual, bounds.expected, may_overflow)
        if (wrong := outside & ~special).any():
            return wrong_value(Kind.WRONG, name, actual, bounds, wrong, input_set)
        if outside.any():
            return wrong_value(Kind.SPECIAL, name, actual, bounds, outside, input_set)
        if not bounds.undefined.all():
            return Verdict(Kind.OK, note=PARTLY_JUDGED if bounds.undefined.any() else "")
    return Verdict(Kind.UNDECIDED, "every element is undefined, random or next to a step")
