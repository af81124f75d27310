"""Conversions between dtypes."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import EXACT, SUMMED, Call, Masks, Reach, jumps
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import (
    BOOL,
    FLOAT64,
    GENERATED,
    NARROW,
    SIGNED,
    STRING,
    UNSIGNED,
    Array,
    is_float,
    is_integer,
    limits,
    to_code,
    widen,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Custom

_NUMERALS = Custom(make=lambda rng, shape: rng.integers(0, 128, shape))


@reads("round_mode", "saturate", "to")
def cast(x: Array, like: Array | None = None, *, call: Call, fp: Arithmetic) -> Array:
    target = call.result_dtypes[0]
    if target == STRING and x.dtype.kind in "iu":
        return x.astype(str)
    if x.dtype.kind in "OUSc" or not (target in GENERATED or is_integer(target)):
        raise NotImplementedError  # strings, and the 8-bit and 4-bit floats with their saturation
    if not is_float(target):
        return widen(x.astype(target))
    x = x.astype(FLOAT64)
    return fp.disturb(x, lambda: np.where(x.astype(target) == x, 0, 2 * np.abs(x)))


def _out_of_range(call: Call) -> Masks:
    if not (is_float(call.dtypes[0]) and is_integer(call.result_dtypes[0])):
        return None
    lowest, highest = limits(call.result_dtypes[0])
    x = call.operands[0]
    # Whether -0.5 is in the range of an unsigned type depends on whether truncation comes first.
    outside = ~((x >= lowest) & (x < float(highest + 1)))
    # For 4 bits, ONNX's reference and runtimes round where the other integers truncate.
    return outside | (x != np.trunc(x)) if call.result_dtypes[0] in NARROW else outside


def _cast_steps(low: Call, high: Call) -> Masks:
    target, a, b = low.result_dtypes[0], low.operands[0], high.operands[0]
    if target == BOOL:
        return np.sign(1.0 * a) != np.sign(1.0 * b)
    if is_integer(target):
        return (np.trunc(a) != np.trunc(b)) | (a < limits(target)[0]) & (a != b)
    if target not in GENERATED and is_float(target):
        return a.astype(target) != b.astype(target)
    return None


_CAST = SUMMED.but(
    reach=Reach.ELEMENTWISE,
    undefined=_out_of_range,
    steps=_cast_steps,
    overflows=False,
    converts=True,
)


@operator("Cast", cast, _CAST.but(smooth=True), weight=5, strings=True, parallel=True)
def _cast(site: Site) -> Shape:
    x = site.operand(empty=True)
    if x.dtype == STRING:  # the graph's own strings are no numbers
        site.operands.clear()
        x = site.operand(shape=x.shape, domain=_NUMERALS)
    site.attribute("to", to_code(target := site.result_dtype()))
    # Nothing says how many digits a float is spelled with.
    site.require(STRING not in (x.dtype, target) or {x.dtype, target} & {*SIGNED, *UNSIGNED})
    if site.maybe("saturate", 0.05):
        site.attribute("saturate", 0)
    return x.shape


def _first_operand_only(call: Call, poisoned: Any) -> Masks:
    return poisoned[0]


@operator("CastLike", cast, _CAST.but(reach=_first_operand_only, structural=()))
def _cast_like(site: Site) -> Shape:
    x = site.operand(empty=True)
    site.operand(shape=[None] * site.choice((0, 1, 2)), dtype=site.result_dtype())
    return x.shape


def bit_cast(x: Array, call: Call, to: int) -> Array:
    return widen(x.astype(call.dtypes[0]).view(call.result_dtypes[0]))


def _no_single_pattern(call: Call) -> Masks:
    """A computed zero may have either sign, and few bytes are valid booleans."""
    x = call.operands[0]
    if call.result_dtypes[0] == BOOL:
        return (x != 0) & (x != 1)
    return is_float(call.dtypes[0]) and x == 0


_BITS = EXACT.but(steps=jumps(lambda x: x), undefined=_no_single_pattern)


@operator("BitCast", bit_cast, _BITS, weight=1.5, self_checking=False)
def _bit_cast(site: Site) -> Shape:
    x = site.operand(empty=True, dtype=GENERATED)
    same_width = [d for d in GENERATED if d.itemsize == x.dtype.itemsize and d != BOOL]
    # Most integers would turn into subnormal floats.
    among = [d for d in same_width if d == x.dtype or not is_float(d)]
    site.attribute("to", to_code(site.result_dtype(among)))
    return x.shape
