"""Operators that work element by element."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tensorsmith.graphgen.onnx.dtypes import BOOL, is_float
from tensorsmith.graphgen.relax.builder import (
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    SIGNED,
    Arguments,
    FunctionBuilder,
    Kinds,
    call,
)
from tensorsmith.graphgen.relax.registry import define, operator
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require

Formula = Callable[..., RelaxTensor]


def _one(kinds: Kinds, b: FunctionBuilder) -> Arguments:
    return call(b.tensor(kinds))


def _two(kinds: Kinds, b: FunctionBuilder) -> Arguments:
    x = b.tensor(kinds)
    return call(*b.rng.sample([x, b.broadcast(x)], 2))


def _as(op: str, **attributes: Any) -> Formula:
    return lambda g, *operands: g.node(op, *operands, **attributes)


def _floor_mod(g: Tracer, x: RelaxTensor, y: RelaxTensor) -> RelaxTensor:
    return x - g.Floor(x / y) * y if is_float(x.dtype) else g.Mod(x, y)


def _floor_divide(g: Tracer, x: RelaxTensor, y: RelaxTensor) -> RelaxTensor:
    if is_float(x.dtype):
        return g.Floor(x / y)
    return x / y - g.Not(g.Equal(g.Mod(x, y), g.Mod(x, y, fmod=1))).to(x.dtype)


def _selu(g: Tracer, x: RelaxTensor) -> RelaxTensor:
    negative = (g.Exp(g.Min(x, 0)) - 1) * 1.6732632423543772
    return (g.Max(x, 0) + negative) * 1.0507009873554805


def _shifted(g: Tracer, x: RelaxTensor, count: RelaxTensor, direction: str) -> RelaxTensor:
    require(count.elements.min() >= 0 and count.elements.max() < 7, "a shift is out of range")
    power = g.constant(2 ** count.elements.astype(int), x.dtype)
    return x * power if direction == "left" else _floor_divide(g, x, power)


def _shift_rule(b: FunctionBuilder) -> Arguments:
    x = b.tensor(INTEGERS)
    return call(x, b.new(x.dtype, x.shape[-1:], lambda shape: b.data.integers(0, 4, shape)))


UNARY: dict[Kinds, dict[str, Formula]] = {
    FLOATS: {
        **{name: _as(name.title()) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
        **{name: _as(name.title()) for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
        **{name: _as(name.title()) for name in ("exp", "log", "sqrt", "erf", "sigmoid")},
        **{name: _as(name.title()) for name in ("ceil", "floor", "round")},
        "rsqrt": lambda g, x: g.Reciprocal(g.Sqrt(x)),
        "trunc": lambda g, x: g.Where(g.Less(x, 0), g.Ceil(x), g.Floor(x)),
        "isnan": _as("IsNaN"),
        "isinf": _as("IsInf"),
        "isfinite": lambda g, x: g.Not(g.Or(g.IsNaN(x), g.IsInf(x))),
        "nn.gelu": _as("Gelu"),
        "nn.gelu_tanh": _as("Gelu", approximate="tanh"),
        "nn.silu": lambda g, x: x * g.Sigmoid(x),
        "nn.selu": _selu,
    },
    (*FLOATS, *SIGNED): {
        "abs": _as("Abs"),
        "negative": _as("Neg"),
        "sign": _as("Sign"),
        "nn.relu": _as("Relu"),
    },
    NUMBERS: {"square": lambda g, x: x * x, "nn.relu6": lambda g, x: g.Clip(x, 0, 6)},
    INTEGERS: {"bitwise_not": _as("BitwiseNot")},
    ("bool",): {"logical_not": _as("Not")},
}
BINARY: dict[Kinds, dict[str, Formula]] = {
    NUMBERS: {
        "add": _as("Add"),
        "subtract": _as("Sub"),
        "multiply": _as("Mul"),
        "divide": _as("Div"),
        "floor_divide": _floor_divide,
        "mod": _as("Mod", fmod=1),
        "floor_mod": _floor_mod,
        "maximum": _as("Max"),
        "minimum": _as("Min"),
        "equal": _as("Equal"),
        "not_equal": lambda g, x, y: g.Not(g.Equal(x, y)),
        "less": _as("Less"),
        "less_equal": _as("LessOrEqual"),
        "greater": _as("Greater"),
        "greater_equal": _as("GreaterOrEqual"),
    },
    FLOATS: {"power": _as("Pow"), "log_add_exp": lambda g, x, y: g.Log(g.Exp(x) + g.Exp(y))},
    INTEGERS: {f"bitwise_{name}": _as(f"Bitwise{name.title()}") for name in ("and", "or", "xor")},
    ("bool",): {f"logical_{name}": _as(name.title()) for name in ("and", "or", "xor")},
}
COMMON = ("add", "subtract", "multiply", "nn.relu")

for table, rule in ((UNARY, _one), (BINARY, _two)):
    for kinds, formulas in table.items():
        for name, formula in formulas.items():
            define(name, formula, partial(rule, kinds), 3 if name in COMMON else 0.4)
for direction in ("left", "right"):
    define(f"{direction}_shift", partial(_shifted, direction=direction), _shift_rule, 0.4)


@operator("astype", weight=2)
def astype(g: Tracer, x: RelaxTensor, dtype: str) -> RelaxTensor:
    return x.to(dtype)


@astype.rule
def _astype(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(), b.dtype(DTYPES))


@operator("where")
def where(g: Tracer, condition: RelaxTensor, x1: RelaxTensor, x2: RelaxTensor) -> RelaxTensor:
    require(condition.dtype == BOOL)
    return g.Where(condition, x1, x2)


@where.rule
def _where(b: FunctionBuilder) -> Arguments:
    x = b.tensor()
    return call(b.broadcast(x, "bool"), *b.rng.sample([x, b.broadcast(x)], 2))


@operator("ewise_fma", weight=0.1)
def ewise_fma(g: Tracer, x1: RelaxTensor, x2: RelaxTensor, x3: RelaxTensor) -> RelaxTensor:
    require(x1.shape == x2.shape == x3.shape)
    return x1 * x2 + x3


@ewise_fma.rule
def _ewise_fma(b: FunctionBuilder) -> Arguments:
    x = b.tensor(NUMBERS)
    return call(x, b.like(x.dtype, x.shape), b.like(x.dtype, x.shape))


@operator("clip")
def clip(g: Tracer, x: RelaxTensor, min: Any, max: Any) -> RelaxTensor:
    return g.Clip(x, *(y.to(x.dtype) if isinstance(y, RelaxTensor) else y for y in (min, max)))


@clip.rule
def _clip(b: FunctionBuilder) -> Arguments:
    x = b.tensor(NUMBERS)
    low = b.choice(0, 1, *([] if "uint" in x.dtype else [-1]), *([-0.5] * ("float" in x.dtype)))
    return call(x, low, low + b.choice(0, 1, 3))


@operator("nn.leakyrelu", weight=0.5)
def leakyrelu(g: Tracer, data: RelaxTensor, alpha: float = 0.01) -> RelaxTensor:
    return g.Where(g.Less(data, 0), data * alpha, data)


@leakyrelu.rule
def _leakyrelu(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(FLOATS), alpha=b.choice(0.25, 2.0, -0.5))


@operator("nn.softplus", weight=0.5)
def softplus(
    g: Tracer, data: RelaxTensor, beta: float = 1.0, threshold: float = 20.0
) -> RelaxTensor:
    scaled = data * beta
    return g.Where(g.Greater(scaled, threshold), data, g.Log(g.Exp(scaled) + 1) / beta)


@softplus.rule
def _softplus(b: FunctionBuilder) -> Arguments:
    return call(b.tensor(FLOATS), beta=b.maybe(0.5, 2.0), threshold=b.maybe(1.0, 5.0))


@operator("nn.prelu", weight=0.5)
def prelu(g: Tracer, data: RelaxTensor, alpha: RelaxTensor, axis: int = 1) -> RelaxTensor:
    require(alpha.shape == (data.shape[axis],))
    return g.PRelu(data, g.Reshape(alpha, [-1] + [1] * (data.rank - 1 - axis % data.rank)))


@prelu.rule
def _prelu(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := b.tensor(FLOATS, range(1, 5)))
    return call(x, b.like(x.dtype, [x.shape[axis]]), axis=axis)
