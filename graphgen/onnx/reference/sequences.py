"""Evaluation of the operators on sequences and optionals, which only hold tensors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorsmith.graphgen.errors import Unrunnable
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.control import Scope, Structural, stack

if TYPE_CHECKING:
    from tensorsmith.graphgen.onnx.reference.walker import Walker


def _position(walker: "Walker[Any]", operands: Sequence[Any], slot: int, last: int) -> int:
    length = len(operands[0])
    given = operands[slot] if slot < len(operands) else None
    position = last if given is None else int(walker.decide(given).item())
    if not -length <= position <= last or last < 0:
        raise Unrunnable(f"position {position} is outside a sequence of {length}")
    return position + length if position < 0 else position


def _at(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    return [operands[0][_position(walker, operands, 1, len(operands[0]) - 1)]]


def _insert(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    items, at = operands[0], _position(walker, operands, 2, len(operands[0]))
    return [[*items[:at], operands[1], *items[at:]]]


def _erase(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    items, at = operands[0], _position(walker, operands, 1, len(operands[0]) - 1)
    return [items[:at] + items[at + 1 :]]


def _concat(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    if node.get("new_axis"):
        return [stack(walker, operands[0], node.get("axis"))]
    return [walker.do("Concat", *operands[0], axis=node.get("axis"))]


def _split(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    x, split = [*operands, None][:2]
    axis = node.get("axis")
    positions = np.arange(walker.describe(x)[1][axis])
    if split is None:
        parts = list(positions[:, None] if node.get("keepdims") else positions)
    else:
        sizes = walker.decide(split)
        cuts = np.cumsum(sizes)[:-1] if sizes.ndim else positions[int(sizes) :: int(sizes)]
        parts = np.split(positions, cuts)
    return [[walker.do("Gather", x, walker.constant(np.asarray(p)), axis=axis) for p in parts]]


def _map(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    body = node.attributes["body"]
    rows = []
    for index in range(len(operands[0])):
        arguments = [x[index] if isinstance(x, list) else x for x in operands]
        rows.append(walker.run(body, dict(zip(body.inputs, arguments, strict=True)), scope))
    return [[row[slot] for row in rows] for slot in range(len(body.outputs))]


OPERATORS: dict[str, Structural] = {
    "SequenceEmpty": lambda walker, node, operands, scope: [[]],
    "SequenceConstruct": lambda walker, node, operands, scope: [list(operands)],
    "SequenceLength": lambda walker, node, operands, scope: [
        walker.constant(np.array(len(operands[0]), np.int64))
    ],
    "SequenceAt": _at,
    "SequenceInsert": _insert,
    "SequenceErase": _erase,
    "SequenceMap": _map,
    "ConcatFromSequence": _concat,
    "SplitToSequence": _split,
    "Optional": lambda walker, node, operands, scope: [operands[0] if operands else None],
    "OptionalGetElement": lambda walker, node, operands, scope: operands,
    "OptionalHasElement": lambda walker, node, operands, scope: [
        walker.constant(np.array(bool(operands) and operands[0] is not None))
    ],
}
