"""Activation functions."""

from functools import partial
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import (
    COMPOSITE,
    EXACT,
    ROUNDED,
    Call,
    Masks,
    Reach,
    approximated,
    jumps,
)
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define, operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, is_float
from tensorsmith.graphgen.onnx.operators._rules import unary
from tensorsmith.graphgen.onnx.operators.unary import erf
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import between, exactly

_SLOPES = (0.1, 0.2, 0.5, 1.0, 1.5, 2.0, -0.5, 0.0)
_POSITIVE = (0.25, 0.5, 1.0, 1.7, 2.0)
_SATURATING = approximated(lambda x, y: 1)
# x times a saturating gate.
_GATED = approximated(lambda x, y: np.abs(x)).but(finite_only=True)
_FORMULA = COMPOSITE.but(reach=Reach.ELEMENTWISE, finite_only=False)


def leaky_relu(x: Array, alpha: Any) -> Array:
    return np.where(x < 0, alpha * x, x)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


def softplus_by_definition(x: Array, fp: Arithmetic) -> Array:
    """ONNX defines it as log(exp(x) + 1), which overflows on the way."""
    y = fp.approximated(softplus(x), lambda: 1 + np.abs(x) / 4)
    return fp.disturb(y, lambda: 0, lambda: np.exp(x))


def hard_sigmoid(x: Array, alpha: float, beta: float, fp: Arithmetic) -> Array:
    return np.clip(fp.add(alpha * x, np.asarray(beta)), 0, 1)


def hard_swish(x: Array, fp: Arithmetic) -> Array:
    return fp.rounded(x * hard_sigmoid(x, 1 / 6, 0.5, fp))


def _exponential_unit(x: Array, scale: float, rate: float, fp: Arithmetic) -> Array:
    falling = fp.approximated(scale * np.expm1(np.minimum(x, 0) / rate), lambda: abs(scale))
    return np.where(x > 0, x, falling)


def elu(x: Array, alpha: float, fp: Arithmetic) -> Array:
    return _exponential_unit(x, alpha, 1, fp)


def selu(x: Array, alpha: float, gamma: float, fp: Arithmetic) -> Array:
    return fp.rounded(gamma * _exponential_unit(x, alpha, 1, fp))


def celu(x: Array, alpha: float, fp: Arithmetic) -> Array:
    if alpha <= 0:
        raise NotImplementedError
    return _exponential_unit(x, alpha, alpha, fp)


def gelu(x: Array, approximate: str) -> Array:
    if approximate == "tanh":
        return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    return 0.5 * x * (1 + erf(x / np.sqrt(2)))


def swiglu(a: Array, b: Array, alpha: float, fp: Arithmetic) -> Array:
    return fp.rounded(fp.approximated(a * sigmoid(alpha * a), lambda: np.abs(a)) * b)


_with_slope = partial(define, signed_factors=True)
define("Relu", unary(), lambda x: np.maximum(x, 0), EXACT, weight=1.5)
_with_slope("LeakyRelu", unary(alpha=_SLOPES), leaky_relu, ROUNDED)
define("Sigmoid", unary(), sigmoid, _SATURATING)
define("Softplus", unary(), softplus_by_definition, _FORMULA)
define("Softsign", unary(), lambda x: x / (1 + np.abs(x)), approximated())
_with_slope(
    "HardSigmoid", unary(alpha=_SLOPES, beta=(0.0, 0.3, 0.6, -0.5, 1.5)), hard_sigmoid, _FORMULA
)
define("HardSwish", unary(), hard_swish, _FORMULA.but(single=True))
_with_slope("Elu", unary(alpha=_SLOPES), elu, _FORMULA)
define("Selu", unary(alpha=_SLOPES, gamma=_SLOPES), selu, _FORMULA)
define("Celu", unary(alpha=_POSITIVE), celu, _FORMULA)
define("Gelu", unary(approximate=("none", "tanh")), gelu, _GATED.but(single=True))
define("Mish", unary(), lambda x: x * np.tanh(softplus(x)), _GATED)
define("Swish", unary(alpha=_SLOPES), lambda x, alpha: x * sigmoid(alpha * x), _GATED)


