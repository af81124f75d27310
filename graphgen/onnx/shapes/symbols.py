"""A graph's symbolic dimensions, what its nodes require of them, and other sizes that fit."""

from collections.abc import Sequence
from random import Random

from tensorsmith.graphgen.onnx.shapes.sizes import (
    Dim,
    Expression,
    Shape,
    Term,
    expression,
    value_of,
)
from tensorsmith.graphgen.onnx.shapes.solver import solve

_NAMES = "NMKL"

Binding = dict[str, int]


class Symbols:
    def __init__(self, rng: Random, enabled: bool) -> None:
        self.rng, self.enabled = rng, enabled
        self.binding: Binding = {}  # the sizes in the first input set
        self.free: list[str] = []
        self.derived: dict[Expression, str] = {}  # each gets a name, so that terms stay short
        self.constraints: dict[Expression, None] = {}
        self.depends_on_data = False
        self._awaited: set[Expression] = set()

    def with_symbols(self, shape: Sequence[int]) -> list[Dim]:
        """The shape of a new input, with some of its sizes made symbolic."""
        if not self.enabled:
            return list(shape)
        return [
            self._symbol(size) if size and self.rng.random() < (0.3 if axis else 0.7) else size
            for axis, size in enumerate(shape)
        ]

    def _symbol(self, size: int) -> Dim:
        for name in self.free:
            if self.binding[name] == size and self.rng.random() < 0.5:
                return Term(name)
        if len(self.free) == len(_NAMES):
            return size
        self.free.append(name := _NAMES[len(self.free)])
        self.binding[name] = size
        return Term(name)

    def data_dependent(self) -> Term:
        """A size that only running the node tells."""
        self._awaited.add(name := f"found{len(self.binding)}")
        self.binding[name] = 1
        return Term(name)

    def sizes(self, shape: Shape, binding: Binding | None = None) -> tuple[int, ...]:
        binding = binding or self.binding
        return tuple(value_of(d.expression, binding) if isinstance(d, Term) else d for d in shape)

    def observe(self, shape: Shape, actual: Sequence[int]) -> bool:
        """Learns the sizes that were waiting for their node to run, and says if there were any."""
        for dim, size in zip(shape if self._awaited else (), actual, strict=False):
            if (name := expression(dim)) in self._awaited:
                self.binding[str(name)], self.depends_on_data = size, True
                self._awaited.remove(name)
                return True
        return False

    def named(self, shape: Shape) -> tuple[Dim, ...]:
        """The shape with every compound term replaced by a name for it."""
        return tuple(self._name(dim) if isinstance(dim, Term) else dim for dim in shape)

    def _name(self, dim: Term) -> Dim:
        term = dim.expression
        if isinstance(term, str):
            return dim
        size = value_of(term, self.binding)
        if size == 0:  # rules tell an empty tensor by a plain zero
            self.constraints["=", term, 0] = None
            return 0
        if term not in self.derived:
            self.derived[term] = name = f"d{len(self.derived)}"
            self.binding[name] = size
        return Term(self.derived[term])

    def random_binding(self) -> Binding | None:
        """Other sizes for the symbols, if a few random tries find some that every node allows."""
        for _ in range(6):
            binding = self.binding | {name: self._wish(name) for name in self.free}
            for term, name in self.derived.items():
                binding[name] = value_of(term, binding)
                if not 1 <= binding[name] <= self._largest(name):
                    break
            else:
                if all(value_of(constraint, binding) for constraint in self.constraints):
                    return binding
        return None

    def solve_binding(self) -> Binding | None:
        """The same from z3, for constraints that random sizes seldom meet."""
        names = [*self.free, *self.derived.values()]
        constraints: list[Expression] = [
            *self.constraints,
            *(("=", name, term) for term, name in self.derived.items()),
            *(("<=", 1, name, self._largest(name)) for name in names),
            ("or", False, *(("distinct", name, self.binding[name]) for name in self.free)),
        ]
        wishes = {name: (wish := self._wish(name), wish + wish // 2) for name in self.free}
        solution = solve(list(self.binding), constraints, wishes)
        return solution and self.binding | solution

    def _largest(self, name: str) -> int:
        return 3 * self.binding[name] + 8

    def _wish(self, name: str) -> int:
        size = self.binding[name]
        return self.rng.choice(
            [n for n in (1, size // 2, size - 1, size + 1, size + 3, 2 * size) if 0 < n != size]
        )
