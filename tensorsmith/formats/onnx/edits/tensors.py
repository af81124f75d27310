"""The reducer's passes over inputs and constants: their sizes, ranks, dtypes and values."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import onnx

from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.nodes import Edit
from tensorsmith.formats.onnx.edits.size import PLAIN_DTYPES
from tensorsmith.graphgen.onnx.case import Case

Change = Callable[[np.ndarray], np.ndarray]
FEW = 4  # elements


def _change(editor: Editor, change: Change, only: str | None = None) -> None:
    for leaf, array in editor.leaves().items():
        if only in (None, leaf.name):
            editor.assign(leaf, np.asarray(change(array)))


def _shapes(case: Case) -> list[tuple[int, ...]]:
    fed = [array.shape for array in case.input_sets[0].values()]
    return fed + [tuple(tensor.dims) for tensor in case.model.graph.initializer]


def sliced_sizes(case: Case) -> Iterator[Edit]:
    """Equal sizes shrink together, which keeps most graphs valid without knowing their rules."""

    def sliced(array: np.ndarray, old: int, new: int) -> np.ndarray:
        return array[tuple(slice(new if size == old else None) for size in array.shape)]

    for old in sorted({size for shape in _shapes(case) for size in shape}, reverse=True):
        for new in sorted({new for new in (1, 2, old // 2) if 0 < new < old}):
            yield partial(_change, change=partial(sliced, old=old, new=new))


def fewer_elements(case: Case) -> Iterator[Edit]:
    """Where sizes cannot shrink together: the last part of all, or one tensor by itself."""

    def tails(array: np.ndarray, old: int) -> np.ndarray:
        return array[tuple(slice(old // 2 if size == old else 0, None) for size in array.shape)]

    def head(array: np.ndarray, axis: int, size: int) -> np.ndarray:
        return array.take(range(size), axis)

    for old in sorted({size for shape in _shapes(case) for size in shape if size > FEW}):
        yield partial(_change, change=partial(tails, old=old))
    names = [*case.input_sets[0], *(tensor.name for tensor in case.model.graph.initializer)]
    for name, shape in zip(names, _shapes(case), strict=True):
        for axis, old in enumerate(shape if math.prod(shape) > FEW else ()):
            for new in sorted({new for new in (1, old // 2) if 0 < new < old}):
                yield partial(_change, change=partial(head, axis=axis, size=new), only=name)


def lower_ranks(case: Case) -> Iterator[Edit]:
    def squeezed(array: np.ndarray, rank: int, axis: int) -> np.ndarray:
        return array.squeeze(axis) if array.ndim == rank and array.shape[axis] == 1 else array

    ones = {(len(s), axis) for s in _shapes(case) for axis, size in enumerate(s) if size == 1}
    yield partial(_change, change=lambda array: array.ravel() if array.ndim > 1 else array)
    for rank, axis in sorted(ones, reverse=True):
        if rank > 1:
            yield partial(_change, change=partial(squeezed, rank=rank, axis=axis))


def plain_dtypes(case: Case) -> Iterator[Edit]:
    def converted(array: np.ndarray, old: np.dtype) -> np.ndarray:
        plain = np.float32 if "float" in old.name else np.int32
        with np.errstate(all="ignore"):
            return array.astype(plain) if array.dtype == old else array

    dtypes = {array.dtype for array in case.input_sets[0].values()} | {
        onnx.helper.tensor_dtype_to_np_dtype(t.data_type) for t in case.model.graph.initializer
    }
    for old in sorted(dtypes, key=str):
        if old.name not in PLAIN_DTYPES and old.kind not in "OSUc":
            yield partial(_change, change=partial(converted, old=old))


def counting(array: np.ndarray) -> np.ndarray:
    """Zeros would bring divisions whose result is undefined."""
    if array.dtype.kind in "OSU":
        return array
    return (np.arange(array.size) % 9 + 1).reshape(array.shape).astype(array.dtype)


def rounded(array: np.ndarray) -> np.ndarray:
    if "float" not in array.dtype.name:
        return array
    wide = array.astype(np.float64)
    return np.copysign(np.ceil(np.abs(wide)), wide).astype(array.dtype)


def other_values(change: Change, case: Case) -> Iterator[Edit]:
    floats = (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16, onnx.TensorProto.DOUBLE)
    weights = [t.name for t in case.model.graph.initializer if t.data_type in floats]
    for name in [*case.input_names, *weights]:
        yield partial(_change, change=change, only=name)
