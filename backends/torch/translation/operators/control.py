"""Control flow, sequences and optionals. A sub-graph becomes a nested function.

Where a tensor decides what runs, dynamo breaks its graph and compiles those functions one by one.
"""

from __future__ import annotations

from collections.abc import Callable

import onnx

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import helper, kernel, rule, templates
from tensorsmith.backends.torch.translation.values import Untranslatable, Variable, literal

Body = Callable[..., tuple["Tensor", ...]]


def _listed(values: list[Variable | None]) -> str:
    return f"[{', '.join(map(str, values))}]"


@rule("If")
def branch(node: OnnxNode) -> str:
    taken, other = (node.define(node.attributes[name]) for name in ("then_branch", "else_branch"))
    return f"{taken}() if {node[0].as_scalar()} else {other}()"


@rule("Loop")
def loop(node: OnnxNode) -> str:
    body, trips, condition = node.attributes["body"], node.optional(0), node.optional(1)
    if trips is None and condition is None:
        raise Untranslatable("a Loop that never ends is not supported")
    if condition is None and not _keeps_condition(body):
        raise Untranslatable("a Loop that ignores its body's condition is not supported")
    limit = trips.as_scalar() if trips else None
    start = condition.as_scalar() if condition else True
    return (
        f"repeated({node.define(body)}, {limit}, {start}, {_listed(node.inputs[2:])}, "
        f"may_stop={not _keeps_condition(body)})"
    )


def _keeps_condition(body: onnx.GraphProto) -> bool:
    names = {body.input[1].name}
    for node in body.node:
        is_copy = node.op_type == "Identity" and node.input[0] in names
        if is_copy or (node.op_type == "Constant" and _is_true(node.attribute[0].t)):
            names.add(node.output[0])
    names.update(tensor.name for tensor in body.initializer if _is_true(tensor))
    return body.output[0].name in names


def _is_true(tensor: onnx.TensorProto) -> bool:
    is_boolean = tensor.data_type == onnx.TensorProto.BOOL
    return is_boolean and bool(onnx.numpy_helper.to_array(tensor).all())


@helper
def repeated(
    body: Body, limit: int | None, going: bool, state: list[Tensor], may_stop: bool
) -> list[Tensor]:
    rows: list[list[Tensor]] = []
    while going and (limit is None or len(rows) < limit):
        condition, *results = body(torch.tensor(len(rows)), torch.tensor(True), *state)
        state, row = results[: len(state)], results[len(state) :]
        rows.append(row)
        going = bool(condition) if may_stop else True
    return state + [torch.stack(column) for column in zip(*rows, strict=True)]


@rule("Scan")
def scan(node: OnnxNode) -> str:
    attributes, count = node.attributes, node.attributes["num_scan_inputs"]
    state, scanned = node.inputs[:-count], node.inputs[-count:]
    layouts = [
        literal(attributes.get(f"scan_{side}_{what}", [0] * length))
        for side, length in (("input", count), ("output", len(node.outputs) - len(state)))
        for what in ("axes", "directions")
    ]
    body = node.define(attributes["body"])
    return f"scanned_over({body}, {_listed(state)}, {_listed(scanned)}, {', '.join(layouts)})"


@helper
def scanned_over(
    body: Body,
    state: list[Tensor],
    inputs: list[Tensor],
    input_axes: list[int],
    input_reversed: list[int],
    output_axes: list[int],
    output_reversed: list[int],
) -> list[Tensor]:
    slices = [
        x.unbind(input_axes[i])[:: -1 if input_reversed[i] else 1] for i, x in enumerate(inputs)
    ]
    rows = []
    for items in zip(*slices, strict=True):
        results = list(body(*state, *items))
        state, row = results[: len(state)], results[len(state) :]
        rows.append(row)
    return state + [
        torch.stack([row[i] for row in rows][:: -1 if output_reversed[i] else 1], axis)
        for i, axis in enumerate(output_axes)
    ]


@rule("SequenceConstruct", "SequenceEmpty")
def sequence(node: OnnxNode) -> str:
    return _listed(node.inputs)


templates(SequenceLength="torch.tensor(len({0}))", OptionalGetElement="{0}")


@rule("SequenceAt")
def sequence_at(node: OnnxNode) -> str:
    return f"{node[0]}[{node[1].as_scalar()}]"


@kernel("SequenceInsert")
def with_item(items: list[Tensor], item: Tensor, position: int | None = None) -> list[Tensor]:
    return [*items, item] if position is None else [*items[:position], item, *items[position:]]


@kernel("SequenceErase")
def without_item(items: list[Tensor], position: int = -1) -> list[Tensor]:
    return items[:position] + items[position:][1:]


@kernel("ConcatFromSequence")
def joined(items: list[Tensor], *, axis: int, new_axis: int = 0) -> Tensor:
    return torch.stack(items, axis) if new_axis else torch.cat(items, axis)


@rule("SplitToSequence")
def split_to_sequence(node: OnnxNode) -> str:
    x, sizes, axis = node[0], node.optional(1), node.attributes["axis"]
    if sizes is not None:
        lengths = sizes.as_scalar() if sizes.shape == () else sizes.as_list()
        return f"list({x}.split({lengths}, {axis}))"
    parts = f"{x}.split(1, {axis})" if node.attributes["keepdims"] else f"{x}.unbind({axis})"
    return f"list({parts})"


@rule("SequenceMap")
def sequence_map(node: OnnxNode) -> str:
    body = node.define(node.attributes["body"])
    return f"mapped({body}, {_listed(node.inputs)}, {len(node.outputs)})"


@helper
def mapped(body: Body, inputs: list[Tensor], outputs: int) -> list[list[Tensor]]:
    rows = [
        body(*[x[i] if isinstance(x, list) else x for x in inputs]) for i in range(len(inputs[0]))
    ]
    return [[row[i] for row in rows] for i in range(outputs)]


@rule("Optional")
def optional(node: OnnxNode) -> str:
    return str(node.optional(0))


@rule("OptionalHasElement")
def optional_has_element(node: OnnxNode) -> str:
    return f"torch.tensor({node[0]} is not None)" if node.inputs else "torch.tensor(False)"
