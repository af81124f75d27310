"""Graphs decoded for evaluation: attributes as Python values, constants as arrays."""

from collections import UserDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, prod
from typing import Any

import numpy as np
import onnx
from onnx import AttributeProto, helper, inliner, numpy_helper, version_converter

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.limits import TENSOR_ELEMENTS
from tensorsmith.graphgen.onnx.dtypes import Array, DType
from tensorsmith.graphgen.onnx.schemas import ML, Schema, plain_value, schema_of, vendor_schemas

HEAVY_ELEMENTS = 2**24  # in all of a graph's initializers; more than any generated graph has
# ONNX Runtime has these in the standard's domain before the opset that brings them.
PREMATURE = {"LayerNormalization": 17, "ThresholdedRelu": 10}
# And these, with a meaning of its own.
UNLIKE_THE_STANDARD = {"MeanVarianceNormalization": 9} | dict.fromkeys(
    ("SimplifiedLayerNormalization", "MemcpyFromHost", "MemcpyToHost"), inf
)
# A vendor's operators that mean what the standard's do from this opset on.
LIKE_THE_STANDARD = {("com.microsoft", op): 21 for op in ("QuantizeLinear", "DequantizeLinear")}


@dataclass(eq=False, slots=True)
class Node:
    op: str
    opset: int
    inputs: list[str]  # "" stands for an optional operand left out
    outputs: list[str]
    attributes: dict[str, Any]  # only those that the node states
    domain: str = ""
    result_dtypes: list[DType] | None = None  # known from the first evaluation on
    cache: dict[str, Any] = field(default_factory=dict)  # what evaluating it again can reuse
    features: frozenset[str] = frozenset()  # known once a back end's support has allowed it
    standard_opset: int | None = None  # the model's, if the node is of another domain
    schema: Schema | None = field(init=False, repr=False)
    bodies: list["Graph"] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.schema = schema_of(self.op, self.opset, self.domain)
        self.bodies = [value for value in self.attributes.values() if isinstance(value, Graph)]

    def get(self, name: str, default: Any = None) -> Any:
        if name in self.attributes:
            return self.attributes[name]
        return self.schema.defaults.get(name, default) if self.schema else default

    def definition(self) -> onnx.defs.OpSchema:
        """ONNX's own schema. Raises SchemaError for a vendor's operator."""
        assert self.schema is not None
        return onnx.defs.get_schema(self.schema.op_type, self.schema.since, self.schema.domain)

    def reads(self) -> list[str]:
        """Its operands, and the outer values that its bodies capture."""
        names = list(filter(None, self.inputs))
        for body in self.bodies:
            names += body.captures
        return names

    def numbered(self) -> onnx.NodeProto:
        """The node with operands named x0, x1 and so on, and results y0, y1, none left out."""
        inputs = [f"x{slot}" if name else "" for slot, name in enumerate(self.inputs)]
        outputs = [f"y{slot}" for slot in range(len(self.outputs))]
        node = Node(self.op, self.opset, inputs, outputs, self.attributes, self.domain)
        return node.write(onnx.NodeProto())

    def write(self, proto: onnx.NodeProto) -> onnx.NodeProto:
        proto.op_type = self.op
        proto.input.extend(self.inputs)
        proto.output.extend(self.outputs)
        if self.domain:
            proto.domain = self.domain
        elif self.schema and self.schema.domain:
            proto.domain, proto.op_type = self.schema.domain, self.schema.op_type
        types = self.schema.attributes if self.schema else {}
        for name, value in self.attributes.items():
            _write_attribute(proto, name, value, types.get(name))
        return proto


class Weights(UserDict[str, Any]):
    """A large model's constants. Each is decoded when it is used, to keep only one copy of all."""

    def __getitem__(self, name: str) -> Array:
        value = self.data[name]
        return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


