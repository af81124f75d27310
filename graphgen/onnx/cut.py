"""Single nodes cut out of a case, with the values that they had in it."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import onnx
from onnx import helper, numpy_helper, shape_inference

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.draft import declare
from tensorsmith.graphgen.onnx.features import features_of
from tensorsmith.graphgen.onnx.graph import Graph, Node, opsets_of, read_node
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Term
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.support import Features


@dataclass(frozen=True)
class Step:
    node: Node
    values: Mapping[str, Value]  # of the whole graph, for the first input set

    @property
    def operands(self) -> list[Value | None]:
        return [self.values[name] if name else None for name in self.node.inputs]


def recorded_values(case: Case) -> dict[str, Value]:
    """Every tensor of the case. Sizes that ONNX's shape inference does not know are symbolic."""
    graph = shape_inference.infer_shapes(case.model, data_prop=True).graph
    infos = (*graph.value_info, *graph.output, *graph.input)
    declared = {info.name: info.type.tensor_type.shape.dim for info in infos}
    literals = {tensor.name for tensor in graph.initializer}
    literals.update(node.output[0] for node in graph.node if node.op_type == "Constant")
    values = {}
    for name, array in trace(case.model, case.input_sets[0]).items():
        if hasattr(array, "shape"):
            shape: list[Dim] = list(array.shape)
            for axis, dim in enumerate(declared.get(name, ())[: len(shape)]):
                if dim.dim_param and not dim.dim_param.startswith("unk__") and shape[axis]:
                    shape[axis] = Term(dim.dim_param)
            values[name] = Value(name, array, tuple(shape), name in literals, name in literals)
    return values


@lru_cache(maxsize=2)  # a case is asked about each of its nodes in turn
def recorded(case: Case) -> list[Step | None]:
    """A step for each node of the graph; None for a Constant, or one that works on sequences."""
    values, opsets = recorded_values(case), opsets_of(case.model)
    steps: list[Step | None] = []
    for proto in case.model.graph.node:
        node = read_node(proto, opsets) if proto.op_type != "Constant" else None
        if node is None or any(n and n not in values for n in (*node.reads(), *node.outputs)):
            steps.append(None)
            continue
        dtypes = [values[name].dtype for name in node.outputs if name]
        node.result_dtypes = dtypes[:1] * (len(node.outputs) - len(dtypes)) + dtypes
        steps.append(Step(node, values))
    return steps


def isolate(case: Case, index: int) -> Case:
    """The node at `index` alone, or with those that share a sequence or an optional with it.

    Constants stay constants; other operands become inputs.
    """
    step = recorded(case)[index]
    values, nodes = step.values if step else recorded_values(case), case.model.graph.node
    # The reference holds an optional as the tensor in it.
    tensors = values.keys() - {n.output[0] for n in nodes if n.op_type == "Optional"}
    protos, opsets = _chain(nodes, index, tensors), opsets_of(case.model)
    part = Graph([], [], [read_node(proto, opsets) for proto in protos], {})
    graph, inputs = onnx.GraphProto(name="main", node=protos), {}
    for name in part.captures:
        value = values[name]
        if value.literal:
            graph.initializer.append(numpy_helper.from_array(value.array, name))
        else:
            declare(value, graph.input.add())
            inputs[name] = value.array
    for name in (name for node in part.nodes for name in node.outputs if name and name in tensors):
        declare(values[name], graph.output.add())
    model = helper.make_model(
        graph,
        opset_imports=case.model.opset_import,
        functions=case.model.functions,
        ir_version=max(case.model.ir_version, 4),
    )
    return Case(model, (inputs,))


def _chain(nodes: Sequence[onnx.NodeProto], index: int, tensors: Container[str]) -> list[Any]:
    others = [{x for x in (*n.input, *n.output) if x and x not in tensors} for n in nodes]
    shared = set(others[index])
    while (wider := shared.union(*(names for names in others if names & shared))) != shared:
        shared = wider
    return [node for at, node in enumerate(nodes) if at == index or others[at] & shared]


def node_features(case: Case) -> list[Features]:
    """The features of each of the graph's own nodes; none for a Constant."""
    if case.features is not None:
        return list(case.features)
    return [
        features_of(step.node, step.operands) if step and step.node.schema else frozenset()
        for step in recorded(case)
    ]
