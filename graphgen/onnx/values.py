"""Tensor values: their distributions, and the domains that operands need."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from math import ceil, floor, inf
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import (
    BOOL,
    NARROW,
    STRING,
    Array,
    DType,
    is_float,
    limits,
    roundoff,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Dim

# The long ones do not fit inside a C++ string, so copying their bytes alone goes wrong.
WORDS = (
    *("a", "b", "cat", "Cat", "", "a b", "a,b,,c", " b  a ", "7", "été"),
    *("longer than sixteen bytes", "another string, that lives on the heap"),
)


class Distribution(Enum):
    ORDINARY = "ordinary"
    SMALL_INTEGERS = "small integers"  # sums and products of these are exact
    BOUNDARY = "boundary"
    SPECIAL = "special"  # NaN and infinities


@dataclass(eq=False, slots=True)
class Value:
    """A tensor of the graph being built, with what it holds for the first input set."""

    name: str
    array: Array
    shape: tuple[Dim, ...]
    constant: bool = False  # nothing that a caller feeds reaches it
    literal: bool = False  # an initializer or a Constant
    uses: int = 0
    is_tensor: bool = True  # or else a sequence or an optional, of tensors like `array`
    dtype: DType = field(init=False)
    _range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        self.dtype = self.array.dtype

    def renamed(self, name: str, constant: bool) -> "Value":
        return Value(name, self.array, self.array.shape, constant, _range=self._range)

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and highest elements; NaN if any element is."""
        if self._range is None:
            array = self.array
            if array.dtype == STRING:  # they only have to tell whether they vary
                array = array != array.ravel()[:1].item() if array.size else array
            elif array.itemsize == 2 or array.dtype in NARROW:  # numpy compares these slowly
                array = array.astype(np.float32)
            array = np.asarray(array)
            self._range = (float(array.min()), float(array.max())) if array.size else (0, 0)
        return self._range

    @property
    def varied(self) -> bool:
        low, high = self.range
        return low != high


@dataclass(frozen=True)
class Domain:
    """The values that an operand may take, if the result is to be finite and defined."""

    low: float = -inf
    high: float = inf
    nonzero: bool = False
    spread: bool = False  # sample evenly from the whole range, whatever the distribution

    def admits(self, value: Value) -> bool:
        if self is ANY:
            return True
        low, high = value.range
        if not (self.low <= low and high <= self.high):
            return False
        return not self.nonzero or low > 0 or high < 0 or bool(value.array.all())

    def sample(
        self, rng: np.random.Generator, distribution: Distribution, shape: Any, dtype: DType
    ) -> Array:
        if dtype == BOOL:
            return np.asarray(rng.random(shape) < 0.5)
        if dtype == STRING:
            return np.asarray(np.array(WORDS, STRING)[rng.integers(0, len(WORDS), shape)], STRING)
        lowest, highest = limits(dtype)
        low, high = max(self.low, lowest), min(self.high, highest)
        if not is_float(dtype):
            low, high = ceil(low), floor(high)
        if self.spread:
            array = _evenly(rng, low, high, shape, dtype)
        else:
            array = _ordinary(
                rng, low, high, shape, dtype, distribution is Distribution.SMALL_INTEGERS
            )
        if distribution in (Distribution.BOUNDARY, Distribution.SPECIAL) and not self.spread:
            edges = _edges(dtype, low, high, distribution is Distribution.SPECIAL and self is ANY)
            chosen = rng.choice(edges[: rng.integers(1, len(edges) + 1)], shape)
            array = np.where(rng.random(shape) < 0.3, chosen, array)
        if self.nonzero:
            array = np.where(array == 0, dtype.type(min(high, 1)), array)
        return np.asarray(array, dtype)


@dataclass(frozen=True)
class Custom(Domain):
    """Values with a structure of their own, such as distinct indices."""

    make: Callable[[np.random.Generator, Any], Any] = field(kw_only=True)

    def admits(self, value: Value) -> bool:
        return False

    def sample(
        self, rng: np.random.Generator, distribution: Distribution, shape: Any, dtype: DType
    ) -> Array:
        made = np.asarray(self.make(rng, shape))
        return np.resize((made.astype(str) if dtype == STRING else made).astype(dtype), shape)


def exactly(values: Any) -> Custom:
    return Custom(make=lambda rng, shape: values)


def between(low: float, high: float) -> Domain:
    return Domain(low, high, spread=True)


ANY = Domain()
NONZERO = Domain(nonzero=True)
POSITIVE = Domain(low=2**-6)
NONNEGATIVE = Domain(low=0)
MODERATE = Domain(-8, 8)


def _evenly(rng: np.random.Generator, low: float, high: float, shape: Any, dtype: DType) -> Array:
    if is_float(dtype):
        return np.asarray(rng.uniform(low, high, shape)).astype(dtype)
    return np.asarray(rng.integers(int(low), int(high), shape, endpoint=True)).astype(dtype)


def _ordinary(
    rng: np.random.Generator, low: float, high: float, shape: Any, dtype: DType, small: bool
) -> Array:
    reach = 3 if small or is_float(dtype) else 9
    low, high = max(low, min(high, 0) - reach), min(high, max(low, 0) + reach)
    if small and is_float(dtype) and floor(high) > ceil(low):
        return np.asarray(rng.integers(ceil(low), floor(high) + 1, shape)).astype(dtype)
    return _evenly(rng, low, high, shape, dtype)


@cache
def _edges(dtype: DType, low: float, high: float, special: bool) -> Array:
    """Boundary values, mildest first, so that a prefix of them is tame."""
    lowest, highest = limits(dtype)
    edges: list[float] = [0, 1, -1, 2, -2]
    if is_float(dtype):
        step = 2 * roundoff(dtype)
        edges += [0.5, -0.5, 1.5, 2.5, -2.5, 1 + step, 1 - step / 2, 6, -6, 1e-3, -1e-3, 20, -20]
        edges += [88, -88, 127.5, 255, 256, -1e3, 1e4, 2 / step, highest / 2, lowest / 2]
    else:
        edges += [2**bits + offset for bits in (7, 8, 15, 24, 31, 53) for offset in (-1, 0, 1)]
        edges += [highest - 1, highest, lowest + 1, lowest]
    edges = [edge for edge in (*edges, low, high) if low <= edge <= high]
    if special and is_float(dtype):
        edges = [-inf, np.nan, inf, -0.0, *edges[:5]]
    return (
        np.array(edges, dtype=object).astype(np.float64 if is_float(dtype) else dtype).astype(dtype)
    )