@dataclass(eq=False)
class Graph:
    inputs: list[str]
    outputs: list[str]
    nodes: list[Node]
    constants: Mapping[str, Array]
    proto: onnx.GraphProto | None = None

    @cached_property
    def captures(self) -> list[str]:
        own = {*self.inputs, *self.constants, *(n for node in self.nodes for n in node.outputs)}
        read = [*(name for node in self.nodes for name in node.reads()), *self.outputs]
        return [name for name in dict.fromkeys(read) if name not in own]

    def shape_of_constant(self, name: str) -> tuple[int, ...]:
        value = (self.constants.data if isinstance(self.constants, Weights) else self.constants)[
            name
        ]
        return tuple(value.dims if isinstance(value, onnx.TensorProto) else value.shape)

    def pruned(self, outputs: Sequence[str]) -> "Graph":
        """Only what these outputs depend on."""
        needed, nodes = set(outputs), []
        for node in reversed(self.nodes):
            if needed.intersection(node.outputs):
                nodes.append(node)
                needed.update(node.reads())
        stored = self.constants.data if isinstance(self.constants, Weights) else self.constants
        constants = type(self.constants)({n: stored[n] for n in stored if n in needed})  # type: ignore[call-arg]
        inputs = [name for name in self.inputs if name in needed]
        return Graph(inputs, list(outputs), nodes[::-1], constants)

    def walk(self) -> Iterator[Node]:
        """Every node, those of nested bodies too."""
        for node in self.nodes:
            yield node
            for body in node.bodies:
                yield from body.walk()


_FIELDS: dict[int | None, str] = {
    AttributeProto.INT: "i",
    AttributeProto.INTS: "ints",
    AttributeProto.FLOAT: "f",
    AttributeProto.FLOATS: "floats",
}


def _write_attribute(proto: onnx.NodeProto, name: str, value: Any, kind: Any) -> None:
    if kind in _FIELDS:  # several times quicker than the helper
        proto.attribute.add(name=name, type=kind, **{_FIELDS[kind]: value})
        return
    if isinstance(value, Graph):
        value = value.proto
    elif isinstance(value, np.ndarray):
        value = numpy_helper.from_array(value)
    proto.attribute.append(helper.make_attribute(name, value, attr_type=kind))


def densified(sparse: onnx.SparseTensorProto) -> Array:
    if (size := prod(sparse.dims)) > TENSOR_ELEMENTS:
        raise BadInput(f"a sparse tensor has {size:,} elements; the limit is {TENSOR_ELEMENTS:,}")
    values, indices = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    dense = np.zeros(tuple(sparse.dims), values.dtype)
    if indices.ndim == 1:
        dense.flat[indices] = values
    else:
        dense[tuple(indices.T)] = values
    return dense


def _read_attribute(attribute: AttributeProto, opsets: Mapping[str, int]) -> Any:
    if attribute.type == AttributeProto.GRAPH:
        return read_graph(attribute.g, opsets)
    if attribute.type == AttributeProto.TENSOR:
        return numpy_helper.to_array(attribute.t)
    if attribute.type == AttributeProto.SPARSE_TENSOR:
        return densified(attribute.sparse_tensor)
    return plain_value(attribute)


