"""Evaluation of If, Loop and Scan."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.dtypes import from_code
from tensorsmith.graphgen.onnx.graph import Graph, Node

if TYPE_CHECKING:
    from tensorsmith.graphgen.onnx.reference.walker import Walker

Scope = Mapping[str, Any]
Structural = Callable[["Walker[Any]", Node, Sequence[Any], Scope], Sequence[Any]]

MAX_ITERATIONS = 100_000


def _call(walker: "Walker[Any]", body: Graph, arguments: Sequence[Any], scope: Scope) -> list[Any]:
    return walker.run(body, dict(zip(body.inputs, arguments, strict=True)), scope)


def stack(walker: "Walker[Any]", tensors: Sequence[Any], axis: int) -> Any:
    return walker.do(
        "Concat", *(walker.do("Unsqueeze", x, axes=[axis]) for x in tensors), axis=axis
    )


def _scanned(walker: "Walker[Any]", body: Graph, slot: int, rows: list[Any], axis: int) -> Any:
    """What the body gave as its output `slot` in each iteration, as one tensor."""
    if rows:
        return stack(walker, rows, axis)
    assert body.proto is not None
    declared = body.proto.output[slot].type.tensor_type
    if not declared.HasField("shape") or not all(dim.dim_value for dim in declared.shape.dim):
        raise Unevaluable("a loop that never runs has a scan output of unknown shape")
    shape = [dim.dim_value for dim in declared.shape.dim]
    shape.insert(axis % (len(shape) + 1), 0)
    return walker.constant(np.zeros(shape, from_code(declared.elem_type)))


def _if(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    branch = "then_branch" if walker.decide(operands[0]).item() else "else_branch"
    return _call(walker, node.attributes[branch], [], scope)


def _loop(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    count, condition, *state = [*operands, None, None][: max(len(operands), 2)]
    body: Graph = node.attributes["body"]
    limit = np.inf if count is None else walker.decide(count).item()
    heeded = condition is not None  # a plain counted loop ignores its body's condition
    if not heeded:
        condition = walker.constant(np.array(True))
    rows: list[list[Any]] = []
    while len(rows) < limit and (not heeded or walker.decide(condition).item()):
        if len(rows) == MAX_ITERATIONS:
            raise Unevaluable(f"a Loop runs more than {MAX_ITERATIONS} times")
        index = walker.constant(np.array(len(rows), np.int64))
        rows.append(_call(walker, body, [index, condition, *state], scope))
        condition, *state = rows[-1][: 1 + len(state)]
    slots = range(1 + len(state), len(body.outputs))
    return [*state, *(_scanned(walker, body, k, [row[k] for row in rows], 0) for k in slots)]


def _scan(walker: "Walker[Any]", node: Node, operands: Sequence[Any], scope: Scope) -> list[Any]:
    if node.opset < 9:
        raise Unevaluable("there is no reference for the batched Scan of opset 8")
    body: Graph = node.attributes["body"]
    carried = len(operands) - node.attributes["num_scan_inputs"]
    state, inputs = list(operands[:carried]), operands[carried:]
    axes = node.get("scan_input_axes") or [0] * len(inputs)
    backward = node.get("scan_input_directions") or [0] * len(inputs)
    rows = []
    for step in range(walker.describe(inputs[0])[1][axes[0]]):
        slices = [
            walker.do("Gather", x, walker.constant(np.array(~step if back else step)), axis=axis)
            for x, axis, back in zip(inputs, axes, backward, strict=True)
        ]
        rows.append(_call(walker, body, [*state, *slices], scope))
        state = rows[-1][:carried]
    slots = range(carried, len(body.outputs))
    axes = node.get("scan_output_axes") or [0] * len(slots)
    backward = node.get("scan_output_directions") or [0] * len(slots)
    return state + [
        _scanned(walker, body, k, [row[k] for row in rows[:: -1 if back else 1]], axis)
        for k, axis, back in zip(slots, axes, backward, strict=True)
    ]


OPERATORS: dict[str, Structural] = {"If": _if, "Loop": _loop, "Scan": _scan}
