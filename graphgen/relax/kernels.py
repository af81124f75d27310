"""The meaning of a TensorIR function of one block, on static shapes, for `R.call_tir`."""

import ast
import operator
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.syntax import OF_SIZES, names_in, unknown
from tensorsmith.graphgen.relax.tracing import MOST_ELEMENTS, RelaxTensor, Tracer, require

ARITHMETIC = {**OF_SIZES, ast.Mod: operator.mod}
ON_INDICES = {"T.min": np.minimum, "T.max": np.maximum}
ON_ELEMENTS = {"T.min": "Min", "T.max": "Max"}


def run_kernel(kernel: ast.FunctionDef, g: Tracer, arguments: Sequence[RelaxTensor]) -> RelaxTensor:
    """Every point of the loops at once. The last parameter is the result."""
    *buffers, result = kernel.args.args
    for buffer, x in zip(buffers, arguments, strict=True):
        require(_type_of(buffer) == (x.shape, x.dtype.name), f"{buffer.arg} does not fit")
    extents, kinds, variables, value = _block(kernel)
    require(prod(extents) <= MOST_ELEMENTS, "its loops are too long")
    scope: dict[str, Any] = dict(zip(variables, np.indices(extents), strict=True))
    scope |= {buffer.arg: x for buffer, x in zip(buffers, arguments, strict=True)}
    y = _evaluate(value, scope, g)
    y = y.moved(lambda positions: np.broadcast_to(positions, extents))
    if summed := [axis for axis, kind in enumerate(kinds) if kind == "R"]:
        y = g.ReduceSum(y, summed, keepdims=0)
    require(_type_of(result) == (y.shape, y.dtype.name), f"{result.arg} does not fit")
    return y


def _type_of(buffer: ast.arg) -> tuple[Any, ...]:
    if not isinstance(buffer.annotation, ast.Call):
        raise unknown(buffer)
    return tuple(map(ast.literal_eval, buffer.annotation.args))


def _block(kernel: ast.FunctionDef) -> tuple[list[int], str, list[str], ast.expr]:
    """The loops' extents, kinds and variables, and what each point stores or adds."""
    match kernel.body:
        case [
            ast.For(loop, ast.Call(_, grid), [ast.With(_, [remap, *init, ast.Assign() as store])])
        ]:
            pass
        case _:
            raise unknown(kernel)
    match remap:
        case ast.Assign([names], ast.Call(_, [ast.Constant(str(kinds)), order])):
            require(names_in(order) == names_in(loop), "its block reorders its loops")
        case _:
            raise unknown(remap)
    target, value, variables = store.targets[0], store.value, names_in(names)
    spatial = [name for name, kind in zip(variables, kinds, strict=True) if kind == "S"]
    place = f"{kernel.args.args[-1].arg}[{', '.join(spatial)}]"
    require(ast.unparse(target) == place, f"it must store to {place}")
    if init:
        is_sum = ast.unparse(init[0]) == f"with T.init():\n    {place} = 0"
        if not (is_sum and isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add)):
            raise unknown(store)
        require(ast.unparse(value.left) == place, "only a sum is known")
        value = value.right
    require(bool(init) == ("R" in kinds), "only a sum is known")
    return [*map(ast.literal_eval, grid)], kinds, variables, value


def _evaluate(node: ast.expr, scope: dict[str, Any], g: Tracer) -> Any:
    """An array of indices, or a tensor of elements."""
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name):
            return scope[name]
        case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
            return ARITHMETIC[type(op)](_evaluate(left, scope, g), _evaluate(right, scope, g))
        case ast.Subscript(ast.Name(name), where):
            items = where.elts if isinstance(where, ast.Tuple) else [where]
            indices = tuple(_evaluate(item, scope, g) for item in items)
            require(all(np.min(index) >= 0 for index in indices), "an index is negative")
            require(len(indices) == scope[name].rank, "an index is missing")
            return scope[name].moved(lambda positions: positions[indices])
        case ast.Call(function, [ast.Compare(left, [ast.Lt()], [right]), yes, no]):
            require(ast.unparse(function) == "T.if_then_else")
            chosen = g.constant(_evaluate(left, scope, g) < _evaluate(right, scope, g), "bool")
            return g.Where(chosen, _evaluate(yes, scope, g), _evaluate(no, scope, g))
        case ast.Call(function, [left, right]) if ast.unparse(function) in ON_INDICES:
            a, b, name = (
                _evaluate(left, scope, g),
                _evaluate(right, scope, g),
                ast.unparse(function),
            )
            return (
                g.node(ON_ELEMENTS[name], a, b)
                if type(a) is RelaxTensor
                else ON_INDICES[name](a, b)
            )
    raise unknown(node)
