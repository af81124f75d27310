"""Tensors for a statement: those in scope, or new inputs, parameters and buffers."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch

from .builder import ScopedTensor
from .choices import Chooser
from .errors import RejectStatement
from .profile import DTYPES, INTEGERS
from .spelling import Code, listed, spell

Bounds = tuple[float, float]
ANY_RANK, SOME_RANK = range(7), range(1, 7)
SPECIAL_FLOATS = (math.nan, math.inf, -math.inf, 0.0, -0.0, 6e4, 1e-7, 0.5, -2.5, 90.0, -90.0)
LARGE_INTEGERS = {torch.int32: 16_777_259, torch.int64: 9_007_199_257}


class Operands(Chooser):
    """The builder that generators are written against."""

    def find(self, suits: Callable[[ScopedTensor], bool]) -> ScopedTensor | None:
        """Results that nothing has read yet are preferred, so that statements form chains."""
        if not (found := [x for x in self.values if suits(x)]):
            return None
        weights = [
            (5 if x in self.draft.unread else 1) * min(x.tensor.numel() + 1, 6) for x in found
        ]
        return self.rng.choices(found, weights)[0]

    def tensor(
        self, ranks: Sequence[int] = ANY_RANK, dtypes: Collection[Any] = DTYPES, fresh: float = 0.08
    ) -> ScopedTensor:
        found = self.find(lambda x: x.rank in ranks and x.dtype in dtypes)
        if found and not self.chance(fresh):
            return found
        shape = self.shape()
        shape = shape if len(shape) in ranks else self.shape(self.one_of(*ranks[:3]))
        return self.new(shape, self.dtype(dtypes))

    def target(self, ranks: Sequence[int] = ANY_RANK) -> ScopedTensor:
        """A tensor to write to."""
        found = self.find(lambda x: x.rank in ranks and is_writable(x))
        if found and self.chance(0.9):
            return found
        shape = self.shape(self.one_of(*(rank for rank in ranks if 0 < rank < 4)))
        if self.profile.is_module and self.chance(0.6):
            return self.state(shape, self.dtype(), is_buffer=True)
        return self.new(shape, self.dtype(), grad=False)

    def like(
        self, shape: Sequence[int], dtype: Any, other_than: Sequence[str] = ()
    ) -> ScopedTensor:
        found = self.find(
            lambda x: (
                x.shape == list(shape)
                and x.dtype == dtype
                and (x not in other_than or self.chance(0.15))
            )
        )
        return found if found and self.chance(0.75) else self.new(shape, dtype)

    def partner(self, x: ScopedTensor, dtype: Any = None) -> ScopedTensor:
        """A tensor that broadcasts to the shape of `x`."""
        shape = x.shape
        if self.chance(0.3):
            shape = [1 if self.chance(0.3) else size for size in shape[self.between(0, x.rank) :]]
        return self.like(shape, dtype or x.dtype, other_than=[x])

    def mask(self, shape: Sequence[int]) -> ScopedTensor:
        return self.like(shape, torch.bool)

    def index(
        self, shape: Sequence[int], size: int, distinct: bool = False, low: int = 0
    ) -> ScopedTensor:
        """Indices into a dimension of this size."""
        count, (high, *sizes) = math.prod(shape), self._in_inputs([size, *shape])
        if distinct and len(shape) == 1:
            return self.input(f"torch.randperm({high})" + f"[:{sizes[0]}]" * (count != size))
        low = max(low, -min([size, *self.profile.earlier]))
        return self.input(f"torch.randint({low}, {high}, {spell(tuple(sizes))})")

    def new(
        self, shape: Sequence[int], dtype: Any, bounds: Bounds | None = None, grad: bool = True
    ) -> ScopedTensor:
        if math.prod(shape) > 4 * self.profile.most_elements:
            raise RejectStatement("too large")
        sizes, view = self._layout(self._in_inputs(shape))
        after = [] if bounds else self._special_values(shape, dtype)
        is_float = dtype.is_floating_point or dtype.is_complex
        if grad and self.profile.grad and is_float and self.chance(0.85):
            view += ".requires_grad_()"
        if self.profile.n in shape and self.chance(0.15):
            after.append(f"torch._dynamo.maybe_mark_dynamic({{}}, {shape.index(self.profile.n)})")
        return self.input(self._drawn(sizes, dtype, bounds) + view, *after)

    def state(self, shape: Sequence[int], dtype: Any, is_buffer: bool = False) -> ScopedTensor:
        """A parameter or buffer, or an input if the program is not a module."""
        if not self.profile.is_module:
            return self.new(shape, dtype)
        is_buffer = is_buffer or not dtype.is_floating_point
        kind, holder = ("buffer", "nn.Buffer") if is_buffer else ("weight", "nn.Parameter")
        name = self.member(kind, f"{holder}({self._drawn(list(shape), dtype, None)})")
        self.draft = self.draft.plus(tensors=[name])
        return self.value(name)

    def _in_inputs(self, shape: Sequence[int]) -> list[Any]:
        return [Code("n") if size == self.profile.n else size for size in shape]

    def _drawn(self, sizes: list[Any], dtype: Any, bounds: Bounds | None) -> str:
        shape = listed(sizes) or "()"
        if dtype == torch.bool:
            return f"torch.rand({shape}).lt(0.5)"
        if dtype in INTEGERS or self.profile.whole:
            reach = 100 if self.profile.special and dtype in INTEGERS else self.one_of(4, 9, 9, 20)
            low, high = bounds or (self.one_of(-reach, -reach, 1), reach)
            low = math.ceil(low if dtype.is_signed else max(low, 0))
            drawn = f"torch.randint({low}, {math.floor(high) + 1}, {spell(tuple(sizes))}"
            if dtype.is_complex:
                return f"{drawn}).to({dtype})"
            return drawn + f", dtype={dtype}" * (dtype != torch.int64) + ")"
        shape += f", dtype={dtype}" * (dtype != torch.float32)
        if bounds:
            return f"torch.empty({shape}).uniform_({bounds[0]}, {bounds[1]})"
        return f"torch.randn({shape})" + self.one_of("", "", "", ".mul(4)")

    def _layout(self, sizes: list[Any]) -> tuple[list[Any], str]:
        """The sizes to draw, and the view of them that has the sizes asked for."""
        if not sizes or self.chance(0.78):
            return sizes, ""
        *outer, last = sizes
        layouts = [
            ([*outer, _plus(last, 3)], "[..., 1:-2]"),
            ([*outer, Code(f"2 * {last}") if last == "n" else 2 * last], "[..., ::2]"),
            ([_plus(sizes[0], 1), *sizes[1:]], "[1:]"),
        ]
        if outer:
            layouts += [([*outer[:-1], last, outer[-1]], ".mT")] * 3
            layouts += [([1, *sizes[1:]], f".expand({listed(sizes)})")]
        if len(sizes) in (4, 5):
            layout = "torch.channels_last" + "_3d" * (len(sizes) == 5)
            layouts += [(sizes, f".to(memory_format={layout})")] * 6
        return self.one_of(*layouts)

    def _special_values(self, shape: Sequence[int], dtype: Any) -> list[str]:
        if not (self.profile.special and all(shape)) or dtype == torch.bool:
            return []
        choices: Sequence[float] = SPECIAL_FLOATS
        if dtype in LARGE_INTEGERS:
            choices = (LARGE_INTEGERS[dtype], -LARGE_INTEGERS[dtype], 0)
        elif dtype in INTEGERS:
            choices = (torch.iinfo(dtype).min, torch.iinfo(dtype).max, 0)
        lines = []
        for _ in range(self.between(1, 3) if shape else int(self.chance(0.3))):
            place = [self.one_of(0, -1, self.rng.randrange(size)) for size in shape]
            lines.append(f"{{}}[{listed(place) or '...'}] = {spell(self.one_of(*choices))}")
        return lines


def is_writable(x: ScopedTensor) -> bool:
    base = x.tensor if x.tensor._base is None else x.tensor._base
    is_expanded = any(
        n > 1 and not step for n, step in zip(x.shape, x.tensor.stride(), strict=True)
    )
    return not (is_expanded or (base.is_leaf and base.requires_grad) or x.startswith("self.weight"))


def _plus(size: Any, more: int) -> Any:
    return Code(f"{size} + {more}") if isinstance(size, Code) else size + more
