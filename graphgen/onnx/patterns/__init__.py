"""The sub-graphs that optimisers look for, one family to a file.

A pattern is only its formula. Near misses come from `graphgen.onnx.mutation`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod

from tensorsmith.graphgen.modules import import_all
from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.building.random_site import random_rank
from tensorsmith.graphgen.onnx.context import Operand, Reject
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOATS, SIGNED, UNSIGNED, DType
from tensorsmith.graphgen.onnx.shapes.sizes import is_static
from tensorsmith.graphgen.onnx.values import ANY, Domain, Value

Formula = Callable[[Composer, Expression], Expression]
NUMBERS = (*FLOATS, *SIGNED, *UNSIGNED)
LARGEST_START = 400  # elements; what is computed from it must still fit the budget
_PATTERNS: dict[str, "Pattern"] = {}


@dataclass(frozen=True)
class Pattern:
    name: str
    formula: Formula
    ranks: Sequence[int]
    dtypes: Sequence[DType]
    domain: Domain
    shape: Callable[[Composer], list[int]] | None  # where not every shape of these ranks will do
    weight: float
    symbolic: bool  # with fixed sizes, other rewrites would take it apart first
    newest_opset: int | None  # at which optimisers are known to match it

    def takes(self, value: Value) -> bool:
        return (
            self.shape is None
            and is_static(value.shape)
            and len(value.shape) in self.ranks
            and value.dtype in self.dtypes
            and value.varied
            and not value.constant
            and self.domain.admits(value)
        )

    def apply(self, g: Composer, x: Expression) -> Expression:
        outer, g.dtype = g.dtype, x.dtype
        try:
            result = self.formula(g, x)
        finally:
            g.dtype = outer
        g.story.append(self.name)
        return result

    def attach(self, g: Composer) -> Expression:
        """Applies it to a value that it takes, to one that z3 reshapes, or to a new input."""
        builder = g.builder
        builder.rank_candidates(None)
        for value in builder.candidates:
            if self.takes(value) and g.chance(0.9):
                return self.apply(g, Expression(g, value))
        present = [value.dtype for value in builder.candidates if value.dtype in self.dtypes]
        if present and builder.options.solver and g.chance(0.4):
            builder.remaining = 1
            fitted = builder.fit(Operand(self._random_shape(g), present[0]), [])
            builder.pending_fits = 0
            if fitted is not None and self.domain.admits(fitted):
                return self.apply(g, Expression(g, fitted))
        return self.apply(g, self.new_input(g))

    def new_input(self, g: Composer) -> Expression:
        allowed = [dtype for dtype in self.dtypes if dtype in g.builder.dtypes]
        usual = FLOAT32 in allowed and g.chance(0.55)  # most fusions are written for it alone
        dtype = FLOAT32 if usual else g.builder.random_dtype(allowed)
        return g.input(*self._random_shape(g), dtype=dtype, domain=self.domain)

    def _random_shape(self, g: Composer) -> list[int]:
        if self.shape:
            return self.shape(g)
        rank = random_rank(g.rng, self.ranks)
        if g.chance(0.2):  # equal sizes let a rewrite that mixes up two axes get past its checks
            return [g.choice(2, 3, 4) if rank < 5 else 2] * rank
        shape = [g.size() for _ in range(rank)]
        while prod(shape) > LARGEST_START:
            shape[shape.index(max(shape))] = g.size(3)
        return shape


def pattern(
    rank: Sequence[int] = range(1, 6),
    dtypes: Sequence[DType] = FLOATS,
    domain: Domain = ANY,
    shape: Callable[[Composer], list[int]] | None = None,
    weight: float = 1.0,
    symbolic: bool = False,
    newest_opset: int | None = None,
) -> Callable[[Formula], Formula]:
    """Registers a formula. The arguments describe the tensor that it starts from."""

    def register(formula: Formula) -> Formula:
        name = formula.__name__
        if name in _PATTERNS:
            raise ValueError(f"the pattern {name} is defined twice")
        _PATTERNS[name] = Pattern(
            name, formula, rank, dtypes, domain, shape, weight, symbolic, newest_opset
        )
        return formula

    return register


@cache
def patterns() -> dict[str, Pattern]:
    import_all(__name__)
    return dict(sorted(_PATTERNS.items()))


def nested(g: Composer, x: Expression) -> Expression:
    """Any pattern that takes `x`, inside another."""
    takers = [entry for entry in patterns().values() if entry.takes(x.value)]
    if not takers or len(g.builder.draft.nodes) > 12:
        raise Reject
    return g.choice(*takers).apply(g, x)
