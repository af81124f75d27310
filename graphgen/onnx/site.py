"""What a rule talks to: the place in a graph where one node is about to stand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from onnx import AttributeProto

from tensorsmith.graphgen.onnx.context import Context, Operand, Reject
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, INT64, STRING, DType
from tensorsmith.graphgen.onnx.schemas import Schema
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Expression, Shape, Term, choose, same
from tensorsmith.graphgen.onnx.values import ANY, Distribution, Domain, Value, between

T = TypeVar("T")

MAX_RANK = 6
FIRST_OPSET_WITH_NEGATIVE_AXES = 11
ANY_RANK = range(MAX_RANK + 1)


@dataclass(slots=True)
class Wanted:
    """What an operand has to be like."""

    dtypes: Sequence[DType]
    ranks: Sequence[int]
    domain: Domain
    empty: bool = False
    suits: Callable[[Shape], bool] | None = None

    def accepts(self, value: Value) -> bool:
        return (
            value.dtype in self.dtypes
            and len(value.shape) in self.ranks
            and (self.empty or value.array.size > 0)
            and (self.suits is None or self.suits(value.shape))
            and self.domain.admits(value)
        )


def from_rank(lowest: int) -> range:
    return range(lowest, MAX_RANK + 1)


class Site(ABC):
    """The choices open to a rule. Subclasses differ only in where sizes come from."""

    def __init__(self, context: Context, schema: Schema) -> None:
        self.context, self.schema = context, schema
        self.rng, self.opset = context.rng, context.opset
        self.counts_backward = self.opset >= FIRST_OPSET_WITH_NEGATIVE_AXES
        self.operands: list[Operand | None] = []
        self.attributes: dict[str, Any] = {}
        self.types: dict[str, DType] = {}
        self.result_dtypes: list[DType] | None = None  # only where the schema cannot say
        self.constraints: list[Expression] = []

    # Sizes

    @abstractmethod
    def size(self, low: Dim = 1, high: Dim | None = None) -> Dim:
        """A size of the rule's own, from `low` to `high` inclusive."""

    @abstractmethod
    def require(self, condition: Any) -> None: ...

    @abstractmethod
    def fixed(self, dim: Dim) -> int:
        """The size as a plain number, for a rule that cannot go on without one."""

    @abstractmethod
    def at_most(self, dim: Dim) -> int:
        """A positive number that the size is certain to reach."""

    @abstractmethod
    def divisor_of(self, dim: Dim) -> int: ...

    @abstractmethod
    def factors(self, total: Dim, count: int) -> list[Dim]:
        """At most `count` sizes whose product is `total`."""

    @abstractmethod
    def settle(self, dim: Dim) -> Dim:
        """The size as an attribute can hold it."""

    def fixed_shape(self, shape: Shape) -> list[int]:
        return [self.fixed(dim) for dim in shape]

    def multiple(self, dim: Dim, of: int) -> Dim:
        """Requires that `of` divides `dim`, and gives the quotient."""
        self.require(dim % of == 0)
        return dim // of

    # Random choices

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def choice(self, options: Sequence[T]) -> T:
        if not options:
            raise Reject
        return options[int(self.rng.random() * len(options))]

    def maybe(self, name: str, probability: float = 0.5) -> bool:
        """Whether to use an optional attribute or operand, which this opset may lack."""
        return self.schema.has(name) and self.chance(probability)

    def either_end(self, axis: int, rank: int) -> int:
        return axis - rank if self.counts_backward and self.chance(0.35) else axis

    def some_axes(self, rank: int, fewest: int = 1) -> list[int]:
        """Distinct axes, now and then out of order."""
        if rank < fewest:
            raise Reject
        count = min(self.rng.randint(fewest, rank), self.rng.randint(fewest, rank))
        axes = self.rng.sample(range(rank), count)
        return axes if self.chance(0.3) else sorted(axes)

    # Attributes

    def attribute(self, name: str, value: Any) -> Any:
        kind = self.schema.attributes[name]
        if kind == AttributeProto.INT:
            value = self.settle(value)
        elif kind == AttributeProto.INTS:
            value = [self.settle(item) for item in value]
        elif kind in (AttributeProto.FLOAT, AttributeProto.FLOATS):
            value = np.asarray(value, np.float32).tolist()
        self.attributes[name] = value
        return value

    def option(self, name: str, *values: Any) -> Any:
        """An optional attribute: one of `values`, or left to its default."""
        if self.maybe(name, 0.6):
            return self.attribute(name, self.choice(values))
        return self.schema.defaults.get(name)

    def flag(self, name: str) -> bool:
        return bool(self.option(name, 0, 1, 1 - self.schema.defaults.get(name, 0)))

    def axis(self, rank: int, name: str = "axis") -> int:
        """An axis attribute. Gives it counted from the front."""
        default = self.schema.defaults.get(name)
        if default is not None and -rank <= default < rank and self.chance(0.25):
            return int(default % rank)
        axis = self.choice(range(rank))
        self.attribute(name, self.either_end(axis, rank))
        return axis

    def axes(self, axes: Sequence[int], rank: int) -> None:
        self.integers("axes", [self.either_end(axis, rank) for axis in axes])

    def integers(self, name: str, values: Dim | Sequence[Dim]) -> None:
        """An attribute or an operand, whichever it is at this opset."""
        if name in self.schema.attributes:
            self.attribute(name, values)
            return
        slot = self._slot(name)
        dtype = self.choice(self._dtypes(slot, None, focused=False))
        if INT64 in self._dtypes(slot, None, focused=False) and self.chance(0.7):
            dtype = INT64
        listed = isinstance(values, Sequence)
        shape, items = ([len(values)], values) if listed else ([], [values])
        self._place(slot, Operand(shape, dtype, integers=items, setting=True))

    # Operands

    @abstractmethod
    def _free_operand(self, wanted: Wanted) -> Operand: ...

    @abstractmethod
    def _existing(self, wanted: Wanted) -> Value | None:
        """Now and then, a value of the graph that would do."""

    def operand(
        self,
        name: str | None = None,
        *,
        rank: Sequence[int] = ANY_RANK,
        shape: Sequence[Dim | None] | None = None,
        dtype: DType | Sequence[DType] | None = None,
        domain: Domain = ANY,
        empty: bool = False,
        suits: Callable[[Shape], bool] | None = None,
    ) -> Operand:
        """The next operand, or the one named. In `shape`, None is a size left open."""
        slot = self._slot(name)
        dtypes = self._dtypes(slot, dtype, focused=shape is None)
        if shape is None:
            return self._place(slot, self._free_operand(Wanted(dtypes, rank, domain, empty, suits)))

        def matches(other: Shape) -> bool:
            return all(
                same(a, b) if a is not None else not same(b, 0)
                for a, b in zip(shape, other, strict=True)
            )

        if value := self._existing(Wanted(dtypes, [len(shape)], domain, True, matches)):
            return self._place(slot, Operand(value.shape, value.dtype, value))
        dims = [self.size() if dim is None else dim for dim in shape]
        return self._place(slot, Operand(dims, self.context.random_dtype(dtypes), domain=domain))

    def optional_operand(self, name: str, **wanted: Any) -> Operand | None:
        return self.operand(name, **wanted) if self.maybe(name) else None

    def setting(self, name: str, shape: Shape, domain: Domain, dtype: DType | None = None) -> None:
        """An operand that is nearly always a constant: a scale, a bound, a count.

        At an old opset it may be an attribute.
        """
        if name in self.schema.attributes:
            data = self.context.data
            self.attribute(name, domain.sample(data, Distribution.ORDINARY, shape, FLOAT32))
            return
        slot = self._slot(name)
        dtype = self.context.random_dtype(self._dtypes(slot, dtype, focused=False))
        self._place(slot, Operand(shape, dtype, domain=domain, setting=True))

    def indices(self, limit: Dim) -> Domain:
        reach = self.at_most(limit)
        return between(-reach if self.counts_backward and self.chance(0.4) else 0, reach - 1)

    def broadcast_operand(
        self,
        shape: Shape,
        name: str | None = None,
        *,
        grows: bool = True,
        dtype: DType | None = None,
        domain: Domain = ANY,
    ) -> Shape:
        """An operand that broadcasts with `shape`, or only to it. Gives the shape of the two."""
        slot = self._slot(name)
        dtypes = self._dtypes(slot, dtype, focused=False)

        def broadcasts(other: Shape) -> bool:
            pairs = zip(reversed(shape), reversed(other), strict=False)
            return all(same(a, b) or same(b, 1) or (grows and same(a, 1)) for a, b in pairs)

        ranks = ANY_RANK if grows else range(len(shape) + 1)
        if value := self._existing(Wanted(dtypes, ranks, domain, True, broadcasts)):
            operand = Operand(value.shape, value.dtype, value)
        else:
            dims = self._broadcastable(shape, grows)
            operand = Operand(dims, self.context.random_dtype(dtypes), domain=domain)
        return broadcast(shape, self._place(slot, operand).shape)

    def _broadcastable(self, shape: Shape, grows: bool) -> list[Dim]:
        if self.chance(0.35):
            return list(shape)
        dims = list(shape[self.rng.randint(0, len(shape)) :])
        if self.chance(0.3):
            return [1] * len(dims) if self.chance(0.4) else []
        dims = [1 if self.chance(0.3) else dim for dim in dims]
        if grows and len(dims) == len(shape) < MAX_RANK and self.chance(0.3):
            dims.insert(0, self.size(1, 3))
        for axis in range(-min(len(dims), len(shape)), 0):
            if grows and same(shape[axis], 1) and self.chance(0.5):
                dims[axis] = self.size()
        return dims

    def result_dtype(self, among: Sequence[DType] | None = None) -> DType:
        """A random dtype for the first result, where no operand decides it."""
        parameter = self.schema.output_type(0)
        allowed = [self.types[parameter]] if parameter in self.types else None
        allowed = allowed or [d for d in self._allowed(parameter) if d in self.context.dtypes]
        allowed = [d for d in allowed if among is None or d in among]
        self.types[parameter] = self.context.random_dtype(allowed)
        return self.types[parameter]

    def _slot(self, name: str | None) -> int:
        return len(self.operands) if name is None else self.schema.inputs.index(name)

    def _allowed(self, parameter: str) -> tuple[DType, ...]:
        is_textual = self.context.has_strings and parameter in self.schema.textual
        return self.schema.allowed[parameter] + (STRING,) * is_textual

    def _dtypes(self, slot: int, asked: Any, focused: bool) -> Sequence[DType]:
        parameter = self.schema.input_type(slot)
        if parameter in self.types and self.result_dtypes is None:
            dtypes: Sequence[DType] = (self.types[parameter],)
        else:
            dtypes = self._allowed(parameter)
        if asked is not None:
            asked = (asked,) if isinstance(asked, np.dtype) else asked
            dtypes = [dtype for dtype in dtypes if dtype in asked]
        if self.context.options.dtypes:
            within = [dtype for dtype in dtypes if dtype in self.context.dtypes]
            dtypes = within if focused else within or dtypes
        if not dtypes:
            raise Reject
        return dtypes

    def _place(self, slot: int, operand: Operand) -> Operand:
        self.operands += [None] * (slot + 1 - len(self.operands))
        self.operands[slot] = operand
        self.types.setdefault(self.schema.input_type(slot), operand.dtype)
        return operand


def broadcast(a: Shape, b: Shape) -> list[Dim]:
    """The shape of two that are known to broadcast."""
    rank = max(len(a), len(b))
    a, b = [1] * (rank - len(a)) + list(a), [1] * (rank - len(b)) + list(b)
    return [
        x if isinstance(x, Term) and (same(x, y) or same(y, 1)) else choose(x == 1, y, x)
        for x, y in zip(a, b, strict=True)
    ]


def replaced(shape: Shape, axis: int, *dims: Dim) -> list[Dim]:
    return [*shape[:axis], *dims, *shape[axis + 1 :]]
