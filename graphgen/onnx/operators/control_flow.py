"""If, Loop and Scan, with generated bodies."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.accuracy import MOVED
from tensorsmith.graphgen.onnx.context import Operand
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.dtypes import BOOL, INT64, STRING, Array, from_code
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.schemas import schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, same
from tensorsmith.graphgen.onnx.site import Site, from_rank, replaced
from tensorsmith.graphgen.onnx.values import Value, exactly
from tensorsmith.graphgen.onnx.walker import Scope, Walker

MAX_DEPTH = 2
MAX_ITERATIONS = 100_000


class _Body:
    """A nested graph, grown in a copy of the site's context. It may capture outer values."""

    def __init__(self, site: Site) -> None:
        outer = site.context
        site.require(outer.depth < MAX_DEPTH and not (outer.depth and site.chance(0.5)))
        self.context = inner = copy(outer)
        inner.data = outer.data  # one stream of values for both
        inner.draft, inner.depth, inner.pending_fits = Draft(outer.draft), outer.depth + 1, 0
        inner.values, inner.literals = outer.candidates[:6][::-1], list(outer.literals)

    def parameter(self, array: Array, shape: Shape, visible: bool = True) -> Value:
        """An input, with its value in the first iteration."""
        value = self.context.draft.add_input(array, shape, None)
        if visible:
            self.context.values.append(value)
        return value

    def copy_of(self, value: Value) -> Value:
        self.context.remaining = 1
        return self.context.add_helper("Identity", [value], value.shape, value.dtype)

    def without_axis(self, value: Value, axis: int) -> Value:
        context, shape = self.context, replaced(value.shape, axis)
        context.remaining = 1
        if not same(value.shape[axis], 1):
            first = context.draft.add_constant(np.array(0), as_node=True)
            return context.add_helper("Gather", [value, first], shape, value.dtype, axis=axis)
        if context.opset < 13:
            return context.add_helper("Squeeze", [value], shape, value.dtype, axes=[axis])
        axes = context.draft.add_constant(np.array([axis]), as_node=True)
        return context.add_helper("Squeeze", [value, axes], shape, value.dtype)

    def grow_like(self, value: Value) -> Value:
        """A short chain of nodes from `value`, each with its shape and dtype."""
        last = value
        for _ in range(self.context.rng.choice((1, 1, 2, 3))):
            self.context.remaining = 1
            last = (self.context.add_node(12, like=last) or [last])[0]
        return self.copy_of(value) if last is value else last

    def finish(self, outputs: Sequence[Value]) -> Graph:
        draft = self.context.draft
        return draft.finish(draft.inputs, outputs, onnx.GraphProto())


def _scanned(walker: Walker[Any], body: Graph, slot: int, rows: list[Any], axis: int) -> Any:
    """What the body gave as its output `slot` in each iteration, as one tensor."""
    if rows:
        return walker.stack(rows, axis)
    assert body.proto is not None
    declared = body.proto.output[slot].type.tensor_type
    if not declared.HasField("shape") or not all(dim.dim_value for dim in declared.shape.dim):
        raise Unevaluable("a loop that never runs has a scan output of unknown shape")
    shape = [dim.dim_value for dim in declared.shape.dim]
    shape.insert(axis % (len(shape) + 1), 0)
    return walker.constant(np.zeros(shape, from_code(declared.elem_type)))


def _existing(site: Site, operand: Operand) -> Value:
    """The operand's value, made at once if it is new: a body cannot wait for the rule's end."""
    if operand.value is None:
        operand.shape = site.fixed_shape(operand.shape)
        operand.value = site.context.new_input(operand)
    return operand.value


def run_if(walker: Walker[Any], node: Node, scope: Scope, *operands: Any) -> list[Any]:
    branch = "then_branch" if walker.decide(operands[0]).item() else "else_branch"
    return walker.call(node.attributes[branch], [], scope)


def _is_one(site: Site, x: Value, axis: int) -> Value | None:
    """Whether that size is 1, computed from the shape, if the graph has room for the nodes."""
    context, ops = site.context, site.context.options.ops
    if context.remaining < 4 or (ops and {"Shape", "Gather", "Equal"} - {*ops}):
        return None
    position, one = (context.draft.add_constant(np.array([n]), as_node=True) for n in (axis, 1))
    shape = context.add_helper("Shape", [x], [len(x.shape)], INT64)
    size = context.add_helper("Gather", [shape, position], [1], INT64)
    return context.add_helper("Equal", [size, one], [1], BOOL)


def _of_two_ranks(site: Site) -> Shape:
    """As torch exports `squeeze`: one branch drops an axis, and the other passes its operand on.

    Later nodes suit only the branch that is taken, so that is the same for every input set.
    """
    context, dtypes = site.context, site.schema.allowed["V"]
    known = [x for x in context.candidates[:3] if x.shape and x.array.size and x.dtype in dtypes]
    x = site.choice(known or [_existing(site, Operand([site.size(), 1], site.result_dtype()))])
    ones = [axis for axis, dim in enumerate(x.shape) if same(dim, 1)]
    axis = site.choice(ones or range(len(x.shape)))
    site.require(bool(ones) or x.shape[axis] != 1)
    dropping = schema_of("Squeeze" if ones else "Gather", site.opset)
    site.require(dropping is not None and x.dtype in dropping.allowed["T"])
    site.result_dtypes, shapes = [x.dtype], (replaced(x.shape, axis), x.shape)
    for branch, shape in zip(("then_branch", "else_branch"), shapes, strict=True):
        body = _Body(site)
        result = body.copy_of(x) if shape is x.shape else body.without_axis(x, axis)
        site.attribute(branch, body.finish([result]))
    is_dropped = bool(ones)
    if site.chance(0.7) and (condition := _is_one(site, x, axis)):
        site.operands.append(Operand(condition.shape, BOOL, condition))
    else:
        site.operand(shape=[], domain=exactly(is_dropped := site.chance(0.5)))
    return shapes[not is_dropped]


