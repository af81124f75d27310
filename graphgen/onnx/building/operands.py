"""Where a node's new operands come from: inputs, constants, or nodes made for the purpose."""

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Reach
from tensorsmith.graphgen.onnx.building.site import Operand, Reject, Site
from tensorsmith.graphgen.onnx.building.solved import SolvedSite
from tensorsmith.graphgen.onnx.dtypes import INT64
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, is_static, same, same_shape
from tensorsmith.graphgen.onnx.values import Made, Value

if TYPE_CHECKING:
    from tensorsmith.graphgen.onnx.building.builder import Builder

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


def _literal_or_input(builder: "Builder", operand: Operand, as_input: float) -> Value:
    luck = builder.rng.random()
    if not is_static(operand.shape) or (luck < as_input and operand.dtype in builder.dtypes):
        return builder.new_input(operand)
    return builder.draft.add_constant(
        builder.draw_array(operand), as_node=builder.rng.random() < 0.25
    )


def _data(site: Site, operand: Operand, needs_input: bool) -> Value:
    builder = site.builder
    can_fit = builder.fits_owed and builder.remaining > 1 and not isinstance(site, SolvedSite)
    if (
        can_fit
        and operand.shape
        and is_static(operand.shape)
        and not isinstance(operand.domain, Made)
    ):
        value = fit(builder, operand, [x.value for x in site.operands if x])
        if value is not None and operand.domain.admits(value):
            return value
    return _literal_or_input(builder, operand, 1 if needs_input else builder.input_share)


def fit(builder: "Builder", target: Operand, taken: list[Value | None]) -> Value | None:
    """A new node whose result has the target's shape and dtype, with sizes solved by z3.

    It joins another branch to the target if one can be made to fit; otherwise its own
    operands are new, which inserts it backward, behind the node that needs the target.
    """
    sources = [
        value
        for value in builder.candidates
        if value.dtype == target.dtype and value not in taken and value.varied
        if is_static(value.shape) and not same_shape(value.shape, target.shape)
    ]
    root = builder.draft.root
    last_solve = root.solves + 2
    for attempt in range(120):
        entry, schema = builder.draw_operator()
        if entry.accuracy.reach is Reach.ELEMENTWISE or entry.kernel is None:
            continue
        source = builder.rng.choice(sources) if sources and attempt < 80 else None
        try:
            site = SolvedSite(builder, schema, target, source)
            value = builder.commit(site, site.solve(entry.shapes(site)))[0]
        except Reject:
            if root.solves < last_solve:
                continue
            break
        builder.fits_owed -= 1
        root.solved += 1
        return value
    return None


def _setting(site: Site, operand: Operand, slot: int) -> Value:
    builder, integers = site.builder, operand.integers
    if integers and operand.rank and operand.dtype == INT64:
        wanted = site.schema.inputs[slot] in _SHAPE_OPERANDS and site.chance(0.2)
        if (wanted or not is_static(integers)) and (value := _computed(builder, list(integers))):
            return value
    if integers is not None:
        operand.integers = site.fixed_shape(integers)
    return _literal_or_input(builder, operand, 0.02)


def _computed(builder: "Builder", dims: list[Dim]) -> Value | None:
    """The sizes as exporters write them: Shape, then Gather, then Concat with constants."""

    def axis_of(dim: Dim, value: Value) -> int | None:
        return next((axis for axis, own in enumerate(value.shape) if same(own, dim)), None)

    allowed = builder.options.ops
    if allowed and not {"Shape", "Gather", "Concat"}.issubset(allowed):
        return None
    for source in builder.candidates:
        axes = [axis_of(dim, source) for dim in dims]
        literal = [dim for dim, axis in zip(dims, axes, strict=True) if axis is None]
        if len(literal) < len(dims) and is_static(literal):
            break
    else:
        return None
    runs = [list(run) for _, run in groupby(range(len(dims)), lambda k: axes[k] is None)]
    whole = list(range(len(source.shape)))
    gathers = sum([axes[k] for k in run] != whole and axes[run[0]] is not None for run in runs)
    if 1 + gathers + (len(runs) > 1) >= builder.remaining:
        return None

    def node(op: str, operands: list[Value], length: int, **attributes: object) -> Value:
        return builder.place(op, operands, attributes, [[length]], [INT64], plumbing=True)[0]

    def constant(items: list[Dim]) -> Value:
        return builder.draft.add_constant(np.array(items, INT64), as_node=False)

    shape, pieces = node("Shape", [source], len(whole)), []
    for run in runs:
        picked = [axes[k] for k in run]
        if picked[0] is None:
            pieces.append(constant([dims[k] for k in run]))
        else:
            pieces.append(
                shape if picked == whole else node("Gather", [shape, constant(picked)], len(run))
            )
    return pieces[0] if len(pieces) == 1 else node("Concat", pieces, len(dims), axis=0)
