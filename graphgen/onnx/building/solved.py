"""A site whose sizes are unknowns for z3, so that a node can be fitted to a given result."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any

from tensorsmith.graphgen.onnx.building.random_site import random_rank, random_size
from tensorsmith.graphgen.onnx.context import Context, Operand, Reject
from tensorsmith.graphgen.onnx.schemas import Schema
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, Term, expression, value_of
from tensorsmith.graphgen.onnx.shapes.solver import solve
from tensorsmith.graphgen.onnx.site import Site, Wanted
from tensorsmith.graphgen.onnx.values import Value

LARGEST_SIZE = 1100


class SolvedSite(Site):
    """A site that solves a node from `source`, or else from new operands, to the target."""

    prefix = "u"  # of its unknowns

    def __init__(
        self,
        context: Context,
        schema: Schema,
        target: Operand | None = None,
        source: Value | None = None,
    ) -> None:
        super().__init__(context, schema)
        self.target, self.source = target, source
        self.bins: dict[str, tuple[int, int]] = {}
        if target is not None:
            self.require(target.dtype in schema.allowed[schema.output_type(0)])
            self.types[schema.output_type(0)] = target.dtype

    def require(self, condition: Any) -> None:
        if isinstance(condition, Term):
            self.constraints.append(condition.expression)
        elif not condition:
            raise Reject

    def size(self, low: Dim = 1, high: Dim | None = None) -> Dim:
        high = LARGEST_SIZE if high is None else high
        self.require(low <= high)
        wish = random_size(self.rng)
        if not isinstance(low, Term) and not isinstance(high, Term) and not low <= wish <= high:
            wish = self.rng.randint(low, min(high, low + 8))
        unknown = Term(name := f"{self.prefix}{len(self.bins)}")
        self.bins[name] = (wish, wish + wish // 2)
        self.require((low <= unknown) & (unknown <= high))
        return unknown

    def fixed(self, dim: Dim) -> int:
        if not isinstance(dim, Term):
            return int(dim)
        if self.target is not None:  # a guess would seldom fit it
            raise Reject
        guess = self.rng.randint(1, 4)
        self.require(dim == guess)
        return guess

    def settle(self, dim: Dim) -> Dim:
        return dim

    def at_most(self, dim: Dim) -> int:
        reach: int = self.rng.randint(1, 4) if isinstance(dim, Term) else dim
        self.require((reach > 0) & (dim >= reach))
        return reach

    def divisor_of(self, dim: Dim) -> int:
        divisor = self.choice((1, 1, 2, 3))
        self.require(dim % divisor == 0)
        return divisor

    def factors(self, total: Dim, count: int) -> list[Dim]:
        factors = [self.size() for _ in range(count)]
        self.require(prod(factors) == total)
        return factors

    def _free_operand(self, wanted: Wanted) -> Operand:
        source = self.source
        if source is not None and not any(self.operands):
            self.require(wanted.accepts(source))
            return Operand(source.shape, source.dtype, source)
        shape = [self.size() for _ in range(random_rank(self.rng, wanted.ranks))]
        return Operand(shape, self.context.random_dtype(wanted.dtypes), domain=wanted.domain)

    def _existing(self, wanted: Wanted) -> Value | None:
        return None

    def solve(self, shapes: Sequence[Shape | None]) -> list[Shape | None]:
        """Replaces every unknown, in the site and in the results' shapes, by a number."""
        if self.target is not None:
            first = shapes[0]
            if first is None or len(first) != self.target.rank:
                raise Reject
            for dim, wanted in zip(first, self.target.shape, strict=True):
                self.require(expression(dim) not in self.context.symbols.binding)
                self.require(dim == wanted)
        self.require(bool(self.bins))  # a node with nothing to solve needs no solver
        self.context.draft.root.solves += 1
        solution = solve(list(self.bins), self.constraints, self.bins)
        if solution is None:
            raise Reject

        symbols = self.context.symbols.binding

        def known(item: Any) -> Any:
            if isinstance(item, Term):  # a size that depends on data stays a term
                return item if item.expression in symbols else value_of(item.expression, solution)
            return [known(part) for part in item] if isinstance(item, list | tuple) else item

        self.constraints = []
        self.attributes = {name: known(value) for name, value in self.attributes.items()}
        self.operands = [
            x and replace(x, shape=known(x.shape), integers=known(x.integers))
            for x in self.operands
        ]
        return [known(shape) for shape in shapes]
