"""Element-wise operators of several operands, with broadcasting."""

from functools import partial, reduce

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import (
    DIVIDED,
    EXACT,
    ROUNDED,
    SUMMED,
    Call,
    Masks,
    Reach,
    jumps,
)
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define, operator
from tensorsmith.graphgen.onnx.dtypes import BOOL, FLOAT64, Array, DType, is_float, limits, roundoff
from tensorsmith.graphgen.onnx.operators._rules import binary
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import (
    MODERATE,
    NONZERO,
    POSITIVE,
    Custom,
    Domain,
    between,
    exactly,
)

_ADDING = SUMMED.but(reach=Reach.ELEMENTWISE)
_INEXACT = _ADDING.but(exact_on_whole_numbers=False)
_COMPARING = EXACT.but(steps=jumps(lambda a, b: (a > b) * 1 - (a < b)))

_arithmetic = partial(define, family="arithmetic")
_arithmetic("Add", binary(), lambda a, b, fp: fp.add(a, b), _ADDING, weight=3, commutative=True)
_arithmetic("Sub", binary(), lambda a, b, fp: fp.add(a, -b), _ADDING, weight=2)
_arithmetic("Mul", binary(), np.multiply, ROUNDED, weight=3, commutative=True)
define("And", binary(), np.logical_and, EXACT, weight=2, family="logic", commutative=True)
define("Or", binary(), np.logical_or, EXACT, weight=2, family="logic", commutative=True)
define("Xor", binary(), np.logical_xor, EXACT, weight=2, family="logic", commutative=True)
define("BitwiseAnd", binary(), np.bitwise_and, EXACT, family="bitwise", commutative=True)
define("BitwiseOr", binary(), np.bitwise_or, EXACT, family="bitwise", commutative=True)
define("BitwiseXor", binary(), np.bitwise_xor, EXACT, family="bitwise", commutative=True)
_comparison = partial(define, family="comparison")
_comparison("Less", binary(), np.less, _COMPARING, converse="Greater")
_comparison("LessOrEqual", binary(), np.less_equal, _COMPARING, converse="GreaterOrEqual")
_comparison("Greater", binary(), np.greater, _COMPARING, converse="Less")
_comparison("GreaterOrEqual", binary(), np.greater_equal, _COMPARING, converse="LessOrEqual")
_comparison("Equal", binary(), np.equal, _COMPARING, commutative=True)


def _variadic(site: Site) -> Shape:
    shape = site.operand(empty=True).shape
    for _ in range(site.choice((0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 8))):
        broadcasts = site.opset >= 8
        shape = site.broadcast_operand(shape) if broadcasts else site.operand(shape=shape).shape
    return shape


_of_any_number = partial(define, family="variadic", commutative=True)
_of_any_number("Max", _variadic, lambda *xs: reduce(np.maximum, xs), EXACT)
_of_any_number("Min", _variadic, lambda *xs: reduce(np.minimum, xs), EXACT)
_of_any_number("Mean", _variadic, lambda *xs, fp: fp.divided(fp.add(*xs) / len(xs)), _INEXACT)
_of_any_number("Sum", _variadic, lambda *xs, fp: fp.add(*xs), _ADDING)


def divide(a: Array, b: Array) -> Array:
    return a / b if a.dtype == FLOAT64 else (a - np.fmod(a, b)) // b


def _traps(call: Call) -> Masks:
    """Integer division by zero, and of the lowest value by -1."""
    if is_float(call.dtypes[0]):
        return None
    a, b = call.operands
    lowest = limits(call.dtypes[0])[0]
    return (b == 0) | ((a == lowest) & (b == -1) if lowest else False)


_POLE = jumps(lambda a, b: np.sign(b) + np.zeros_like(a))
_QUOTIENT = DIVIDED.but(undefined=_traps, may_trap=True, overflows=False, steps=_POLE, smooth=True)
_arithmetic("Div", binary(NONZERO), divide, _QUOTIENT, weight=2)


def _needs_fmod(dtype: DType, opset: int) -> bool:
    return is_float(dtype) and opset < 28


def modulo(a: Array, b: Array, fmod: int, call: Call, fp: Arithmetic) -> Array:
    if not fmod and _needs_fmod(call.dtypes[0], call.node.opset):  # the checker lets it pass
        raise ValueError("floats need fmod=1 before opset 28")
    y = np.fmod(a, b) if fmod else np.mod(a, b)
    # The specification's formula is a - trunc(a / b) * b.
    return fp.summed(y, lambda: 2 * np.abs(a) + np.abs(y), 2) if y.dtype == FLOAT64 else y


