"""The reducer's passes. Each lists the edits to try on a case, boldest first."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import onnx_ir as ir
from onnx_ir.passes import common

from tensorsmith.formats.onnx.edits.editor import Editor, tensor_value
from tensorsmith.formats.onnx.edits.size import MOVER, STAND_INS
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.triage.reduce.search import Impossible

Edit = Callable[[Editor], object]


def one_input_set(case: Case) -> Iterator[Edit]:
    def keep(editor: Editor, number: int) -> None:
        editor.input_sets = [editor.input_sets[number]]

    if len(case.input_sets) > 1:
        yield from (partial(keep, number=number) for number in range(len(case.input_sets)))


def only_output(editor: Editor, name: str) -> None:
    """It may be an inner tensor, if the model was judged piece by piece."""
    values = [*editor.graph.outputs, *(value for node in editor.nodes for value in node.outputs)]
    editor.keep_outputs([value for value in values if value.name == name][:1])


def fewer_outputs(case: Case) -> Iterator[Edit]:
    if len(case.output_names) > 1:
        for position in range(len(case.output_names)):
            yield partial(lambda editor, at: editor.graph.outputs.pop(at), at=position)


def constants_for_nodes(case: Case) -> Iterator[Edit]:
    for position in range(case.node_count - 1):
        yield partial(Editor.remove, positions=[position], as_constants=True)


def bypassed_nodes(case: Case) -> Iterator[Edit]:
    """Join a node's consumers to its operand, where a cut would part two that the bug needs."""

    def bypass(editor: Editor, position: int, slot: int) -> None:
        node = editor.nodes[position]
        operand, result = node.inputs[slot], node.outputs[0]
        if operand is None or not result.uses() or result.is_graph_output():
            raise Impossible
        result.replace_all_uses_with(operand)
        editor.results_change()

    computed = {name for node in case.nodes for name in node.output}
    shared = [name for node in case.nodes for name in node.input]
    for position, node in enumerate(case.nodes):
        for slot, name in enumerate(node.input):
            if name and (name in computed or shared.count(name) > 1):
                yield partial(bypass, position=position, slot=slot)


def stand_ins(case: Case) -> Iterator[Edit]:
    """Replaces nodes by Identity or Neg, so that findings that need any neighbour merge."""

    def replace_producer(editor: Editor, position: int, op: str) -> None:
        node = editor.nodes[position]
        result = node.outputs[0]
        if not result.uses():
            raise Impossible
        source = editor.source(result)
        if source.is_initializer() or len(editor.input_sets) > 1:
            raise Impossible
        array = editor.input_sets[0][source.name or ""]
        if op == "Neg" and array.dtype.kind in "ubOSU":
            raise Impossible
        source.name = f"{source.name}_in"
        editor.input_sets[0][source.name] = np.asarray(-array) if op == "Neg" else array
        _swap(editor, node, op, source)

    def replace_consumer(editor: Editor, position: int, op: str, slot: int) -> None:
        node = editor.nodes[position]
        _swap(editor, node, op, node.inputs[slot])

    nodes = case.nodes
    computed = {name for node in nodes for name in node.output if name}
    for position, node in enumerate(nodes):
        if len(nodes) > 1 and node.op_type not in STAND_INS:
            slots = [slot for slot, name in enumerate(node.input) if name in computed]
            for op in reversed(STAND_INS):
                if slots:
                    yield partial(replace_consumer, position=position, op=op, slot=slots[0])
                else:
                    yield partial(replace_producer, position=position, op=op)
            if slots and node.op_type != MOVER:
                yield partial(replace_consumer, position=position, op=MOVER, slot=slots[0])


def _swap(editor: Editor, node: ir.Node, op: str, operand: ir.Value | None) -> None:
    others = node.outputs[1:]
    if any(value.uses() for value in others):
        raise Impossible
    outputs = (node.outputs[0] if value in others else value for value in editor.graph.outputs)
    editor.keep_outputs(list(dict.fromkeys(outputs)))
    stand_in = ir.Node("", op, [operand])
    ir.convenience.replace_nodes_and_values(
        editor.graph, node, [node], [stand_in], node.outputs[:1], stand_in.outputs
    )
    editor.results_change()


def initializers_for_constant_nodes(case: Case) -> Iterator[Edit]:
    if case.node_count < len(case.model.graph.node):
        lift = common.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)
        yield lambda editor: lift(editor.model)


def static_shapes(case: Case) -> Iterator[Edit]:
    def fix(editor: Editor) -> None:
        for leaf, array in editor.leaves().items():
            leaf.shape = tensor_value(None, array).shape
            editor.assign(leaf, array)

    yield fix


def fixed_defaults(case: Case) -> Iterator[Edit]:
    """Initializers are no longer listed as inputs too."""

    def unlist(editor: Editor) -> None:
        for value in [value for value in editor.graph.inputs if value.is_initializer()]:
            editor.graph.inputs.remove(value)

    if len(case.input_names) < len(case.model.graph.input):
        yield unlist


def drop_empty_names(editor: Editor, position: int) -> None:
    node = editor.nodes[position]
    while node.inputs and node.inputs[-1] is None:
        node.resize_inputs(len(node.inputs) - 1)
    while not node.outputs[-1].name:
        node.resize_outputs(len(node.outputs) - 1)


def drop_attributes(editor: Editor, position: int, names: list[str]) -> None:
    for name in names:
        del editor.nodes[position].attributes[name]
    editor.results_change()


def drop_last_operand(editor: Editor, position: int) -> None:
    node = editor.nodes[position]
    node.resize_inputs(len(node.inputs) - 1)
    editor.results_change()


def default_attributes(case: Case) -> Iterator[Edit]:
    for position, node in enumerate(case.nodes):
        names = [attribute.name for attribute in node.attribute]
        groups = [names] * (len(names) > 1) + [[name] for name in names]
        yield from (partial(drop_attributes, position=position, names=group) for group in groups)


def fewer_operands(case: Case) -> Iterator[Edit]:
    def drop_result(editor: Editor, position: int) -> None:
        node = editor.nodes[position]
        if node.outputs[-1].uses() or node.outputs[-1].is_graph_output():
            raise Impossible
        node.resize_outputs(len(node.outputs) - 1)
        editor.results_change()

    for position, node in enumerate(case.nodes):
        if len(node.input) > 1:
            yield partial(drop_last_operand, position=position)
        if len(node.output) > 1:
            yield partial(drop_result, position=position)
