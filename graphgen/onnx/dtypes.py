"""Element types, and the wide form in which kernels compute."""

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from onnx import helper

Array = np.ndarray[Any, np.dtype[Any]]
DType = np.dtype[Any]

FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = FLOATS = tuple(
    np.dtype(kind) for kind in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
)
INT8, INT16, INT32, INT64 = SIGNED = tuple(np.dtype(f"int{bits}") for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = UNSIGNED = tuple(np.dtype(f"u{kind}") for kind in SIGNED)
BOOL, STRING = np.dtype(bool), np.dtype(object)
GENERATED = (*FLOATS, *SIGNED, *UNSIGNED, BOOL)
INT4, UINT4 = np.dtype(ml_dtypes.int4), np.dtype(ml_dtypes.uint4)
NARROW_FLOATS = tuple(
    np.dtype(getattr(ml_dtypes, f"float{kind}"))
    for kind in ("8_e4m3fn", "8_e4m3fnuz", "8_e5m2", "8_e5m2fnuz", "4_e2m1fn")
)
NARROW = (INT4, UINT4, *NARROW_FLOATS)  # also generated, but only stored, moved and converted
ALL_DTYPES = (*GENERATED, *NARROW)
WITH_STRINGS = (*ALL_DTYPES, STRING)  # only some graphs hold strings


@cache
def name_of(dtype: DType) -> str:
    return "string" if dtype == STRING else dtype.name  # numpy rebuilds that on every access


def named(name: str) -> DType:
    return STRING if name == "string" else np.dtype(name)


@cache
def is_float(dtype: DType) -> bool:
    return "float" in dtype.name


def is_storage_only(dtype: DType) -> bool:
    """The floats of 8 bits or fewer. Nothing computes in them, so their values are exact."""
    return is_float(dtype) and dtype.itemsize == 1


@cache
def is_integer(dtype: DType) -> bool:
    return "int" in dtype.name


@cache
def limits(dtype: DType) -> tuple[float, float]:
    """The lowest and highest finite values."""
    if is_float(dtype):
        return float(ml_dtypes.finfo(dtype).min), float(ml_dtypes.finfo(dtype).max)
    if is_integer(dtype):
        return int(ml_dtypes.iinfo(dtype).min), int(ml_dtypes.iinfo(dtype).max)
    return 0, 1


@cache
def roundoff(dtype: DType) -> float:
    """The largest relative error of one correct rounding: half an ulp."""
    return float(ml_dtypes.finfo(dtype).eps) / 2


@cache
def smallest_normal(dtype: DType) -> float:
    return float(ml_dtypes.finfo(dtype).smallest_normal)


@cache
def to_code(dtype: DType) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


@cache
def from_code(code: int) -> DType:
    return np.dtype(helper.tensor_dtype_to_np_dtype(code))


@cache
def _wide_dtype(dtype: DType) -> DType:
    if is_float(dtype):
        return FLOAT64
    return INT8 if is_integer(dtype) and dtype.kind not in "iu" else dtype


def widen(array: Array) -> Array:
    """Floats as float64, and integers narrower than a byte as int8."""
    return array.astype(_wide_dtype(array.dtype), copy=False)


def narrow(array: Array, dtype: DType) -> Array:
    """A kernel's result in its own dtype."""
    return array.astype(STRING if dtype.kind in "US" else dtype, copy=False)
