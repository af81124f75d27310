"""Activations as exporters spell them out, and chains of them."""

import math

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.patterns import NUMBERS, pattern
from tensorsmith.graphgen.onnx.values import MODERATE

SIMPLE = ("Relu", "Relu", "Clip", "Clip", "LeakyRelu", "Sigmoid", "Tanh", "HardSigmoid")
OTHERS = ("Elu", "Selu", "Softplus", "Softsign", "ThresholdedRelu", "HardSwish", "Celu", "PRelu")


def activation(g: Composer, x: Expression) -> Expression:
    """One of those that kernels take in as their last step."""
    if g.chance(0.12):
        return g.choice(gelu, swish, hard_swish)(g, x)
    return g.random(g.choice(*(SIMPLE if g.chance(0.8) else OTHERS)), x)


def _halved_product(g: Composer, x: Expression, gate: Expression) -> Expression:
    return g.choice(lambda: x * 0.5 * gate, lambda: x * gate * 0.5, lambda: gate * 0.5 * x)()


@pattern(weight=1.5)
def gelu(g: Composer, x: Expression) -> Expression:
    scaled = x / math.sqrt(2) if g.chance(0.85) else x * math.sqrt(0.5)
    return _halved_product(g, x, g.Erf(scaled) + 1)


@pattern(domain=MODERATE, weight=1.5)
def tanh_gelu(g: Composer, x: Expression) -> Expression:
    root = math.sqrt(2 / math.pi)
    inner = g.choice(
        lambda: (x + x**3 * 0.044715) * root, lambda: (x * 0.044715 * x + 1) * (x * root)
    )()
    gate = g.Tanh(inner) + 1
    return x * 0.5 * gate if g.chance(0.6) else _halved_product(g, x, gate)


@pattern()
def biased_gelu(g: Composer, x: Expression) -> Expression:
    biased = x + g.bias(x)
    if g.opset >= 20 and g.chance(0.5):
        return g.random("Gelu", biased)
    return g.choice(gelu, gelu, tanh_gelu)(g, biased)


@pattern()
def swish(g: Composer, x: Expression) -> Expression:
    return x * g.Sigmoid(x * g.choice(1.702, 1.0, -0.5) if g.chance(0.6) else x)


@pattern(weight=0.4)
def gated_swish(g: Composer, x: Expression) -> Expression:
    return swish(g, x) * g.operand(*x.shape)


@pattern(weight=0.4)
def hard_swish(g: Composer, x: Expression) -> Expression:
    if g.chance(0.5):
        return x * g.HardSigmoid(x, alpha=1 / 6, beta=0.5)
    return x * g.Clip(x + 3, 0, 6) / 6


@pattern(dtypes=NUMBERS, weight=1.5)
def clamps(g: Composer, x: Expression) -> Expression:
    steps = (
        lambda y: g.Relu(y),
        lambda y: g.random("Clip", y),
        lambda y: g.Max(y, g.weights()),
        lambda y: g.Min(y, g.weights()),
    )
    first, second = steps[:2] if g.chance(0.6) else (g.choice(*steps), g.choice(*steps))
    return second(first(x))


@pattern(weight=0.6)
def spelled_softmax(g: Composer, x: Expression) -> Expression:
    axes = [g.axis(x)]
    powers = g.Exp(x - g.ReduceMax(x, axes=axes))
    shares = powers / g.ReduceSum(powers, axes=axes)
    return g.Log(shares) if g.chance(0.3) else shares


@pattern()
def prepared_softmax(g: Composer, x: Expression) -> Expression:
    """Scaled, biased or masked first."""
    trailing = x.shape[g.rng.randrange(x.rank) :]
    scores = g.choice(
        lambda: x * g.choice(0.125, -2.0, 3.0),
        lambda: x / g.choice(8.0, -0.5),
        lambda: x * g.operand(*trailing[:-1], 1),
        lambda: x + g.operand(*trailing),
        lambda: g.Where(g.Greater(g.input(*trailing), -1), x, -1e4),
    )()
    return g.random(g.choice("Softmax", "Softmax", "LogSoftmax"), scores)


@pattern(weight=0.4)
def residual_dropout(g: Composer, x: Expression) -> Expression:
    return g.random("Dropout", x + g.bias(x)) + g.operand(*x.shape)
