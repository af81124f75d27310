"""A small graph of fixed sizes, with the value of every edge: what mutations read and write."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tensorsmith.graphgen.onnx.building.composer import Composer
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.graph import Graph, read_model
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.graphgen.onnx.values import Value


@dataclass(frozen=True, eq=False)
class Traced:
    opset: int
    draft: Draft
    outputs: list[Value]
    story: tuple[str, ...] = ()  # the patterns and mutations that made it

    @classmethod
    def of(cls, g: Composer, shown: Iterable[Value] = ()) -> "Traced":
        """The graph so far. Its outputs are `shown`, and the results that nothing reads."""
        draft, read, wanted = g.builder.draft, g.builder.draft.read(), set(shown)
        outputs = [
            draft.values[name]
            for node in draft.nodes
            for name in filter(None, node.outputs)
            if draft.values[name] in wanted or read.isdisjoint(node.outputs)
        ]
        g.require(outputs)
        return cls(g.opset, draft, outputs, tuple(g.story))

    @classmethod
    def read(cls, case: Case, story: tuple[str, ...] = ()) -> "Traced":
        """A case's graph, on its first input set. Raises what the reference raises."""
        graph = read_model(case.model)
        values = Reference().trace(graph, case.input_sets[0])
        return cls.cut(graph, values, range(len(graph.nodes)), story)

    @classmethod
    def cut(
        cls,
        graph: Graph,
        arrays: Mapping[str, Any],
        positions: Iterable[int],
        story: tuple[str, ...] = (),
    ) -> "Traced":
        """Some nodes of a graph. What they read from the others keeps its recorded value."""
        draft, opset = Draft(), 0
        as_nodes = {n.output[0] for n in graph.proto.node if not n.input} if graph.proto else set()
        constant = set(graph.constants)
        for node in graph.nodes:
            if lookup(node.op).measures or constant.issuperset(node.reads()):
                constant.update(node.outputs)
        for node in (graph.nodes[position] for position in positions):
            names = [name for name in (*node.inputs, *node.outputs) if name]
            if (
                node.bodies
                or not node.schema
                or node.domain
                or lookup(node.op).grow
                or not all(hasattr(arrays[n], "shape") for n in names)
            ):
                continue
            for name in (name for name in node.inputs if name and name not in draft.values):
                literal = name in constant
                draft.values[name] = Value(name, arrays[name], arrays[name].shape, literal, literal)
                if literal:
                    draft.constants[name] = name in as_nodes
                else:
                    draft.inputs.append(draft.values[name])
            for name in filter(None, node.outputs):
                draft.values[name] = Value(name, arrays[name], arrays[name].shape, name in constant)
            draft.nodes.append(node)
            opset = node.opset
        made = [name for node in draft.nodes for name in node.outputs]
        return cls(opset, draft, [draft.values[n] for n in made if n and n in graph.outputs], story)

    def case(self) -> Case:
        inputs = self.draft.used_inputs()
        model, _ = self.draft.model(self.opset, self.outputs)
        feeds, reference = {x.name: x.array for x in inputs}, tuple(y.array for y in self.outputs)
        return Case(model, (feeds,), (reference,), self.draft.features_in(model))
