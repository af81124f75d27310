"""The one ordering that says which of two cases is smaller."""

import math
from typing import NamedTuple

import numpy as np
import onnx

from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import all_nodes, declared_shape, opsets_of

STAND_INS = OnnxFormat.placeholders
# What stands in for a node that only moves elements: passes treat Reshape and Slice alike.
MOVER = "Transpose"
PLAIN_DTYPES = ("float32", "int32", "int64", "bool")
_SMALL = 4096  # constants above this many elements are weights, whose values nobody reads


class Size(NamedTuple):
    calls: int  # of the model's own functions
    nodes: int  # inside sub-graphs too
    particular_nodes: int
    other_than_movers: int
    input_sets: int
    outputs: int
    constant_nodes: int
    symbols: int
    elements: int
    ranks: int
    settings: int  # attributes and operands
    listed: int  # names, empty ones too, and initializers among the inputs
    forest: int  # the nodes of its tree ensembles
    unusual_dtypes: int
    fractions: int
    large_values: int
    opset: int
    ir_version: int
    file_traits: int


def size_of(case: Case) -> Size:
    graph = case.model.graph
    every_node = list(all_nodes(graph))
    nodes = [node for node in every_node if node.op_type != "Constant"]
    functions = {(function.domain, function.name) for function in case.model.functions}
    fed = [array for inputs in case.input_sets for array in inputs.values()]
    shapes = [array.shape for array in fed] + [tuple(t.dims) for t in graph.initializer]
    arrays = fed + [
        onnx.numpy_helper.to_array(t) for t in graph.initializer if math.prod(t.dims) <= _SMALL
    ]
    numbers = [array.astype(np.float64) for array in arrays if array.dtype.kind not in "OSUc"]
    return Size(
        calls=sum((node.domain, node.op_type) in functions for node in nodes),
        nodes=len(nodes),
        particular_nodes=sum(node.op_type not in STAND_INS for node in nodes),
        other_than_movers=sum(node.op_type not in (*STAND_INS, MOVER) for node in nodes),
        input_sets=len(case.input_sets),
        outputs=len(graph.output),
        constant_nodes=len(every_node) - len(nodes),
        symbols=sum((declared_shape(value.type) or []).count(None) for value in graph.input),
        elements=sum(math.prod(max(size, 1) for size in shape) for shape in shapes),
        ranks=sum(map(len, shapes)),
        settings=sum(len(n.attribute) + sum(map(bool, [*n.input, *n.output])) for n in nodes),
        listed=len(graph.input)
        - len(case.input_names)
        + sum(len([*n.input, *n.output]) for n in nodes),
        forest=sum(len(a.ints) for n in nodes for a in n.attribute if a.name == "nodes_featureids"),
        unusual_dtypes=sum(array.dtype.name not in PLAIN_DTYPES for array in arrays),
        fractions=sum(int(np.sum(array != np.round(array))) for array in numbers),
        large_values=sum(int(np.sum(~(np.abs(array) < 10))) for array in numbers),
        opset=opsets_of(case.model).get("", 0),
        ir_version=case.model.ir_version,
        file_traits=1 + len(case.original.traits) if case.original else 0,
    )
