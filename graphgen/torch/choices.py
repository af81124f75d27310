"""Random sizes, dtypes and scalars that suit the program."""

import math
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import torch

from .builder import ScopedTensor, StatementBuilder
from .errors import RejectStatement
from .profile import DTYPES
from .spelling import Code, spell

T = TypeVar("T")
RANKS = (0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5)
WHOLE_SCALARS = (0, 1, 1, 2, 2, 3, -1, -2, 5, 7)
REAL_SCALARS = (0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 1.5, 0.1, 2.5, -3.7, 1e-3)
SPECIAL_SCALARS = (math.inf, -math.inf, math.nan, -0.0, 1e30, 1e-30)


class Chooser(StatementBuilder):
    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.rng.randint(low, high)

    def dim(self, x: ScopedTensor) -> int:
        return self.between(-x.rank, x.rank - 1)

    def divisor_of(self, size: int) -> int:
        return self.one_of(*(d for d in range(1, min(size, 64) + 1) if size % d == 0))

    def size(self) -> int:
        return self.one_of(*self.profile.sizes)

    def shape(self, rank: int | None = None) -> list[int]:
        shape = [self.size() for _ in range(self.one_of(*RANKS) if rank is None else rank)]
        while math.prod(shape) > self.profile.most_elements:
            shape[self.rng.randrange(len(shape))] = self.between(1, 4)
        return shape

    def dtype(self, among: Collection[Any] = DTYPES) -> Any:
        """One of the program's own, if there is one among these."""
        if usual := [dtype for dtype in self.profile.dtypes if dtype in among]:
            return usual[0] if self.chance(0.5) else self.one_of(*usual)
        return self.any_dtype(among)

    def any_dtype(self, among: Collection[Any] = DTYPES) -> Any:
        if not (allowed := [dtype for dtype in self.profile.allowed if dtype in among]):
            raise RejectStatement("no such dtype is allowed")
        return self.rng.choices(allowed, [DTYPES[dtype] ** 0.5 for dtype in allowed])[0]

    def number(self, dtype: Any) -> Any:
        """A literal that a tensor of this dtype can hold."""
        if dtype == torch.bool:
            return self.chance(0.5)
        if dtype.is_complex and self.chance(0.3):
            return self.one_of(1j, 2 - 1j)
        if dtype.is_floating_point and self.profile.special and self.chance(0.2):
            return self.one_of(*SPECIAL_SCALARS)
        if dtype.is_floating_point and not self.profile.whole and self.chance(0.6):
            return self.one_of(*REAL_SCALARS)
        number = self.one_of(*WHOLE_SCALARS)
        return number if dtype.is_signed else abs(number)

    def scalar(self, dtype: Any) -> Any:
        """A literal, or a Python number that the program is given or has computed."""
        if self.draft.scalars and self.chance(0.4):
            return Code(self.one_of(*self.draft.scalars))
        if self.profile.n and self.chance(0.25):
            is_real = dtype.is_floating_point and not self.profile.whole
            return self.scalar_input("n / 8" if is_real else self.one_of("n", "n // 2", "n % 5"))
        number = self.number(dtype)
        return self.scalar_input(spell(number)) if self.chance(0.06) else number

    def sizes(self, shape: Sequence[int]) -> list[Any]:
        """As `forward` spells them: the one that changes is read from an argument."""
        for x in self.values:
            if x in self.draft.arguments and self.profile.n in x.shape:
                changing = Code(f"{x}.size({x.shape.index(self.profile.n)})")
                return [changing if size == self.profile.n else size for size in shape]
        return list(shape)
