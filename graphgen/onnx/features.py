"""The traits of a node on which a compiler's support for it may depend."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tensorsmith.graphgen.onnx.dtypes import name_of
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.shapes.sizes import is_static
from tensorsmith.graphgen.onnx.values import Value

# Integer attributes that count or place something. The others choose a mode, so their value counts.
_MEASURES = {"axis", "blocksize", "end", "group", "hidden_size", "k", "seed", "size", "start", "to"}
_MEASURES |= {"default_int64", "maxsplit", "n_supports", "n_targets", "replaced_value_int64"}
_MEASURES |= {"targets"}


def signature_of(node: Node, operands: Sequence[Value | None]) -> str:
    """Such as "Gather@13:float32,int64": the version, and each type parameter's dtype."""
    schema, types = node.schema, {}
    assert schema is not None
    for slot, operand in enumerate(operands):
        if operand is not None:
            types[schema.input_type(slot)] = operand.dtype
    for slot, dtype in enumerate(node.result_dtypes or ()):
        if (parameter := schema.output_type(slot)) not in schema.sole:
            types.setdefault(parameter, dtype)
    return f"{node.op}@{schema.since}:{','.join(map(name_of, types.values()))}"


def attribute_feature(name: str, value: Any) -> str:
    if isinstance(value, str):
        return name if name == "equation" else f"{name}={value}"
    if isinstance(value, int):
        counts = name in _MEASURES or name.startswith("num_") or name.endswith(("_size", "_heads"))
        size = "<0" if value < 0 else ">1" if value > 1 else ""
        return name + size if counts else f"{name}={value}"
    if isinstance(value, list) and value and isinstance(value[0], int):
        half = len(value) // 2
        uneven = name == "pads" and value[:half] != value[half:]
        return name + ("<0" if min(value) < 0 else " uneven" if uneven else ">1" * (max(value) > 1))
    return name


def features_of(node: Node, operands: Sequence[Value | None]) -> frozenset[str]:
    op, features = node.op, [signature_of(node, operands)]
    for name, value in node.attributes.items():
        features.append(f"{op} {attribute_feature(name, value)}")
    variadic = len(node.schema.inputs) - 1 if node.schema else 0
    for slot, x in enumerate(operands):
        if x is not None:
            features += _operand(op, slot, variadic, x.literal, len(x.shape))
            if not x.array.size:
                features.append(f"{op} empty")
            if not is_static(x.shape):
                features.append(f"{op} symbolic")
    if len(node.outputs) > 1:
        features.append(f"{op} results {''.join('01'[bool(name)] for name in node.outputs)}")
    return frozenset(features)


@lru_cache(maxsize=1 << 14)
def _operand(op: str, slot: int, variadic: int, is_literal: bool, rank: int) -> tuple[str, ...]:
    place = f"{op} operand {min(slot, variadic)}"
    kind = f"{place} {'constant' if is_literal else 'variable'}"
    return (kind, f"{place} rank {rank}") if slot < 3 else (kind,)
