"""Small edits that may take a bug's trigger out of a graph, the most telling kind first."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import onnx
import onnx_ir as ir

from tensorsmith.formats.onnx.edits.editor import Editor, tensor_value
from tensorsmith.formats.onnx.edits.nodes import drop_attributes, drop_last_operand
from tensorsmith.formats.onnx.edits.size import STAND_INS
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.onnx.schemas import ML, schema_of
from tensorsmith.triage.reduce.search import Impossible, NodeEdit

AXES = ("axis", "axes")


def _nodes(case: Case) -> Iterator[tuple[int, onnx.NodeProto]]:
    return ((at, node) for at, node in enumerate(case.nodes) if node.op_type not in STAND_INS)


def _operand_names(node: onnx.NodeProto, case: Case) -> list[str]:
    """As the specification calls them."""
    opset = opsets_of(case.model).get("", 0)
    is_standard = schema_of(node.op_type, opset, node.domain)
    formal = onnx.defs.get_schema(node.op_type, opset, node.domain).inputs if is_standard else []
    slots = range(len(node.input))
    return [formal[slot].name if slot < len(formal) else f"input {slot}" for slot in slots]


def _constants(case: Case) -> Iterator[tuple[int, onnx.NodeProto, int, str, Array]]:
    """Each constant operand: its node's position, its node, its slot, its name and its value."""
    tensors = {tensor.name: tensor for tensor in case.model.graph.initializer}
    for at, node in _nodes(case):
        for slot, (name, formal) in enumerate(
            zip(node.input, _operand_names(node, case), strict=True)
        ):
            if name in tensors:
                yield at, node, slot, formal, onnx.numpy_helper.to_array(tensors[name])


def _is_fed(node: onnx.NodeProto, case: Case) -> bool:
    """If it reads only constants, they are its data, and say nothing of what a bug needs."""
    return not {*filter(None, node.input)} <= {each.name for each in case.model.graph.initializer}


def set_operand(editor: Editor, position: int, slot: int, array: Array) -> None:
    value = tensor_value(f"operand_{position}_{slot}", array)
    editor.set_constant(value, array)
    editor.graph.register_initializer(value)
    editor.nodes[position].replace_input_with(slot, value)
    editor.results_change()


def _rank_of_first_operand(editor: Editor, position: int) -> int:
    if not (operands := editor.nodes[position].inputs) or operands[0] is None:
        raise Impossible
    return editor.recorded(operands[0])[0].ndim


def axes_from_the_front(case: Case) -> Iterator[NodeEdit]:
    def count(editor: Editor, position: int, where: int | str, axes: Array) -> None:
        rank = _rank_of_first_operand(editor, position)
        if not rank or editor.nodes[position].op_type in ("Unsqueeze", "OneHot"):
            rank += axes.size  # they count the result's axes
        if isinstance(where, int):
            return set_operand(editor, position, where, np.asarray(axes % rank))
        attribute = ir.convenience.convert_attribute(where, (axes % rank).tolist())
        editor.nodes[position].attributes[where] = attribute
        return editor.results_change()

    found: list[tuple[int, str, int | str, Array]] = [
        (at, node.op_type, slot, x) for at, node, slot, name, x in _constants(case) if name in AXES
    ]
    for at, node in _nodes(case):
        given = (a for a in node.attribute if a.name in AXES)
        found += [(at, node.op_type, a.name, np.array(a.ints or a.i)) for a in given]
    for at, op, where, axes in found:
        if (axes < 0).any():
            edit = partial(count, position=at, where=where, axes=axes)
            yield NodeEdit(
                op,
                "{}'s axes count from the front",
                edit,
                f"negative {'axis' if axes.size == 1 else 'axes'}",
            )


