"""The reducer's passes that lift nodes out of functions and sub-graphs, to be cut like others."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import onnx_ir as ir
from onnx_ir.passes import common

from tensorsmith.formats.onnx.edits.editor import Editor, operands, tensor_value
from tensorsmith.formats.onnx.edits.nodes import Edit
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import all_nodes, names_read
from tensorsmith.triage.reduce.search import Impossible


def inlined_functions(case: Case) -> Iterator[Edit]:
    if case.model.functions:
        yield lambda editor: common.InlinePass()(editor.model)


def branches_for_ifs(case: Case) -> Iterator[Edit]:
    def hoist(editor: Editor, position: int, name: str) -> None:
        node = editor.nodes[position]
        inner, results = _emptied(node.attributes[name].as_graph(), editor)
        ir.convenience.replace_nodes_and_values(
            editor.graph, node, [node], inner, node.outputs, results
        )
        common.NameFixPass()(editor.model)

    for position, node in enumerate(case.nodes):
        if node.op_type == "If":
            yield from (partial(hoist, position=position, name=a.name) for a in node.attribute)


def bare_branches(case: Case) -> Iterator[Edit]:
    """An If that ends the graph may matter only for what it captures, and then returns that."""

    def empty(editor: Editor, name: str, count: int) -> None:
        node = editor.nodes[-1]
        captured = next((value for value in operands(node) if value.name == name), None)
        if captured is None or captured.graph is not editor.graph:
            raise Impossible
        kind = ir.TensorType(ir.DataType.from_numpy(editor.recorded(captured)[0].dtype))
        for branch in ("then_branch", "else_branch"):
            results = [ir.Value(name=f"{name}_{branch}{k}", type=kind) for k in range(count)]
            copies = [ir.Node("", "Identity", [captured], outputs=[y]) for y in results]
            body = ir.Graph([], results, nodes=copies, name=branch)
            node.attributes[branch] = ir.AttrGraph(branch, body)
        others = [value for value in editor.graph.outputs if value.producer() is not node]
        editor.keep_outputs([*others, node.outputs[count - 1]])
        node.resize_outputs(count)
        editor.results_change()

    for last in (node for node in case.nodes[-1:] if node.op_type == "If"):
        for count in (1, 2)[: len(last.output)]:  # several results make a tuple
            for name in dict.fromkeys(names_read(last)[1:]):
                yield partial(empty, name=name, count=count)


def first_rounds_for_loops(case: Case) -> Iterator[Edit]:
    """A Loop or a Scan that ends the graph becomes one round of its body."""

    def hoist(editor: Editor) -> None:
        node = editor.nodes[-1]
        body = node.attributes["body"].as_graph()
        arguments = list(body.inputs)
        inner, results = _emptied(body, editor)
        for argument, array in zip(arguments, _first_round(node, editor), strict=False):
            source = tensor_value(argument.name, array)
            argument.replace_all_uses_with(source)
            editor.graph.inputs.append(source)
            editor.input_sets[0][source.name or ""] = array
        editor.graph.extend(inner)
        others = [value for value in editor.graph.outputs if value.producer() is not node]
        editor.keep_outputs(others + [value for value in results if value.producer()])

    if len(case.input_sets) == 1 and any(n.op_type in ("Loop", "Scan") for n in case.nodes[-1:]):
        yield hoist


def bypassed_inner_nodes(case: Case) -> Iterator[Edit]:
    """For a bug that needs its loop or its branch: a node of the body gives way to an operand."""

    def bypass(editor: Editor, name: str, namesake: int, slot: int) -> None:
        node = [node for node in editor.graph.all_nodes() if node.outputs[0].name == name][namesake]
        operand, result, body = node.inputs[slot], node.outputs[0], node.graph
        if operand is None or body is None or any(map(_is_used, node.outputs[1:])):
            raise Impossible
        if result.is_graph_output():  # a body cannot return what is not its own
            copy = ir.Node("", "Identity", [operand])
            ir.convenience.replace_nodes_and_values(
                body, node, [node], [copy], [result], copy.outputs
            )
        else:
            result.replace_all_uses_with(operand)
        for graph in editor.graph.subgraphs():
            for value in graph.outputs:
                value.shape = None
        common.RemoveUnusedNodesPass()(editor.model)
        editor.results_change()

    outer = {name for node in case.nodes for name in node.output}
    seen = Counter[str]()  # two bodies may use one name
    for node in all_nodes(case.model.graph):
        if outer.isdisjoint(node.output):
            for slot in range(min(len(node.input), 2)):
                yield partial(bypass, name=node.output[0], namesake=seen[node.output[0]], slot=slot)
        seen[node.output[0]] += 1


def _is_used(value: ir.Value) -> bool:
    return bool(value.uses()) or value.is_graph_output()


def _emptied(body: ir.Graph, editor: Editor) -> tuple[list[ir.Node], list[ir.Value]]:
    """Its nodes and its results. Its constants move to the main graph."""
    inner, results = list(body), list(body.outputs)
    if not editor.graph.initializers.keys().isdisjoint(body.initializers):
        raise Impossible
    body.outputs.clear()
    body.remove(inner)
    for name in list(body.initializers):
        editor.graph.register_initializer(body.initializers.pop(name))
    editor.results_change()
    return inner, results


def _first_round(node: ir.Node, editor: Editor) -> list[np.ndarray]:
    if node.op_type == "Loop":
        states = [editor.recorded(value)[0] for value in node.inputs[2:] if value is not None]
        return [np.array(0, np.int64), np.array(True), *states]
    arrays = [editor.recorded(value)[0] for value in node.inputs if value is not None]
    scanned = node.attributes["num_scan_inputs"].as_int()
    axes = node.attributes.get_ints("scan_input_axes", [0] * scanned)
    pairs = list(zip(arrays[-scanned:], axes, strict=True))
    if not all(array.size for array, _ in pairs):
        raise Impossible
    return [*arrays[:-scanned], *(np.asarray(array.take(0, axis)) for array, axis in pairs)]
