"""Arrays and models as Python source, so that a small repro is one file."""

import io
import math
from collections.abc import Iterable

import numpy as np
import onnx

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
        is_numpys_own = _is_numpys_own(array.dtype)
        self.needs_ml_dtypes |= not is_numpys_own
        if array.size > MOST_SPELLED or (array.dtype.kind != "c" and not can_be_spelled(array)):
            key, _ = self._seen.setdefault(id(array), (f"a{len(self.stored)}", array))
            self.stored[key] = array if is_numpys_own else array.view(f"u{array.itemsize}")
            return f'STORED["{key}"]' + ("" if is_numpys_own else f'.view("{array.dtype.name}")')
        items = ", ".join(map(_number, array.ravel()))
        flat = f'np.array({items if array.ndim == 0 else f"[{items}]"}, "{array.dtype.name}")'
        return f"{flat}.reshape{array.shape}" if array.ndim > 1 else flat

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
