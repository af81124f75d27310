"""If, Loop and Scan, with generated bodies. graphgen.reference.control evaluates them."""

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED
from tensorsmith.graphgen.onnx.building.bodies import Body
from tensorsmith.graphgen.onnx.building.site import Operand, Site, from_rank, replaced
from tensorsmith.graphgen.onnx.dtypes import BOOL, INT64
from tensorsmith.graphgen.onnx.registry import operator
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.values import Value, exactly


def _existing(site: Site, operand: Operand) -> Value:
    """A body is built on values, so its operands cannot wait until the rule has ended."""
    if operand.value is None:
        operand.shape = site.fixed_shape(operand.shape)
        operand.value = site.builder.new_input(operand)
    return operand.value


@operator("If", None, MOVED)
def _if(site: Site) -> tuple[Shape, ...]:
    site.operand(shape=[1] if site.chance(0.2) else [])
    known = site.builder.candidates[:3] or [
        _existing(site, Operand([site.size()], site.result_dtype()))
    ]
    captured = [site.choice(known) for _ in range(site.choice((1, 1, 2)))]
    site.require(all(value.dtype in site.schema.allowed["V"] for value in captured))
    for branch in ("then_branch", "else_branch"):
        body = Body(site)
        site.attribute(branch, body.finish([body.grow_like(value) for value in captured]))
    site.result_dtypes = [value.dtype for value in captured]
    return tuple(value.shape for value in captured)


@operator("Loop", None, MOVED)
def _loop(site: Site) -> tuple[Shape, ...]:
    trips = site.choice((1, 2, 2, 3, 4))
    site.setting("M", [], exactly(trips))
    if site.maybe("cond", 0.7):
        site.setting("cond", [], exactly(True))
    carried = _existing(site, site.operand("v_initial", rank=range(6)))
    body = Body(site)
    body.parameter(np.zeros((), INT64), ())
    going = body.parameter(np.ones((), BOOL), (), visible=False)
    state = body.grow_like(body.parameter(carried.array, carried.shape))
    outputs, shapes = [body.copy_of(going), state], [carried.shape]
    if site.chance(0.5):
        outputs.append(body.grow_like(state))
        shapes.append((trips, *carried.shape))
    site.attribute("body", body.finish(outputs))
    site.result_dtypes = [carried.dtype] * len(shapes)
    return tuple(shapes)


@operator("Scan", None, MOVED)
def _scan(site: Site) -> tuple[Shape, ...]:
    scanned = site.operand(rank=from_rank(1))
    axis = site.choice(range(scanned.rank))
    first_row = np.asarray(_existing(site, scanned).array.take(0, axis))
    steps, row = scanned.shape[axis], replaced(scanned.shape, axis)
    site.require(steps <= 5)
    site.operand(shape=row)
    site.operands.reverse()  # the state comes first
    body = Body(site)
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
