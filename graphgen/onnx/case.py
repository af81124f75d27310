"""A case: an ONNX model with one or more sets of inputs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import onnx

Tensors = Mapping[str, np.ndarray]
KEPT_BYTES = 1 << 22  # a larger model is serialised anew each time, to spare the memory


@dataclass(frozen=True, eq=False)
class Case:
    """Neither the model nor the arrays are modified once the case exists."""

    model: onnx.ModelProto
    input_sets: tuple[Tensors, ...]
    # The reference's outputs for each input set, in the graph's order, if they were computed
    # while the graph was built and every element of them is defined. Never read from a file.
    reference: tuple[tuple[np.ndarray, ...], ...] | None = None
    # Likewise known from building: what `graphgen.support.node_features` would work out.
    features: tuple[frozenset[str], ...] | None = None

    @property
    def serialized(self) -> bytes:
        data: bytes = self.__dict__.get("kept") or self.model.SerializeToString()
        if len(data) <= KEPT_BYTES:
            self.__dict__["kept"] = data
        return data

    @property
    def input_names(self) -> list[str]:
        """The inputs that a caller must feed, in the graph's order."""
        graph = self.model.graph
        with_default = {tensor.name for tensor in graph.initializer}
        return [value.name for value in graph.input if value.name not in with_default]

    @property
    def output_names(self) -> list[str]:
        return [value.name for value in self.model.graph.output]

    @property
    def node_count(self) -> int:
        """Top-level nodes other than Constant."""
        return sum(node.op_type != "Constant" for node in self.model.graph.node)
