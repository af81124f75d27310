"""What every edge of a graph carries, so that the graph can be cut there."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property

import onnx

from tensorsmith.graphgen.containers import is_packed
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.graphgen.onnx.registry import lookup

# Runs a case that the reference cannot, and gives its outputs by name for each input set.
Recorder = Callable[[Case], Sequence[Tensors]]


class Recording:
    def __init__(self, case: Case, recorder: Recorder | None = None) -> None:
        self.case = case
        self._recorder = recorder

    @cached_property
    def values(self) -> Sequence[Tensors]:
        """For each input set. An edge whose value nobody can compute is left out."""
        try:
            return [trace(self.case.model, inputs) for inputs in self.case.input_sets]
        except (Unevaluable, Unrunnable):
            recorded = self._recorder(self._with_every_edge_exposed()) if self._recorder else ()
            return recorded or self.case.input_sets

    @cached_property
    def containers(self) -> set[str]:
        """Edges that carry a sequence, a map or an optional. A graph cannot be cut there."""
        nodes = self.case.model.graph.node
        optionals = {node.output[0] for node in nodes if node.op_type == "Optional"}
        edges = self.values[0].items()
        return optionals | {n for n, x in edges if isinstance(x, list | dict) or is_packed(x)}

    @cached_property
    def constants(self) -> set[str]:
        """Edges that do not depend on the inputs' values. Compilers often require that."""
        graph = self.case.model.graph
        names = {"", *(tensor.name for tensor in graph.initializer)}
        for node in graph.node:
            captures = any(attribute.HasField("g") for attribute in node.attribute)
            if lookup(node.op_type).measures or (names.issuperset(node.input) and not captures):
                names.update(node.output)
        return names

    def dimensions(self, name: str) -> list[int | str | None]:
        """The edge's shape, symbolic where it follows a symbolic input or varies."""
        sizes = list(zip(*(values[name].shape for values in self.values), strict=False))
        symbols = self._symbols.get(name, [])
        if len(symbols) != len(sizes):
            symbols = [""] * len(sizes)
        return [
            symbol or (seen[0] if len(set(seen)) == 1 else None)
            for symbol, seen in zip(symbols, sizes, strict=True)
        ]

    @cached_property
    def _symbols(self) -> dict[str, list[str]]:
        def written(value: onnx.ValueInfoProto) -> list[str]:
            return [dim.dim_param for dim in value.type.tensor_type.shape.dim]

        declared = {name for value in self.case.model.graph.input for name in written(value)}
        if not any(declared):
            return {}
        graph = onnx.shape_inference.infer_shapes(self.case.model).graph
        return {
            value.name: [name if name in declared else "" for name in written(value)]
            for value in [*graph.value_info, *graph.output]
        }

    def _with_every_edge_exposed(self) -> Case:
        model = deepcopy(self.case.model)
        exposed = {"", *self.case.output_names}
        for name in (name for node in self.case.model.graph.node for name in node.output):
            if name not in exposed:
                model.graph.output.add(name=name)
        return Case(model, self.case.input_sets)
