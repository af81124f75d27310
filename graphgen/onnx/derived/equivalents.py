"""Other graphs that compute the same outputs, for the metamorphic oracle.

They rest on ONNX's shape inference alone, so they also apply to models with unknown operators.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import lru_cache, partial
from random import Random

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, shape_inference

from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.derived.identities import IDENTITIES, Replacement
from tensorsmith.graphgen.onnx.graph import opsets_of, passes_checker, read_node
from tensorsmith.graphgen.onnx.registry import operators, structural_names

_TRIES = 4  # places at which one transformation is attempted


class _Variant:
    """A case that may be edited."""

    def __init__(self, case: Case, typed: onnx.GraphProto, rng: Random) -> None:
        self.model, self.rng = deepcopy(case.model), rng
        self.model.ir_version = max(self.model.ir_version, 8)  # the first with functions
        self.graph, self.input_names = self.model.graph, case.input_names
        self.input_sets: Sequence[Tensors] = case.input_sets
        self.opsets = opsets_of(case.model)
        self.types = {info.name: info for info in (*typed.value_info, *typed.output, *typed.input)}
        for tensor in self.graph.initializer:
            self.types[tensor.name] = _declaration(tensor)
        self.prefix = "rewritten_"
        while any(name.startswith(self.prefix) for name in self.types):
            self.prefix += "_"

    def feed(self, info: onnx.ValueInfoProto, array: np.ndarray) -> None:
        self.graph.input.append(info)
        self.input_sets = [{**inputs, info.name: array} for inputs in self.input_sets]

    def replace(self, start: int, end: int, nodes: Sequence[onnx.NodeProto]) -> None:
        kept = deepcopy([*nodes, *self.graph.node[end:]])
        del self.graph.node[start:]
        self.graph.node.extend(kept)

    def some_nodes(self) -> tuple[int, int, list[str], list[str]]:
        """A run of nodes without bodies, the values that it reads, and those that it hands on."""
        nodes = self.graph.node
        start = end = self.rng.randrange(len(nodes))
        longest = min(start + self.rng.randint(1, 4), len(nodes))
        while end < longest and not any(a.HasField("g") for a in nodes[end].attribute):
            end += 1
        made = [name for node in nodes[start:end] for name in node.output if name]
        read = [name for node in nodes[start:end] for name in node.input if name]
        return start, end, [name for name in dict.fromkeys(read) if name not in made], made


def _declaration(tensor: TensorProto) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)


def _constant_as_input(copy: _Variant) -> bool:
    """Feeds a constant that is not structural: compilers may rightly need a constant shape."""
    known = (read_node(n, copy.opsets) for n in copy.graph.node if n.op_type in operators())
    kept = structural_names(known) | {info.name for info in copy.graph.input}
    free = {name for node in copy.graph.node for name in node.input} - kept
    choices = [k for k, tensor in enumerate(copy.graph.initializer) if tensor.name in free]
    if choices:
        tensor = copy.graph.initializer.pop(copy.rng.choice(choices))
        copy.feed(_declaration(tensor), numpy_helper.to_array(tensor))
    return bool(choices)


def _input_as_constant(copy: _Variant) -> bool:
    _static_shapes(copy)
    choices = [k for k, info in enumerate(copy.graph.input) if info.name in copy.input_names]
    if choices:
        name, inputs = copy.graph.input.pop(copy.rng.choice(choices)).name, copy.input_sets[0]
        copy.graph.initializer.append(numpy_helper.from_array(inputs[name], name))
        copy.input_sets = [{key: value for key, value in inputs.items() if key != name}]
    return bool(choices)


def _forget_result_sizes(copy: _Variant) -> None:
    del copy.graph.value_info[:]
    inputs = {info.name: info for info in copy.graph.input}
    for info in copy.graph.output:
        for dim in info.type.tensor_type.shape.dim:
            dim.Clear()
        if info.name in inputs:
            info.CopyFrom(inputs[info.name])


def _input_dims(copy: _Variant) -> Iterator[tuple[onnx.TensorShapeProto.Dimension, int]]:
    for info in copy.graph.input:
        if info.name in copy.input_names:
            sizes = copy.input_sets[0][info.name].shape
            yield from zip(info.type.tensor_type.shape.dim, sizes, strict=False)


def _static_shapes(copy: _Variant) -> bool:
    symbolic = [(dim, size) for dim, size in _input_dims(copy) if not dim.HasField("dim_value")]
    for dim, size in symbolic:
        dim.dim_value = size
    if symbolic:
        _forget_result_sizes(copy)
    copy.input_sets = copy.input_sets[:1]
    return bool(symbolic)


def _symbolic_shapes(copy: _Variant) -> bool:
    sizes = sorted({dim.dim_value for dim, _ in _input_dims(copy) if dim.dim_value > 1})
    if sizes:
        chosen = copy.rng.choice(sizes)
        for dim, _ in _input_dims(copy):
            if dim.dim_value == chosen:
                dim.dim_param = f"{copy.prefix}size"
        _forget_result_sizes(copy)
    return bool(sizes)


def _in_a_function(copy: _Variant) -> bool:
    start, end, read, made = copy.some_nodes()
    domain, imports = f"{copy.prefix}domain", copy.model.opset_import
    body = copy.graph.node[start:end]
    copy.model.functions.append(helper.make_function(domain, "Wrapped", read, made, body, imports))
    imports.add(domain=domain, version=1)
    copy.replace(start, end, [helper.make_node("Wrapped", read, made, domain=domain)])
    return bool(made)


def _in_an_if(copy: _Variant) -> bool:
    start, end, _, made = copy.some_nodes()
    if not made or not all(name in copy.types for name in made):
        return False
    branches = {}
    for side in ("then_branch", "else_branch"):
        inner = {name: f"{copy.prefix}{side}_{name}" for name in made}
        branch = onnx.GraphProto(name=side, node=copy.graph.node[start:end])
        for node in branch.node:
            node.name = ""
            for names in (node.input, node.output):
                names[:] = [inner.get(name, name) for name in names]
        for name in made:
            branch.output.append(helper.make_value_info(inner[name], copy.types[name].type))
        branches[side] = branch
    condition = helper.make_tensor_value_info(f"{copy.prefix}condition", TensorProto.BOOL, [])
    copy.feed(condition, np.array(copy.rng.random() < 0.5))
    copy.replace(start, end, [helper.make_node("If", [condition.name], made, **branches)])
    return True


def _by_identity(identity: Callable[[Replacement], bool], copy: _Variant) -> bool:
    for index in copy.rng.sample(range(len(copy.graph.node)), len(copy.graph.node)):
        node = copy.graph.node[index]
        if not node.domain and all(name in copy.types for name in node.input if name):
            replacement = Replacement(node, copy.types, copy.opsets[""], copy.prefix, copy.rng)
            if identity(replacement):
                copy.replace(index, index + 1, replacement.nodes)
                return True
    return False


EQUIVALENTS: dict[str, Callable[[_Variant], bool]] = {
    "a constant as an input": _constant_as_input,
    "an input as a constant": _input_as_constant,
    "static shapes": _static_shapes,
    "symbolic shapes": _symbolic_shapes,
    "nodes inside a function": _in_a_function,
    "nodes inside an If": _in_an_if,
    **{name: partial(_by_identity, identity) for name, identity in IDENTITIES.items()},
}

# These leave a compiler at least as much to do, so they have no right to be much faster.
NO_EASIER = [
    name for name in EQUIVALENTS if name not in ("an input as a constant", "static shapes")
]


@lru_cache(maxsize=1)
def _typed(case: Case) -> onnx.GraphProto:
    return shape_inference.infer_shapes(case.model).graph


def equivalent(case: Case, name: str, seed: int) -> Case | None:
    """The named equivalent, if it applies. Its input sets are the first ones of the original."""
    rng = Random(f"rewrite/{seed}/{name}")
    for _ in range(_TRIES if case.model.graph.node else 0):
        copy = _Variant(case, _typed(case), rng)
        if not EQUIVALENTS[name](copy):
            break
        if passes_checker(copy.model):  # the new operator may lack the dtype at this opset
            return Case(copy.model, tuple(copy.input_sets))
    return None
