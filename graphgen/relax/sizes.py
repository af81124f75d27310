"""Sizes that differ between a program's input sets, and how TVMScript writes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape


@dataclass(frozen=True)
class Symbolic:
    values: tuple[int, ...]  # one for each input set

    def __mul__(self, other: "Size") -> "Size":
        return size_of([value * in_run(other, run) for run, value in enumerate(self.values)])

    def __add__(self, other: "Size") -> "Size":
        return size_of([value + in_run(other, run) for run, value in enumerate(self.values)])

    __rmul__, __radd__ = __mul__, __add__


Size = int | Symbolic


def size_of(values: Sequence[int]) -> Size:
    return values[0] if len(set(values)) == 1 else Symbolic(tuple(values))


def in_run(size: Size, run: int) -> int:
    return size.values[run] if isinstance(size, Symbolic) else size


def least(size: Size) -> int:
    return min(size.values) if isinstance(size, Symbolic) else size


def sizes_of(shapes: Sequence[Sequence[int]]) -> list[Size]:
    return [size_of(values) for values in zip(*shapes, strict=True)]


class SizeNames:
    """The names of a function's symbolic sizes."""

    def __init__(self) -> None:
        self.names: dict[Symbolic, str] = {}

    def text(self, size: Size) -> str | None:
        """By its name, or as a linear function of the first symbol. None if it is neither."""
        if isinstance(size, int):
            return str(size)
        if size in self.names or not self.names:
            return self.names.get(size)
        first, name = next(iter(self.names.items()))
        factor = (size.values[0] - size.values[-1]) // (first.values[0] - first.values[-1] or 1)
        rest = size.values[0] - factor * first.values[0]
        if factor < 1 or first * factor + rest != size:
            return None
        product = name if factor == 1 else f"{name} * {factor}"
        return product + (f" {'+' if rest > 0 else '-'} {abs(rest)}" if rest else "")

    def define(self, size: Size, is_fresh: bool = False) -> str:
        """Its text, a new symbol if need be, which a signature or a match_cast must bind."""
        if isinstance(size, Symbolic) and (is_fresh or self.text(size) is None):
            self.names.setdefault(size, f"k{len(self.names)}" if self.names else "n")
        return self.text(size) or ""

    def annotation(self, values: Sequence[Any], in_signature: bool = True) -> str:
        """The type of a variable that has these values in the input sets."""
        first = values[0]
        if not isinstance(first, RelaxTensor | Shape):
            items = (self.annotation(each, in_signature) for each in zip(*values, strict=True))
            return f"R.Tuple({', '.join(items)})"
        sizes = sizes_of([x.sizes if isinstance(x, Shape) else x.shape for x in values])
        texts = (self.define(size) for size in sizes)
        listed = "".join(f"{t if t.isdecimal() or not in_signature else repr(t)}, " for t in texts)
        is_shape = isinstance(first, Shape)
        return f"R.Shape([{listed}])" if is_shape else f"R.Tensor(({listed}), '{values[0].dtype}')"
