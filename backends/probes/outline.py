"""A source file's functions and blocks. Each block has one probe.

A probe's id is a hash of its file's and function's names, and then its number in that function.
So a function's first probe keeps its id from build to build.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

BLOCK_BITS = 16
MODULE = "<module>"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_JUMPS = (ast.Return, ast.Continue, ast.Break, ast.Raise)


class FunctionOutline(NamedTuple):
    name: str
    line: int
    blocks: Sequence[Sequence[int]]  # for each, the first lines of its statements


Outline = Sequence[FunctionOutline]


def entry_probe(file: str, function: str) -> int:
    digest = blake2b(f"{file}:{function}".encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest, "little") >> 1 << BLOCK_BITS


def entry_of(probe: int) -> int:
    return probe >> BLOCK_BITS << BLOCK_BITS


def probes_in(file: str, outline: Outline) -> Iterator[tuple[int, Sequence[int]]]:
    """Each with its lines."""
    for name, _, blocks in outline:
        yield from enumerate(blocks, entry_probe(file, name))


@dataclass(eq=False)
class CodeBlock:
    """Statements that run one after another, unless one raises."""

    function: "SourceFunction"
    number: int
    outer: "CodeBlock | None"  # through which it is reached
    body: list[ast.stmt]  # the list that it starts in
    statements: list[ast.stmt] = field(default_factory=list)


@dataclass(eq=False)
class SourceFunction:
    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef | None  # None for the code outside functions
    owners: tuple[ast.stmt, ...] = ()  # the classes and functions around it, outermost first
    blocks: list[CodeBlock] = field(default_factory=list)

    def new_block(self, outer: CodeBlock | None, body: list[ast.stmt]) -> CodeBlock:
        self.blocks.append(block := CodeBlock(self, len(self.blocks), outer, body))
        return block

    def outline(self) -> FunctionOutline:
        if self.node is None:  # what an import runs says nothing of the tests
            return FunctionOutline(self.name, 1, [[]])
        lines = [sorted({each.lineno for each in block.statements}) for block in self.blocks]
        return FunctionOutline(self.name, self.node.lineno, lines)


def functions_of(tree: ast.Module) -> list[SourceFunction]:
    """The first is the code outside functions, as one block."""
    found, seen = [SourceFunction(MODULE, None)], Counter[str]()

    def define(node: ast.FunctionDef | ast.AsyncFunctionDef, owners: tuple[ast.stmt, ...]) -> None:
        name = ".".join(getattr(each, "name", "") for each in (*owners, node))
        seen[name] += 1
        found.append(
            function := SourceFunction(name + f"#{seen[name]}" * (seen[name] > 1), node, owners)
        )
        walk(node.body, function.new_block(None, node.body), (*owners, node))

    def walk(body: list[ast.stmt], block: CodeBlock, owners: tuple[ast.stmt, ...]) -> bool:
        """Says whether any of it jumps."""
        function, jumps, is_split = block.function, False, False
        for statement in body:
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
                continue
            if is_split and function.node:
                block = function.new_block(block, body)
            block.statements.append(statement)
            is_split = isinstance(statement, _JUMPS)
            if isinstance(statement, FUNCTIONS):
                define(statement, owners)
            elif isinstance(statement, ast.ClassDef):
                walk(statement.body, block, (*owners, statement))
            else:
                is_branch = function.node and not (owners and isinstance(owners[-1], ast.ClassDef))
                for inner in bodies_of(statement):
                    its = function.new_block(block, inner) if is_branch else block
                    is_split |= walk(inner, its, owners)
            jumps |= is_split
        return jumps

    walk(tree.body, found[0].new_block(None, tree.body), ())
    return found


def bodies_of(statement: ast.stmt) -> list[list[ast.stmt]]:
    if not (hasattr(statement, "body") or isinstance(statement, ast.Match)):
        return []
    clauses = (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))
    own = (getattr(statement, name, None) for name in ("body", "orelse", "finalbody"))
    return [*filter(None, own), *(clause.body for clause in clauses)]
