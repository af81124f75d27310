"""Mutations of one node: its attributes, its operands, and its neighbours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from onnx import AttributeProto

from tensorsmith.graphgen.onnx.building.builder import menu
from tensorsmith.graphgen.onnx.building.composer import Tensor
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.mutation.constants import changed_integers
from tensorsmith.graphgen.onnx.mutation.rebuilder import Copy, Rebuilder
from tensorsmith.graphgen.onnx.registry import lookup, steering
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Value

# What optimisers look through, or forget to.
_BYSTANDERS = ("Identity", "Cast", "Cast", "Transpose", "Reshape", "Neg", "Dropout", "Unsqueeze")
_FACTORS = ("alpha", "beta", "gamma", "epsilon")


def _data(g: Rebuilder, copy: Copy) -> tuple[int, Value]:
    slots = steering(copy.original)
    return g.choice(*((k, x) for k, x in enumerate(copy.operands) if x and k not in slots))


def attribute(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    schema, first = g.schema(copy.op), g.choice(*filter(None, copy.operands[:1]))
    name = g.choice(*schema.attributes)
    kind, old = schema.attributes[name], copy.attributes.get(name, schema.defaults.get(name))
    g.require(kind == AttributeProto.FLOAT or lookup(copy.op).is_self_checking)
    new: object
    if kind == AttributeProto.FLOAT and name in _FACTORS and old:
        signed = name != "epsilon" and lookup(copy.op).signed_factors
        g.require(first.dtype.kind not in "iu")
        new = float(np.float32(old * g.choice(0.5, 2, 30, *[-1, 0] * signed)))
    elif name == "to":
        new = to_code(g.builder.draw_dtype(g.builder.dtypes, favour=False))
    elif kind == AttributeProto.INT and name in ("axis", "start", "end"):
        new = g.axis(Tensor(g, first))
    elif name in ("keepdims", "noop_with_empty_axes", "allowzero"):
        new = int(not old)
    elif name == "perm":
        new = g.permutation(first.array.ndim)
    else:
        g.require(kind == AttributeProto.INTS)
        new = changed_integers(g, old or [0], Tensor(g, first))
    attributes = copy.attributes | {name: new}
    if name in copy.attributes and g.chance(0.15):
        del attributes[name]
    g.require(new != [] and attributes.get(name, schema.defaults.get(name)) != old)
    return g.lawful(replace(copy, attributes=attributes))


def redrawn(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    """Other attributes and optional operands, from the operator's own rule."""
    g.require(g.schema(copy.op).attributes or len(copy.operands) > 1)
    kept = [x for x in copy.operands if x and not (x.literal and g.chance(0.5))]
    return g.drawn(copy.op, kept or [_data(g, copy)[1]])


def swapped_operands(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    slot, x = _data(g, copy)
    other_slot, other = _data(g, copy.with_operand(slot, None))
    g.require(x is not other)
    return g.carry(copy.with_operand(slot, other).with_operand(other_slot, x))


def other_operand(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    """Another tensor of the graph, or a new one, where a rewrite expects a certain one."""
    slot, old = _data(g, copy)
    known = [*g.builder.values, *g.builder.draft.inputs]
    alike = [x for x in known if x is not old and x.dtype == old.dtype]
    same_shape = [x for x in alike if x.array.shape == old.array.shape]
    if alike and g.chance(0.6):
        return g.carry(copy.with_operand(slot, g.choice(*(same_shape or alike))))
    shape = list(old.array.shape)
    if g.chance(0.5):  # one that broadcasts
        shape = [g.choice(size, size, 1) for size in shape][g.rng.randint(0, len(shape)) :]
    return g.carry(copy.with_operand(slot, g.input(*shape, dtype=old.dtype).value))


@cache
def _relatives(op: str, opset: int) -> list[str]:
    """Operators that take the same operands and attributes."""
    forms = {
        entry.name: (len(schema.inputs), *schema.attributes, *schema.output_types[1:])
        for entry, schema in menu(opset, ())[0]
    }
    return [name for name, form in forms.items() if form == forms.get(op) and name != op]


def other_operator(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    relatives = [op for op in _relatives(copy.op, g.opset) if lookup(op).is_self_checking]
    if relatives and lookup(copy.op).is_self_checking and g.chance(0.75):
        return g.lawful(replace(copy, op=g.choice(*relatives)))
    return [g.follow(Tensor(g, _data(g, copy)[1])).value]


def inserted_node(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    slot, old = _data(g, copy)
    x = Tensor(g, old)
    inserted = g.draw(g.choice(*_BYSTANDERS), x) if g.chance(0.7) else g.follow(x)
    return g.carry(copy.with_operand(slot, inserted.value))


def removed_node(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    g.require(len(g.parent.draft.nodes) > 2)
    return [_data(g, copy)[1]]


def exposed_result(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    g.require(not g.parent.draft.read().isdisjoint(copy.original.outputs))
    results = g.lawful(copy)
    g.shown.append(g.choice(*results))
    return results


def further_results(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    """The optional ones, such as MaxPool's indices."""
    g.require(len(g.schema(copy.op).output_types) > len(copy.original.outputs))
    results = g.drawn(copy.op, [x for x in copy.operands[:1] if x] or [_data(g, copy)[1]])
    g.require(len(results) > len(copy.original.outputs))
    g.shown += results[1:]
    return results


def added_consumer(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    results = g.lawful(copy)
    g.shown += results[:1] if g.chance(0.1) else []
    g.follow(Tensor(g, g.choice(*results, *filter(None, copy.operands))))
    return results


def consumer_by_another_slot(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    """Rewrites that move a node's edges tend to assume that they all end in slot 0."""
    result = (results := g.lawful(copy))[0]

    def reads_it_later(site: Site) -> bool:
        return any(x and x.value is result for x in site.operands[1:])

    op = g.choice("Sub", "Div", "Add", "Where", "Concat", "MatMul", "Pow", "Less", "Mul")
    g.drawn(op, [result], reads_it_later)
    return results


def twin(g: Rebuilder, copy: Copy) -> Sequence[Value]:
    """The node again, or nearly: only true twins may be merged."""
    g.choice(attribute, redrawn, swapped_operands, Rebuilder.lawful)(g, copy)
    return g.lawful(copy)
