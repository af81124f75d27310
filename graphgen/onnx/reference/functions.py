"""The bodies with which ONNX defines some operators in terms of others."""

from collections.abc import Sequence

import onnx
from onnx import helper, inliner

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.dtypes import DType, to_code
from tensorsmith.graphgen.onnx.graph import Graph, Node, read_model

Described = tuple[DType, Sequence[int | str | None]] | None


def _function(node: Node, proto: onnx.NodeProto, types: list[onnx.TypeProto]) -> onnx.FunctionProto:
    schema = onnx.defs.get_schema(node.op, node.opset, node.domain)
    fixed = [v for v in schema.function_opset_versions if v <= node.opset]  # type: ignore[attr-defined]
    typed = [v for v in schema.context_dependent_function_opset_versions if v <= node.opset]  # type: ignore[attr-defined]
    data = b""
    if typed:
        data = schema.get_context_dependent_function_with_opset_version(  # type: ignore[attr-defined]
            max(typed), proto.SerializeToString(), [kind.SerializeToString() for kind in types]
        )
    elif fixed:
        data = schema.get_function_with_opset_version(max(fixed))  # type: ignore[attr-defined]
    if not data:
        raise Unevaluable(f"{node.op} has no body at opset {node.opset}")
    function = onnx.FunctionProto.FromString(data)
    stated = {attribute.name for attribute in proto.attribute}
    for name, attribute in schema.attributes.items():
        if attribute.default_value.name and name not in stated:
            proto.attribute.append(attribute.default_value)
    return function


def body_of(node: Node, operands: Sequence[Described]) -> onnx.ModelProto:
    """A model that computes the node from the operands that it is given, as x0, x1 and so on."""
    proto = node.numbered()
    inputs = list(proto.input)
    proto.output[:] = outputs = [
        y if name else "" for y, name in zip(proto.output, node.outputs, strict=True)
    ]
    types = [
        helper.make_tensor_type_proto(to_code(x[0]), x[1]) if x else onnx.TypeProto()
        for x in operands
    ]
    try:
        function = _function(node, proto, types)
    except (RuntimeError, ValueError) as error:
        raise Unevaluable(f"ONNX cannot expand this {node.op}: {error}") from error
    function.domain = proto.domain = "body"
    standard = node.standard_opset or node.opset
    opsets = [helper.make_opsetid("", standard), helper.make_opsetid("body", 1)]
    del function.opset_import[:]
    function.opset_import.append(opsets[0])
    graph = helper.make_graph(
        [proto],
        node.op,
        [helper.make_value_info(n, kind) for n, kind in zip(inputs, types, strict=True) if n],
        [helper.make_empty_tensor_value_info(name) for name in outputs if name],
    )
    model = helper.make_model(graph, opset_imports=opsets, functions=[function])
    return inliner.inline_local_functions(model)


def expand(node: Node, operands: Sequence[Described]) -> Graph:
    key = f"body for {operands}"
    if key not in node.cache:
        node.cache[key] = read_model(body_of(node, operands))
    body: Graph = node.cache[key]
    return body
