"""A Python file's statements by line, and which of its functions have to do with one another."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tensorsmith.backends.probes.outline import (
    FUNCTIONS,
    CodeBlock,
    SourceFunction,
    bodies_of,
    entry_probe,
    functions_of,
)

SMALL_CLASS = 14  # functions; in a larger one, they have little to do with one another
MOST_CALLERS = 12
SHORT_STATEMENT = 12  # lines; a longer one is a table
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_NAME = re.compile(r"[A-Za-z_]\w*")


class OwnLines(NamedTuple):
    """A statement without its bodies, or the head of one of its clauses."""

    node: ast.AST
    lines: range
    block: CodeBlock  # that runs it; for a `def`, the function's first

    @property
    def meaning(self) -> str:
        """The same whatever its layout and comments."""
        fields: dict[str, Any] = {
            key: [] if key in _BODIES else its for key, its in ast.iter_fields(self.node)
        }
        depth = sum(1 for _ in outward(self.block))
        return f"{self.block.function.name} {depth} {ast.dump(type(self.node)(**fields))}"


def outward(block: CodeBlock | None) -> Iterator[CodeBlock]:
    """The block, and those through which it is reached."""
    while block:
        yield block
        block = block.outer


def first_line(node: ast.AST) -> int:
    start: Any = node.pattern if isinstance(node, ast.match_case) else node
    return min(each.lineno for each in (start, *getattr(node, "decorator_list", ())))


def span(node: ast.stmt) -> range:
    return range(first_line(node), (node.end_lineno or 0) + 1)


def head(node: ast.AST) -> range:
    body = getattr(node, "body", None) or getattr(node, "cases", None)
    if not isinstance(body, list):
        return span(node)  # type: ignore[arg-type]
    return range(first_line(node), max(first_line(body[0]), first_line(node) + 1))


class PythonFile:
    def __init__(self, name: str, lines: Sequence[str]) -> None:
        """Raises SyntaxError."""
        with warnings.catch_warnings(action="ignore"):
            self.name, self.lines, self.tree = name, lines, ast.parse("\n".join(lines))
        self.module, *self.functions = functions_of(self.tree)

    def probe(self, block: CodeBlock) -> int:
        return entry_probe(self.name, block.function.name) + block.number

    def text(self, numbers: Iterable[int]) -> list[str]:
        return [self.lines[number - 1] for number in numbers if 0 < number <= len(self.lines)]

    def names_in(self, numbers: Iterable[int]) -> set[str]:
        return set(_NAME.findall("\n".join(self.text(numbers))))

    @cached_property
    def at_line(self) -> dict[int, OwnLines]:
        """Of the lines that hold code."""
        blocks = [block for each in (self.module, *self.functions) for block in each.blocks]
        entries: dict[object, CodeBlock] = {each.node: each.blocks[0] for each in self.functions}
        starts = {id(block.body): block for block in reversed(blocks)}
        pieces = []
        for block, node in ((each, node) for each in blocks for node in each.statements):
            pieces.append(OwnLines(node, head(node), entries.get(node, block)))
            for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                pieces.append(OwnLines(clause, head(clause), starts.get(id(clause.body), block)))
        return {
            number: piece
            for piece in pieces
            for number in piece.lines
            if self.lines[number - 1].strip()[:1] not in ("", "#")
        }

    @cached_property
    def globals(self) -> set[str]:
        """Those that it imports or assigns, which may be modules."""
        kinds = (ast.Import, ast.ImportFrom, ast.Assign)
        nodes = (node for node in self.module.blocks[0].statements if isinstance(node, kinds))
        return {name for node in nodes for name in bound_by(node)}

    def conditions(self, piece: OwnLines) -> list[int]:
        """The lines of the branches and loops that it is inside."""
        line, outer = piece.lines[0], (s for b in outward(piece.block) for s in b.statements)
        return [n for each in outer if bodies_of(each) and line in span(each) for n in head(each)]

    def mentioning(self, names: Iterable[str]) -> list[SourceFunction]:
        wanted = set(names)
        return [each for each, its in self._mentions.items() if not wanted.isdisjoint(its)]

    def named(self, names: Iterable[str]) -> list[SourceFunction]:
        """The functions with these names, and those of the classes with these names."""
        wanted = set(names)
        return [each for each in self.functions if each.name.split(".")[0].split("#")[0] in wanted]

    def callers(self, functions: Sequence[SourceFunction]) -> list[SourceFunction]:
        found = self.mentioning(each.node.name for each in functions if each.node)
        others = [each for each in found if each not in functions]
        return others if len(others) <= MOST_CALLERS else []

    def callees(self, function: SourceFunction) -> list[SourceFunction]:
        return self.named(self._mentions.get(function, ()))[:MOST_CALLERS]

    def family(self, function: SourceFunction) -> list[SourceFunction]:
        """Those of its outermost function or small class, and of that class's subclasses."""
        outermost = (*function.owners, function.node)[0]
        members = self.named(self.subclasses(getattr(outermost, "name", "")))
        return members if len(members) <= 2 * SMALL_CLASS else []

    def subclasses(self, name: str) -> list[str]:
        """With itself."""
        names = [name]
        for node in (node for node in self.tree.body if isinstance(node, ast.ClassDef)):
            names += [node.name] * any(ast.unparse(base) in names for base in node.bases)
        return names

    def registrations(self, function: SourceFunction) -> list[int]:
        """The lines outside functions that name it or its class, such as a row of a table."""
        name = function.name.split(".")[0].split("#")[0]
        return [n for names, lines in self._rows if name in names for n in lines]

    @cached_property
    def _mentions(self) -> dict[SourceFunction, set[str]]:
        bodies = {each: each.node for each in self.functions if each.node}
        return {each: self.names_in(span(node)) - {node.name} for each, node in bodies.items()}

    @cached_property
    def _rows(self) -> list[tuple[set[str], range]]:
        spans = [span(n) for n in self.tree.body if not isinstance(n, (*FUNCTIONS, ast.ClassDef))]
        short = [lines for lines in spans if len(lines) <= SHORT_STATEMENT]
        short += [range(n, n + 1) for lines in spans if lines not in short for n in lines]
        return [(self.names_in(lines), lines) for lines in short]


def bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ClassDef):
        return [node.name]
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [each.id for each in names if isinstance(each.ctx, ast.Store)]
