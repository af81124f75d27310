"""Sequences and optionals. They only hold tensors."""

from functools import partial
from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Unrunnable
from tensorsmith.graphgen.onnx.accuracy import MOVED
from tensorsmith.graphgen.onnx.definition import Walk, define
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators._chains import grow_chain
from tensorsmith.graphgen.onnx.walker import Scope, Walker


def _define(name: str, walk: Walk) -> None:
    grow = partial(grow_chain, name)
    define(name, None, None, MOVED.but(structural=()), walk=walk, grow=grow, weight=0.1)


def _position(walker: Walker[Any], length: int, given: Any, last: int) -> int:
    position = last if given is None else int(walker.decide(given).item())
    if not -length <= position <= last or last < 0:
        raise Unrunnable(f"position {position} is outside a sequence of {length}")
    return position + length if position < 0 else position


def _at(walker: Walker[Any], node: Node, scope: Scope, items: Any, at: Any) -> Any:
    return [items[_position(walker, len(items), at, len(items) - 1)]]


def _insert(
    walker: Walker[Any], node: Node, scope: Scope, items: Any, x: Any, at: Any = None
) -> Any:
    at = _position(walker, len(items), at, len(items))
    return [[*items[:at], x, *items[at:]]]


def _erase(walker: Walker[Any], node: Node, scope: Scope, items: Any, at: Any = None) -> Any:
    at = _position(walker, len(items), at, len(items) - 1)
    return [items[:at] + items[at + 1 :]]


def _concat(walker: Walker[Any], node: Node, scope: Scope, items: Any) -> Any:
    if node.get("new_axis"):
        return [walker.stack(items, node.get("axis"))]
    return [walker.do("Concat", *items, axis=node.get("axis"))]


def _split(walker: Walker[Any], node: Node, scope: Scope, x: Any, split: Any = None) -> Any:
    axis = node.get("axis")
    positions = np.arange(walker.describe(x)[1][axis])
    if split is None:
        parts = list(positions[:, None] if node.get("keepdims") else positions)
    else:
        sizes = walker.decide(split)
        cuts = np.cumsum(sizes)[:-1] if sizes.ndim else positions[int(sizes) :: int(sizes)]
        parts = np.split(positions, cuts)
    return [[walker.do("Gather", x, walker.constant(p), axis=axis) for p in map(np.asarray, parts)]]


def _map(walker: Walker[Any], node: Node, scope: Scope, *operands: Any) -> Any:
    body = node.attributes["body"]
    rows = [
        walker.call(body, [x[index] if isinstance(x, list) else x for x in operands], scope)
        for index in range(len(operands[0]))
    ]
    return [[row[slot] for row in rows] for slot in range(len(body.outputs))]


_define("SequenceEmpty", lambda walker, node, scope: [[]])
_define("SequenceConstruct", lambda walker, node, scope, *items: [list(items)])
_define("SequenceLength", lambda w, node, scope, items: [w.constant(np.array(len(items)))])
_define("SequenceAt", _at)
_define("SequenceInsert", _insert)
_define("SequenceErase", _erase)
_define("SequenceMap", _map)
_define("ConcatFromSequence", _concat)
_define("SplitToSequence", _split)
_define("Optional", lambda walker, node, scope, x=None: [x])
_define("OptionalGetElement", lambda walker, node, scope, x: [x])
_define("OptionalHasElement", lambda w, node, scope, x=None: [w.constant(np.array(x is not None))])