@operator("If", None, MOVED, walk=run_if)
def _if(site: Site) -> tuple[Shape, ...]:
    if site.opset >= 11 and site.chance(0.3):  # until then, both had to give one shape
        return (_of_two_ranks(site),)
    site.operand(shape=[1] if site.chance(0.2) else [])
    known = site.context.candidates[:3]
    known = known or [_existing(site, Operand([site.size()], site.result_dtype()))]
    captured = [site.choice(known) for _ in range(site.choice((1, 1, 2)))]
    site.require(all(value.dtype in (*site.schema.allowed["V"], STRING) for value in captured))
    for branch in ("then_branch", "else_branch"):
        body = _Body(site)
        site.attribute(branch, body.finish([body.grow_like(value) for value in captured]))
    site.result_dtypes = [value.dtype for value in captured]
    return tuple(value.shape for value in captured)


def run_loop(walker: Walker[Any], node: Node, scope: Scope, *operands: Any) -> list[Any]:
    count, condition, *state = [*operands, None, None][: max(len(operands), 2)]
    body: Graph = node.attributes["body"]
    limit = np.inf if count is None else walker.decide(count).item()
    heeded = condition is not None  # a plain counted loop ignores its body's condition
    if not heeded:
        condition = walker.constant(np.array(True))
    # Some exporters declare the iteration's number as a list of one, and runtimes oblige.
    index_shape = [1] * (len(body.proto.input[0].type.tensor_type.shape.dim) if body.proto else 0)
    rows: list[list[Any]] = []
    while len(rows) < limit and (not heeded or walker.decide(condition).item()):
        if len(rows) == MAX_ITERATIONS:
            raise Unevaluable(f"a Loop runs more than {MAX_ITERATIONS} times")
        index = walker.constant(np.full(index_shape, len(rows), np.int64))
        rows.append(walker.call(body, [index, condition, *state], scope))
        condition, *state = rows[-1][: 1 + len(state)]
    slots = range(1 + len(state), len(body.outputs))
    return [*state, *(_scanned(walker, body, k, [row[k] for row in rows], 0) for k in slots)]


@operator("Loop", None, MOVED, walk=run_loop)
def _loop(site: Site) -> tuple[Shape, ...]:
    trips = site.choice((0, 1, 1, 2, 2, 2, 3, 3, 4, 4))
    site.setting("M", [], exactly(trips))
    if site.maybe("cond", 0.7):
        site.setting("cond", [], exactly(starts := site.chance(0.93)))
        trips *= starts
    carried = _existing(site, site.operand("v_initial", rank=range(6)))
    body = _Body(site)
    body.parameter(np.zeros((), INT64), ())
    going = body.parameter(np.ones((), BOOL), (), visible=False)
    state = body.grow_like(body.parameter(carried.array, carried.shape))
    outputs, shapes = [body.copy_of(going), state], [carried.shape]
    if trips and site.chance(0.5):  # nothing says what shape no rows have
        outputs.append(body.grow_like(state))
        shapes.append((trips, *carried.shape))
    site.attribute("body", body.finish(outputs))
    site.result_dtypes = [carried.dtype] * len(shapes)
    return tuple(shapes)


def run_scan(walker: Walker[Any], node: Node, scope: Scope, *operands: Any) -> list[Any]:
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
        rows.append(walker.call(body, [*state, *slices], scope))
        state = rows[-1][:carried]
    slots = range(carried, len(body.outputs))
    axes = node.get("scan_output_axes") or [0] * len(slots)
    backward = node.get("scan_output_directions") or [0] * len(slots)
    return state + [
        _scanned(walker, body, k, [row[k] for row in rows[:: -1 if back else 1]], axis)
        for k, axis, back in zip(slots, axes, backward, strict=True)
    ]


@operator("Scan", None, MOVED, walk=run_scan)
def _scan(site: Site) -> tuple[Shape, ...]:
    site.require(site.opset > 8)
    scanned = site.operand(rank=from_rank(1))
    axis = site.choice(range(scanned.rank))
    first_row = np.asarray(_existing(site, scanned).array.take(0, axis), scanned.dtype)
    steps, row = scanned.shape[axis], replaced(scanned.shape, axis)
    site.require(steps <= 5)
    site.operand(shape=row)
    site.operands.reverse()  # the state comes first
    body = _Body(site)
    state = body.parameter(first_row, row)
    body.parameter(first_row, row)
    state = body.grow_like(state)
    site.attribute("body", body.finish([state, body.grow_like(state)]))
    site.attribute("num_scan_inputs", 1)
    if axis or site.chance(0.3):
        site.attribute("scan_input_axes", [site.either_end(axis, scanned.rank)])
    stacked = site.choice(range(scanned.rank)) if site.chance(0.4) else 0
    if stacked:
        site.attribute("scan_output_axes", [site.either_end(stacked, scanned.rank)])
    site.option("scan_input_directions", [0], [1])
    site.option("scan_output_directions", [0], [1])
    site.result_dtypes = [scanned.dtype] * 2
    return row, [*row[:stacked], steps, *row[stacked:]]