@operator("SwiGLU", swiglu, _FORMULA.but(finite_only=True))
def _swiglu(site: Site) -> Shape:
    x = site.operand()
    site.operand(shape=x.shape)
    site.option("alpha", *_POSITIVE)
    return x.shape


@operator("PRelu", leaky_relu, ROUNDED, self_checking=False)
def _prelu(site: Site) -> Shape:
    return site.broadcast_operand(site.operand(empty=True).shape, grows=False)


def _threshold_steps(name: str) -> Any:
    def steps(low: Call, high: Call) -> Masks:
        limit = low.node.get(name)
        below = -limit if low.node.op == "Shrink" else -np.inf
        return jumps(lambda x: (x > limit) * 1 - (x < below))(low, high)

    return steps


def _on_a_rounded_threshold(name: str) -> Any:
    """A threshold is a float32. A compiler may round it to the operand's dtype first."""

    def undefined(call: Call) -> Masks:
        limit = call.node.get(name)
        rounded = float(np.array(limit).astype(call.dtypes[0]))
        return is_float(call.dtypes[0]) and rounded != limit and np.abs(call.operands[0]) == rounded

    return undefined


define(
    "ThresholdedRelu",
    unary(alpha=(0.0, 0.25, 0.5, 2.0, -1.0)),
    lambda x, alpha: np.where(x <= alpha, 0, x),
    EXACT.but(steps=_threshold_steps("alpha"), undefined=_on_a_rounded_threshold("alpha")),
)


def shrink(x: Array, bias: float, lambd: float, fp: Arithmetic) -> Array:
    x = x.astype(FLOAT64)
    moved = fp.add(x, np.where(x < -lambd, bias, -bias))
    return np.where(np.abs(x) <= lambd, 0, moved) if lambd >= 0 else moved


define(
    "Shrink",
    unary(bias=(0.5, 1.0, 2.0, -1.0), lambd=(0.0, 1.0, 1.5)),
    shrink,
    _FORMULA.but(steps=_threshold_steps("lambd"), undefined=_on_a_rounded_threshold("lambd")),
)


def clip(x: Array, min: Any = None, max: Any = None) -> Array:
    if min is not None:
        x = np.maximum(x, np.reshape(min, ()))
    return x if max is None else np.minimum(x, np.reshape(max, ()))


def _beyond_a_default_bound(call: Call) -> Masks:
    """The text makes a missing bound the largest finite value; ONNX's reference has none."""
    x = call.operands[0]
    low, high = (call.node.attributes.get(n, call.operand(k)) for k, n in ((1, "min"), (2, "max")))
    return (x == -np.inf) & (low is None) | (x == np.inf) & (high is None)


_CLIPPED = EXACT.but(undefined=_beyond_a_default_bound)


@operator("Clip", clip, _CLIPPED, weight=1.5, self_checking=False)
def _clip(site: Site) -> Shape:
    x = site.operand(empty=True)
    if site.maybe("min", 0.8):
        site.setting("min", [], exactly(0) if site.chance(0.3) else between(-3, 1))
    if site.maybe("max", 0.8):
        site.setting("max", [], exactly(6) if site.chance(0.3) else between(0, 4))
    return x.shape


def dropout(x: Array, ratio: Any = None, training_mode: Any = None, seed: int = 0) -> Any:
    return x, np.ones(x.shape, bool)


def _drops_at_random(call: Call) -> Masks:
    ratio, training = call.operand(1), call.operand(2)
    if call.node.opset < 12:  # before it, the mask of a model that does not train is not specified
        return None, True
    return bool(training is not None and training and (ratio is None or ratio != 0))


@operator(
    "Dropout", dropout, EXACT.but(undefined=_drops_at_random), weight=0.7, self_checking=False
)
def _dropout(site: Site) -> tuple[Shape, ...]:
    x = site.operand(empty=True)
    site.option("seed", 1, 7)
    training = site.schema.has("training_mode") and site.chance(0.15)
    if training or site.maybe("ratio"):
        site.setting("ratio", [], exactly(0) if training else between(0, 0.75))
    if training or site.maybe("training_mode"):
        site.setting("training_mode", [], exactly(training))
    return (x.shape, x.shape) if site.opset >= 12 and site.chance(0.25) else (x.shape,)
