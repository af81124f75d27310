"""Mutations of a whole graph: its dtype, its opset, its sizes and its values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, log2, prod

import numpy as np

from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.random_site import random_size
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.dtypes import BOOL, GENERATED, INT64, Array, is_float
from tensorsmith.graphgen.onnx.mutation.rebuilder import NodeCopy, Rebuilder, converted_to
from tensorsmith.graphgen.onnx.registry import lookup, structural_names
from tensorsmith.graphgen.onnx.values import ANY, Distribution, Value

TARGET_ELEMENTS = (2**16, 2**17, 2**18, 2**19)  # in the largest tensor
LARGEST_SIZE = 1024  # some operators hold a size's square inside them


def _data_leaves(traced: Traced) -> list[Value]:
    draft = traced.draft
    read = draft.read() - structural_names(draft.nodes)
    leaves = [*draft.inputs, *(draft.values[name] for name in draft.constants)]
    return [leaf for leaf in leaves if leaf.name in read and leaf.dtype in GENERATED]


def other_dtype(g: Rebuilder) -> Traced:
    leaves = _data_leaves(g.parent)
    old = g.choice(*leaves).dtype
    floats = [dtype for dtype in g.builder.dtypes if is_float(dtype)]
    new = g.builder.random_dtype(floats if floats and g.chance(0.5) else g.builder.dtypes, False)
    g.require(BOOL not in (old, new) and new != old)
    g.edit_leaf = lambda x: (
        converted_to(x.array, new) if x.dtype == old and x in leaves else x.array
    )
    return g.rebuild()


def with_sizes(g: Rebuilder, sizes: dict[int, int], only_inputs: bool = False) -> Traced:
    """Every size in `sizes` changes wherever it stands, so that what was equal stays equal."""
    settings = structural_names(nodes := g.parent.draft.nodes)
    spelled = {node.inputs[-1] for node in nodes if lookup(node.op).takes_shape}

    def resized(leaf: Value) -> Array:
        array = leaf.array
        if only_inputs and (leaf.literal or leaf.name in spelled):
            return array
        if leaf.name in spelled:
            numbers = [sizes.get(size, size) for size in array.ravel().tolist()]
            return array if numbers == array.tolist() else np.array(numbers, INT64)
        shape = [sizes.get(size, size) for size in array.shape]
        if (leaf.name in settings and leaf.literal) or tuple(shape) == array.shape:
            return array
        g.require(prod(shape) <= max(g.builder.budget, array.size))
        if all(new <= old for new, old in zip(shape, array.shape, strict=True)):
            return np.array(array[tuple(map(slice, shape))])
        return np.resize(array, shape)

    g.edit_leaf = resized
    return g.rebuild()


def other_size(g: Rebuilder) -> Traced:
    sizes = [size for leaf in _data_leaves(g.parent) for size in leaf.array.shape]
    old = g.choice(*sizes)
    new = g.choice(1, 1, old + 1, random_size(g.rng), g.choice(*sizes), g.choice(0, 8, 16))
    g.require(new != old and old)
    return with_sizes(g, {old: new})


def other_input_shape(g: Rebuilder) -> Traced:
    """One input gains or loses an axis, or changes one size. Its consumers are repaired."""
    chosen = g.choice(*(leaf for leaf in _data_leaves(g.parent) if not leaf.literal))
    shape = list(chosen.array.shape)
    axis = g.rng.randint(0, max(len(shape) - 1, 0))
    shape[axis : axis + 1] = g.choice(
        [], [1], [1], [g.size()], [g.size(3), *shape[axis : axis + 1]]
    )
    g.require(chosen.array.size and np.prod(shape) <= g.builder.budget and len(shape) < 6)
    g.edit_leaf = lambda leaf: np.resize(leaf.array, shape) if leaf is chosen else leaf.array
    return g.rebuild()


def other_values(g: Rebuilder) -> Traced:
    inputs = [leaf for leaf in _data_leaves(g.parent) if not leaf.literal]
    g.require(inputs)
    distribution = Distribution.SPECIAL if g.builder.options.special else Distribution.BOUNDARY

    g.edit_leaf = lambda x: (
        ANY.sample(g.builder.data, distribution, x.array.shape, x.dtype) if x in inputs else x.array
    )
    return g.rebuild()


def at_the_builders_opset(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Axes move between attributes and operands. Where more may have changed, the rule decides."""
    old, new = copy.original.schema, g.schema(copy.op)
    if old is None or old.since == new.since:
        return g.carry(copy)
    given = [x for x in copy.operands if x]
    if not lookup(copy.op).is_self_checking:
        if any(isinstance(x, str) or name == "ceil_mode" for name, x in copy.attributes.items()):
            return g.from_rule(copy.op, given)
        return g.carry(copy)
    attributes, operands = dict(copy.attributes), list(copy.operands)
    if "axes" in attributes and "axes" in new.inputs:
        operands.append(g.index(attributes.pop("axes")).value)
    elif "axes" in old.inputs and "axes" in new.attributes and len(given) > 1:
        attributes["axes"] = given[1].array.tolist()
        operands.pop()
        g.require(attributes["axes"])
    g.require(set(attributes) <= set(new.attributes))
    return g.carry(replace(copy, operands=operands, attributes=attributes))


def enlarged(new_builder: Callable[[], Builder], traced: Traced) -> Traced:
    """One or two sizes of an input grow, mostly its last. Doubling them shows how fast."""
    g = Rebuilder(new_builder(), traced, repairs=False)
    shape = g.choice(*traced.draft.used_inputs()).array.shape
    sizes = {*shape[-2:]} if g.chance(0.6) else {g.choice(*shape), g.choice(*shape)}
    sizes -= {0, 1, *_window_sizes(traced)}
    g.require(sizes)
    with_sizes(g, {size: 2 * size for size in sizes})
    target, factor = g.choice(*TARGET_ELEMENTS), LARGEST_SIZE / max(sizes)
    for name, doubled in g.counterparts.items():
        before = traced.draft.values[name].array.size
        if 0 < before < doubled.array.size:
            power = ceil(log2(doubled.array.size / before) - 0.01)
            factor = min(factor, (target / before) ** (1 / max(power, 1)))
    g.require(factor >= 2)
    g = Rebuilder(new_builder(), traced, repairs=False)
    return with_sizes(g, {size: int(size * factor) for size in sizes})


def _window_sizes(traced: Traced) -> set[int]:
    """A window as large as its image would take for ever."""
    slots = {node: lookup(node.op).window_operand for node in traced.draft.nodes}
    weights = (traced.draft.values[node.inputs[slot]] for node, slot in slots.items() if slot)
    return {size for weight in weights for size in weight.array.shape[2:]}
