"""Reading named tensors from JSON, .npz and ONNX's .pb files."""

import json
import math
import zipfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from google.protobuf.message import DecodeError

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.disk import one_line, read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx import dtypes
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.protos import from_file

_FORM = '{"NAME": {"dtype": "float32", "shape": [2], "data": [1, 2]}}'
_DTYPES = {
    name: dtype
    for code in onnx.helper.get_all_tensor_dtypes()
    if (dtype := onnx.helper.tensor_dtype_to_np_dtype(code)).kind != "c"
    for name in (dtype.name, onnx.TensorProto.DataType.Name(code).lower())
}


def read_tensors(path: Path) -> Tensors:
    match path.suffix.lower():
        case ".json":
            return _read_json(path)
        case ".npz":
            return _read_npz(path)
    raise BadInput(f"{path}: tensors must be in a .npz or a .json file")


def read_proto(path: Path, kind: onnx.TypeProto) -> tuple[str, np.ndarray]:
    """The name, which may be empty, and the value of a file that holds this type."""
    try:
        return from_file(read_bytes(path, limits.INPUT_BYTES), kind, str(path.parent))
    except (DecodeError, KeyError, OSError, TypeError, ValueError, onnx.checker.ValidationError):
        what = (kind.WhichOneof("value") or "tensor").removesuffix("_type")
        raise BadInput(f"{path} is empty, truncated, or not an ONNX {what}") from None


def _read_npz(path: Path) -> Tensors:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        limits.require_size(path, size, limits.INPUT_BYTES)
        with np.load(path, allow_pickle=False) as arrays:
            return {name: _native(np.asarray(arrays[name])) for name in arrays.files}
    except (EOFError, MemoryError, OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{path} is not what numpy.savez writes: {one_line(error)}") from None


def _native(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind in "US":
        return array.astype(str).astype(object)
    if array.dtype == np.dtype("V2"):  # numpy.savez keeps bfloat16's bits, but not its name
        array = array.view(ml_dtypes.bfloat16)
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)


def _read_json(path: Path) -> Tensors:
    text = read_text(path)
    if not text.strip():
        raise BadInput(f"{path} is empty")
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {one_line(error)}") from None
    if not isinstance(document, dict):
        raise BadInput(f"{path} must have the form {_FORM}")
    tensors = {}
    for name, entry in document.items():
        try:
            tensors[name] = packed(_value(entry))
        except (ValueError, OverflowError, RecursionError) as error:
            raise BadInput(f"{path}: {name!r}: {one_line(error)}") from None
    return tensors


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"the key {repeated[0]!r} is given twice")
    return dict(pairs)


def _value(entry: object) -> Any:
    """A list is a sequence, null an empty optional, and a map has "keys" in place of a shape."""
    if entry is None or isinstance(entry, list):
        items = [_value(item) for item in entry or ()]
        if len({packed(item).dtype for item in items}) > 1:
            raise ValueError("the items of a sequence must have one dtype")
        return None if entry is None else items
    fields = {k.strip().lower(): v for k, v in entry.items()} if isinstance(entry, dict) else {}
    if "keys" not in fields:
        return _tensor(fields)
    keys = _flat(fields["keys"])
    if {type(key) for key in keys} not in ({int}, {str}, set()) or len(set(keys)) < len(keys):
        raise ValueError("a map's keys must be distinct, and all integers or all strings")
    values = _tensor({**fields, "shape": [len(keys)]})
    return {key: values[at, ...] for at, key in enumerate(keys)}


def _tensor(fields: dict[str, Any]) -> np.ndarray:
    if missing := [key for key in ("dtype", "shape", "data") if key not in fields]:
        raise ValueError(f"it has no {missing[0]!r}; the form is {_FORM}")
    dtype = _DTYPES.get(str(fields["dtype"]).strip().lower())
    if dtype is None:
        raise ValueError(f"unknown dtype {fields['dtype']!r}; use a name such as float32 or int64")
    shape = [_integer(size) for size in _flat(fields["shape"])]
    if any(size < 0 for size in shape):
        raise ValueError(f"its shape {shape} has a negative size")
    data = _flat(fields["data"])
    if len(data) != math.prod(shape):
        raise ValueError(f"shape {shape} needs {math.prod(shape)} values, not {len(data)}")
    return _array(data, dtype).reshape(shape)


def _flat(data: object) -> list[object]:
    return [leaf for item in data for leaf in _flat(item)] if isinstance(data, list) else [data]


def _array(data: list[object], dtype: np.dtype) -> np.ndarray:
    if dtype.kind == "O":
        if others := [item for item in data if not isinstance(item, str)]:
            raise ValueError(f"{json.dumps(others[0])} is not a string")
        return np.array(data, dtype)
    if dtypes.is_float(dtype):
        exact = np.array([_real(item) for item in data], np.float64)
        with np.errstate(over="ignore"):
            array = exact.astype(dtype)
        overflowed = exact[np.isfinite(exact) & ~np.isfinite(array.astype(np.float64))]
        if overflowed.size:
            raise ValueError(f"{overflowed[0]} does not fit {dtype.name}")
        return array
    integers = [_integer(item) for item in data]
    low, high = dtypes.limits(dtype)
    for integer in integers:
        if not low <= integer <= high:
            raise ValueError(f"{integer} does not fit {dtype.name}")
    return np.array(integers, dtype)


def _real(item: Any) -> float:
    try:
        return float(item)
    except (TypeError, ValueError):
        raise ValueError(f'{json.dumps(item)} is not a number, "nan", "inf" or "-inf"') from None


def _integer(item: object) -> int:
    if isinstance(item, int):
        return int(item)
    if isinstance(item, str) and item.strip().lstrip("+-").isdecimal():
        return int(item)
    if not _real(item).is_integer():
        raise ValueError(f"{json.dumps(item)} is not an integer")
    return int(_real(item))
