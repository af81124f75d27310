"""Mutations of a node's constants: their values, ranks and shapes."""

from collections.abc import Sequence

import numpy as np

from tensorsmith.graphgen.onnx.building.composer import Expression
from tensorsmith.graphgen.onnx.dtypes import BOOL, INT64, STRING, Array, is_float, limits, widen
from tensorsmith.graphgen.onnx.mutation.rebuilder import NodeCopy, Rebuilder
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.site import MAX_RANK
from tensorsmith.graphgen.onnx.values import Value


def _constant(g: Rebuilder, copy: NodeCopy, is_structural: bool) -> tuple[int, Value]:
    slots = structural(copy.original)
    literals = [(slot, x) for slot, x in enumerate(copy.operands) if x and x.literal]
    literals = [(slot, x) for slot, x in literals if x.dtype != STRING]
    return g.choice(*((slot, x) for slot, x in literals if (slot in slots) == is_structural))


def _one_changed(g: Rebuilder, array: Array, change: float) -> Array:
    changed = np.array(array)
    changed.flat[g.choice(0, -1, g.rng.randrange(array.size))] += change
    return changed


def constant_value(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    slot, old = _constant(g, copy, is_structural=False)
    g.require(old.array.size and old.dtype != BOOL)
    x = np.asarray(widen(old.array), np.float64)
    lowest, highest = limits(old.dtype)
    new = g.choice(
        lambda: -x,
        lambda: np.full_like(x, g.choice(0, 1, -1, 2, 0.5)),
        lambda: x + g.choice(1, -1, 1, 0.5),
        lambda: x * g.choice(2, 0.5, 3),
        # Rewrites compare constants with a tolerance, which may be too wide.
        lambda: x * (1 + g.choice(1e-2, 1e-3, -1e-3, 1e-4)) + g.choice(0, 0, 1e-4, 1e-7),
        lambda: _one_changed(g, x, g.choice(1, -1, 2)),
        lambda: np.full_like(x, g.choice(lowest, highest, 1e-9, 3e4, 2**24 + 1, 2**31)),
        lambda: widen(g.weights(*x.shape, dtype=old.dtype).value.array),
    )()
    if not is_float(old.dtype):
        new = np.clip(new, max(lowest, -(2**62)), min(highest, 2**62))
    array = np.asarray(new).astype(old.dtype)
    g.require(not np.array_equal(array, old.array))
    return g.add_valid(copy.with_operand(slot, g.leaf(array, literal=True)))


def constant_shape(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """The same values along another axis, in more axes, or broadcast."""
    slot, old = _constant(g, copy, is_structural=False)
    x, others = old.array, [y.array.shape for y in copy.operands if y and y is not old]
    g.require(x.size)
    full = list(g.choice(*others, x.shape))
    axis = g.rng.randrange(len(full) or 1)
    along_one_axis = [*full[axis : axis + 1], *[1] * (len(full) - axis - 1)]
    shape = g.choice(
        [1, *x.shape],
        [*x.shape, 1],
        [1] * (len(full) - x.ndim + g.choice(0, 1, 1)) + list(x.shape),
        [size for size in x.shape if size != 1],
        g.choice([], [1]),
        full[axis:],
        along_one_axis,
        [1] * axis + along_one_axis,
        [g.choice(2, 3), *[1] * (len(full) - x.ndim), *x.shape],
        [g.choice(2, 3) if size == 1 else 1 for size in full],
    )
    g.require(tuple(shape) != x.shape and len(shape) <= MAX_RANK)
    array = np.resize(x, shape)
    if array.size > x.size and old.dtype != BOOL and g.chance(0.5):
        array = _one_changed(g, array, 1)
    return g.add_valid(copy.with_operand(slot, g.leaf(array, literal=True)))


def setting_value(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """Changes a constant that holds axes, sizes, starts or indices."""
    g.require(lookup(copy.op).is_self_checking and copy.operands[0])
    slot, old = _constant(g, copy, is_structural=True)
    numbers = changed_integers(
        g, old.array.ravel().tolist(), Expression(g, copy.operands[0] or old)
    )
    shape = old.array.shape if len(numbers) == old.array.size else [len(numbers)]
    if not lookup(copy.op).list_lengths and g.chance(0.3):
        shape = [*shape, 1] if len(numbers) != 1 or not shape else []
    setting = g.constant(np.reshape(numbers, shape), old.dtype)
    return g.add_valid(copy.with_operand(slot, setting.value))


def setting_within_its_rule(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    """As `setting_value`, for an operator that ONNX's checker would not hold to its rule."""
    g.require(lookup(copy.op).rule and copy.operands[0])
    slot, old = _constant(g, copy, is_structural=True)
    g.require(old.dtype == INT64)
    numbers = changed_integers(
        g, old.array.ravel().tolist(), Expression(g, copy.operands[0] or old)
    )
    g.require(len(numbers) == old.array.size)
    return g.add_by_its_rule(
        copy.with_operand(slot, g.index(np.reshape(numbers, old.array.shape)).value)
    )


def changed_integers(g: Rebuilder, numbers: list[int], x: Expression) -> list[int]:
    g.require(numbers)
    at = g.rng.randrange(len(numbers))
    number, reach = numbers[at], g.choice(x.rank, x.rank, *x.shape)
    other = g.choice(
        number + reach if number < 0 else number - reach,
        number + g.choice(1, -1),
        -number,
        g.choice(0, -1, 1, 2),
        g.rng.randint(-reach, reach),
    )
    changed = g.choice(
        *[[*numbers[:at], other, *numbers[at + 1 :]]] * 4,
        g.rng.sample(numbers, len(numbers)),
        g.choice(numbers[:at] + numbers[at + 1 :], [*numbers, other], [other, *numbers]),
    )
    g.require(changed != numbers and all(abs(n) < 2**63 for n in changed))
    return changed


def constant_or_input(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
    slots = structural(copy.original)
    leaves = [(slot, x) for slot, x in enumerate(copy.operands) if x and g.is_leaf(x)]
    slot, old = g.choice(*leaves)
    g.require(slot not in slots or g.chance(0.2))  # compilers may rightly need those constant
    return g.add_valid(copy.with_operand(slot, g.leaf(old.array, not old.literal, g.chance(0.3))))
