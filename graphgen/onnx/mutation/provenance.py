"""Mutations of where a node's operands come from, which importers and folders branch on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.dtypes import INT64
from tensorsmith.graphgen.onnx.mutation.rebuilder import NodeCopy, Rebuilder
from tensorsmith.graphgen.onnx.values import Value

LARGEST_SHAPE = 2000  # elements of an input that is there for its shape


def all_constant(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Each operand becomes a constant with the value that it had."""
    g.require(not all(x.literal for x in copy.operands if x))
    operands = [x and (x if x.literal else g.leaf(x.array, True)) for x in copy.operands]
    return g.add_valid(replace(copy, operands=operands))


def computed_operand(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The same integers, from the shape of an input."""
    leaves = [(slot, x) for slot, x in enumerate(copy.operands) if x and g.is_leaf(x)]
    slot, old = g.choice(*(pair for pair in leaves if pair[1].dtype == INT64))
    g.require(old.array.ndim <= 1 and 0 < old.array.size <= 5)
    numbers = old.array.ravel().tolist()
    g.require(max(map(abs, numbers)) < 2**31)
    sizes = [n if 0 < n < 20 else g.choice(2, 3) for n in numbers]
    g.require(np.prod(sizes) <= LARGEST_SHAPE)
    value = g.Shape(g.input(*sizes))
    if sizes != numbers or g.chance(0.15):
        value = value + g.index(np.subtract(numbers, sizes))
    if not old.array.ndim:
        value = g.Gather(value, g.index(0))
    return g.add_valid(copy.with_operand(slot, value.value))


def shape_as_data(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The node works on a shape, or on one size."""
    value = g.Shape(g.input(*(g.size(6) for _ in range(g.choice(1, 2, 3, 4)))))
    value = g.Gather(value, g.index(g.choice(0, -1))) if g.chance(0.4) else value
    if len(copy.operands) == 2 and g.chance(0.6):
        other = g.index(np.full(g.choice([], value.shape), g.choice(1, 2, 3, -1))).value
        return g.add_valid(replace(copy, operands=g.rng.sample([value.value, other], 2)))
    return g.from_rule(copy.op, [value.value])


def dropped_operand(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The last, if it is optional."""
    g.require(not g.schema(copy.op).domain)
    g.require(len(copy.operands) > max(onnx.defs.get_schema(copy.op, g.opset).min_input, 1))
    operands = copy.operands[:-1]
    while operands[-1] is None:
        operands = operands[:-1]
    return g.add_valid(replace(copy, operands=operands))
