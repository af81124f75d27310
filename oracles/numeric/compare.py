"""Comparing outputs with what they may be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorsmith.graphgen.containers import layout_in_words, layout_of, subscripts
from tensorsmith.graphgen.onnx.chunks import CHUNK, chunks
from tensorsmith.graphgen.onnx.dtypes import (
    Array,
    is_float,
    is_storage_only,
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
_SEVERITY = (Kind.UNDECIDED, Kind.OK, Kind.SPECIAL, Kind.WRONG)


def _slack(expected: Array) -> Array:
    if is_storage_only(expected.dtype):
        return np.zeros(expected.shape)
    size = np.abs(widen(expected))
    slack = 2 * FREE_ULPS * roundoff(expected.dtype) * size
    return np.where(np.isfinite(size), slack + (size < smallest_normal(expected.dtype)) * size, 0)


def alike(actual: Array, expected: Array) -> bool:
    """Whether shape and dtype are the same. A string may come as Python's, or as numpy's."""
    both_text = actual.dtype.kind in "OUS" and expected.dtype.kind in "OUS"
    is_same_type = actual.dtype == expected.dtype or both_text
    return is_same_type and layout_of(actual) == layout_of(expected)


def close(actual: Array, expected: Array) -> bool:
    if not alike(actual, expected):
        return False
    if not is_float(expected.dtype):
        return np.array_equal(actual, expected)
    if actual.size > CHUNK:
        pairs = zip(chunks(actual), chunks(expected), strict=True)
        return all(close(*pair) for pair in pairs)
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

    @np.errstate(all="ignore")
    def share_within(self, fraction: float) -> float:
        """Of the elements: those that may be off by no more than this fraction of a usual one."""
        if not is_float(self.expected.dtype) or not self.expected.size:
            return float(np.mean(self.judged)) if self.expected.size else 1.0
        size = np.abs(widen(self.expected))
        usual = np.fmax(size, np.mean(size, where=np.isfinite(size)))
        return float(np.mean(self.judged & ~(self.high - self.low > 2 * fraction * usual)))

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
    return f"{value:.8g}" if isinstance(value, float) else repr(value)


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
    if layout_of(actual) != layout_of(expected):
        has, wanted = (layout_in_words(layout_of(y)) for y in (actual, expected))
        title = f"{name} has {has}, expected {wanted.removeprefix('shape ')}"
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
    place = name + subscripts(actual, element)
    shown = [_number(got), _number(wanted)]
    if shown[0] == shown[1]:
        shown = [repr(got), repr(wanted)]
    if isinstance(wanted, str):  # the title has both
        got = wanted = low = high = None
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
        share = float(1 - bounds.undefined.mean()) if actual.size else 0.0
        for kind, where in ((Kind.WRONG, outside & ~special), (Kind.SPECIAL, outside)):
            if where.any():
                verdict = wrong_value(kind, name, actual, bounds, where, input_set)
                return replace(verdict, judged=share)
        if share:
            return Verdict(Kind.OK, note=PARTLY_JUDGED * (share < 1), judged=share)
    return Verdict(Kind.UNDECIDED, "every element is undefined, random or next to a step")


def worst(verdicts: Sequence[Verdict], sizes: Sequence[int] = ()) -> Verdict:
    """One verdict for several outputs, with the share judged of all their elements."""
    gravest = max(verdicts, key=lambda verdict: _SEVERITY.index(verdict.kind))
    shares = [verdict.share_judged for verdict in verdicts]
    share = float(np.average(shares, weights=sizes if any(sizes) else None))
    if gravest.kind is Kind.OK and any(v.note or v.kind is Kind.UNDECIDED for v in verdicts):
        return replace(gravest, note=PARTLY_JUDGED, judged=share)
    return replace(gravest, judged=share)
