"""Element-wise functions of one operand."""

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import DIVIDED, EXACT, Call, approximated, jumps
from tensorsmith.graphgen.onnx.definition import define
from tensorsmith.graphgen.onnx.dtypes import Array, is_integer, limits
from tensorsmith.graphgen.onnx.operators._rules import unary
from tensorsmith.graphgen.onnx.values import MODERATE, NONNEGATIVE, NONZERO, POSITIVE, Domain


def erf(x: Array) -> Array:
    from scipy import special  # a quarter of a second to import

    return np.asarray(special.erf(x))


def is_inf(x: Array, detect_negative: int, detect_positive: int) -> Array:
    return (np.isneginf(x) & bool(detect_negative)) | (np.isposinf(x) & bool(detect_positive))


def _has_no_opposite(call: Call) -> Array | bool:
    x, dtype = call.operands[0], call.dtypes[0]
    return is_integer(dtype) and limits(dtype)[0] < 0 and x == limits(dtype)[0]


def _is_past_reducing(x: Array) -> Array:
    """So large that even in float64, reducing it to one period loses every digit."""
    return np.asarray(np.isfinite(x) & (np.abs(x) > 2.0**53))


_NEGATING = EXACT.but(undefined=_has_no_opposite)
_STAIRCASE = EXACT.but(staircase=True)
_RELATIVE = approximated()
_EXPONENTIAL = _RELATIVE.but(disturb=lambda fp, y, call, run: fp.exp(call.operands[0]))
# Textbook formulas such as log(x + sqrt(x*x + 1)) are only absolutely accurate near zero.
_ABSOLUTE = approximated(lambda x, y: 1)
_GROWING = approximated(lambda x, y: np.abs(x * y) / 4 + 1)
# Over more than a radian or so, samples can miss a whole crest.
_PERIODIC = approximated(lambda x, y: 1 + np.abs(x) / 4).but(
    steps=lambda low, high: high.operands[0] - low.operands[0] > 2,
    undefined=lambda call: _is_past_reducing(call.operands[0]),
)
# 1 - x*x cancels as x nears 1, where the slope grows without bound.
_STEEP_AT_ONE = approximated(
    lambda x, y: 1 + np.where(np.abs(x) == 1, 0, np.abs(1 - x * x) ** -0.5)
)
_ROOT = DIVIDED.but(steps=jumps(lambda x: x < 0), smooth=True)
_UNIT = Domain(-1, 1)

define("Identity", unary(), lambda x: x, EXACT, weight=0.7, walk=lambda walker, node, scope, x: [x])
define("Abs", unary(), np.abs, _NEGATING)
define("Neg", unary(), np.negative, _NEGATING)
define("Not", unary(), np.logical_not, EXACT, weight=2)
define("BitwiseNot", unary(), np.invert, EXACT)
define("Sign", unary(), np.sign, _STAIRCASE)
define("Floor", unary(), np.floor, _STAIRCASE)
define("Ceil", unary(), np.ceil, _STAIRCASE)
define("Round", unary(), np.rint, _STAIRCASE)
define("IsNaN", unary(), np.isnan, EXACT)
define("IsInf", unary(detect_negative=(0, 1), detect_positive=(0, 1)), is_inf, EXACT)
define("Reciprocal", unary(NONZERO), np.reciprocal, DIVIDED.but(steps=jumps(np.sign)))
define("Sqrt", unary(NONNEGATIVE), np.sqrt, _ROOT, weight=2)
define("Exp", unary(MODERATE), np.exp, _EXPONENTIAL)
define(
    "Expm1", unary(MODERATE), np.expm1, approximated(lambda x, y: np.abs(np.maximum(x, 0) * y) / 4)
)
define("Log", unary(POSITIVE), np.log, _ABSOLUTE.but(steps=jumps(np.sign)), weight=2)
define(
    "Log1p", unary(Domain(low=-0.9)), np.log1p, _RELATIVE.but(steps=jumps(lambda x: np.sign(x + 1)))
)
define("Sin", unary(), np.sin, _PERIODIC)
define("Cos", unary(), np.cos, _PERIODIC)
define(
    "Tan",
    unary(),
    np.tan,
    approximated(lambda x, y: (1 + np.abs(x) / 4) * (1 + y * y)).but(
        steps=jumps(lambda x: np.floor(x / np.pi + 0.5))
    ),
)
_INSIDE_UNIT = jumps(lambda x: (x > 1) * 1 - (x < -1))
define("Asin", unary(_UNIT), np.arcsin, _STEEP_AT_ONE.but(steps=_INSIDE_UNIT), weight=2)
define("Acos", unary(_UNIT), np.arccos, _STEEP_AT_ONE.but(steps=_INSIDE_UNIT), weight=2)
define("Atan", unary(), np.arctan, _RELATIVE)
define("Sinh", unary(MODERATE), np.sinh, _GROWING)
define("Cosh", unary(MODERATE), np.cosh, _GROWING)
define("Tanh", unary(), np.tanh, _ABSOLUTE)
define("Asinh", unary(), np.arcsinh, _ABSOLUTE)
define("Acosh", unary(Domain(low=1)), np.arccosh, _STEEP_AT_ONE.but(steps=_INSIDE_UNIT), weight=3)
define("Atanh", unary(Domain(-0.99, 0.99)), np.arctanh, _ABSOLUTE.but(steps=_INSIDE_UNIT), weight=2)
define("Erf", unary(), erf, _ABSOLUTE)
