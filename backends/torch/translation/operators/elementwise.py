"""Element-wise operators, activations and casts."""

from __future__ import annotations

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import helper, kernel, rule, templates
from tensorsmith.backends.torch.translation.values import (
    Untranslatable,
    dtype_name,
    elements,
    literal,
    shortest,
)

SAME_NAME = (
    *("Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Ceil", "Cos"),
    *("Cosh", "Exp", "Floor", "IsNaN", "Log", "Reciprocal", "Relu", "Round", "Sigmoid"),
    *("Sign", "Sin", "Sinh", "Sqrt", "Tan", "Tanh"),
)
rule(*SAME_NAME)(lambda node: f"torch.{node.op_type.lower()}({node[0]})")
templates(
    And="{0} & {1}",
    BitwiseAnd="{0} & {1}",
    BitwiseNot="~{0}",
    BitwiseOr="{0} | {1}",
    BitwiseXor="{0} ^ {1}",
    Celu="F.celu({0}, {alpha})",
    Elu="F.elu({0}, {alpha})",
    Gelu="F.gelu({0}, approximate={approximate})",
    HardSwish="F.hardswish({0})",
    LeakyRelu="F.leaky_relu({0}, {alpha})",
    Mish="F.mish({0})",
    Neg="-{0}",
    Not="~{0}",
    Or="{0} | {1}",
    PRelu="torch.where({0} < 0, {0} * {1}, {0})",
    Softplus="F.softplus({0}, threshold=40)",  # the usual 20 is too coarse for float64
    Xor="{0} ^ {1}",
)
templates(
    HardSigmoid="torch.clamp({alpha} * {0} + {beta}, 0, 1)",
    Selu="{gamma} * F.elu({0}, {alpha})",
    Softsign="F.softsign({0})",
    SwiGLU="{0} * torch.sigmoid({alpha} * {0}) * {1}",
    Swish="{0} * torch.sigmoid({alpha} * {0})",
    ThresholdedRelu="torch.where({0} > {alpha}, {0}, 0)",
    widened=True,
)


@rule("Identity")
def identity(node: OnnxNode) -> str:
    is_tensor = node[0].known_dtype is not None
    return f"{node[0]}.clone()" if is_tensor else str(node[0])


