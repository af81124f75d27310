"""From an edit of a Python file to the code that it changes."""

import ast
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from tensorsmith.backends.probes.outline import SourceFunction
from tensorsmith.coverage.change import ChangedCode
from tensorsmith.coverage.differences import FileEdit
from tensorsmith.coverage.python_file import (
    SMALL_CLASS,
    OwnLines,
    PythonFile,
    bound_by,
    head,
    outward,
    span,
)
from tensorsmith.coverage.words import ClueCollector
from tensorsmith.graphgen.clues import Clues

RELATED, ENTERED, NEXT_TO_IT = 0.25, 0.5, 0.8  # how near a test has come
AROUND = 5  # lines on each side


@dataclass
class _Edits:
    """Of one function."""

    lines: dict[int, OwnLines] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)


def places_in(edit: FileEdit, usual: Collection[int]) -> Iterator[ChangedCode]:
    """`usual` are the probes that a trivial program sets. Raises SyntaxError."""
    old, new = PythonFile(edit.file, edit.old), PythonFile(edit.file, edit.new)
    by_function: dict[tuple[SourceFunction, object], _Edits] = defaultdict(_Edits)
    for lines, removed in _changed_lines(edit, old, new):
        for number in lines:
            piece = new.at_line[number]
            function = piece.block.function
            its = by_function[function, None if function.node else piece.node]
            its.lines[number] = piece
            its.removed += removed * (number == lines[0])
    for (function, statement), edits in by_function.items():
        # What an import runs takes effect in the functions that use it.
        users = _users(new, statement, edits) if isinstance(statement, ast.AST) else []
        yield _place(new, function, users, edits, usual)


def _changed_lines(
    edit: FileEdit, old: PythonFile, new: PythonFile
) -> Iterator[tuple[list[int], list[str]]]:
    """With the text that they replace. Where lines were only removed, the next one stands in."""
    for before, after in edit.hunks():
        was, now = _pieces(old, before), _pieces(new, after)
        meanings = [[piece.meaning for piece in pieces] for pieces in (was, now)]
        if meanings[0] == meanings[1]:
            continue
        added = Counter(meanings[1]) - Counter(meanings[0]) or Counter(meanings[1])
        pieces = [piece for piece, meaning in zip(now, meanings[1], strict=True) if added[meaning]]
        lines = [n for piece in pieces for n in piece.lines if n in after and n in new.at_line]
        yield lines or _next_to(new, after.start, was or now), old.text(before)


def _pieces(file: PythonFile, lines: range) -> list[OwnLines]:
    """Those on these lines. For no lines, the one that goes on across that gap."""
    if not lines and (piece := file.at_line.get(lines.start)):
        return [piece] * (piece.lines.start < lines.start)
    return list(dict.fromkeys(file.at_line[n] for n in lines if n in file.at_line))


def _next_to(file: PythonFile, line: int, removed: Sequence[OwnLines]) -> list[int]:
    function = removed[0].block.function.name
    own = [n for n, piece in file.at_line.items() if piece.block.function.name == function]
    return sorted(own or file.at_line, key=lambda n: (n < line, abs(n - line)))[:1]


def _users(file: PythonFile, statement: ast.AST, edits: _Edits) -> list[SourceFunction]:
    named = file.named([*file.names_in(edits.lines), *bound_by(statement)])
    return named or file.mentioning(bound_by(statement))


def _place(
    file: PythonFile,
    function: SourceFunction,
    users: Sequence[SourceFunction],
    edits: _Edits,
    usual: Collection[int],
) -> ChangedCode:
    own = users[:SMALL_CLASS] or [function]
    callers = file.callers(own)
    further = [each for each in file.callers(callers) if each not in own]
    registrations = [line for each in own for line in file.registrations(each)]
    companions = file.named(file.names_in(registrations))[:SMALL_CLASS]
    related = [*callers, *further, *companions, *file.family(own[0]), *file.callees(own[0])]
    nearness = {
        probe: near
        for near, functions in ((RELATED, related), (ENTERED, own))
        for each in functions
        for probe in map(file.probe, each.blocks)
        if probe not in usual
    }
    lines: dict[int, list[int]] = {}
    for number, piece in edits.lines.items():
        lines[number] = [file.probe(each.blocks[0]) for each in users] or [file.probe(piece.block)]
        way = [*outward(piece.block)][:0:-1]
        for step, block in enumerate(way, 1):
            if file.probe(block) not in usual:
                nearness[file.probe(block)] = ENTERED + (NEXT_TO_IT - ENTERED) * step / len(way)
    nearness |= {probe: 1.0 for probes in lines.values() for probe in probes}
    neighbours = {0.6: callers, 0.4: further, 0.55: companions}
    clues = _clues(file, own, edits, neighbours.items(), registrations)
    is_usual = all(any(probe in usual for probe in probes) for probes in lines.values())
    return ChangedCode(file.name, function.name, lines, nearness, clues, is_usual=is_usual)


def _clues(
    file: PythonFile,
    own: Sequence[SourceFunction],
    edits: _Edits,
    neighbours: Iterable[tuple[float, Sequence[SourceFunction]]],
    registrations: Sequence[int],
) -> Clues:
    """The nearer to the change that a word stands, the more it counts."""
    found = ClueCollector(file.globals)
    conditions = {n for piece in set(edits.lines.values()) for n in file.conditions(piece)}
    found.read([*file.text([*edits.lines, *conditions]), *edits.removed], 1)
    found.read(file.text({n + k for n in edits.lines for k in range(-AROUND, AROUND + 1)}), 0.4)
    found.read(file.text(registrations), 0.7)
    found.title(PurePath(file.name).stem, 0.5)
    for weight, functions in ((0.99, own), *neighbours, (0.45, file.family(own[0]))):
        weight /= max(len(functions) / 3, 1) ** 0.5
        for function, node in ((each, each.node) for each in functions if each.node):
            for owner in (*function.owners, node):
                found.title(getattr(owner, "name", ""), weight)
                found.read(file.text(head(owner)), weight)
            found.read(file.text(span(node)), weight * (0.6 if len(span(node)) < 12 else 0.25))
    return found.clues()._replace(file=file.name)