def _standard(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


def _is_within(proto: onnx.NodeProto, schema: Schema) -> bool:
    """Whether a vendor's node uses only that part of its operator which we define."""
    pairs = (proto.input, schema.input_types), (proto.output, schema.output_types)
    return all(attribute.name in schema.attributes for attribute in proto.attribute) and all(
        kinds[slot : slot + 1] not in ((), ("",)) or not name
        for names, kinds in pairs
        for slot, name in enumerate(names)
    )


def read_node(proto: onnx.NodeProto, opsets: Mapping[str, int]) -> Node:
    op, domain = proto.op_type, _standard(proto.domain)
    if (domain, op) in LIKE_THE_STANDARD:
        opsets, domain = {"": max(opsets.get("", 1), LIKE_THE_STANDARD[domain, op])}, ""
    elif domain and (known := vendor_schemas().get((domain, op))) and _is_within(proto, known):
        op, domain = known.name, ""
    elif domain == ML and (usual := schema_of(op, opsets.get("", 1))):
        domain = "" if usual is schema_of(op, opsets.get(ML, 1), ML) else ML
    opset = opsets.get(domain, 1)
    attributes = {each.name: _read_attribute(each, opsets) for each in proto.attribute}
    if not domain and opset < PREMATURE.get(op, 0) and (schema := schema_of(op, PREMATURE[op])):
        opset = PREMATURE[op]
        # ONNX Runtime's early form ignores attributes that it does not know.
        attributes = {n: value for n, value in attributes.items() if n in schema.attributes}
    return Node(
        op,
        opset,
        list(proto.input),
        list(proto.output),
        attributes,
        domain,
        standard_opset=opsets.get("") if domain else None,
    )


def constant_value(node: Node) -> Array:
    ((form, value),) = node.attributes.items()
    dtype = {"float": np.float32, "int": np.int64, "string": object}.get(form[6:].rstrip("s"))
    return np.asarray(value, dtype)


def read_graph(proto: onnx.GraphProto, opsets: Mapping[str, int]) -> Graph:
    is_heavy = sum(prod(tensor.dims) for tensor in proto.initializer) > HEAVY_ELEMENTS
    constants: dict[str, Any] = {
        tensor.name: tensor if is_heavy else numpy_helper.to_array(tensor)
        for tensor in proto.initializer
    }
    constants |= {sparse.values.name: densified(sparse) for sparse in proto.sparse_initializer}
    nodes = []
    for node in (read_node(node, opsets) for node in proto.node):
        if node.op == "Constant" and not node.domain:
            constants[node.outputs[0]] = constant_value(node)
        else:
            nodes.append(node)
    inputs, outputs = ([value.name for value in values] for values in (proto.input, proto.output))
    return Graph(inputs, outputs, nodes, Weights(constants) if is_heavy else constants, proto)


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from all_nodes(attribute.g)


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """Itself, and then its bodies at any depth."""
    yield graph
    for node in all_nodes(graph):
        yield from (attribute.g for attribute in node.attribute if attribute.HasField("g"))


def is_premature(op: str, opset: int) -> bool:
    return opset < (PREMATURE | UNLIKE_THE_STANDARD).get(op, 0)


def element_types(model: onnx.ModelProto) -> dict[str, int]:
    """Of each tensor, at any depth, as far as ONNX infers them."""
    main, types = onnx.shape_inference.infer_shapes(model).graph, dict[str, int]()
    for graph in (main, *(each.g for node in all_nodes(main) for each in node.attribute)):
        values = (*graph.input, *graph.value_info, *graph.output)
        types |= {value.name: value.type.tensor_type.elem_type for value in values}
        types |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    return types


def names_read(node: onnx.NodeProto) -> list[str]:
    """Its operands, and all that the nodes of its bodies read."""
    bodies = (attribute.g for attribute in node.attribute if attribute.HasField("g"))
    inner = (each for body in bodies for each in all_nodes(body))
    return [name for each in (node, *inner) for name in each.input]


def opsets_of(model: onnx.ModelProto) -> dict[str, int]:
    return {_standard(entry.domain): entry.version for entry in model.opset_import}


def read_model(model: onnx.ModelProto) -> Graph:
    """The main graph, with the model's own functions inlined."""
    if model.functions:
        model = inliner.inline_local_functions(model)
    return read_graph(model.graph, opsets_of(model))


def declared_shape(kind: onnx.TypeProto) -> list[int | None] | None:
    """A tensor type's sizes, with None for each that is no number. None if it states no rank."""
    tensor = kind.tensor_type
    sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
    return sizes if tensor.HasField("shape") else None


def fits(shape: Sequence[int | None], declared: Sequence[int | None]) -> bool:
    pairs = zip(shape, declared, strict=False)
    return len(shape) == len(declared) and all(size in (None, actual) for actual, size in pairs)


def passes_checker(model: onnx.ModelProto) -> bool:
    # The last is what a function gets for a result whose type ONNX cannot infer.
    with suppress(onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError):
        onnx.checker.check_model(model, full_check=True)
        return True
    return False


def upgraded(model: onnx.ModelProto, oldest: int) -> onnx.ModelProto:
    """The model at this opset or a newer one. Raises what ONNX's version converter raises."""
    is_recent = opsets_of(model).get("", oldest) >= oldest
    return model if is_recent else version_converter.convert_version(model, oldest)
