"""A graph under construction, and its ONNX form."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

import onnx
from onnx.numpy_helper import from_array

from tensorsmith.graphgen.onnx.dtypes import NARROW, STRING, Array, DType, to_code
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.schemas import schema_of, version_of
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, Term, is_static
from tensorsmith.graphgen.onnx.values import Domain, Value

PRODUCER = "tensorsmith"


class Draft:
    """A graph being built. Inputs and constants are only written if a node reads them."""

    def __init__(self, parent: "Draft | None" = None) -> None:
        self.root: Draft = parent.root if parent else self
        self._numbers: Iterator[int] = parent._numbers if parent else count()
        self.values: dict[str, Value] = parent.values if parent else {}  # of all scopes
        self.nodes: list[Node] = []
        self.inputs: list[Value] = []
        self.domains: dict[str, Domain | None] = {}  # of inputs; None: it must keep its value
        self.constants: dict[str, bool] = {}  # whether each is a Constant, or an initializer
        self.prefix = ""  # of every name
        self.solves = 0  # problems given to z3
        self.solved = 0  # answers that shaped the graph

    def name(self, kind: str) -> str:
        return f"{self.root.prefix}{kind}{next(self._numbers)}"

    def add_input(self, array: Array, shape: Shape, domain: Domain | None) -> Value:
        value = Value(self.name("x"), array, tuple(shape))
        self.inputs.append(value)
        self.values[value.name], self.domains[value.name] = value, domain
        return value

    def add_constant(self, array: Array, as_node: bool) -> Value:
        value = Value(self.name("c"), array, array.shape, constant=True, literal=True)
        self.values[value.name], self.constants[value.name] = value, as_node
        return value

    def read(self) -> set[str]:
        return {name for node in self.nodes for name in node.reads()}

    def model(self, opset: int, outputs: Sequence[Value]) -> tuple[onnx.ModelProto, Graph]:
        model = onnx.ModelProto(ir_version=_ir_version(opset), producer_name=PRODUCER)
        model.opset_import.add(domain="", version=opset)
        graph = self.finish(self.used_inputs(), outputs, model.graph)
        for domain in sorted({node.schema.domain for node in graph.walk() if node.schema} - {""}):
            model.opset_import.add(domain=domain, version=version_of(domain, opset))
        return model, graph

    def features_in(self, model: onnx.ModelProto) -> tuple[frozenset[str], ...] | None:
        """The features of each node of the written model, if known. Constants have none."""
        constants = len(model.graph.node) - len(self.nodes)
        features = [node.features for node in self.nodes]
        return (*[frozenset[str]()] * constants, *features) if all(features) else None

    def inference_knows(self, value: Value, opset: int) -> bool:
        """Whether ONNX's shape inference works out every size of the value."""
        if not is_static(value.shape) or value in self.root.inputs or value.literal:
            return is_static(value.shape)
        if self is not self.root:
            return False
        inferred = onnx.shape_inference.infer_shapes(self.model(opset, [])[0]).graph.value_info
        dims = (info.type.tensor_type.shape.dim for info in inferred if info.name == value.name)
        return tuple(dim.dim_value for dim in next(dims, ())) == value.shape

    def used_inputs(self) -> list[Value]:
        read = self.read()
        return [value for value in self.inputs if value.name in read]

    def finish(
        self, inputs: Sequence[Value], outputs: Sequence[Value], proto: onnx.GraphProto
    ) -> Graph:
        """Writes the graph into `proto`. Constant nodes come first."""
        read = self.read()
        constants = {name: self.values[name].array for name in self.constants if name in read}
        proto.name = "main" if self.root is self else self.name("body")
        for name, array in constants.items():
            if self.constants[name] and _constant_takes(array.dtype, self.nodes[0].opset):
                node = proto.node.add(op_type="Constant", output=[name])
                tensor = node.attribute.add(name="value", type=onnx.AttributeProto.TENSOR).t
            else:
                tensor = proto.initializer.add(name=name)
            if array.dtype == STRING:
                tensor.string_data.extend(text.encode() for text in array.flat)
            else:
                is_packed = array.dtype in NARROW
                tensor.raw_data = from_array(array).raw_data if is_packed else array.tobytes()
            tensor.data_type = to_code(array.dtype)
            tensor.dims.extend(array.shape)
        for step in self.nodes:
            step.write(proto.node.add())
        for values, declared in ((inputs, proto.input), (outputs, proto.output)):
            for value in values:
                declare(value, declared.add())
        names = [[value.name for value in values] for values in (inputs, outputs)]
        return Graph(names[0], names[1], self.nodes, constants, proto)


def declare(value: Value, info: onnx.ValueInfoProto) -> None:
    info.name = value.name
    tensor = info.type.tensor_type
    tensor.elem_type = to_code(value.dtype)
    tensor.shape.SetInParent()
    add = tensor.shape.dim.add
    for dim in value.shape:
        if isinstance(dim, Term):
            add(dim_param=str(dim.expression))
        else:
            add(dim_value=dim)


@cache
def _constant_takes(dtype: DType, opset: int) -> bool:
    schema = schema_of("Constant", opset)
    return schema is not None and dtype in schema.allowed["T"]


@cache
def _ir_version(opset: int) -> int:
    """From version 4 on, an initializer need not be an input as well."""
    return max(4, onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)]))
