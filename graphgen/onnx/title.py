"""A model in a few words."""

import onnx

from tensorsmith.graphgen.onnx.dtypes import from_code
from tensorsmith.graphgen.onnx.graph import opsets_of

_MOST_OPERATORS, _MOST_DETAILED = 6, 3


def graph_in_words(model: onnx.ModelProto, is_minimal: bool, is_empty: bool) -> str:
    """Such as "Div → Mul on int32". What a minimal graph still has is what its bug needs."""
    graph = model.graph
    nodes = [node for node in graph.node if node.op_type != "Constant"]
    text = ""
    for before, node in zip([None, *nodes], nodes, strict=False):
        joint = "" if before is None else " → " if set(before.output) & set(node.input) else ", "
        options = _options(node, model) if is_minimal and len(nodes) <= _MOST_DETAILED else []
        text += joint + node.op_type + f"({', '.join(options)})" * bool(options)
    if len(nodes) > _MOST_OPERATORS:
        text = f"{nodes[0].op_type} … {nodes[-1].op_type}"
    dtypes = {tensor.name: tensor.data_type for tensor in graph.initializer} | {
        value.name: value.type.tensor_type.elem_type for value in graph.input
    }
    first = next((dtypes[name] for node in nodes for name in node.input if name in dtypes), None)
    return f"{text} on {'empty ' * is_empty}{from_code(first).name}" if first else text


def _options(node: onnx.NodeProto, model: onnx.ModelProto) -> list[str]:
    """The attributes that it states, of those that it could leave out."""
    opset = opsets_of(model).get("", 0)
    if node.domain or not onnx.defs.has(node.op_type, opset):
        return []
    known = onnx.defs.get_schema(node.op_type, opset).attributes
    stated = (a for a in node.attribute if a.name in known and not known[a.name].required)
    return [a.name + f"={a.s.decode(errors='replace')[:24]}" * bool(a.s) for a in stated][:3]


def dim_in_words(dim: onnx.TensorShapeProto.Dimension) -> str:
    return str(dim.dim_value) if dim.HasField("dim_value") else dim.dim_param or "?"
