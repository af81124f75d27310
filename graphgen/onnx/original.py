"""A model's file as its owner wrote it, which is what a compiler is given."""

import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import onnx
from onnx import ModelProto, TensorProto
from onnx.external_data_helper import ExternalDataInfo, set_external_data, uses_external_data
from onnx.numpy_helper import from_array, to_array

from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.onnx.graph import all_graphs
from tensorsmith.graphgen.onnx.quirks import QUIRKS

MODEL_FILE = "model.onnx"
EXTERNAL = "external"  # a trait, beside the keys of QUIRKS
Weights = Mapping[str, bytes | Path]  # by their locations in the model


@dataclass(frozen=True, eq=False)
class Original:
    data: bytes
    quirks: tuple[str, ...] = ()  # that were removed from the copy which we reason about
    weights: Weights = field(default_factory=dict)
    file: Path | None = None  # that holds `data`, with the weights beside it

    @property
    def traits(self) -> tuple[str, ...]:
        return self.quirks + (EXTERNAL,) * bool(self.weights)

    @cached_property
    def proto(self) -> ModelProto:
        return ModelProto.FromString(self.data)

    def weight_files(self) -> dict[str, bytes]:
        return {n: w.read_bytes() if isinstance(w, Path) else w for n, w in self.weights.items()}

    def files(self) -> dict[str, bytes]:
        return {**self.weight_files(), MODEL_FILE: self.data}

    @cached_property
    def path(self) -> Path:
        """Its own file, or one that lasts as long as this object."""
        if self.file:
            return self.file
        folder = Path(tempfile.mkdtemp(prefix="tensorsmith-model-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        write_files(folder, self.files())
        return folder / MODEL_FILE

    def tidied(self) -> ModelProto:
        """The copy that we reason about, which holds its weights."""
        model, files = ModelProto.FromString(self.data), self.weight_files()
        for tensor in external_tensors(model).values():
            place = ExternalDataInfo(tensor)
            data = memoryview(files[place.location])[place.offset or 0 :]
            tensor.raw_data = bytes(data[: place.length])
            mark_inline(tensor)
        for name in self.quirks:
            QUIRKS[name].remove(model)
        return model

    def with_quirks(self, model: ModelProto, traits: Collection[str]) -> ModelProto:
        """A copy of a tidy model, which may have been edited, with these of the file's quirks."""
        model = deepcopy(model)
        for name in (name for name in self.quirks if name in traits):
            QUIRKS[name].restore(model, self.proto)
        return model

    def imitation(self, model: ModelProto, traits: Collection[str]) -> "Original | None":
        """That copy as a file. None if the edits have left no place for any of the traits."""
        written = self.with_quirks(model, traits)
        tidy = deepcopy(written)
        quirks = tuple(n for n in self.quirks if n in traits and QUIRKS[n].remove(tidy))
        apart = external_tensors(self.proto) if EXTERNAL in traits else {}
        weights = move_out(written, {n: ExternalDataInfo(t).location for n, t in apart.items()})
        return Original(written.SerializeToString(), quirks, weights) if quirks or weights else None


def _tensors(model: ModelProto) -> Iterator[tuple[str, TensorProto]]:
    """Each under the name by which nodes read it."""
    graphs = list(all_graphs(model.graph))
    yield from ((tensor.name, tensor) for graph in graphs for tensor in graph.initializer)
    for node in [node for each in (*graphs, *model.functions) for node in each.node]:
        for attribute in (attribute for attribute in node.attribute if attribute.HasField("t")):
            suffix = "" if node.op_type == "Constant" else f".{attribute.name}"
            yield "".join(node.output[:1]) + suffix, attribute.t


def external_tensors(model: ModelProto) -> dict[str, TensorProto]:
    """A name that two bodies use is numbered the second time."""
    found: dict[str, TensorProto] = {}
    for name, tensor in _tensors(model):
        if uses_external_data(tensor):
            found[f"{name}#{len(found)}" if name in found else name] = tensor
    return found


def mark_inline(tensor: TensorProto) -> None:
    tensor.ClearField("data_location")
    del tensor.external_data[:]


def move_out(model: ModelProto, locations: Mapping[str, str]) -> dict[str, bytes]:
    """Moves each tensor named to that file, in place, and gives the files."""
    files: dict[str, bytearray] = {}
    for name, tensor in _tensors(model):
        if name in locations and tensor.data_type != onnx.TensorProto.STRING:
            if not tensor.HasField("raw_data"):
                tensor.CopyFrom(from_array(to_array(tensor), tensor.name))
            file = files.setdefault(locations[name], bytearray())
            set_external_data(tensor, locations[name], len(file), len(tensor.raw_data))
            file += tensor.raw_data
            tensor.ClearField("raw_data")
    return {name: bytes(file) for name, file in files.items()}
