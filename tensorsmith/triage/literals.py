"""Arrays and models as Python source, so that a small repro is one file."""

import io
import math
from typing import Any

import numpy as np
import onnx

MOST_SPELLED = 64  # elements
LONGEST_MODEL = 6000  # bytes


class Arrays:
    """Spells small arrays out, and keeps the others for an `arrays.npz` beside the script."""

    def __init__(self) -> None:
        self.stored: dict[str, np.ndarray] = {}
        self.needs_ml_dtypes = False

    def source(self, array: np.ndarray) -> str:
        is_numpys_own = array.dtype.type.__module__ == "numpy"
        self.needs_ml_dtypes |= not is_numpys_own
        if array.size > MOST_SPELLED:
            key = f"a{len(self.stored)}"
            self.stored[key] = array if is_numpys_own else array.view(f"u{array.itemsize}")
            return f'STORED["{key}"]' + ("" if is_numpys_own else f'.view("{array.dtype.name}")')
        items = ", ".join(map(_number, array.ravel()))
        flat = f'np.array({items if array.ndim == 0 else f"[{items}]"}, "{array.dtype.name}")'
        return f"{flat}.reshape{array.shape}" if array.ndim > 1 else flat

    def npz(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **self.stored)
        return buffer.getvalue()


def _number(element: np.generic) -> str:
    value = element.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    # numpy prints the fewest digits that give the same number again.
    return str(element) if isinstance(element, np.floating) else repr(value)


def model_text(model: onnx.ModelProto) -> str | None:
    """In ONNX's text syntax, if that is short and says just what the model does."""
    if model.ByteSize() > LONGEST_MODEL:
        return None
    try:
        text = onnx.printer.to_text(model).strip()
        is_faithful = _canonical(onnx.parser.parse_model(text)) == _canonical(model)
    except Exception:  # C++ exceptions arrive under many types
        return None
    is_plain = text.isascii() and "\\" not in text and '"""' not in text and "\r" not in text
    return text if is_faithful and is_plain else None


def _canonical(model: onnx.ModelProto) -> bytes:
    """Without the choices of encoding that a parser is free to make."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    _normalise(model)
    return model.SerializeToString()


def _normalise(message: Any) -> None:
    if isinstance(message, onnx.TensorProto):
        array = onnx.numpy_helper.to_array(message)
        message.CopyFrom(onnx.numpy_helper.from_array(array, message.name))
        return
    for field, value in message.ListFields():
        if field.message_type:
            for inner in value if field.is_repeated else [value]:
                _normalise(inner)
        elif value == "":
            message.ClearField(field.name)
