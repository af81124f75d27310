"""Small changes to a formula, after which a pass should often no longer fire."""

import ast
from collections.abc import Callable

from ..operands import Operands

Mutation = Callable[[Operands, ast.AST], bool]
SYMBOLS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
FAMILIES = (
    ("amax", "amin", "sum", "mean"),
    ("softmax", "log_softmax", "cumsum"),
    ("relu", "tanh", "sigmoid", "exp", "neg"),
    ("cat", "stack"),
    ("split", "chunk"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("view", "reshape"),
    ("argmax", "argmin"),
)


def mutate(b: Operands, tree: ast.AST) -> None:
    tries = [(change, node) for change in MUTATIONS for node in ast.walk(tree)]
    b.rng.shuffle(tries)
    any(change(b, node) for change, node in tries)


def mutate_shape(b: Operands, shape: list[int]) -> list[int]:
    """To one that still broadcasts."""
    dim = b.rng.randrange(len(shape))
    return b.one_of([], shape[1:], [1, *shape], [2, *shape], [*shape[:dim], 1, *shape[dim + 1 :]])


def _swap_operands(b: Operands, node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        node.left, node.right = node.right, node.left
    return isinstance(node, ast.BinOp)


def _change_symbol(b: Operands, node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, SYMBOLS):
        node.op = b.one_of(*SYMBOLS)()
        return True
    return False


def _change_constant(b: Operands, node: ast.AST) -> bool:
    if isinstance(node, ast.Constant) and isinstance(old := node.value, int | float):
        near = not old if isinstance(old, bool) else b.one_of(old + 1, abs(old - 1), 0, 2 * old)
        node.value = near
        return True
    return False


def _reorder(b: Operands, node: ast.AST) -> bool:
    if isinstance(node, ast.List):
        node.elts = b.rng.choices(node.elts, k=len(node.elts))
    return isinstance(node, ast.List)


def _change_operator(b: Operands, node: ast.AST) -> bool:
    for family in FAMILIES:
        if isinstance(node, ast.Attribute) and node.attr in family:
            node.attr = b.one_of(*family)
            return True
    return False


def _scale_a_sum(b: Operands, node: ast.AST) -> bool:
    """`alpha` is an argument of the same aten operator, which a pattern may overlook."""
    for field, child in ast.iter_fields(node):
        if isinstance(child, ast.BinOp) and isinstance(child.op, ast.Add | ast.Sub):
            name, left, right = type(child.op).__name__.lower(), child.left, child.right
            call = f"torch.{name}({ast.unparse(left)}, {ast.unparse(right)}, alpha=2)"
            setattr(node, field, ast.parse(call, mode="eval").body)
            return True
    return False


MUTATIONS: tuple[Mutation, ...] = (
    _swap_operands,
    _change_symbol,
    _change_constant,
    _reorder,
    _change_operator,
    _scale_a_sum,
)