def _modulo_undefined(call: Call) -> Masks:
    if not is_float(call.dtypes[0]):
        return _traps(call)
    a, b = call.operands
    quotient = a / b  # once rounded, it may reach the next whole number
    near = np.abs(quotient - np.rint(quotient)) < 4 * roundoff(call.dtypes[0]) * np.abs(quotient)
    return near & (np.fmod(a, b) != 0)


_MODULO = _ADDING.but(
    undefined=_modulo_undefined,
    may_trap=True,
    overflows=False,
    steps=lambda low, high: _POLE(low, high) | jumps(lambda a, b: np.floor(a / b))(low, high),
    finite_only=True,
)


@operator("Mod", modulo, _MODULO, self_checking=False)
def _mod(site: Site) -> Shape:
    shape: Shape = binary(NONZERO)(site)
    if _needs_fmod(site.types["T"], site.opset):
        site.attribute("fmod", 1)
    else:
        site.flag("fmod")
    return shape


def power(x: Array, y: Array, fp: Arithmetic) -> Array:
    if x.dtype != FLOAT64 and y.dtype != FLOAT64 and (y >= 0).all():
        return np.power(x, y.astype(x.dtype))
    z = np.power(x.astype(FLOAT64), y.astype(FLOAT64))
    # It may be exp(y log x), or a chain of products.
    return fp.approximated(z, lambda: np.abs(z) * (np.abs(np.log(np.abs(z))) + np.abs(1.0 * y)) / 4)


def _power_steps(low: Call, high: Call) -> Masks:
    (x_low, y_low), (x_high, y_high) = low.operands, high.operands
    smooth = (y_low == y_high) & (y_low == np.floor(y_low)) & (y_low >= 0)
    return ~smooth & (x_low <= 0) & ((y_low != y_high) | ((x_high >= 0) & (x_low != x_high)))


def _power_undefined(call: Call) -> Masks:
    """An integer's root or reciprocal passes through a float that is then truncated."""
    y = call.operands[1]
    return not is_float(call.dtypes[0]) and (y < 0) | (y != np.floor(y))


_POWER = _INEXACT.but(steps=_power_steps, smooth=True, undefined=_power_undefined)


@operator("Pow", power, _POWER, weight=1.5)
def _pow(site: Site) -> Shape:
    fractional = site.chance(0.4)
    x = site.operand(domain=POSITIVE if fractional else MODERATE, empty=True)
    exponents: Domain = Custom(make=lambda rng, shape: rng.integers(0, 4, shape))
    if is_float(x.dtype) and fractional:
        exponents = site.choice((Domain(-3, 3), exactly(0.5), exactly(-1), exactly(-0.5)))
    elif is_float(x.dtype) and site.chance(0.15):  # whole, so the base may be negative
        whole = exactly(site.choice((-3, -2, -1, 4, 5, 8)))
        return site.broadcast_operand(x.shape, dtype=x.dtype, domain=whole)
    dtype = x.dtype if site.chance(0.7) or fractional else None
    return site.broadcast_operand(x.shape, dtype=dtype, domain=exponents)


def bit_shift(x: Array, y: Array, direction: str) -> Array:
    return np.left_shift(x, y) if direction == "LEFT" else np.right_shift(x, y)


def _shifts_too_far(call: Call) -> Masks:
    return call.node.opset < 28 and call.operands[1] >= 8 * call.dtypes[0].itemsize


@operator(
    "BitShift", bit_shift, EXACT.but(undefined=_shifts_too_far), weight=2, self_checking=False
)
def _bit_shift(site: Site) -> Shape:
    x = site.operand(empty=True)
    site.attribute("direction", site.choice(("LEFT", "RIGHT")))
    bits = 8 * x.dtype.itemsize
    farthest = site.choice((3, bits - 1, bits + 1 if site.opset >= 28 else 7))
    return site.broadcast_operand(x.shape, domain=between(0, farthest))


@operator("Where", np.where, EXACT, weight=2, parallel=True)
def _where(site: Site) -> Shape:
    first, *others = site.rng.sample(site.schema.inputs, 3)
    shape = site.operand(first, empty=True).shape
    for name in others:
        shape = site.broadcast_operand(shape, name, dtype=BOOL if name == "condition" else None)
    return shape
