"""A site whose sizes are random, and checked on the r."""

from functools import lru_cache
from math import prod
from random import Random
from typing import Any

from tensorsmith.graphgen.onnx.context import Operand, Reject
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Term, value_of
from tensorsmith.graphgen.onnx.site import Site, Wanted
from tensorsmith.graphgen.onnx.values import Value

_SMALL = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6)
# Just below, at and above the widths of vectors and tiles.
_EDGES = (7, 7, 8, 8, 9, 9, 12, 15, 16, 17, 31, 32, 33, 64, 65)
_LARGE = (96, 127, 128, 129, 255, 256, 257, 513, 1025)
_LONG = (1500, 2048, 2049, 4099, 10000, 20001)
_RANKS = (0, 1, 1, 1, *[2] * 7, *[3] * 8, *[4] * 8, 5, 5, 6)


def random_size(rng: Random, large: bool = False) -> int:
    luck = rng.random()
    sizes = (
        _LARGE if large and luck < 0.4 else _EDGES if luck < (0.8 if large else 0.25) else _SMALL
    )
    return sizes[int(rng.random() * len(sizes))]


def random_rank(rng: Random, ranks: Any) -> int:
    return rng.choice([rank for rank in _RANKS if rank in ranks])


@lru_cache(maxsize=4096)
def _divisors(number: int) -> list[int]:
    low = [d for d in range(1, int(number**0.5) + 1) if number % d == 0]
    return sorted({*low, *(number // d for d in low)}) or [1]


class RandomSite(Site):
    """A site that runs a rule on plain numbers, with symbols at their first input set's sizes.

    What a rule requires of them is kept, so that other sizes can be found for them later.
    """

    def now(self, dim: Dim) -> Any:
        if isinstance(dim, Term):
            return value_of(dim.expression, self.context.symbols.binding)
        return dim

    def require(self, condition: Any) -> None:
        if not self.now(condition):
            raise Reject
        if isinstance(condition, Term):
            self.constraints.append(condition.expression)

    def size(self, low: Dim = 1, high: Dim | None = None) -> Dim:
        if high is None and self.context.is_long and self.chance(0.4):
            size = max(self.choice(_LONG), self.now(low))
        elif high is None:
            size = max(random_size(self.rng, self.context.large), self.now(low))
        else:
            size = self.choice(range(self.now(low), self.now(high) + 1))
            self.require(size <= high)
        self.require(size >= low)
        return size

    def fixed(self, dim: Dim) -> int:
        if not isinstance(dim, Term):
            return int(dim)
        if self.chance(0.9):  # mostly, keep the symbol free to vary
            raise Reject
        self.require(dim == self.now(dim))
        return int(self.now(dim))

    settle = fixed

    def at_most(self, dim: Dim) -> int:
        reach: int = self.size(1, dim) if isinstance(dim, Term) else dim
        self.require(reach > 0)
        return reach

    def divisor_of(self, dim: Dim) -> int:
        divisor = self.choice(_divisors(self.now(dim)))
        self.require(dim % divisor == 0)
        return divisor

    def factors(self, total: Dim, count: int) -> list[Dim]:
        if count == 0:
            self.require(total == 1)
            return []
        factors = []
        for _ in range(count - 1):
            factors.append(self.divisor_of(total))
            total = total // factors[-1]
        factors.append(total)
        self.rng.shuffle(factors)
        return factors

    def _free_operand(self, wanted: Wanted) -> Operand:
        context = self.context
        for value in context.candidates:
            if wanted.accepts(value):
                return Operand(value.shape, value.dtype, value)
        if not context.may_start_branch():
            raise Reject
        shape = self._random_shape(random_rank(self.rng, wanted.ranks), wanted.empty)
        if wanted.suits and not wanted.suits(shape):
            raise Reject
        return Operand(shape, context.random_dtype(wanted.dtypes), domain=wanted.domain)

    def _random_shape(self, rank: int, may_be_empty: bool) -> list[Dim]:
        shape = [random_size(self.rng, self.context.large) for _ in range(rank)]
        room = 64 if self.context.is_long else self.context.budget // 8  # for those that expand
        while prod(shape) > room:
            axis = self.choice(range(rank))
            shape[axis] = min(shape[axis], self.choice(_SMALL))
        if rank and self.context.is_long and self.chance(0.75):
            axis = self.choice((0, 0, *range(rank)))
            others = prod(shape) // shape[axis]
            shape[axis] = self.choice([n for n in _LONG if n * others <= self.context.budget])
        if rank and may_be_empty and self.chance(0.03):
            shape[self.choice(range(rank))] = 0
        return self.context.symbols.with_symbols(shape)

    def _existing(self, wanted: Wanted) -> Value | None:
        if self.chance(0.3):
            return None
        used = [] if self.chance(0.15) else [x.value for x in self.operands if x]
        for value in self.context.candidates:
            if value not in used and wanted.accepts(value):
                return value
        for value in self.context.literals:
            if wanted.accepts(value) and self.chance(0.3):
                return value
        return None
