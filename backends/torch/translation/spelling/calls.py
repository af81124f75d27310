"""Methods, functions and in-place operations; factories for constants; indexing."""

from __future__ import annotations

import ast
from collections import Counter
from typing import NamedTuple

import numpy as np

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.operators.layout import take_slice
from tensorsmith.backends.torch.translation.rules import helper
from tensorsmith.backends.torch.translation.spelling.forward import Forward, expression
from tensorsmith.backends.torch.translation.values import Variable, elements, literal

OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.USub: "neg"},
    **{ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor"},
    **{ast.Invert: "bitwise_not", ast.MatMult: "matmul"},
    **{ast.Eq: "eq", ast.Gt: "gt", ast.GtE: "ge", ast.Lt: "lt", ast.LtE: "le"},
}
# Each of these is a function, a method and an in-place method, and gives a new tensor.
IN_PLACE = {
    *("abs", "acos", "acosh", "asin", "asinh", "atan", "atanh", "ceil", "clamp", "cos", "cosh"),
    *("erf", "exp", "floor", "fmod", "log", "pow", "reciprocal", "relu", "remainder", "round"),
    *("sigmoid", "sign", "sin", "sinh", "sqrt", "tan", "tanh", "tril", "triu"),
    *("add", "sub", "mul", "div", "neg", "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"),
}
NEW_TENSOR = {*IN_PLACE, "matmul", "amax", "amin", "mean", "sum", "maximum", "minimum", "clone"}
BOTH_WAYS = {*NEW_TENSOR, *OPERATORS.values(), "argmax", "argmin", "isnan", "permute", "reshape"}


class TensorCall(NamedTuple):
    """An operation on a tensor, however it was written."""

    name: str
    receiver: Variable
    arguments: list[str]


def _call(forward: Forward, code: ast.expr) -> TensorCall | None:
    rest: list[ast.expr | ast.keyword]
    match code:
        case ast.BinOp(first, op, other) | ast.Compare(first, [op], [other]):
            name, rest = OPERATORS.get(type(op)), [other]
        case ast.UnaryOp(unary, first):
            name, rest = OPERATORS.get(type(unary)), []
        case ast.Call(ast.Attribute(ast.Name("torch"), name), [first, *others], keywords):
            rest = [*others, *keywords]
        case ast.Call(ast.Attribute(first, name), others, keywords):
            rest = [*others, *keywords]
        case _:
            return None
    receiver = forward.tensor(first)
    if receiver is None or name not in BOTH_WAYS:
        return None
    return TensorCall(name, receiver, list(map(ast.unparse, rest)))


def methods(forward: Forward) -> None:
    for _, statement in forward.computations():
        if call := _call(forward, statement.value):
            statement.value = expression(
                f"{call.receiver.name}.{call.name}({', '.join(call.arguments)})"
            )


def functions(forward: Forward) -> None:
    for _, statement in forward.computations():
        if call := _call(forward, statement.value):
            arguments = ", ".join([call.receiver.name, *call.arguments])
            statement.value = expression(f"torch.{call.name}({arguments})")


def in_place(forward: Forward) -> None:
    """An operand that is new and has no other reader is overwritten. Any other is copied first."""
    mentions = Counter(n.id for n in ast.walk(forward.function) if isinstance(n, ast.Name))
    owned = set()
    for result, statement in forward.computations():
        if not (call := _call(forward, statement.value)):
            continue
        operand, shape = call.receiver, result.shape
        fits = not call.arguments or (shape == operand.shape and None not in (shape or [None]))
        if call.name in IN_PLACE and fits and result.dtype == operand.dtype:
            target = operand.name if operand.name in owned else f"{operand.name}.clone()"
            statement.value = expression(f"{target}.{call.name}_({', '.join(call.arguments)})")
        if call.name in NEW_TENSOR and mentions[result.name] == 2:
            owned.add(result.name)


def constants_from_factories(forward: Forward) -> None:
    """Inductor reasons about `arange` and `full`, and takes a literal tensor for mere data."""
    for value, statement in forward.definitions():
        array, kind = value.array, f"dtype=torch.{value.dtype}"
        if array is None or not array.size:
            continue
        first, *rest = elements(array)
        shape = list(array.shape)
        if array.tobytes() == np.full_like(array, array.flat[0]).tobytes():
            statement.value = expression(f"torch.full({shape}, {literal(first)}, {kind})")
        elif array.dtype.kind in "iu" and max(map(abs, [first, *rest])) < 2**31:
            step = int(rest[0] - first)
            if step and rest == [first + step * count for count in range(1, array.size)]:
                numbers = f"torch.arange({first}, {first + step * array.size}, {step})"
                statement.value = expression(f"{numbers}.to(torch.{value.dtype}).reshape({shape})")


def indexing(forward: Forward) -> None:
    for node in ast.walk(forward.function):
        if isinstance(node, ast.Name) and node.id in BY_INDEXING:
            node.id = BY_INDEXING[node.id].__name__


@helper
def gather_by_indexing(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    axis %= x.ndim
    rows = x[(slice(None),) * axis + (indices.long().flatten(),)]
    return rows.reshape(x.shape[:axis] + indices.shape + x.shape[axis + 1 :])


@helper
def slice_by_indexing(
    x: Tensor,
    starts: list[int],
    ends: list[int],
    axes: list[int] | None = None,
    steps: list[int] | None = None,
) -> Tensor:
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis, step = axes[index] % x.ndim if axes else index, steps[index] if steps else 1
        kept = take_slice(torch.arange(x.shape[axis]), [start], [end], None, [step])
        x = x[(slice(None),) * axis + (kept,)]
    return x


BY_INDEXING = {"gather": gather_by_indexing, "take_slice": slice_by_indexing}
