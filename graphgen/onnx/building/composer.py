"""Writing nodes as a formula: `g.Sqrt(g.ReduceMean(x**2, axes=[-1]) + 1e-5)`.

The builder makes a random node, and its rule says what results. Here the node is given, and its
results are what the reference makes of it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any, TypeVar

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.random_site import RandomSite, random_size
from tensorsmith.graphgen.onnx.context import Operand, Reject
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import BOOL, FLOAT32, INT64, Array, DType, is_float, limits
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.kernels import result_dtypes
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.graphgen.onnx.schemas import Schema, schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import is_static
from tensorsmith.graphgen.onnx.site import FIRST_OPSET_WITH_NEGATIVE_AXES, MAX_RANK, Site
from tensorsmith.graphgen.onnx.values import ANY, Domain, Value

T = TypeVar("T")
_ATTEMPTS = 12


def _arithmetic(op: str, swapped: bool = False) -> Callable[["Expression", Any], "Expression"]:
    return lambda x, other: x.g.node(op, *((other, x) if swapped else (x, other)))


class Expression:
    """A value, with arithmetic that adds nodes."""

    def __init__(self, g: "Composer", value: Value) -> None:
        self.g, self.value = g, value
        self.shape, self.rank, self.dtype = list(value.array.shape), value.array.ndim, value.dtype

    __add__, __radd__ = _arithmetic("Add"), _arithmetic("Add", swapped=True)
    __sub__, __rsub__ = _arithmetic("Sub"), _arithmetic("Sub", swapped=True)
    __mul__, __rmul__ = _arithmetic("Mul"), _arithmetic("Mul", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("Div"), _arithmetic("Div", swapped=True)
    __pow__, __matmul__ = _arithmetic("Pow"), _arithmetic("MatMul")


class Composer:
    """Adds nodes that are given by name and operands. One that is not valid raises Reject."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.rng, self.opset = builder, builder.rng, builder.opset
        self.dtype = FLOAT32  # of new operands
        self.story: list[str] = []  # the patterns and mutations that were applied
        builder.symbols.enabled, builder.input_share = False, 0.15

    # Random choices

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def choice(self, *options: T) -> T:
        self.require(options)
        return options[int(self.rng.random() * len(options))]

    def require(self, condition: object) -> None:
        if not condition:
            raise Reject

    def size(self, largest: int = 17) -> int:
        size = random_size(self.rng)
        return size if size <= largest else self.rng.randint(1, largest)

    def axis(self, x: Expression) -> int:
        """A random axis, counted from either end."""
        return self.choice(*range(-x.rank, x.rank))

    def permutation(self, rank: int) -> list[int]:
        return self.rng.sample(range(rank), rank)

    # Operands

    def constant(self, values: Any, dtype: DType | None = None) -> Expression:
        dtype = dtype or self.dtype
        array = np.asarray(values)
        if array.dtype != dtype and array.size and not is_float(dtype):
            lowest, highest = limits(dtype)
            self.require((array == np.floor(array)).all() if is_float(array.dtype) else True)
            self.require(lowest <= array.min().item() and array.max().item() <= highest)
        array = array.astype(dtype, order="C")
        return Expression(self, self.builder.draft.add_constant(array, as_node=self.chance(0.1)))

    def weights(self, *shape: int, dtype: DType | None = None, domain: Domain = ANY) -> Expression:
        dtype = dtype or self.dtype
        return self.constant(self.builder.random_array(Operand(shape, dtype, domain=domain)), dtype)

    def input(self, *shape: int, dtype: DType | None = None, domain: Domain = ANY) -> Expression:
        operand = Operand(shape, dtype or self.dtype, domain=domain)
        return Expression(self, self.builder.new_input(operand))

    def operand(self, *shape: int) -> Expression:
        """An input or weights, whichever."""
        return self.choice(self.input, self.weights)(*shape)

    def index(self, values: Any) -> Expression:
        return self.constant(values, INT64)

    def fed(self, x: Expression) -> Expression:
        """An input that holds what `x` holds."""
        return Expression(self, self.builder.draft.add_input(x.value.array, x.shape, None))

    def bias(self, x: Expression) -> Expression:
        """Weights for the last axis of `x`."""
        return self.weights(*x.shape[-1:], dtype=x.dtype)

    # Nodes

    def __getattr__(self, op: str) -> Callable[..., Expression]:
        if not op[0].isupper():
            raise AttributeError(op)
        return partial(self.node, op)

    def node(self, op: str, *operands: Any, **settings: Any) -> Expression:
        """Adds a node. A number or list is a constant; a setting is an attribute or an operand."""
        return self.several(op, 1, *operands, **settings)[0]

    def several(self, op: str, count: int, *operands: Any, **settings: Any) -> list[Expression]:
        schema, given, attributes = self.schema(op), list(operands), {}
        for name, setting in settings.items():
            self.require(schema.has(name))
            if name in schema.attributes:
                single = isinstance(setting, float)
                attributes[name] = float(np.float32(setting)) if single else setting
            else:
                slot = schema.inputs.index(name)
                given += [None] * (slot + 1 - len(given))
                given[slot] = setting
        bound = {
            schema.input_type(k): x.dtype for k, x in enumerate(given) if type(x) is Expression
        }
        values: list[Value | None] = []
        for slot, x in enumerate(given):
            if x is not None and not isinstance(x, Expression):
                allowed = schema.allowed[kind := schema.input_type(slot)]
                is_index = not any(map(is_float, allowed)) and INT64 in allowed
                usual = INT64 if is_index else schema.sole.get(kind, self.dtype)
                x = self.constant(x, bound.get(kind, usual))
            values.append(x and x.value)
        return [Expression(self, y) for y in self.add(op, values, attributes, [True] * count)]

    def schema(self, op: str) -> Schema:
        allowed, schema = self.builder.options.ops, schema_of(op, self.opset)
        if schema is None or schema.is_deprecated or (allowed and op not in allowed):
            raise Reject
        self.require(allowed or schema.domain in ("", *self.builder.options.domains))
        return schema

    def add(
        self,
        op: str,
        operands: Sequence[Value | None],
        attributes: dict[str, Any],
        wanted: Sequence[bool],  # for each result
        vet: Callable[[Node, Sequence[Value | None], Sequence[Array]], bool] | None = None,
    ) -> list[Value]:
        builder, schema = self.builder, self.schema(op)
        outputs = [builder.draft.name("t") if is_wanted else "" for is_wanted in wanted]
        node = Node(op, self.opset, [x.name if x else "" for x in operands], outputs, attributes)
        self.require(_types_suit(schema, operands))
        if self.opset < FIRST_OPSET_WITH_NEGATIVE_AXES:
            self.require(min([attributes.get("axis", 0), *attributes.get("axes", ())]) >= 0)
        self.require(_lists_suit(lookup(op), operands, 4 * builder.budget))
        try:
            self.require_allowed(result_dtypes(node, [x.dtype if x else None for x in operands]))
            features = builder.supported_features(node, operands)
            arrays = builder.evaluate(node, operands)
        except (Unevaluable, TypeError, KeyError, AttributeError, OverflowError):
            raise Reject from None  # kernels expect valid nodes, and fail on others in any way
        self.require(len(arrays) == len(outputs))
        largest = max(builder.budget, *(x.array.size for x in operands if x), 0)
        self.require(all(y.ndim <= MAX_RANK and y.size <= largest for y in arrays))
        self.require(vet is None or vet(node, operands, arrays))
        constant = all(x.constant for x in operands if x)
        pairs = zip(outputs, arrays, strict=True)
        results = [Value(name, array, array.shape, constant) for name, array in pairs if name]
        builder.keep(node, features, results)
        return results

    def require_allowed(self, dtypes: Sequence[DType]) -> None:
        builder = self.builder
        self.require(not builder.options.dtypes or {*dtypes} <= {*builder.dtypes, INT64, BOOL})

    def random(self, op: str, x: Expression) -> Expression:
        """Adds a random node of this operator that reads `x`."""
        return Expression(self, self.from_rule(op, [x.value])[0])

    def follow(self, x: Expression, *others: Expression) -> Expression:
        """A node of any operator that reads `x`, and may read the others."""
        for _ in range(4 * _ATTEMPTS):
            entry, _ = self.builder.random_operator()
            if entry.kernel is not None:  # no bodies, which mutations cannot enter
                with suppress(Reject):
                    values = [y.value for y in (x, *others)]
                    return Expression(self, self.from_rule(entry.name, values, attempts=1)[0])
        raise Reject

    def from_rule(
        self,
        op: str,
        values: list[Value],
        where: Callable[[Site], object] = lambda site: True,
        attempts: int = _ATTEMPTS,
    ) -> list[Value]:
        builder, schema, entry = self.builder, self.schema(op), lookup(op)
        self.require(entry.rule)
        for _ in range(attempts):
            builder.candidates, builder.remaining = values, 1
            site = RandomSite(builder, schema)
            with suppress(Reject):
                shapes = entry.shapes(site)
                self.require(all(shape is None or is_static(shape) for shape in shapes))
                is_read = not values or any(x and x.value is values[0] for x in site.operands)
                self.require(is_read and where(site))
                return builder.commit(site, shapes)
        raise Reject


def _lists_suit(entry: Operator, operands: Sequence[Value | None], largest: int) -> bool:
    """ONNX's checker takes a shape or axes of any rank, and a result of any size."""
    lengths, sizes = entry.list_lengths, operands[-1] if entry.expands else None
    if lengths and not all(
        x.array.ndim == 1 and x.array.size in lengths for x in operands[1:] if x
    ):
        return False
    return not sizes or prod(max(abs(n), 1) for n in sizes.array.ravel().tolist()) <= largest


def _types_suit(schema: Schema, operands: Sequence[Value | None]) -> bool:
    bound: dict[str, DType] = {}
    return all(
        x.dtype in schema.allowed[kind] and bound.setdefault(kind, x.dtype) == x.dtype
        for slot, x in enumerate(operands)
        if x is not None and (kind := schema.input_type(slot))
    )
