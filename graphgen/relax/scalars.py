"""The meaning of a TensorIR expression, at every point of its loops at once."""

import ast
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.registry import operators
from tensorsmith.graphgen.relax.syntax import unknown
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require

# By the name of Python's node or of TensorIR's function: what it does to indices, and the Relax
# operator that does the same to elements.
BINARY: dict[str, tuple[Callable[[Any, Any], Any] | None, str]] = {
    "Add": (operator.add, "add"),
    "Sub": (operator.sub, "subtract"),
    "Mult": (operator.mul, "multiply"),
    "Div": (None, "divide"),
    "FloorDiv": (operator.floordiv, "floor_divide"),
    "Mod": (operator.mod, "floor_mod"),
    "Lt": (operator.lt, "less"),
    "LtE": (operator.le, "less_equal"),
    "Gt": (operator.gt, "greater"),
    "GtE": (operator.ge, "greater_equal"),
    "Eq": (operator.eq, "equal"),
    "NotEq": (operator.ne, "not_equal"),
    "And": (np.logical_and, "logical_and"),
    "Or": (np.logical_or, "logical_or"),
    "BitAnd": (operator.and_, "bitwise_and"),
    "BitOr": (operator.or_, "bitwise_or"),
    "BitXor": (operator.xor, "bitwise_xor"),
    "min": (np.minimum, "minimum"),
    "max": (np.maximum, "maximum"),
    "truncmod": (np.fmod, "mod"),
    "pow": (None, "power"),
}
ON_BOOLS = {"bitwise_and": "logical_and", "bitwise_or": "logical_or", "bitwise_xor": "logical_xor"}
UNARY = {
    **{name: name for name in ("exp", "log", "sqrt", "rsqrt", "erf", "sigmoid", "isnan")},
    **{name: name for name in ("sin", "cos", "tan", "asin", "acos", "atan", "floor", "ceil")},
    **{name: name for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "trunc")},
    **{"fabs": "abs", "nearbyint": "round", "Not": "logical_not", "Invert": "bitwise_not"},
}
INTEGERS = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
FLOATS = ("float16", "float32", "float64")


class Scalars:
    """A value is a tensor of elements, or else integers or truth values that no element decides."""

    def __init__(self, g: Tracer, scope: dict[str, Any]) -> None:
        self.g, self.scope = g, scope
        self._is_reached: Any = True  # the points that evaluate this branch, as far as is known

    def tensor(self, node: ast.expr, dtype: Any) -> RelaxTensor:
        if (y := self._as_tensor(self.value(node), dtype)).dtype != dtype:
            raise unknown(node)
        return y

    def index(self, node: ast.expr) -> Any:
        value = self.value(node)
        return value.elements if isinstance(value, RelaxTensor) else value

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return -number
            case ast.Name(name) if name in self.scope:
                return self.scope[name]
            case ast.Subscript(ast.Name(name), where) if name in self.scope:
                items = where.elts if isinstance(where, ast.Tuple) else [where]
                return self._load(self.scope[name], [*map(self.index, items)])
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self._binary(node, type(op).__name__, self.value(left), self.value(right))
            case ast.BoolOp(logical, items):
                name = type(logical).__name__
                return reduce(lambda a, b: self._binary(node, name, a, b), map(self.value, items))
            case ast.UnaryOp(unary, operand):
                return self._call(node, type(unary).__name__, [operand])
            case ast.Call(ast.Attribute(ast.Name("T"), name), given, []):
                return self._call(node, name, given)
        raise unknown(node)

    def _call(self, node: ast.expr, name: str, given: list[ast.expr]) -> Any:
        match given:
            case [literal] if name in FLOATS:
                return self.g.constant(float(ast.literal_eval(literal)), name)
            case [literal] if name in (*INTEGERS, "bool"):
                number = ast.literal_eval(literal)
                return number if name in ("int32", "int64") else self.g.constant(number, name)
            case [ast.Constant(str(dtype)), operand] if name == "Cast":
                x = self.value(operand)
                if not isinstance(x, RelaxTensor):
                    if dtype in ("int32", "int64") and np.abs(x).max() < 2**31:
                        return np.asarray(x, np.int64)
                    x = self.g.constant(x)
                return x.to(dtype)
            case [test, yes, no] if name in ("if_then_else", "Select"):
                return self._chosen(self.value(test), yes, no)
            case [left, right] if name == "Div":  # of indices, and towards zero
                a, b = self.value(left), self.value(right)
                if not (isinstance(a, RelaxTensor) or isinstance(b, RelaxTensor)):
                    return (a - self._binary(node, "truncmod", a, b)) // b
            case [left, right]:
                return self._binary(node, name, self.value(left), self.value(right))
            case [operand] if name in UNARY:
                if isinstance(x := self.value(operand), RelaxTensor):
                    op = "logical_not" if x.dtype == bool else UNARY[name]
                    return operators()[op].meaning(self.g, x)
                if name == "Not":
                    return np.logical_not(x)
        raise unknown(node)

    def _binary(self, node: ast.expr, name: str, a: Any, b: Any) -> Any:
        on_indices, op = BINARY.get(name, (None, ""))
        dtype = next((x.dtype for x in (a, b) if isinstance(x, RelaxTensor)), None)
        if dtype is None and on_indices:
            require(name not in ("FloorDiv", "Mod", "truncmod") or np.all(b), "it divides by zero")
            if np.abs(result := on_indices(a, b)).max() < 2**31:  # or else the dtype would matter
                return result
        if dtype is None or not op:
            raise unknown(node)
        meaning = operators()[ON_BOOLS.get(op, op) if dtype.kind == "b" else op].meaning
        return meaning(self.g, self._as_tensor(a, dtype), self._as_tensor(b, dtype))

    def _chosen(self, test: Any, yes: ast.expr, no: ast.expr) -> Any:
        is_sure = not isinstance(test, RelaxTensor) or test.is_exact
        truth = np.asarray(test.array if isinstance(test, RelaxTensor) else test, bool)
        before, branches = self._is_reached, []
        for branch, is_taken in ((yes, truth), (no, ~truth)):
            self._is_reached = before & is_taken if is_sure else before
            branches.append(self.value(branch))
        self._is_reached = before
        dtype = next((x.dtype for x in branches if isinstance(x, RelaxTensor)), None)
        if dtype is None and is_sure:
            return np.where(truth, *branches)
        tensors = (self._as_tensor(x, dtype or "int64") for x in branches)
        return self.g.Where(self._as_tensor(test, "bool"), *tensors)

    def _load(self, x: RelaxTensor, indices: list[Any]) -> RelaxTensor:
        inside = []
        for index, size in zip(indices, x.shape, strict=True):
            is_outside = self._is_reached & ((index < 0) | (index >= size))
            require(not np.any(is_outside), "it reads outside a buffer")
            inside.append(np.clip(index, 0, size - 1))
        return x.moved(lambda at: at[tuple(inside)])

    def _as_tensor(self, x: Any, dtype: Any) -> RelaxTensor:
        return x if isinstance(x, RelaxTensor) else self.g.constant(x, dtype)
