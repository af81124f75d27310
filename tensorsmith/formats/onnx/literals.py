"""Arrays and models as Python source, so that a small repro is one file."""

import io
import math
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.containers import as_python, is_packed
from tensorsmith.graphgen.onnx.dtypes import is_float
from tensorsmith.graphgen.onnx.files.text import can_be_spelled, model_as_text, numeric_tensors

MOST_SPELLED = 64  # elements
LONGEST_MODEL = 6000  # bytes


class Arrays:
    """Spells small arrays out, and keeps the others for an `arrays.npz` beside the script."""

    def __init__(self) -> None:
        self.stored: dict[str, np.ndarray] = {}
        self._seen: dict[int, tuple[str, np.ndarray]] = {}  # so that an array is stored once
        self.needs_ml_dtypes = False

    def expect(self, dtypes: Iterable[np.dtype]) -> None:
        """Note the dtypes of results, which the script meets though it may spell none."""
        self.needs_ml_dtypes |= not all(map(_is_numpys_own, dtypes))

    def source(self, array: np.ndarray) -> str:
        if is_packed(array):
            return self._container(as_python(array))
        if array.dtype.kind == "O":  # numpy stores these only by pickling
            return f"np.array({array.tolist()!a}, object).reshape({array.shape})"
        is_numpys_own = _is_numpys_own(array.dtype)
        self.needs_ml_dtypes |= not is_numpys_own
        if array.size > MOST_SPELLED or (array.dtype.kind != "c" and not can_be_spelled(array)):
            key, _ = self._seen.setdefault(id(array), (f"a{len(self.stored)}", array))
            self.stored[key] = array if is_numpys_own else array.view(f"u{array.itemsize}")
            return f'STORED["{key}"]' + ("" if is_numpys_own else f'.view("{array.dtype.name}")')
        items = ", ".join(map(_number, array.ravel()))
        flat = f'np.array({items if array.ndim == 0 else f"[{items}]"}, "{array.dtype.name}")'
        return f"{flat}.reshape{array.shape}" if array.ndim > 1 else flat

    def _container(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self._container, value))}]"
        if isinstance(value, dict):
            items = (f"{key!a}: {_number(np.array(item).flat[0])}" for key, item in value.items())
            return f"{{{', '.join(items)}}}"
        return "None" if value is None else self.source(value)

    def npz(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **self.stored)
        return buffer.getvalue()


def _is_numpys_own(dtype: np.dtype) -> bool:
    return dtype.type.__module__ == "numpy"


def _number(element: np.generic) -> str:
    value = element.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "-" * bool(np.signbit(value)) + ("np.nan" if math.isnan(value) else "np.inf")
    # numpy prints the fewest digits that give the same number again.
    return str(element) if isinstance(element, np.floating) else repr(value)


def model_source(model: onnx.ModelProto, arrays: Arrays, needs_raw: bool) -> dict[str, Any]:
    """For `model.py.jinja`. ONNX's syntax gives a narrow float as its bits, so those are apart."""
    if not model_text(model):
        return {"model_text": None, "constants": []}
    rest, constants = deepcopy(model), []
    fed = {x.name for x in model.graph.input}
    for tensor in model.graph.initializer:
        array = onnx.numpy_helper.to_array(tensor)
        if _is_narrow(array) and tensor.name not in fed:
            constants.append(_tensor_source(tensor, array, arrays))
            rest.graph.initializer.remove(tensor)
    inner = (onnx.numpy_helper.to_array(tensor) for _, tensor in numeric_tensors(rest))
    numbers = (x for array in inner if _is_narrow(array) for x in array.ravel())
    bits = dict.fromkeys(f"{x.view(f'u{x.itemsize}')} is {_number(x)}" for x in numbers)
    return {
        "model_text": model_text(rest),
        "constants": constants,
        "bits": ", ".join(bits),
        "raw_tensors": raw_tensors(rest) * needs_raw,
    }


def _tensor_source(tensor: onnx.TensorProto, array: np.ndarray, arrays: Arrays) -> str:
    """In the same encoding, since compilers read the two with different code."""
    if tensor.HasField("raw_data"):
        return f"onnx.numpy_helper.from_array({arrays.source(array)}, {tensor.name!r})"
    kind = f"onnx.TensorProto.{onnx.TensorProto.DataType.Name(tensor.data_type)}"
    numbers = f"[{', '.join(map(_number, array.ravel()))}]"
    return f"onnx.helper.make_tensor({tensor.name!r}, {kind}, {list(array.shape)}, {numbers})"


def _is_narrow(array: np.ndarray) -> bool:
    return is_float(array.dtype) and array.itemsize < 4


def model_text(model: onnx.ModelProto) -> str | None:
    """In ONNX's text syntax, if that is short and can stand in a Python string."""
    text = model_as_text(model) if model.ByteSize() <= LONGEST_MODEL else None
    return text if text and text.isascii() and "\\" not in text and '"""' not in text else None


def raw_tensors(model: onnx.ModelProto) -> str:
    """Source that lists the tensors which the parser of that text will not have stored as raw."""
    paths = [path for path, tensor in numeric_tensors(model) if tensor.HasField("raw_data")]
    if paths and paths == [
        f"model.graph.initializer[{at}]" for at in range(len(model.graph.initializer))
    ]:
        return "model.graph.initializer"
    return f"[{', '.join(paths)}]" * bool(paths)
