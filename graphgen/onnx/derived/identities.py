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
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, INT64, DType, from_code, is_float
from tensorsmith.graphgen.onnx.graph import declared_shape, read_node
from tensorsmith.graphgen.onnx.reference.functions import body_of
from tensorsmith.graphgen.onnx.registry import lookup


@dataclass
class Replacement:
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


def _function_body(r: Replacement) -> bool:
    node = read_node(r.node, {"": r.opset})
    slots = [slot for slot, name in enumerate(node.inputs) if name]
    if not (node.schema and node.schema.has_body) or any(r.dtype(k) is None for k in slots):
        return False
    operands: list[Any] = [
        (r.dtype(k), r.shape(k)) if k in slots else None for k in range(len(node.inputs))
    ]
    try:
        body = body_of(node, operands).graph
    except Unevaluable:
        return False
    names = {f"x{slot}": name for slot, name in enumerate(node.inputs)} | {"": ""}
    names |= {f"y{slot}": name for slot, name in enumerate(node.outputs)}
    for inner in body.node:
        for values in (inner.input, inner.output):
            values[:] = [names.get(name, r.prefix + name) for name in values]
    r.nodes += body.node
    casts = {a.i for inner in body.node for a in inner.attribute if a.name == "to"}
    if r.dtype() == FLOAT64 and onnx.TensorProto.FLOAT in casts:
        return False  # such a body is only an approximation of its operator
    return not any(a.HasField("g") for inner in body.node for a in inner.attribute)


def _swapped_operands(r: Replacement) -> bool:
    entry, operands = lookup(r.node.op_type), list(r.node.input)
    op = entry.name if entry.commutative else entry.converse
    swappable = op != "" and operands != operands[::-1] and r.opset >= 7
    return swappable and r.done(r.add(op, *operands[::-1]))


_FORMULAS: dict[str, Callable[..., str]] = {
    "Sub": lambda r, a, b: r.add("Add", a, r.add("Neg", b)),
    "Add": lambda r, a, b: r.add("Sub", a, r.add("Neg", b)),
    "Div": lambda r, a, b: r.add("Mul", a, r.add("Reciprocal", b)),
    "Neg": lambda r, x: r.add("Mul", x, r.constant(-1, r.dtype())),
    "Abs": lambda r, x: r.add("Max", x, r.add("Neg", x)),
    "Relu": lambda r, x: r.add("Max", x, r.constant(0, r.dtype())),
    "Reciprocal": lambda r, x: r.add("Div", r.constant(1, r.dtype()), x),
    "Sqrt": lambda r, x: r.add("Pow", x, r.constant(0.5, r.dtype())),
    "Floor": lambda r, x: r.add("Neg", r.add("Ceil", r.add("Neg", x))),
    "Min": lambda r, *xs: r.add("Neg", r.add("Max", *(r.add("Neg", x) for x in xs))),
}
_LOGIC: dict[str, Callable[..., str]] = {
    "And": lambda r, a, b: r.add("Not", r.add("Or", r.add("Not", a), r.add("Not", b))),
    "Or": lambda r, a, b: r.add("Not", r.add("And", r.add("Not", a), r.add("Not", b))),
    "Where": lambda r, c, a, b: r.add("Where", r.add("Not", c), b, a),
}


def _algebra(r: Replacement) -> bool:
    op = r.node.op_type
    on_floats = op in _FORMULAS and (dtype := r.dtype()) is not None and is_float(dtype)
    formula = _FORMULAS[op] if on_floats else _LOGIC.get(op)
    return formula is not None and r.opset >= 8 and r.done(formula(r, *r.node.input))


def _transposed(r: Replacement) -> bool:
    node = r.node
    if node.op_type == "MatMul":
        ranks = [len(r.shape(slot) or ()) for slot in (0, 1)]
        if min(ranks) < 2:
            return False

        def flip(name: str, rank: int) -> str:
            return r.add("Transpose", name, perm=[*range(rank - 2), rank - 1, rank - 2])

        product = r.again(flip(node.input[1], ranks[1]), flip(node.input[0], ranks[0]))
        return r.done(flip(product, max(ranks)))
    if not r.is_pointwise or len(r.shape() or ()) < 2:
        return False
    rank = len(r.shape() or ())
    order = r.rng.sample(range(rank), rank)
    result = r.again(r.add("Transpose", node.input[0], perm=order))
    return r.done(r.add("Transpose", result, perm=np.argsort(order).tolist()))


def _flattened(r: Replacement) -> bool:
    if not r.is_pointwise or not r.shape() or 0 in (r.shape() or ()) or r.opset < 5:
        return False
    x = r.node.input[0]
    result = r.again(r.add("Reshape", x, r.constant([-1], INT64)))
    return r.done(r.add("Reshape", result, r.add("Shape", x)))


def _in_two_halves(r: Replacement) -> bool:
    sizes = (r.shape() or []) if r.is_pointwise and r.opset >= 10 else []
    axes = [(axis, size) for axis, size in enumerate(sizes) if size and size > 1]
    if not axes:
        return False
    axis, size = r.rng.choice(axes)
    halves = []
    for start, end in ((0, size // 2), (size // 2, size)):
        bounds = [r.constant([value], INT64) for value in (start, end, axis)]
        halves.append(r.again(r.add("Slice", r.node.input[0], *bounds)))
    return r.done(r.add("Concat", *halves, axis=axis))


IDENTITIES: dict[str, Callable[[Replacement], bool]] = {
    "an operator as its function body": _function_body,
    "swapped operands": _swapped_operands,
    "an algebraic identity": _algebra,
    "a transposed layout": _transposed,
    "a flattened layout": _flattened,
    "a tensor in two halves": _in_two_halves,
}
