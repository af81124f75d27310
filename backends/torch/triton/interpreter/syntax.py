"""`not`, `and` and `or` on blocks, which Triton applies to each element and Python to the whole."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any

import triton.language as tl
from triton.runtime import interpreter


def logical_not(x: Any) -> Any:
    return x == 0 if isinstance(x, tl.tensor) else not x


def logical_and(x: Any, later: Callable[[], Any]) -> Any:
    return (x != 0) & (later() != 0) if isinstance(x, tl.tensor) else x and later()


def logical_or(x: Any, later: Callable[[], Any]) -> Any:
    return (x != 0) | (later() != 0) if isinstance(x, tl.tensor) else x or later()


class Logic(ast.NodeTransformer):
    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _call(logical_not, node.operand) if isinstance(node.op, ast.Not) else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        function = logical_and if isinstance(node.op, ast.And) else logical_or
        nothing = ast.arguments([], [], None, [], [], None, [])
        return reduce(lambda x, y: _call(function, x, ast.Lambda(nothing, y)), node.values)


def _call(function: Callable[..., Any], *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function.__name__, ast.Load()), list(arguments), [])


def install() -> None:
    transform = interpreter.FunctionRewriter._transform_ast

    def transform_ast(self: Any, source: str) -> Any:
        return ast.fix_missing_locations(Logic().visit(transform(self, source)))

    interpreter.FunctionRewriter._transform_ast = transform_ast
    for function in (logical_not, logical_and, logical_or):  # a kernel sees that module's names
        setattr(interpreter, function.__name__, function)
