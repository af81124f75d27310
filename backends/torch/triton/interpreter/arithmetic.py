"""Arithmetic as a GPU does it, where the interpreter's differs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle, _get_np_dtype

from .errors import Uninterpretable


def numbers(handle: Any) -> np.ndarray:
    """Its values. The interpreter keeps bfloat16 as bits, and would compute on those."""
    dtype = handle.dtype.scalar
    if dtype.is_fp8():
        raise Uninterpretable("float8 is not interpreted")
    data: np.ndarray = handle.data
    return (data.astype(np.uint32) << 16).view(np.float32) if dtype.is_bf16() else data


def stored(values: np.ndarray, dtype: Any) -> np.ndarray:
    """The inverse of `numbers`, which rounds to nearest."""
    if dtype.is_fp8():
        raise Uninterpretable("float8 is not interpreted")
    if not dtype.is_bf16():
        return values.astype(_get_np_dtype(dtype), copy=False)
    return torch.from_numpy(values.astype(np.float32)).bfloat16().view(torch.uint16).numpy()


def _binary(_: Any, left: Any, right: Any, operator: Callable[..., np.ndarray]) -> Any:
    if left.data.dtype == bool and operator in (np.add, np.subtract):  # one bit wraps round
        operator = np.bitwise_xor
    values = operator(numbers(left), numbers(right))
    dtype = tl.int1 if values.dtype == bool else left.dtype.scalar
    return TensorHandle(stored(values, dtype), dtype)


def _cast(_: Any, source: Any, target: Any, rounding: object = None) -> Any:
    return TensorHandle(stored(numbers(source), target.scalar), target.scalar)


def _fma(_: Any, x: Any, y: Any, z: Any) -> Any:
    values = numbers(x).astype(np.float64) * numbers(y) + numbers(z)
    return TensorHandle(stored(values, z.dtype.scalar), z.dtype.scalar)


def _dot(_: Any, a: Any, b: Any, total: Any, *precision: object) -> Any:
    values = np.matmul(numbers(a), numbers(b), dtype=total.data.dtype) + total.data
    return TensorHandle(values, total.dtype.scalar)


def _bfloat16(_: Any, value: float) -> Any:
    return TensorHandle(stored(np.array([value]), tl.bfloat16), tl.bfloat16)


def install() -> None:
    builder = InterpreterBuilder
    builder.binary_op, builder.create_fma, builder.create_dot = _binary, _fma, _dot
    builder.cast_impl = builder.create_fp_to_fp = _cast
    builder.get_bf16 = _bfloat16
    builder.create_minnumf = lambda self, a, b: self.binary_op(a, b, np.fmin)
    builder.create_maxnumf = lambda self, a, b: self.binary_op(a, b, np.fmax)
