"""Mutations of one node: its attributes, its operands, and its neighbours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from onnx import AttributeProto

from tensorsmith.graphgen.lists import rearranged
from tensorsmith.graphgen.onnx.building.builder import menu
from tensorsmith.graphgen.onnx.building.composer import Expression
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.mutation.constants import changed_integers
from tensorsmith.graphgen.onnx.mutation.rebuilder import NodeCopy, Rebuilder
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Value

# What optimisers look through, or forget to.
_TRANSPARENT = ("Identity", "Cast", "Cast", "Transpose", "Reshape", "Neg", "Dropout", "Unsqueeze")
VARIADIC = ("Concat", "Sum", "Mean", "Max", "Min")
_FACTORS = ("alpha", "beta", "gamma", "epsilon")


def _data(g: Rebuilder, copy: NodeCopy) -> tuple[int, Value]:
    slots = structural(copy.original)
    return g.choice(*((k, x) for k, x in enumerate(copy.operands) if x and k not in slots))


def attribute(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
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
        new = to_code(g.builder.random_dtype(g.builder.dtypes, favour=False))
    elif kind == AttributeProto.INT and name in ("axis", "start", "end"):
        new = g.axis(Expression(g, first))
    elif name in ("keepdims", "noop_with_empty_axes", "allowzero"):
        new = int(not old)
    elif name == "perm":
        new = g.permutation(first.array.ndim)
    else:
        g.require(kind == AttributeProto.INTS)
        new = changed_integers(g, old or [0], Expression(g, first))
    attributes = copy.attributes | {name: new}
    if name in copy.attributes and g.chance(0.15):
        del attributes[name]
    g.require(new != [] and attributes.get(name, schema.defaults.get(name)) != old)
    return g.add_valid(replace(copy, attributes=attributes))


def borrowed_setting(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The attribute or the integers that another node has. Rewrites often need two to agree."""
    other = g.choice(*(node for node in g.parent.draft.nodes if node is not copy.original))
    g.require(lookup(copy.op).is_self_checking)
    if shared := [name for name in other.attributes if name in g.schema(copy.op).attributes]:
        name = g.choice(*shared)
        g.require(
            type(other.attributes[name]) is type(copy.attributes.get(name, other.attributes[name]))
        )
        return g.add_valid(
            replace(copy, attributes=copy.attributes | {name: other.attributes[name]})
        )
    theirs = g.parent.draft.values.get(other.inputs[g.choice(*structural(other))])
    g.require(theirs and theirs.literal)
    assert theirs
    return g.add_valid(
        copy.with_operand(g.choice(*structural(copy.original)), g.leaf(theirs.array, True))
    )


def randomised(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Other attributes and optional operands, from the operator's own rule."""
    g.require(g.schema(copy.op).attributes or len(copy.operands) > 1)
    kept = [x for x in copy.operands if x and not (x.literal and g.chance(0.5))]
    return g.from_rule(copy.op, kept or [_data(g, copy)[1]])


def swapped_operands(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    slot, x = _data(g, copy)
    other_slot, other = _data(g, copy.with_operand(slot, None))
    g.require(x is not other)
    return g.carry(copy.with_operand(slot, other).with_operand(other_slot, x))


def rearranged_operands(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    return g.add_valid(replace(copy, operands=rearranged(copy.operands, g.rng)))


def other_operand(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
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


def other_operator(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    relatives = [op for op in _relatives(copy.op, g.opset) if lookup(op).is_self_checking]
    if relatives and lookup(copy.op).is_self_checking and g.chance(0.75):
        return g.add_valid(replace(copy, op=g.choice(*relatives)))
    return [g.follow(Expression(g, _data(g, copy)[1])).value]


def inserted_node(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    slot, old = _data(g, copy)
    x = Expression(g, old)
    inserted = g.random(g.choice(*_TRANSPARENT), x) if g.chance(0.7) else g.follow(x)
    return g.carry(copy.with_operand(slot, inserted.value))


def removed_node(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    g.require(len(g.parent.draft.nodes) > 2)
    return [_data(g, copy)[1]]


def exposed_result(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    g.require(not g.parent.draft.read().isdisjoint(copy.original.outputs))
    results = g.add_valid(copy)
    g.shown.append(g.choice(*results))
    return results


def further_results(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Adds the node's optional results, such as MaxPool's indices."""
    g.require(len(g.schema(copy.op).output_types) > len(copy.original.outputs))
    results = g.from_rule(copy.op, [x for x in copy.operands[:1] if x] or [_data(g, copy)[1]])
    g.require(len(results) > len(copy.original.outputs))
    g.shown += results[1:]
    return results


def added_consumer(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    results = g.add_valid(copy)
    g.shown += results[:1] if g.chance(0.1) else []
    g.follow(Expression(g, g.choice(*results, *filter(None, copy.operands))))
    return results


def consumer_by_another_slot(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Adds a reader through a later slot: rewrites tend to assume that edges end in slot 0."""
    result = (results := g.add_valid(copy))[0]

    def reads_it_later(site: Site) -> bool:
        return any(x and x.value is result for x in site.operands[1:])

    op = g.choice("Sub", "Div", "Add", "Where", "Concat", "MatMul", "Pow", "Less", "Mul")
    g.from_rule(op, [result], reads_it_later)
    return results


def twin(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The node again, or nearly: only true twins may be merged."""
    g.choice(attribute, randomised, swapped_operands, Rebuilder.add_valid)(g, copy)
    return g.add_valid(copy)
