"""Edits that turn a case into a smaller one."""

from collections.abc import Collection, Iterator
from copy import deepcopy

import numpy as np
import onnx
import onnx_ir as ir

from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.graphgen.containers import is_packed
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import STRING
from tensorsmith.graphgen.onnx.graph import all_nodes
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.onnx.reference.limited import Limited
from tensorsmith.triage.reduce.search import Impossible

MOST_ELEMENTS = 1 << 22  # that an edit may grow a tensor to, as when a size feeds an Expand


def operands(node: ir.Node) -> Iterator[ir.Value]:
    """What the node reads, with what its sub-graphs capture."""
    yield from filter(None, node.inputs)
    for attribute in node.attributes.values():
        if attribute.type == ir.AttributeType.GRAPH:
            for inner in attribute.as_graph():
                yield from operands(inner)


def tensor_value(name: str | None, array: np.ndarray) -> ir.Value:
    dtype = ir.DataType.from_numpy(array.dtype)
    return ir.Value(name=name, type=ir.TensorType(dtype), shape=ir.Shape(array.shape))


def _array_of(tensor: ir.TensorProtocol) -> np.ndarray:
    """onnx-ir gives strings as bytes."""
    if tensor.dtype != ir.DataType.STRING:
        return tensor.numpy()
    return onnx.numpy_helper.to_array(ir.serde.serialize_tensor(tensor))


def _holds_a_map(kind: onnx.TypeProto) -> bool:
    if (field := kind.WhichOneof("value")) in ("sequence_type", "optional_type"):
        return _holds_a_map(getattr(kind, field).elem_type)
    return bool(field == "map_type")


def _without_maps(model: onnx.ModelProto) -> tuple[onnx.ModelProto, dict[str, onnx.TypeProto]]:
    """onnx-ir has no type for them, so a sequence stands in. Gives their own types too, by name."""

    def declared(graph: onnx.GraphProto) -> Iterator[onnx.ValueInfoProto]:
        return (x for x in (*graph.input, *graph.output, *graph.value_info) if _holds_a_map(x.type))

    if maps := {value.name: value.type for value in declared(model.graph)}:
        for value in declared((model := deepcopy(model)).graph):
            value.type.sequence_type.elem_type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    return model, maps


