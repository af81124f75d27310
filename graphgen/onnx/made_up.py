"""A random value of the type that an input declares."""

from collections.abc import Collection, Sequence
from math import nan, prod
from typing import Any, NamedTuple

import numpy as np
import onnx

from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.dtypes import Array, from_code, is_float
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.protos import innermost
from tensorsmith.graphgen.onnx.values import Distribution, Domain

SEQUENCE_LENGTH, MOST_KEYS = 3, 8
PLAIN_WORDS = ("cat", "Dog", "the red fox")
NUMERALS = ("1", "2", "7")  # for a model that casts its strings
HIDING_FACTOR = -1000  # attention multiplies its inverted mask by less than this
_KEEP_A_MASK = {"Cast", "Expand", "Identity", "Reshape", "Slice", "Squeeze", "Sub", "Unsqueeze"}
_LISTS_OF_WORDS = ("keys_", "cats_", "classes_", "pool_", "stopwords", "string_voc", "int64_voc")


class Conventions(NamedTuple):
    """What a model shows of the values that it expects."""

    strings: Sequence[str]  # that it looks up; others would all take its default
    integers: Sequence[int]  # likewise
    masks: Collection[str]  # inputs that hold 0 and 1


def conventions_of(graph: Graph) -> Conventions:
    items: list[Any] = []
    for node in graph.walk():
        for name, value in node.attributes.items():
            items += np.ravel(value).tolist() if name.startswith(_LISTS_OF_WORDS) else []
    strings = [item for item in items if isinstance(item, str)]
    integers = [item for item in items if isinstance(item, int)]
    is_cast = any(n.op == "Cast" and n.inputs[0] in graph.inputs for n in graph.nodes)
    others = NUMERALS if is_cast else PLAIN_WORDS[: 1 if strings else None]
    return Conventions([*strings, *others], integers or range(4), _masks(graph))


def _masks(graph: Graph) -> set[str]:
    """Those so named, and those that hide scores. Fusions take it that they hold only 0 and 1."""
    producers = {name: node for node in graph.nodes for name in node.outputs}

    def scalar(name: str) -> float:
        is_single = name in graph.constants and prod(graph.shape_of_constant(name)) == 1
        is_number = is_single and graph.constants[name].dtype.kind != "O"
        return float(graph.constants[name].item()) if is_number else nan

    hiding: list[str] = []
    for node in graph.nodes:
        if node.op == "Mul" and any(scalar(name) <= HIDING_FACTOR for name in node.inputs):
            hiding += node.inputs
        elif node.schema and node.schema.domain:
            slots = zip(node.schema.inputs, node.inputs, strict=False)
            hiding += [name for slot, name in slots if "mask" in slot]
    for at, name in enumerate(hiding):
        while (source := producers.get(name)) and source.op in _KEEP_A_MASK:
            name = source.inputs[source.op == "Sub" and scalar(source.inputs[0]) == 1]
        hiding[at] = name
    return {name for name in graph.inputs if name in hiding or "mask" in name.lower()}


def made_up(
    rng: np.random.Generator,
    info: onnx.ValueInfoProto,
    shape: Sequence[int],
    domains: tuple[Domain, Domain],
    conventions: Conventions,
) -> Array:
    """`domains` are for floats and for integers, and `shape` is that of a container's tensors."""
    dtype = from_code(innermost(info.type).elem_type)
    if dtype.kind == "c":
        raise BadInput(f"cannot make up values for the input {info.name!r}; give --inputs")

    def tensor(shape: Sequence[int]) -> Array:
        if dtype.kind == "O":
            return np.asarray(rng.choice(np.array(conventions.strings, object), shape), object)
        if info.name in conventions.masks:  # a row that hides everything means nothing
            array = np.ones(shape, dtype)
            if array.ndim > 1 and array.size > 1 and shape[-1] > 1:
                array.flat[-1] = 0
            return array
        if dtype.kind == "b" and domains[1].low == domains[1].high:
            return np.full(shape, bool(domains[1].low))
        return domains[not is_float(dtype)].sample(rng, Distribution.ORDINARY, shape, dtype)

    def value(kind: onnx.TypeProto) -> Any:
        match kind.WhichOneof("value"):
            case "optional_type":
                return value(kind.optional_type.elem_type)
            case "sequence_type":
                return [value(kind.sequence_type.elem_type) for _ in range(SEQUENCE_LENGTH)]
            case "map_type":
                is_text = kind.map_type.key_type == onnx.TensorProto.STRING
                keys = conventions.strings if is_text else conventions.integers
                return {keys[at]: tensor(()) for at in rng.permutation(len(keys))[:MOST_KEYS]}
        return tensor(shape)

    return packed(value(info.type))
