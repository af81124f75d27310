"""ONNX Runtime's own operators, of the domain com.microsoft."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import AttributeProto, defs

from tensorsmith.graphgen.onnx.accuracy import Accuracy
from tensorsmith.graphgen.onnx.definition import Kernel, Rule, operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT16, FLOAT32, INT8, UINT8, DType
from tensorsmith.graphgen.onnx.schemas import VENDORS, Schema

DOMAIN = "com.microsoft"
_USUAL_TYPES = {"T": (FLOAT32, FLOAT16), "Q": (UINT8, INT8)}
_KINDS = {
    int: AttributeProto.INT,
    float: AttributeProto.FLOAT,
    str: AttributeProto.STRING,
    list[int]: AttributeProto.INTS,
    list[float]: AttributeProto.FLOATS,
}


def microsoft(
    signature: str,
    kernel: Kernel,
    accuracy: Accuracy,
    attributes: Mapping[str, Any] | None = None,
    types: Mapping[str, Sequence[DType]] | None = None,
    **traits: Any,
) -> Callable[[Rule], Rule]:
    """`operator`, with the part of the schema that the kernel knows.

    The signature reads "Name(x: T, _, ids: int32) -> (y: T)", where `_` is a slot that we leave
    out. Each attribute has its default, or else its type.
    """
    op_type, *lists = re.split(r"\) -> \(|\(", " ".join(signature.split()).removesuffix(")"))
    inputs, outputs = ([item.partition(": ") for item in each.split(", ")] for each in lists)
    known, attributes = {**_USUAL_TYPES, **(types or {})}, attributes or {}
    kinds = {kind for _, _, kind in (*inputs, *outputs) if kind}
    allowed = {kind: tuple(known.get(kind) or [np.dtype(kind)]) for kind in sorted(kinds)}
    name = f"{DOMAIN}.{op_type}" if defs.has(op_type) else op_type
    defaults = {key: value for key, value in attributes.items() if type(value) in (int, float, str)}
    VENDORS[DOMAIN, op_type] = Schema(
        name=name,
        since=1,
        inputs=tuple(name for name, _, _ in inputs),
        input_types=tuple(kind for _, _, kind in inputs),
        output_types=tuple(kind for _, _, kind in outputs),
        allowed={"": (), **allowed},
        sole={"": FLOAT32} | {kind: each[0] for kind, each in allowed.items() if len(each) == 1},
        attributes={k: _KINDS[type(v) if k in defaults else v] for k, v in attributes.items()},
        defaults=defaults,
        has_body=False,
        domain=DOMAIN,
    )
    return operator(name, kernel, accuracy, **{"self_checking": False, **traits})
