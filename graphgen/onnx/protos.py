"""Inputs and outputs as protobuf messages, in ONNX's test layout and in a database."""

from ast import literal_eval
from typing import Any

import numpy as np
import onnx
from onnx import MapProto, OptionalProto, SequenceProto, TensorProto
from onnx.numpy_helper import from_array, to_array

from tensorsmith.graphgen.containers import is_packed, laid_out, layout_of, packed, unpacked
from tensorsmith.graphgen.onnx.dtypes import Array

_MESSAGES: dict[str | None, Any] = {
    "sequence_type": SequenceProto,
    "map_type": MapProto,
    "optional_type": OptionalProto,
}
_KINDS: dict[type, str] = {dict: "map", list: "sequence"}


def is_tensor(kind: onnx.TypeProto) -> bool:
    """An undeclared type counts as one."""
    return kind.WhichOneof("value") not in _MESSAGES


def innermost(kind: onnx.TypeProto) -> onnx.TypeProto.Tensor:
    """The type of a tensor, or of those that a container holds."""
    match kind.WhichOneof("value"):
        case "sequence_type" | "optional_type" as field:
            return innermost(getattr(kind, field).elem_type)
        case "map_type":
            return innermost(kind.map_type.value_type)
    return kind.tensor_type


def to_stored(array: Array, name: str) -> TensorProto:
    tensor = from_array(np.asarray(array), name)
    if is_packed(array):
        tensor.doc_string = repr(layout_of(array))
    return tensor


def from_stored(tensor: TensorProto) -> Array:
    array = to_array(tensor)
    return laid_out(array, literal_eval(tensor.doc_string)) if tensor.doc_string else array


def to_file(array: Array, value: onnx.ValueInfoProto) -> bytes:
    message = _message(unpacked(array), value.type.HasField("optional_type"))
    message.name = value.name
    return bytes(message.SerializeToString())


def from_file(data: bytes, kind: onnx.TypeProto, folder: str) -> tuple[str, Array]:
    """The value's name, which may be empty, and the value."""
    message = _MESSAGES.get(kind.WhichOneof("value"), TensorProto).FromString(data)
    return message.name, packed(_value(message, folder))


def _message(value: Any, is_optional: bool = False) -> Any:
    if value is None:
        return OptionalProto()
    if is_optional:
        kind = "sequence" if isinstance(value, list) else "tensor"
        content = {f"{kind}_value": _message(value)}
        return OptionalProto(elem_type=OptionalProto.DataType.Value(kind.upper()), **content)
    if isinstance(value, dict):
        values = _message(list(value.values()))
        if any(isinstance(key, str) for key in value):
            keys = [key.encode() for key in value]
            return MapProto(key_type=TensorProto.STRING, string_keys=keys, values=values)
        return MapProto(key_type=TensorProto.INT64, keys=list(value), values=values)
    if isinstance(value, list):
        kind = "tensor" if not value else _KINDS.get(type(value[0]), "tensor")
        items: dict[str, Any] = {f"{kind}_values": list(map(_message, value))}
        return SequenceProto(elem_type=SequenceProto.DataType.Value(kind.upper()), **items)
    return from_array(np.asarray(value))


def _value(message: Any, folder: str) -> Any:
    if isinstance(message, TensorProto):
        return to_array(message, folder)
    if isinstance(message, MapProto):
        keys = [*message.keys, *(key.decode() for key in message.string_keys)]
        return dict(zip(keys, _value(message.values, folder), strict=True))
    if isinstance(message, SequenceProto):
        items = [*message.tensor_values, *message.map_values, *message.sequence_values]
        return [_value(item, folder) for item in items]
    held = (content for field, content in message.ListFields() if field.message_type)
    return next((_value(content, folder) for content in held), None)
