"""Operators that make or read maps. A map is a dict of scalar tensors."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import MOVED
from tensorsmith.graphgen.onnx.definition import define
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, INT64, STRING, to_code
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.walker import Scope, Walker


def _keys(node: Node) -> list[Any]:
    lists = [value for value in node.attributes.values() if value]
    if len(lists) != 1:
        raise Unrunnable(f"{node.op} that gives {node.outputs[0]!r} needs one list of keys")
    return list(lists[0])


def _zip_map(walker: Walker[Any], node: Node, scope: Scope, x: Any) -> Any:
    keys, shape = _keys(node), walker.describe(x)[1]
    if len(shape) not in (1, 2) or shape[-1] != len(keys):
        raise Unrunnable(f"ZipMap has {len(keys)} keys for an operand of shape {list(shape)}")
    if len(set(keys)) < len(keys):
        raise Unevaluable("nothing says which column a repeated key of ZipMap gets")
    flat = walker.do("Reshape", x, walker.constant(np.array([-1])))

    def element(position: int) -> Any:
        return walker.do("Gather", flat, walker.constant(np.array(position)))

    starts = range(0, int(np.prod(shape)), len(keys))
    return [[{key: element(start + at) for at, key in enumerate(keys)} for start in starts]]


def _as_a_row(walker: Walker[Any], items: dict[Any, Any], keys: Any) -> Any:
    """The values of these keys, with zero for each that is absent."""
    if not items:
        raise Unevaluable("an empty map does not say what its values' dtype is")
    dtype = walker.describe(next(iter(items.values())))[0]
    zero = walker.constant(np.array("" if dtype == STRING else 0, dtype))
    row = walker.stack([items.get(key, zero) for key in keys], 0)
    return walker.do("Unsqueeze", row, axes=[0])


def _cast_map(walker: Walker[Any], node: Node, scope: Scope, items: Any) -> Any:
    is_sparse = node.get("map_form") == "SPARSE"
    row = _as_a_row(walker, items, range(node.get("max_map")) if is_sparse else sorted(items))
    dtype = {"TO_FLOAT": FLOAT32, "TO_INT64": INT64}.get(node.get("cast_to"))
    if dtype is None or walker.describe(row)[0] == STRING:
        raise Unevaluable("nothing says how CastMap spells a number")
    return [walker.do("Cast", row, to=to_code(dtype))]


_MAPPED = MOVED.but(structural=())
define("ZipMap", None, None, _MAPPED, walk=_zip_map)
define("CastMap", None, None, _MAPPED, walk=_cast_map)
define(
    "DictVectorizer",
    None,
    None,
    _MAPPED,
    walk=lambda walker, node, scope, items: [_as_a_row(walker, items, _keys(node))],
)