class Editor:
    """An editable copy of a recorded case. `finish` gives the result."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        model, self._maps = _without_maps(recording.case.model)
        self.model = ir.from_proto(model)
        self.graph = self.model.graph
        self.nodes = [node for node in self.graph if node.op_type != "Constant"]
        self.input_sets = [dict(inputs) for inputs in recording.case.input_sets]
        self._results_changed = False

    def remove(self, positions: Collection[int], as_constants: bool = False) -> None:
        """A cut edge gets its recorded value, and a value left unread becomes an output."""
        gone = self._with_their_chains({self.nodes[position] for position in positions})
        doomed = [node for node in self.nodes if node in gone]
        kept = [node for node in self.nodes if node not in gone]
        still_read = {value for node in kept for value in operands(node)}
        self.keep_outputs([v for v in self.graph.outputs if v.producer() not in gone])
        for node in doomed:
            for value in node.outputs:
                if value in still_read:
                    value.replace_all_uses_with(self.source(value, as_constants))
        orphans = {value for node in doomed for value in operands(node)} - still_read
        for value in (value for node in kept for value in node.outputs):
            if value in orphans:
                self.expose(value)
        self.graph.remove(doomed)

    def source(self, value: ir.Value, as_constant: bool = False) -> ir.Value:
        """A new input or constant that stands for a computed value."""
        name, arrays = value.name or "", self.recorded(value)
        source = tensor_value(name, arrays[0])
        if as_constant or name in self.recording.constants:
            if all(np.array_equal(arrays[0], other) for other in arrays[1:]):
                self.set_constant(source, arrays[0])
                self.graph.register_initializer(source)
                return source
            if as_constant:
                raise Impossible
        source.shape = ir.Shape(self.recording.dimensions(name))
        self.graph.inputs.append(source)
        for inputs, array in zip(self.input_sets, arrays, strict=True):
            inputs[name] = array
        return source

    def expose(self, value: ir.Value) -> None:
        if not value.is_graph_output():
            value.dtype = ir.DataType.from_numpy(self.recorded(value)[0].dtype)
            value.shape = ir.Shape(self.recording.dimensions(value.name or ""))
            self.graph.outputs.append(value)

    def keep_outputs(self, outputs: list[ir.Value]) -> None:
        self.graph.outputs.clear()
        self.graph.outputs.extend(outputs)

    def leaves(self) -> dict[ir.Value, np.ndarray]:
        """The initializers, and the inputs that are tensors with their first values."""
        fed = {name: x for name, x in self.input_sets[0].items() if not is_packed(x)}
        return {v: fed[v.name] for v in self.graph.inputs if v.name in fed} | {
            v: _array_of(v.const_value)
            for v in self.graph.initializers.values()
            if v.const_value is not None
        }

    def assign(self, leaf: ir.Value, array: np.ndarray) -> None:
        """Give an input or an initializer another value, of any shape and dtype."""
        if len(self.input_sets) > 1:
            raise Impossible
        if leaf.is_initializer():
            self.set_constant(leaf, array)
        else:
            self.input_sets[0][leaf.name or ""] = array
        declared = list(leaf.shape or ())
        if declared != list(array.shape):  # the checker would not see that a body's are now wrong
            for body in self.graph.subgraphs():
                for value in (*body.inputs, *body.outputs):
                    value.shape = None
        if len(declared) != array.ndim:
            declared = list(array.shape)
        leaf.dtype = ir.DataType.from_numpy(array.dtype)
        leaf.shape = ir.Shape(
            size if isinstance(old, int) else old
            for old, size in zip(declared, array.shape, strict=True)
        )
        self.results_change()

    @staticmethod
    def set_constant(value: ir.Value, array: np.ndarray) -> None:
        if array.dtype == STRING:
            texts = [text.encode() for text in array.flat]
            value.const_value = ir.StringTensor(texts, shape=ir.Shape(array.shape), name=value.name)
        else:
            value.const_value = ir.tensor(np.array(array, order="C"), name=value.name)

    def results_change(self) -> None:
        """The recorded values and declared types no longer hold: `finish` works them out."""
        self._results_changed = True

    def finish(self) -> Case:
        if not self.graph.outputs:
            raise Impossible
        self._sweep()
        if self._results_changed:
            self._retype()
        return self._case()

    def recorded(self, value: ir.Value) -> list[np.ndarray]:
        is_known = all(value.name in values for values in self.recording.values)
        if not is_known or value.name in self.recording.containers:
            raise Impossible
        return [values[value.name or ""] for values in self.recording.values]

    def _with_their_chains(self, gone: set[ir.Node]) -> set[ir.Node]:
        """Also what reads their sequences and optionals, and what makes one for them alone."""
        containers = self.recording.containers
        edges = [v for node in self.nodes for v in node.outputs if v.name in containers]
        readers = {edge: {n for n in self.nodes if edge in operands(n)} for edge in edges}
        for edge in edges:
            if edge.producer() in gone:
                gone = gone | readers[edge]
        for edge in reversed(edges):
            if readers[edge] and readers[edge] <= gone and (producer := edge.producer()):
                gone = gone | {producer}
        return gone

    def _sweep(self) -> None:
        """Drop all that no output depends on."""
        live = set(self.graph.outputs)
        for node in reversed(list(self.graph)):
            if live.isdisjoint(node.outputs):
                self.graph.remove(node)
            else:
                live.update(operands(node))
        for value in [value for value in self.graph.inputs if value not in live]:
            self.graph.inputs.remove(value)
        for name, value in list(self.graph.initializers.items()):
            if value not in live:
                del self.graph.initializers[name]
        called = {node.op_identifier() for node in self.graph.all_nodes()}
        if called.isdisjoint(self.model.functions):
            self.model.functions.clear()

    def _retype(self) -> None:
        for node in self.graph:
            for value in node.outputs:
                if not value.is_graph_output():
                    value.type = value.shape = None
        case = self._case()
        before = (x for values in self.recording.values for x in values.values())
        most = max([MOST_ELEMENTS, *(x.size for x in before if isinstance(x, np.ndarray))])
        try:
            results = [
                evaluate(case.model, inputs, Limited(most_elements=most))
                for inputs in case.input_sets
            ]
        except (ImportError, NameError):
            raise
        except Exception:  # an edit may break any rule, and only the reference can vouch for it
            raise Impossible from None
        static = all(v.shape is not None and v.shape.is_static() for v in self.graph.inputs)
        for value, arrays in zip(self.graph.outputs, zip(*results, strict=True), strict=True):
            if any(map(is_packed, arrays)):
                if value.type is None or isinstance(value.type, ir.TensorType):
                    raise Impossible  # a sequence has come to stand for a tensor
                value.shape = None
                continue
            if value.producer():
                sizes = zip(*(array.shape for array in arrays), strict=False)
                value.dtype = ir.DataType.from_numpy(arrays[0].dtype)
                value.shape = ir.Shape(s[0] if static and len(set(s)) == 1 else None for s in sizes)

    def _case(self) -> Case:
        model = ir.to_proto(self.model)
        for node, proto in zip(self.graph, model.graph.node, strict=True):
            # onnx-ir leaves out the empty names at the end, and a bug may need them.
            proto.output.extend([""] * (len(node.outputs) - len(proto.output)))
        bodies = [a.g for node in all_nodes(model.graph) for a in node.attribute if a.HasField("g")]
        for graph in [model.graph, *bodies]:
            del graph.value_info[:]
        for value in (*model.graph.input, *model.graph.output):
            if value.name in self._maps and not value.type.HasField("tensor_type"):
                value.type.CopyFrom(self._maps[value.name])
        names = Case(model, ()).input_names
        return Case(model, tuple({n: inputs[n] for n in names} for inputs in self.input_sets))
