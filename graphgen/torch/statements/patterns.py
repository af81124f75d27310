"""Formulas, written out one operation to a statement, as they are or as near misses."""

import ast
import math
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import Operands
from ..profile import DTYPES, FLOATS
from ..registry import generator
from ..spelling import spell
from .formulas import FORMULAS
from .near_misses import mutate, mutate_shape
from .writes import in_place

OPERAND = re.compile(r"(\w+)\[(.*?)\](?::(\w+))?")
CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
NEAR_MISSES = ("formula", "formula", "operand", "write")  # what is changed or added
OWN_ATTEMPTS = 12
OPERATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript)


@generator("pattern")
def pattern(b: Operands) -> None:
    name = b.one_of(*(name for name, ways in FORMULAS.items() for _ in ways))
    formula(b, name, ("none", "none", *NEAR_MISSES))


def formula(b: Operands, name: str, misses: Sequence[str]) -> None:
    way = b.one_of(*FORMULAS[name])
    choices = dict.fromkeys(CHOICE.findall(" ".join(way)))
    chosen = {choice: b.one_of(*choice.split("|")) for choice in choices}
    operands, text = (CHOICE.sub(lambda found: chosen[found[1]], each) for each in way)
    _write(b, operands, text, misses)


def own_pattern(b: Operands, text: str, misses: Sequence[str]) -> None:
    """One of inductor's, which says nothing of shapes. With equal sizes, most ranks fit."""
    names = dict.fromkeys(re.findall(r"\bx\d+\b", text))
    for _ in range(OWN_ATTEMPTS):
        rank = b.one_of(1, 2, 2, 2, 3, 4)
        ranks = {name: rank if b.chance(0.8) else b.between(1, rank) for name in names}
        operands = " ".join(f"{name}[{','.join('m' * its)}]" for name, its in ranks.items())
        holes = {
            "D": str(b.between(-rank, rank - 1)),
            "L": b.one_of(
                "[-1]", "[0]", "[1]", "[1, m - 1]", str([*range(rank)][::-1]), f"[{'m, ' * rank}]"
            ),
            "B": b.one_of("True", "False"),
            "T": str(b.any_dtype()),
        }
        filled = "".join(holes.get(part, part) for part in re.split(r"\b", text))
        if b.attempt(partial(_write, b, operands or "x[m]", filled, misses)):
            return
    raise RejectStatement("nothing fits the pattern")


def _write(b: Operands, operands: str, text: str, misses: Sequence[str]) -> None:
    tree, miss = ast.parse(text), b.one_of(*misses)
    b.note(text, f"{text}, near miss: {miss}")
    if miss == "formula":
        mutate(b, tree)
    writer = _Writer(b, b.dtype(FLOATS if b.chance(0.8) else DTYPES), writes=miss == "write")
    declared = OPERAND.findall(operands)
    odd = b.rng.randrange(len(declared)) if miss == "operand" else None
    for number, (operand, dims, kind) in enumerate(declared):
        writer.declare(operand, dims, kind, is_first=not number, is_odd=number == odd)
    for statement in tree.body:
        writer.visit(statement)


class _Writer(ast.NodeTransformer):
    """Adds a statement for each operation, innermost first, and leaves its name in its place."""

    def __init__(self, b: Operands, dtype: Any, writes: bool) -> None:
        self.b, self.dtype, self.writes = b, dtype, writes
        self.sizes: dict[str, int] = {}
        self.tensors: dict[str, ScopedTensor] = {}

    def declare(self, name: str, dims: str, kind: str, is_first: bool, is_odd: bool) -> None:
        b, letters = self.b, dims.split(",")
        if dims == "...":
            self.tensors[name] = b.tensor(dtypes=[self.dtype])
            return
        found = b.find(lambda x: x.rank == len(letters) and x.dtype == self.dtype)
        drawn = found.shape if found and is_first and not kind else b.shape(len(letters))
        shape = [
            int(letter) if letter.isdigit() else self.sizes.setdefault(letter, size)
            for letter, size in zip(letters, drawn, strict=True)
        ]
        dtype = self.dtype
        if is_odd:
            shape, dtype = (
                (mutate_shape(b, shape), dtype) if b.chance(0.7) else (shape, b.any_dtype())
            )
        self.tensors[name] = self._operand(shape, dtype, kind)

    def _operand(self, shape: list[int], dtype: Any, kind: str) -> ScopedTensor:
        b = self.b
        if kind == "weight":
            return b.state(shape, dtype)
        if kind == "positive":
            return b.new(shape, dtype, (1, 4), grad=False)
        if hasattr(torch, kind):
            return b.state(shape, b.any_dtype([getattr(torch, kind)]))
        if kind:
            return b.index(
                shape, int(kind) if kind.isdigit() else self.sizes.setdefault(kind, b.size())
            )
        return b.like(shape, dtype, other_than=list(self.tensors.values()))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id == "C":
            return _parsed(spell(self.b.scalar(self.dtype)))
        if node.id == "NEG_INF":
            return _parsed(spell(-math.inf))
        if node.id in self.tensors:
            return _parsed(self.tensors[node.id])
        if node.id in self.sizes:
            return _parsed(spell(self.b.sizes([self.sizes[node.id]])[0]))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        names = [each.id for each in ast.walk(node.targets[0]) if isinstance(each, ast.Name)]
        result = self.visit(node.value)
        if len(parts := getattr(result, "elts", [result])) != len(names):
            raise RejectStatement("a near miss has changed the number of results")
        for name, each in zip(names, parts, strict=True):
            self.tensors[name] = self.b.value(ast.unparse(each))
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if not isinstance(node, OPERATIONS) or not re.search(r"[a-z]", source := ast.unparse(node)):
            return node
        b = self.b
        results = b.let_all(source.replace("'", '"'))
        if self.writes and b.chance(0.4):  # a pass that moves a read must notice this
            self.writes = False
            in_place(b, b.value(b.one_of(*self.tensors.values(), *results)))
        return _parsed(spell(results) if results[1:] else results[0])


def _parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body
