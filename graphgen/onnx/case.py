"""A case: an ONNX model with one or more sets of inputs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.dtypes import from_code, name_of
from tensorsmith.graphgen.onnx.graph import all_nodes, names_read
from tensorsmith.graphgen.onnx.original import MODEL_FILE, Original
from tensorsmith.graphgen.onnx.protos import from_stored, innermost, is_tensor, to_file, to_stored
from tensorsmith.graphgen.program import Operation, Program
from tensorsmith.graphgen.program import Tensors as Tensors

AS_WRITTEN = "as written"  # marks a stored case that has an original
KEPT_BYTES = 1 << 22  # a larger model is serialised anew each time, to spare the memory


@dataclass(frozen=True, eq=False)
class Case(Program):
    """An ONNX program. Neither the model nor the arrays are modified once the case exists."""

    format = "onnx"
    model: onnx.ModelProto
    input_sets: tuple[Tensors, ...]
    # The reference's outputs for each input set, in the graph's order, if they were computed
    # while the graph was built and every element of them is defined. Never read from a file.
    reference: tuple[tuple[np.ndarray, ...], ...] | None = None
    # Likewise known from building: what `cut.node_features` would work out.
    features: tuple[frozenset[str], ...] | None = None
    # The file that `model` is a tidy copy of, if the two differ.
    original: Original | None = None

    def on(self, input_sets: Sequence[Tensors], reference: Any = None) -> "Case":
        """The same file with other inputs."""
        return Case(self.model, tuple(input_sets), reference, original=self.original)

    def like(self, original: Original | None, traits: Collection[str] | None = None) -> "Case":
        """Its model, written with the traits of another's file, or with just these of them."""
        kept = original.traits if original and traits is None else traits or ()
        return replace(self, original=original and original.imitation(self.model, kept))

    @property
    def as_written(self) -> onnx.ModelProto:
        """The model with its file's quirks, but holding its weights."""
        if not (self.original and self.original.quirks):
            return self.model
        if not self.original.weights:
            return self.original.proto
        return self.original.with_quirks(self.model, self.original.quirks)

    @property
    def path(self) -> Path | None:
        return self.original.path if self.original and self.original.weights else None

    @property
    def file_traits(self) -> tuple[str, ...]:
        return self.original.traits if self.original else ()

    @property
    def serialized(self) -> bytes:
        if self.original and not self.original.weights:
            return self.original.data
        data: bytes = self.__dict__.get("kept") or self.as_written.SerializeToString()
        if len(data) <= KEPT_BYTES:
            self.__dict__["kept"] = data
        return data

    @property
    def input_names(self) -> list[str]:
        graph = self.model.graph
        with_default = {tensor.name for tensor in graph.initializer}
        return [value.name for value in graph.input if value.name not in with_default]

    @property
    def output_names(self) -> list[str]:
        return [value.name for value in self.model.graph.output]

    @property
    def nodes(self) -> list[onnx.NodeProto]:
        """The top-level nodes other than constants."""
        return [node for node in self.model.graph.node if node.op_type != "Constant"]

    @property
    def node_count(self) -> int:
        return len(self.nodes)

    @property
    def operations(self) -> list[Operation]:
        return [
            Operation(node.op_type, node.input, node.output, names_read(node)[len(node.input) :])
            for node in self.nodes
        ]

    @property
    def names(self) -> set[str]:
        nodes = all_nodes(self.model.graph)
        return {name for node in nodes for name in (*node.input, *node.output, node.name)}

    @property
    def dtypes(self) -> set[str]:
        graph = self.model.graph
        codes = {innermost(value.type).elem_type for value in (*graph.input, *graph.output)}
        codes.update(tensor.data_type for tensor in graph.initializer)
        return {from_code(code).name for code in codes if code}

    @property
    def has_containers(self) -> bool:
        graph = self.model.graph
        return not all(is_tensor(value.type) for value in (*graph.input, *graph.output))

    def in_words(self) -> str:
        """Such as "Div → Mul on int32"."""
        graph = self.model.graph
        dtypes = {tensor.name: tensor.data_type for tensor in graph.initializer} | {
            value.name: value.type.tensor_type.elem_type for value in graph.input
        }
        first = next((dtypes[x] for node in self.nodes for x in node.input if x in dtypes), None)
        return self.chain({}) + (f" on {name_of(from_code(first))}" if first else "")

    def files(self, expected: Sequence[Sequence[np.ndarray]] = ()) -> dict[str, bytes]:
        """In ONNX's test layout, with each input set's expected outputs where they are given."""
        files = self.original.files() if self.original else {MODEL_FILE: self.serialized}
        inputs = [[its[name] for name in self.input_names] for its in self.input_sets]
        fed = {value.name: value for value in self.model.graph.input}
        for kind, values, sets in (
            ("input", [fed[name] for name in self.input_names], inputs),
            ("output", self.model.graph.output, expected),
        ):
            for number, arrays in enumerate(sets):
                for at, (value, array) in enumerate(zip(values, arrays, strict=True)):
                    files[f"test_data_set_{number}/{kind}_{at}.pb"] = to_file(array, value)
        return files

    def pack(self) -> tuple[bytes, bytes]:
        input_sets = onnx.SequenceProto()
        for inputs in self.input_sets:
            tensors = [to_stored(array, name) for name, array in inputs.items()]
            input_sets.sequence_values.add().tensor_values.extend(tensors)
        if not self.original:
            return self.serialized, input_sets.SerializeToString()
        input_sets.name = ",".join([AS_WRITTEN, *self.original.quirks])
        for name, data in self.original.weight_files().items():
            input_sets.tensor_values.add(name=name, raw_data=data)
        return self.original.data, input_sets.SerializeToString()

    @classmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self:
        sets = (stored := onnx.SequenceProto.FromString(inputs)).sequence_values
        input_sets = tuple({t.name: from_stored(t) for t in each.tensor_values} for each in sets)
        if not stored.name:
            return cls(onnx.ModelProto.FromString(program), input_sets)
        weights = {file.name: file.raw_data for file in stored.tensor_values}
        original = Original(program, tuple(stored.name.split(",")[1:]), weights)
        return cls(original.tidied(), input_sets, original=original)