INFIX = {"Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "Equal": "=="}
INFIX |= {"Greater": ">", "GreaterOrEqual": ">=", "Less": "<", "LessOrEqual": "<="}


@rule(*INFIX)
def infix(node: OnnxNode) -> str:
    if node.op_type == "Div" and not node[0].is_float:
        return f'torch.div({node[0]}, {node[1]}, rounding_mode="trunc")'
    right = _number(node, 1, usual=True)
    # `2 / x` would multiply by a reciprocal, and so round twice.
    left = None if right or node.op_type == "Div" else _number(node, 0)
    return f"{left or node[0]} {INFIX[node.op_type]} {right or node[1]}"


def _number(node: OnnxNode, index: int, usual: bool = False) -> str | None:
    """The operand as a literal, if it is to be one.

    People write `x * 0.5`, and inductor's patterns match only that, so that much is `usual`.
    """
    value, always = node.optional(index), "literals" in node.spelling
    if value is None or value.array is None or value.dtype in ("bool", "uint64"):
        return None
    ranks = [len(other.shape or ()) for other in node.operands if other is not value]
    adds_no_axis = value.array.size == 1 and value.array.ndim <= max(ranks, default=0)
    is_usual = usual and value.shape == () and "tensors" not in node.spelling
    if not (is_usual or (always and adds_no_axis)):
        return None
    number = elements(value.array)[0]
    return literal(shortest(number) if value.dtype == "float32" else number)


@rule("Where")
def where(node: OnnxNode) -> str:
    otherwise = _number(node, 2) if node[1].shape else None  # or else torch picks another dtype
    return f"torch.where({node[0]}, {node[1]}, {otherwise or node[2]})"


@rule("Mod")
def modulo(node: OnnxNode) -> str:
    return f"torch.{'fmod' if node.attributes['fmod'] else 'remainder'}({node[0]}, {node[1]})"


@rule("BitShift")
def shift(node: OnnxNode) -> str:
    return f"{node[0]} {'<<' if node.attributes['direction'] == 'LEFT' else '>>'} {node[1]}"


@rule("Pow")
def power(node: OnnxNode) -> str:
    base, exponent = node[0], node[1]
    if base.dtype == exponent.dtype:
        return f"torch.pow({base}, {(base.is_float and _number(node, 1)) or exponent})"
    common = "double" if base.is_float or exponent.is_float else "long"
    return f"torch.pow({base}.{common}(), {exponent}.{common}()).to(torch.{base.dtype})"


@rule("Erf")
def erf(node: OnnxNode) -> str:
    x = node[0]
    return f"torch.erf({x})" if x.is_float else f"torch.erf({x}.double()).to(torch.{x.dtype})"


@rule("Max", "Min")
def extreme_operand(node: OnnxNode) -> str:
    function = "torch.maximum" if node.op_type == "Max" else "torch.minimum"
    code, *others = map(str, node.operands)
    for other in others:
        code = f"{function}({code}, {other})"
    return code if others else f"{code}.clone()"


@rule("Sum", "Mean", widened=True)
def sum_of_operands(node: OnnxNode) -> str:
    count = len(node.operands)
    total = " + ".join(map(str, node.operands)) if count > 1 else f"{node[0]}.clone()"
    return total if node.op_type == "Sum" else f"({total}) / {count}"


@rule("Clip")
def clip(node: OnnxNode) -> str:
    if len(node.operands) == 1:
        return f"{node[0]}.clone()"
    numbers = [_number(node, 1), _number(node, 2)]
    are_all_numbers = sum(map(bool, numbers)) == len(node.operands) - 1
    low, high = numbers if are_all_numbers else (node.optional(1), node.optional(2))
    return f"torch.clamp({node[0]}, {low}, {high})"


@rule("IsInf")
def is_infinite(node: OnnxNode) -> str:
    signs = bool(node.attributes["detect_negative"]), bool(node.attributes["detect_positive"])
    return {
        (True, True): "torch.isinf({0})",
        (True, False): "torch.isneginf({0})",
        (False, True): "torch.isposinf({0})",
        (False, False): "torch.zeros_like({0}, dtype=torch.bool)",
    }[signs].format(node[0])


@kernel("Shrink", widened=True)
def shrink(x: Tensor, *, lambd: float = 0.5, bias: float = 0.0) -> Tensor:
    y = x if x.is_floating_point() else x.double()
    return torch.where(y < -lambd, y + bias, torch.where(y > lambd, y - bias, 0)).to(x.dtype)


@kernel("Dropout", ignores=["seed"])
def dropout(x: Tensor, ratio: Tensor | None = None, training: bool = False) -> tuple[Tensor, ...]:
    if training and (ratio is None or ratio != 0):
        raise NotImplementedError("random dropout is not supported")
    return x.clone(), torch.ones_like(x, dtype=torch.bool)


@rule("Cast", "CastLike")
def cast(node: OnnxNode) -> str:
    dtype = node[1].dtype if node.op_type == "CastLike" else dtype_name(node.attributes["to"])
    if not dtype.startswith("float8"):
        return f"{node[0]}.to(torch.{dtype})"
    if not node.attributes["saturate"] or node[0].dtype == "float64":
        raise Untranslatable("this cast to float8 is not supported")
    return f"saturated({node[0]}.float(), torch.{dtype})"


@helper
def saturated(x: Tensor, dtype: torch.dtype) -> Tensor:
    limits = torch.finfo(dtype) if dtype.is_floating_point else torch.iinfo(dtype)
    return x.clamp(limits.min, limits.max).to(dtype)


@rule("BitCast")
def bit_cast(node: OnnxNode) -> str:
    return f"{node[0]}.view(torch.{dtype_name(node.attributes['to'])})"
