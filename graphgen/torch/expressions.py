"""Arithmetic on sizes and Python numbers, as expression trees."""

import ast
import math
import re
from collections.abc import Mapping
from typing import Any

from .choices import Chooser
from .errors import RejectStatement

LARGEST = 1e9  # of any part, so that none overflows once it is compiled
# I is an integer, R a real number and B a truth value. K and C are an integer and a real literal.
FORMS = {
    "I": (
        *("I + I", "I - I", "I * I", "I // I", "I % I", "I + K", "K - I", "I * K", "-I", "abs(I)"),
        *("I // K", "I % K", "I // -K", "I % -K", "(I + K) // K", "K // I", "K % I", "I ** 2"),
        *("min(I, I)", "max(I, I)", "min(I, K)", "max(I, K)", "torch.sym_max(I, K)", "sum([I, I])"),
        *("I >> 1", "I << 2", "2 ** (I % K)", "I & I", "I | K", "I ^ K", "divmod(I, K)[1]"),
        *("int(R)", "round(R)", "math.floor(R)", "math.ceil(R)", "math.trunc(R)"),
        *("I if B else I", "int(B)", "I * B", "torch.sym_ite(B, I, I)"),
    ),
    "R": (
        *("I / I", "I / K", "K / I", "I * C", "float(I)", "R + I", "R - R", "R * R", "R / R", "-R"),
        *("R // C", "R % C", "R ** 2", "abs(R)", "min(R, R)", "max(R, C)", "round(R, 1)"),
        *("abs(I) ** -0.5", "math.sqrt(abs(R))", "math.log2(abs(I))", "math.sin(R)"),
    ),
    "B": (
        *("I < I", "I >= K", "I == I", "I != K", "I % K == 0", "R > C", "R <= I", "bool(I)"),
        *("not B", "B and B", "B or B", "B & B", "B | B", "B == B"),
    ),
}
LITERALS = {"K": (1, 2, 2, 3, 3, 4, 5, 7, 8, 16), "C": (0.5, 0.25, 0.6, 1.5, 2.0, -0.5, -2.5)}
KINDS = {int: "I", float: "R", bool: "B"}
Leaves = Mapping[str, Any]  # the source of each number that there is, and its value


def leaves_of(values: Mapping[str, Any], changing: int | None = None) -> Leaves:
    """The numbers among these, and the sizes of the tensors: those that change, if any does."""
    sizes = {
        f"{name}.size({dim})": size
        for name, x in values.items()
        for dim, size in enumerate(getattr(x, "shape", ()))
    }
    sizes = {source: size for source, size in sizes.items() if size == changing} or sizes
    counts = {f"{name}.numel()": x.numel() for name, x in values.items() if getattr(x, "ndim", 0)}
    numbers = {name: x for name, x in values.items() if type(x) in (int, float)}
    return sizes | dict(list(counts.items())[:1]) | numbers


def leaves_in_scope(b: Chooser) -> Leaves:
    names = (*b.draft.tensors, *b.draft.scalars)
    return leaves_of({name: b.scopes[0].evaluate(name) for name in names}, b.profile.n)


def expression(b: Chooser, kind: type, leaves: Leaves) -> tuple[str, Any]:
    """Of an int, a float or a bool, with its value in the last call."""
    source, value = _tree(b, KINDS[kind], b.one_of(1, 2, 2, 3), leaves)
    return ast.unparse(ast.parse(source)), value


def computed(b: Chooser, value: float, leaves: Leaves) -> str:
    """An expression that has this value in the last call."""
    source, own = expression(b, type(value), leaves)
    if isinstance(value, bool):
        return source if own == value else f"not ({source})"
    if isinstance(value, int) and 0 <= value < 4 and b.chance(0.5):  # it stays small in all calls
        shift = (value - own) % (value + 2)
        return f"(({source}) + {shift}) % {value + 2}" if shift else f"({source}) % {value + 2}"
    gap = round(value - own, 6)
    return f"({source}) {'+' if gap > 0 else '-'} {abs(gap)}" if gap else source


def compute_a_literal(b: Chooser, tree: ast.AST, leaves: Leaves) -> str:
    """The source of `tree`, with an expression in place of one of its numbers."""
    literals = [x for x in ast.walk(tree) if isinstance(x, ast.Constant) and type(x.value) in KINDS]
    if not literals:
        raise RejectStatement("it has no number")
    chosen: Any = b.one_of(*literals)
    new = ast.parse(computed(b, chosen.value, leaves), mode="eval").body

    class Replacing(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.expr:
            return new if node is chosen else node

    return ast.unparse(Replacing().visit(tree))


def _tree(b: Chooser, kind: str, depth: int, leaves: Leaves) -> tuple[str, Any]:
    if kind in LITERALS:
        return repr(number := b.one_of(*LITERALS[kind])), number
    own = [(source, x) for source, x in leaves.items() if KINDS[type(x)] == kind]
    if depth <= 0 and own:
        return b.one_of(*own)
    if depth <= 0 and kind == "I":
        raise RejectStatement("there is no size")
    form = b.one_of(*(each for each in FORMS[kind] if depth > 0 or not re.search("[RB]", each)))
    pieces = re.split(r"\b([IRBKC])\b", form)
    parts = [_tree(b, hole, depth - b.one_of(1, 1, 2), leaves) for hole in pieces[1::2]]
    pieces[1::2] = (f"({value!r})" for _, value in parts)
    value = b.scopes[0].evaluate("".join(pieces))
    if not (math.isfinite(value) and abs(value) < LARGEST):
        raise RejectStatement("too large")
    pieces[1::2] = (f"({source})" for source, _ in parts)
    return "".join(pieces), value
