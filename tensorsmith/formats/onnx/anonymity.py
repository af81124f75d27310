"""A case with nothing of its owner's but operators, their settings, and shapes."""

from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np
import onnx
from onnx import AttributeProto, helper, inliner, numpy_helper

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.graph import all_nodes

SEEDS = 12
MOST_SETTINGS = 8  # integers in a constant that counts as a shape, axes or pads


def anonymised(case: Case, is_interesting: Callable[[Case], bool]) -> tuple[Case, list[float]]:
    """The new case, with the scalar constants without which the bug is gone."""

    if case.has_containers or "object" in case.dtypes:
        raise BadInput("--anonymise cannot replace strings, sequences or maps")

    def shows(seed: int, kept: Collection[float] | None) -> Case | None:
        candidate = _Anonymiser(seed, kept).case(case)
        is_valid = not flaw(candidate.model, is_lenient=True)
        return candidate if is_valid and is_interesting(candidate) else None

    for seed in range(SEEDS):
        if best := shows(seed, None):
            (anonymiser := _Anonymiser(seed, None)).case(case)
            kept = set(anonymiser.scalars)
            for scalar in sorted(kept):
                if without := shows(seed, kept - {scalar}):
                    best, kept = without, kept - {scalar}
            return best, sorted(kept)
    raise BadInput(
        f"the bug did not survive {SEEDS} draws of other weights and inputs, so nothing "
        "was written; without --anonymise, the reduced case keeps them"
    )


class _Anonymiser:
    """Builds a new model from the fields that it knows, so that no other can slip through."""

    def __init__(self, seed: int, kept: Collection[float] | None) -> None:
        self.seed, self.kept, self.scalars = seed, kept, list[float]()
        self._names: dict[str, dict[str, str]] = defaultdict(dict)
        self._arrays = 0

    def case(self, case: Case) -> Case:
        old = inliner.inline_local_functions(case.model) if case.model.functions else case.model
        domains = {"", "ai.onnx", *(node.domain for node in all_nodes(old.graph))}
        opsets = [opset for opset in old.opset_import if opset.domain in domains]
        model = onnx.ModelProto(ir_version=old.ir_version, opset_import=opsets)
        model.graph.CopyFrom(self._graph(old.graph))
        input_sets = [
            {self._name(name): self._resampled(array) for name, array in inputs.items()}
            for inputs in case.input_sets
        ]
        return Case(model, tuple(input_sets))

    def _name(self, old: str, prefix: str = "t") -> str:
        names = self._names[prefix]
        return old and names.setdefault(old, f"{prefix}{len(names)}")

    def _graph(self, old: onnx.GraphProto) -> onnx.GraphProto:
        if old.sparse_initializer:
            raise BadInput("--anonymise cannot replace sparse weights")
        return helper.make_graph(
            name="graph",
            inputs=[self._declaration(value) for value in old.input],
            initializer=[
                self._tensor(tensor, self._name(tensor.name)) for tensor in old.initializer
            ],
            nodes=[self._node(node) for node in old.node],
            outputs=[self._declaration(value) for value in old.output],
        )

    def _declaration(self, old: onnx.ValueInfoProto) -> onnx.ValueInfoProto:
        kind = old.type.tensor_type
        sizes = [
            dim.dim_value if dim.HasField("dim_value") else self._name(dim.dim_param, "n") or None
            for dim in kind.shape.dim
        ]
        if not old.type.HasField("tensor_type"):
            return onnx.ValueInfoProto(name=self._name(old.name))
        shape = sizes if kind.HasField("shape") else None
        return helper.make_tensor_value_info(self._name(old.name), kind.elem_type, shape)

    def _node(self, old: onnx.NodeProto) -> onnx.NodeProto:
        inputs, outputs = (list(map(self._name, names)) for names in (old.input, old.output))
        node = helper.make_node(old.op_type, inputs, outputs, domain=old.domain or None)
        holds_weights = old.op_type == "Constant" or old.domain not in ("", "ai.onnx")
        for attribute in old.attribute:
            value = helper.get_attribute_value(attribute)
            if attribute.type == AttributeProto.GRAPH:
                value = self._graph(value)
            elif attribute.type == AttributeProto.TENSOR:
                value = self._tensor(value, "")
            elif attribute.type in (AttributeProto.FLOAT, AttributeProto.FLOATS) and holds_weights:
                value = self._constant(np.array(value, np.float32)).tolist()
            elif attribute.type == AttributeProto.INTS and old.op_type == "Constant":
                value = self._constant(np.array(value, np.int64)).tolist()
            elif attribute.type == AttributeProto.SPARSE_TENSOR:
                raise BadInput("--anonymise cannot replace sparse weights")
            elif attribute.type in (AttributeProto.STRING, AttributeProto.STRINGS) and (
                old.op_type == "Constant" or old.domain == "ai.onnx.ml"
            ):
                raise BadInput(f"--anonymise cannot replace the text in {old.op_type}")
            node.attribute.append(
                helper.make_attribute(attribute.name, value, None, attribute.type)
            )
        return node

    def _tensor(self, old: onnx.TensorProto, name: str) -> onnx.TensorProto:
        if old.data_type == onnx.TensorProto.STRING:
            raise BadInput("--anonymise cannot replace a tensor of strings")
        return numpy_helper.from_array(self._constant(numpy_helper.to_array(old)), name or None)

    def _constant(self, array: Array) -> Array:
        if not array.size or (array.dtype in (np.int32, np.int64) and array.size <= MOST_SETTINGS):
            return array
        new = self._resampled(array)
        if not (array == array.flat[0]).all():
            return new
        self.scalars.append(scalar := float(array.flat[0]))  # fusions look for 0.5, 1 and the like
        return array if self.kept is None or scalar in self.kept else new

    def _resampled(self, array: Array) -> Array:
        """Only the old values' sign and order of magnitude show, or an integer's range."""
        self._arrays += 1
        rng = np.random.default_rng([self.seed, self._arrays])
        wide = np.nan_to_num(array.astype(np.float64), posinf=0, neginf=0)
        low, high = wide.min(initial=np.inf), wide.max(initial=-np.inf)
        if not array.size or array.dtype.kind == "b":
            return np.asarray(rng.random(array.shape) < 0.5, array.dtype)
        if not is_float(array.dtype):
            low, high = (min(low, 1), max(high, 9)) if self.seed % 2 else (low, high)
            low, high = (low, high) if low < high else (min(low, 1), max(high, 2))
            return np.asarray(np.rint(rng.uniform(low, high, array.shape))).astype(array.dtype)
        scale = 10 ** np.floor(np.log10(max(-low, high) or 1))
        values = np.round(rng.uniform(0.1, 6 if self.seed % 2 else 1, array.shape), 2) * scale
        signs = 1 if low >= 0 else -1 if high <= 0 else rng.choice([-1, 1], array.shape)
        return np.asarray(values * signs).astype(array.dtype)
