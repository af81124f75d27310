"""Operators that read a shape, or make a tensor from one."""

from math import ceil
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import MOVED, SUMMED, Call, Reach
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, INT64, Array, is_float, to_code, widen
from tensorsmith.graphgen.onnx.operators._rules import listed
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import exactly

_SHAPE_ONLY = MOVED.but(reach=Reach.NOWHERE)


def shape_of(x: Array, start: int = 0, end: int | None = None) -> Array:
    return np.array(x.shape[start:end], INT64)


@operator("Shape", shape_of, _SHAPE_ONLY, self_checking=True, measures=True)
def _shape(site: Site) -> Shape:
    x = site.operand(empty=True)
    start = site.option("start", 0, 0, 1, -1, -2, -9)
    end = site.option("end", 1, 2, 3, -1, 9)
    return [len(x.shape[start:end])]


@operator(
    "Size", lambda x: np.int64(x.size), _SHAPE_ONLY, weight=0.6, self_checking=True, measures=True
)
def _size(site: Site) -> Shape:
    site.operand(empty=True)
    return []


def eye_like(x: Array, k: int, call: Call, dtype: int = 0) -> Array:
    rows, columns = x.shape
    return widen(np.eye(rows, columns, k).astype(call.result_dtypes[0]))


@operator("EyeLike", eye_like, _SHAPE_ONLY)
def _eye_like(site: Site) -> Shape:
    x = site.operand(rank=[2])
    if site.chance(0.6):
        site.attribute("dtype", to_code(site.result_dtype()))
    else:
        site.result_dtype([x.dtype])
    site.option("k", -2, -1, 1, 2, -70, 70)
    return x.shape


def constant_of_shape(shape: Array, value: Array | None = None) -> Array:
    return np.full(listed(shape), 0.0 if value is None else widen(value).reshape(()))


@operator(
    "ConstantOfShape", constant_of_shape, MOVED.but(structural=(0,)), takes_shape=True, expands=True
)
def _constant_of_shape(site: Site) -> Shape:
    shape = site.context.familiar_shape() or [site.size() for _ in range(site.choice((0, 1, 2, 3)))]
    site.integers("input", shape)
    dtype = site.result_dtype()
    if dtype != np.float32 or site.chance(0.8):
        fill = site.choice((0, 1, 1, 2, -1, 0.5, -2.5) if is_float(dtype) else (0, 1, 1, 2, 7))
        site.attribute("value", np.array([fill]).astype(dtype))
    return shape


def range_(start: Array, limit: Array, delta: Array, fp: Arithmetic, stash_type: int = 1) -> Any:
    first, step = start.item(), delta.item()
    if start.dtype != FLOAT64:
        return np.array(range(first, limit.item(), step), start.dtype)
    steps = np.arange(max(ceil((limit.item() - first) / step), 0)) * step
    return fp.summed(first + steps, lambda: abs(first) + np.abs(steps), len(steps))


@operator("Range", range_, SUMMED.but(structural=(0, 1, 2)))
def _range(site: Site) -> Shape:
    dtype = site.result_dtype()
    count = 0 if site.chance(0.04) else site.size()
    start, delta = site.choice((0, 0, 1, -3, 5)), site.choice((1, 1, 2, 3, -1, -2))
    limit = start + count * delta - site.choice((0, delta - (1 if delta > 0 else -1)))
    if is_float(dtype):
        scale = site.choice((1, 0.5, 0.25))  # so that no rounding decides the length
        limit = start + site.fixed(count) * delta
        site.require(abs(limit) < 250)
        for name, value in zip(site.schema.inputs, (start, limit, delta), strict=True):
            site.setting(name, [], exactly(value * scale))
    else:
        for name, value in zip(site.schema.inputs, (start, limit, delta), strict=True):
            site.integers(name, value)
    return [count]
