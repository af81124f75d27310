"""A random value of the type that an input declares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.dtypes import Array, from_code, is_float, is_integer
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.protos import innermost
from tensorsmith.graphgen.onnx.values import Distribution, Domain

SEQUENCE_LENGTH, MOST_KEYS = 3, 8
PLAIN_WORDS = ("cat", "Dog", "the red fox")
NUMERALS = ("1", "2", "7")  # for a model that casts its strings
_LISTS_OF_WORDS = ("keys_", "cats_", "classes_", "pool_", "stopwords", "string_voc", "int64_voc")


class Words(NamedTuple):
    """The strings and integers that a model looks up. Others would all take its default."""

    strings: Sequence[str]
    integers: Sequence[int]


def words_of(graph: Graph) -> Words:
    items: list[Any] = []
    for node in graph.walk():
        for name, value in node.attributes.items():
            items += np.ravel(value).tolist() if name.startswith(_LISTS_OF_WORDS) else []
    strings = [item for item in items if isinstance(item, str)]
    is_cast = any(n.op == "Cast" and n.inputs[0] in graph.inputs for n in graph.nodes)
    others = NUMERALS if is_cast else PLAIN_WORDS[: 1 if strings else None]
    return Words([*strings, *others], [item for item in items if isinstance(item, int)] or range(4))


def made_up(
    rng: np.random.Generator,
    info: onnx.ValueInfoProto,
    shape: Sequence[int],
    domains: tuple[Domain, Domain],
    words: Words,
) -> Array:
    """`domains` are for floats and for integers, and `shape` is that of a container's tensors."""
    dtype = from_code(innermost(info.type).elem_type)
    if dtype.kind == "c":
        raise BadInput(f"cannot make up values for the input {info.name!r}; give --inputs")

    def tensor(shape: Sequence[int]) -> Array:
        if dtype.kind == "O":
            return np.asarray(rng.choice(np.array(words.strings, object), shape), object)
        if "mask" in info.name.lower() and (is_integer(dtype) or dtype.kind == "b"):
            # By convention it holds 0 and 1, and a row that hides everything means nothing.
            array = np.ones(shape, dtype)
            if array.ndim > 1 and array.size > 1 and shape[-1] > 1:
                array.flat[-1] = 0
            return array
        return domains[not is_float(dtype)].sample(rng, Distribution.ORDINARY, shape, dtype)

    def value(kind: onnx.TypeProto) -> Any:
        match kind.WhichOneof("value"):
            case "optional_type":
                return value(kind.optional_type.elem_type)
            case "sequence_type":
                return [value(kind.sequence_type.elem_type) for _ in range(SEQUENCE_LENGTH)]
            case "map_type":
                is_text = kind.map_type.key_type == onnx.TensorProto.STRING
                keys = words.strings if is_text else words.integers
                return {keys[at]: tensor(()) for at in rng.permutation(len(keys))[:MOST_KEYS]}
        return tensor(shape)

    return packed(value(info.type))
