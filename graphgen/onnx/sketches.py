"""Graphs from a compiler's own patterns, which give only operators and edges.

A sketch is a list of nodes: an operator, its operands, and attributes. An operand is
`{"node": 0}`, `{"constant": 1}`, or `{}` for anything. Each operator's rule fills in the rest.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.mutation.validity import inference_agrees
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Value

Sketch = Sequence[tuple[str, Sequence[Mapping[str, Any]], Mapping[str, Any]]]


def draw_sketch(g: Composer, sketch: Sketch) -> None:
    """Raises Reject."""
    results: list[Value] = []
    for op, operands, attributes in sketch:
        given = {slot: results[x["node"]] for slot, x in enumerate(operands) if "node" in x}
        is_stated = attributes or any("constant" in x for x in operands)
        with suppress(Reject):
            g.require(is_stated and lookup(op).is_self_checking)
            results.append(_stated(g, op, operands, attributes, given))
            continue
        results.append(_by_its_rule(g, op, given, len(operands)))


def _stated(
    g: Composer,
    op: str,
    operands: Sequence[Mapping[str, Any]],
    attributes: Mapping[str, Any],
    given: Mapping[int, Value],
) -> Value:
    dtype = FLOAT32 if g.chance(0.5) else g.builder.random_dtype(g.builder.dtypes)
    shape = [g.size(5) for _ in range(g.choice(0, 1, 2, 2, 3))]
    values = [
        Expression(g, given[slot])
        if slot in given
        else x["constant"]
        if "constant" in x
        else g.input(*shape, dtype=dtype)
        for slot, x in enumerate(operands)
    ]
    return g.node(op, *values, **attributes).value


def _by_its_rule(g: Composer, op: str, given: Mapping[int, Value], count: int) -> Value:
    def is_as_sketched(site: Site) -> bool:
        placed = [x and x.value for x in site.operands]
        return len(placed) >= count and all(placed[slot] is x for slot, x in given.items())

    with suppress(Reject):
        return g.from_rule(op, list(given.values()), is_as_sketched)[0]
    if max(given, default=0) and lookup(op).is_self_checking:  # such as a shape that is computed
        with suppress(Reject):
            x = g.input(*(g.size(4) for _ in range(g.choice(1, 2, 3)))).value
            operands = [given.get(slot, x) for slot in range(max(given) + 1)]
            return g.add(op, operands, {}, [True], inference_agrees)[0]
    return g.from_rule(op, list(given.values()))[0]
