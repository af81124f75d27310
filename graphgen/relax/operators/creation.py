"""Constants, new tensors, and shapes as values."""

from functools import partial
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.builder import DTYPES, NUMBERS, Arguments, FunctionBuilder, call
from tensorsmith.graphgen.relax.operators.layout import Sizes, sizes
from tensorsmith.graphgen.relax.registry import define, operator
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, Tracer, require, require_room

define("const", lambda g, value, dtype: g.constant(value, dtype))
define("prim_value", lambda g, value: value)
define("tuple", lambda g, *items: list(items))
define("shape", lambda g, value: Shape(tuple(value)))
define("tensor_to_shape", lambda g, x: Shape(tuple(x.elements.tolist())))
define("shape_to_tensor", lambda g, shape: g.constant(sizes(shape)))
define("shape_of", lambda g, x: Shape(x.shape), lambda b: call(b.tensor(ranks=range(1, 5))), 0.5)
define("size", lambda g, x: g.constant(x.array.size), lambda b: call(b.tensor()), 0.3)


def _shape(b: FunctionBuilder) -> Any:
    """A shape that is a variable, or sizes."""
    shapes = [x for x in b.variables if x.shape and not x.dtype]
    return b.choice(tuple(b.size() for _ in range(b.rng.randint(0, 3))), *shapes)


def _filled(value: int, g: Tracer, shape: Sizes, dtype: str) -> RelaxTensor:
    return g.filled(sizes(shape), value, dtype)


def _filled_like(value: int, g: Tracer, x: RelaxTensor, dtype: str | None = None) -> RelaxTensor:
    return g.filled(x.shape, value, dtype or x.dtype)


def _like_rule(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(), dtype=b.maybe(b.dtype(DTYPES)))


for value, name in enumerate(("zeros", "ones")):
    define(name, partial(_filled, value), lambda b: call(_shape(b), b.dtype(DTYPES)))
    define(f"{name}_like", partial(_filled_like, value), _like_rule)


@operator("full")
def full(g: Tracer, shape: Sizes, fill_value: RelaxTensor, dtype: str | None = None) -> RelaxTensor:
    require(fill_value.rank == 0)
    return fill_value.to(dtype).moved(lambda at: np.broadcast_to(at, sizes(shape)))


@full.rule
def _full(b: FunctionBuilder) -> Arguments:
    return call(_shape(b), b.tensor(ranks=[0]), dtype=b.maybe(b.dtype(DTYPES)))


@operator("full_like")
def full_like(
    g: Tracer, x: RelaxTensor, fill_value: RelaxTensor, dtype: str | None = None
) -> RelaxTensor:
    return full.meaning(g, x.shape, fill_value, dtype or x.dtype.name)


@full_like.rule
def _full_like(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(), b.tensor(ranks=[0]), dtype=b.maybe(b.dtype(DTYPES)))


@operator("arange")
def arange(g: Tracer, start: Any, end: Any, step: Any, dtype: str) -> RelaxTensor:
    require_room((end - start) / step)
    values = np.arange(start, end, step)
    require((values.astype(dtype) == values).all(), f"its elements are not of {dtype}")
    return g.constant(values, dtype)


@arange.rule
def _arange(b: FunctionBuilder) -> Arguments:
    low, high, step = b.choice(0, 0, 1, -3), b.size(), b.choice(1, 1, 2, 3, 0.5)
    bounds = (low, high, step) if b.chance(0.7) else (high, low, -step)
    return call(*bounds, dtype=b.dtype(NUMBERS))


@operator("eye", weight=0.5)
def eye(g: Tracer, n: int, m: int | None = None, k: int = 0, dtype: str = "float32") -> RelaxTensor:
    return g.EyeLike(g.filled((n, m or n), 0, dtype), k=k)


@eye.rule
def _eye(b: FunctionBuilder) -> Arguments:
    return call(b.size(), m=b.maybe(b.size()), k=b.maybe(-1, 1, 2), dtype=b.dtype(NUMBERS))


@operator("eye_like", weight=0.5)
def eye_like(g: Tracer, x: RelaxTensor, k: int = 0, dtype: str | None = None) -> RelaxTensor:
    return g.EyeLike(g.filled(x.shape, 0, dtype or x.dtype), k=k)


@eye_like.rule
def _eye_like(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(NUMBERS, [2]), k=b.maybe(-1, 1, 2), dtype=b.maybe(b.dtype(NUMBERS)))
