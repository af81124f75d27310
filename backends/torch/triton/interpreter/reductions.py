"""Reductions and scans on whole blocks. As shipped they go element by element, for minutes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from triton.runtime.interpreter import ReduceOps, ReduceScanOpInterface, ScanOps

from .errors import Uninterpretable

Arrays = list[np.ndarray]


def _combined(self: Any, tensors: Sequence[Any], left: Arrays, right: Arrays) -> Arrays:
    dtypes = [tensor.dtype for tensor in tensors] * 2
    results = self.combine_fn(*map(self.to_tensor, left + right, dtypes))
    results = results if isinstance(results, tuple) else [results]
    return [np.broadcast_to(result.handle.data, left[0].shape) for result in results]


def _reduce(self: Any, tensors: Sequence[Any]) -> list[Any]:
    """Neighbours are combined until one is left. A block's sizes are powers of two."""
    rank = tensors[0].handle.data.ndim
    flat, axis = self.unravel(tensors, self.axis)
    arrays = [np.moveaxis(tensor.handle.data, axis, 0) for tensor in flat]
    while len(arrays[0]) > 1:
        arrays = _combined(self, tensors, [x[::2] for x in arrays], [x[1::2] for x in arrays])
    results = [x[0] for x in arrays]
    if self.keep_dims:
        axes = tuple(range(rank)) if self.axis is None else axis
        results = [np.expand_dims(x, axes) for x in results]
    return [self.to_tensor(x, tensor.dtype) for x, tensor in zip(results, tensors, strict=True)]


def _scan(self: Any, tensors: Sequence[Any]) -> list[Any]:
    """Each element takes in the one that is 1, 2, 4 ... places before it."""
    arrays = [np.moveaxis(tensor.handle.data, self.axis, 0) for tensor in tensors]
    step = 1
    while step < len(arrays[0]):
        joined = _combined(self, tensors, [np.roll(x, step, 0) for x in arrays], arrays)
        arrays = [np.concatenate([x[:step], y[step:]]) for x, y in zip(arrays, joined, strict=True)]
        step *= 2
    results = [np.moveaxis(x, 0, self.axis) for x in arrays]
    return [self.to_tensor(x, tensor.dtype) for x, tensor in zip(results, tensors, strict=True)]


def install() -> None:
    check = ReduceScanOpInterface.check_tensor

    def check_tensor(self: Any, tensors: Sequence[Any]) -> None:
        check(self, tensors)
        if any(tensor.dtype.is_bf16() or tensor.dtype.is_fp8() for tensor in tensors):
            raise Uninterpretable("reductions in bfloat16 or float8 are not interpreted")

    ReduceScanOpInterface.check_tensor = check_tensor
    ReduceOps.generic_reduce, ScanOps.generic_scan = _reduce, _scan
