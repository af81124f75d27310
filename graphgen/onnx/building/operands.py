"""Where a node's new operands come from: inputs, constants, or nodes made for the purpose."""

from itertools import groupby

import numpy as np

from tensorsmith.graphgen.onnx.building.solved import SolvedSite
from tensorsmith.graphgen.onnx.context import Context, Operand
from tensorsmith.graphgen.onnx.dtypes import INT64
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, is_static, same
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Custom, Value

_SHAPE_OPERANDS = ("shape", "sizes", "input")


def realise(site: Site) -> list[Value | None]:
    needs_input = not any(operand and operand.value for operand in site.operands)
    values: list[Value | None] = []
    for slot, operand in enumerate(site.operands):
        if operand is None or operand.value is not None:
            values.append(operand.value if operand else None)
        elif operand.setting:
            values.append(_setting(site, operand, slot))
        else:
            values.append(_data(site, operand, needs_input))
            needs_input = False
    return values


def _literal_or_input(context: Context, operand: Operand, as_input: float) -> Value:
    luck = context.rng.random()
    if not is_static(operand.shape) or (luck < as_input and operand.dtype in context.dtypes):
        return context.new_input(operand)
    array = context.random_array(operand)
    return context.draft.add_constant(array, as_node=context.rng.random() < 0.25)


def _data(site: Site, operand: Operand, needs_input: bool) -> Value:
    context = site.context
    is_pending = context.pending_fits and context.remaining > 1 and not isinstance(site, SolvedSite)
    is_plain = operand.shape and is_static(operand.shape) and not isinstance(operand.domain, Custom)
    if is_pending and is_plain:
        value = context.fit(operand, [x.value for x in site.operands if x])
        if value is not None and operand.domain.admits(value):
            return value
    return _literal_or_input(context, operand, 1 if needs_input else context.input_share)


def _setting(site: Site, operand: Operand, slot: int) -> Value:
    context, integers = site.context, operand.integers
    if integers and operand.rank and operand.dtype == INT64:
        wanted = site.schema.inputs[slot] in _SHAPE_OPERANDS and site.chance(0.2)
        if (wanted or not is_static(integers)) and (value := _computed(context, list(integers))):
            return value
    if integers is not None:
        operand.integers = site.fixed_shape(integers)
    return _literal_or_input(context, operand, 0.02)


def _computed(context: Context, dims: list[Dim]) -> Value | None:
    """The sizes as exporters write them: Shape, then Gather, then Concat with constants."""

    def axis_of(dim: Dim, value: Value) -> int | None:
        return next((axis for axis, own in enumerate(value.shape) if same(own, dim)), None)

    allowed = context.options.ops
    if allowed and not {"Shape", "Gather", "Concat"}.issubset(allowed):
        return None
    for source in context.candidates:
        axes = [axis_of(dim, source) for dim in dims]
        literal = [dim for dim, axis in zip(dims, axes, strict=True) if axis is None]
        if len(literal) < len(dims) and is_static(literal):
            break
    else:
        return None
    runs = [list(run) for _, run in groupby(range(len(dims)), lambda k: axes[k] is None)]
    whole = list(range(len(source.shape)))
    gathers = sum([axes[k] for k in run] != whole and axes[run[0]] is not None for run in runs)
    if 1 + gathers + (len(runs) > 1) >= context.remaining:
        return None

    def constant(items: list[Dim]) -> Value:
        return context.draft.add_constant(np.array(items, INT64), as_node=False)

    shape, pieces = context.add_helper("Shape", [source], [len(whole)], INT64), []
    for run in runs:
        picked = [axes[k] for k in run]
        if picked[0] is None:
            pieces.append(constant([dims[k] for k in run]))
        elif picked == whole:
            pieces.append(shape)
        else:
            operands = [shape, constant(picked)]
            pieces.append(context.add_helper("Gather", operands, [len(run)], INT64))
    if len(pieces) == 1:
        return pieces[0]
    return context.add_helper("Concat", pieces, [len(dims)], INT64, axis=0)