def defaults(case: Case) -> Iterator[NodeEdit]:
    """An attribute or an optional operand is left out."""
    for at, node in _nodes(case):
        for name in (attribute.name for attribute in node.attribute):
            edit = partial(drop_attributes, position=at, names=[name])
            yield NodeEdit(node.op_type, f"{{}} has no {name}", edit)
        if node.input[1:]:
            words = f"{{}} has no {_operand_names(node, case)[-1]}"
            yield NodeEdit(node.op_type, words, partial(drop_last_operand, position=at))


def missing_values(case: Case) -> Iterator[NodeEdit]:
    """In ai.onnx.ml, NaN is a feature that is missing."""

    def fill(editor: Editor, name: str) -> None:
        editor.input_sets = editor.input_sets[:1]
        for leaf, array in editor.leaves().items():
            if leaf.name == name:
                editor.assign(leaf, np.nan_to_num(array))

    for _, node in _nodes(case):
        x = case.input_sets[0].get(node.input[0]) if node.domain == ML else None
        if x is not None and is_float(x.dtype) and np.isnan(x).any():
            edit = partial(fill, name=node.input[0])
            yield NodeEdit(node.op_type, "{} is given no NaN", edit, "missing values")


def swapped_operands(case: Case) -> Iterator[NodeEdit]:
    def swap(editor: Editor, position: int) -> None:
        first, second = (node := editor.nodes[position]).inputs
        node.replace_input_with(0, second)
        node.replace_input_with(1, first)
        editor.results_change()

    constants = {tensor.name for tensor in case.model.graph.initializer}
    for at, node in _nodes(case):
        if len(set(node.input)) == len(node.input) == 2:
            # Elsewhere, as in Conv, a swap only moves the values off a fault.
            are_peers = _operand_names(node, case) in (["A", "B"], ["X", "Y"])
            order = "constant first" if node.input[0] in constants else "operands in this order"
            edit = partial(swap, position=at)
            yield NodeEdit(
                node.op_type, "{}'s operands are swapped", edit, order * are_peers or None
            )


def hidden_results(case: Case) -> Iterator[NodeEdit]:
    """A result that other nodes read stops being an output too."""

    def hide(editor: Editor, name: str) -> None:
        editor.keep_outputs([value for value in editor.graph.outputs if value.name != name])

    read = {name for node in case.nodes for name in node.input}
    for _, node in _nodes(case):
        for name in read.intersection(node.output, case.output_names):
            edit = partial(hide, name=name)
            yield NodeEdit(node.op_type, "{}'s result is no output", edit, "also an output")


def scalar_constants(case: Case) -> Iterator[NodeEdit]:
    for at, node, slot, name, x in _constants(case):
        if x.ndim and x.size and is_float(x.dtype):
            edit = partial(set_operand, position=at, slot=slot, array=np.asarray(x.flat[0]))
            yield NodeEdit(
                node.op_type,
                f"{{}}'s {name} is a scalar",
                edit,
                f"non-scalar {name}" * _is_fed(node, case) or None,
            )


def usual_constants(case: Case) -> Iterator[NodeEdit]:
    """A number that a pass takes for granted, such as the exponent of a square."""
    for at, node, slot, name, x in _constants(case):
        for number in (2, 1) if x.size == 1 and is_float(x.dtype) else ():
            if x.item() != number:
                edit = partial(set_operand, position=at, slot=slot, array=np.full_like(x, number))
                words = f"{{}}'s {name} is {number}"
                yield NodeEdit(
                    node.op_type,
                    words,
                    edit,
                    f"{name}={x.item():.3g}" * _is_fed(node, case) or None,
                )


def kinds(is_of_a_pass: bool, is_wrong: bool) -> list[Callable[[Case], Iterator[NodeEdit]]]:
    """In a kernel, all but the first three would only move the values off a fault that stays.

    Other operands or numbers get round many errors that have nothing in common.
    """
    return [
        *(missing_values, axes_from_the_front, defaults),
        *[swapped_operands] * (is_of_a_pass and is_wrong),
        *[hidden_results, scalar_constants] * is_of_a_pass,
        *[usual_constants] * (is_of_a_pass and is_wrong),
    ]
