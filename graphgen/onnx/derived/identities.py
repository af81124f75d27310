"""Ways to write one node as others that compute the same."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.accuracy import Reach
from tensorsmith.graphgen.onnx.dtypes import INT64, DType, from_code, is_float
from tensorsmith.graphgen.onnx.graph import declared_shape, read_node
from tensorsmith.graphgen.onnx.reference.functions import body_of
from tensorsmith.graphgen.onnx.registry import lookup


@dataclass
class Spot:
    """A node, and the nodes that are to replace it."""

    node: onnx.NodeProto
    types: Mapping[str, onnx.ValueInfoProto]
    opset: int
    prefix: str  # starts no name of the model
    rng: Random
    nodes: list[onnx.NodeProto] = field(default_factory=list)

    def dtype(self, slot: int = 0) -> DType | None:
        code = self.types[self.node.input[slot]].type.tensor_type.elem_type
        return from_code(code) if code else None

    def shape(self, slot: int = 0) -> list[int | None] | None:
        return declared_shape(self.types[self.node.input[slot]].type)

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self.prefix}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def constant(self, value: Any, dtype: DType | None) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def again(self, *inputs: str) -> str:
        """The same operator, with its attributes, on other operands."""
        name = self.add(self.node.op_type, *inputs)
        self.nodes[-1].attribute.extend(self.node.attribute)
        return name

    def done(self, last: str) -> bool:
        assert self.nodes[-1].output[0] == last
        self.nodes[-1].output[0] = self.node.output[0]
        return True

    @property
    def is_pointwise(self) -> bool:
        """One operand, one result, and no element looks at another."""
        alone = len(self.node.input) == len(self.node.output) == 1
        return alone and lookup(self.node.op_type).accuracy.reach is Reach.ELEMENTWISE


def _function_body(spot: Spot) -> bool:
    node = read_node(spot.node, {"": spot.opset})
    slots = [slot for slot, name in enumerate(node.inputs) if name]
    if not (node.schema and node.schema.has_body) or any(spot.dtype(k) is None for k in slots):
        return False
    operands: list[Any] = [
        (spot.dtype(k), spot.shape(k)) if k in slots else None for k in range(len(node.inputs))
    ]
    try:
        body = body_of(node, operands)
    except Unevaluable:
        return False
    names = {f"x{slot}": name for slot, name in enumerate(node.inputs)} | {"": ""}
    names |= {f"y{slot}": name for slot, name in enumerate(node.outputs)}
    for inner in body.node:
        for values in (inner.input, inner.output):
            values[:] = [names.get(name, spot.prefix + name) for name in values]
    spot.nodes += body.node
    return not any(a.HasField("g") for inner in body.node for a in inner.attribute)


def _swapped_operands(spot: Spot) -> bool:
    entry, operands = lookup(spot.node.op_type), list(spot.node.input)
    op = entry.name if entry.commutative else entry.converse
    swappable = op != "" and operands != operands[::-1] and spot.opset >= 7
    return swappable and spot.done(spot.add(op, *operands[::-1]))


_FORMULAS: dict[str, Callable[..., str]] = {
    "Sub": lambda s, a, b: s.add("Add", a, s.add("Neg", b)),
    "Add": lambda s, a, b: s.add("Sub", a, s.add("Neg", b)),
    "Div": lambda s, a, b: s.add("Mul", a, s.add("Reciprocal", b)),
    "Neg": lambda s, x: s.add("Mul", x, s.constant(-1, s.dtype())),
    "Abs": lambda s, x: s.add("Max", x, s.add("Neg", x)),
    "Relu": lambda s, x: s.add("Max", x, s.constant(0, s.dtype())),
    "Reciprocal": lambda s, x: s.add("Div", s.constant(1, s.dtype()), x),
    "Sqrt": lambda s, x: s.add("Pow", x, s.constant(0.5, s.dtype())),
    "Floor": lambda s, x: s.add("Neg", s.add("Ceil", s.add("Neg", x))),
    "Min": lambda s, *xs: s.add("Neg", s.add("Max", *(s.add("Neg", x) for x in xs))),
}
_LOGIC: dict[str, Callable[..., str]] = {
    "And": lambda s, a, b: s.add("Not", s.add("Or", s.add("Not", a), s.add("Not", b))),
    "Or": lambda s, a, b: s.add("Not", s.add("And", s.add("Not", a), s.add("Not", b))),
    "Where": lambda s, c, a, b: s.add("Where", s.add("Not", c), b, a),
}


def _algebra(spot: Spot) -> bool:
    op = spot.node.op_type
    on_floats = op in _FORMULAS and (dtype := spot.dtype()) is not None and is_float(dtype)
    formula = _FORMULAS[op] if on_floats else _LOGIC.get(op)
    return formula is not None and spot.opset >= 8 and spot.done(formula(spot, *spot.node.input))


def _transposed(spot: Spot) -> bool:
    node = spot.node
    if node.op_type == "MatMul":
        ranks = [len(spot.shape(slot) or ()) for slot in (0, 1)]
        if min(ranks) < 2:
            return False

        def flip(name: str, rank: int) -> str:
            return spot.add("Transpose", name, perm=[*range(rank - 2), rank - 1, rank - 2])

        product = spot.again(flip(node.input[1], ranks[1]), flip(node.input[0], ranks[0]))
        return spot.done(flip(product, max(ranks)))
    if not spot.is_pointwise or len(spot.shape() or ()) < 2:
        return False
    rank = len(spot.shape() or ())
    order = spot.rng.sample(range(rank), rank)
    result = spot.again(spot.add("Transpose", node.input[0], perm=order))
    return spot.done(spot.add("Transpose", result, perm=np.argsort(order).tolist()))


def _flattened(spot: Spot) -> bool:
    if not spot.is_pointwise or not spot.shape() or 0 in (spot.shape() or ()) or spot.opset < 5:
        return False
    x = spot.node.input[0]
    result = spot.again(spot.add("Reshape", x, spot.constant([-1], INT64)))
    return spot.done(spot.add("Reshape", result, spot.add("Shape", x)))


def _in_two_halves(spot: Spot) -> bool:
    sizes = (spot.shape() or []) if spot.is_pointwise and spot.opset >= 10 else []
    axes = [(axis, size) for axis, size in enumerate(sizes) if size and size > 1]
    if not axes:
        return False
    axis, size = spot.rng.choice(axes)
    halves = []
    for start, end in ((0, size // 2), (size // 2, size)):
        bounds = [spot.constant([value], INT64) for value in (start, end, axis)]
        halves.append(spot.again(spot.add("Slice", spot.node.input[0], *bounds)))
    return spot.done(spot.add("Concat", *halves, axis=axis))


IDENTITIES: dict[str, Callable[[Spot], bool]] = {
    "an operator as its function body": _function_body,
    "swapped operands": _swapped_operands,
    "an algebraic identity": _algebra,
    "a transposed layout": _transposed,
    "a flattened layout": _flattened,
    "a tensor in two halves": _in_two_halves,
}
