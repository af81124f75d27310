"""From an edit of a C++ file to the code that it changes, or to what stands in for that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePath

from tensorsmith.backends.probes.outline import FunctionOutline, Outline, entry_probe
from tensorsmith.coverage.change import ChangedCode
from tensorsmith.coverage.differences import FileEdit
from tensorsmith.coverage.python_places import AROUND, ENTERED
from tensorsmith.coverage.words import ClueCollector
from tensorsmith.graphgen.clues import Clues

NAMED = 0.4  # the least weight of a pass or an operator that a file is taken to be about
_NO_CODE = ("//", "/*", "* ", "*/", "#")


def places_with_probes(
    edit: FileEdit, outline: Outline, usual: Collection[int]
) -> Iterator[ChangedCode]:
    changed, removed = _changed_lines(edit)
    for function in outline:
        entry, extent = entry_probe(edit.file, function.name), _extent(function, edit.new)
        probes = {block[0]: entry + number for number, block in enumerate(function.blocks)}
        lines = {n: [_probe_of(n, probes, edit.new)] for n in changed if n in extent}
        if lines:
            nearness = {probe: ENTERED for probe in probes.values() if probe not in usual}
            nearness |= {probe: 1.0 for (probe,) in lines.values()}
            clues = _clues(edit, list(lines), removed, function.name.partition("(")[0])
            is_usual = all(probe in usual for (probe,) in lines.values())
            yield ChangedCode(edit.file, function.name, lines, nearness, clues, is_usual=is_usual)


def place_without_probes(edit: FileEdit, passes: Mapping[str, str]) -> ChangedCode:
    """`passes` gives each of the build's passes its family's name."""
    clues = _clues(edit, *_changed_lines(edit), "")
    weights = {name: max(map(clues.weight, (name, family))) for name, family in passes.items()}
    named = [name for name, weight in weights.items() if weight >= max(NAMED, *weights.values())]
    return ChangedCode(edit.file, "", {}, {entry_probe(edit.file, ""): 1.0}, clues, named)


def _changed_lines(edit: FileEdit) -> tuple[list[int], list[str]]:
    """Those that hold code, and the text that they replace."""
    code = [number for number, line in enumerate(edit.new, 1) if _is_code(line)]
    changed, removed, has_code = list[int](), list[str](), set(code)
    for before, after in edit.hunks():
        was = [line for number in before if _is_code(line := edit.old[number - 1])]
        now = [number for number in after if number in has_code]
        if _bare(was) != _bare([edit.new[number - 1] for number in now]):
            changed += now or [next((n for n in code if n >= after.start), after.start)]
            removed += was
    return changed, removed


def _is_code(line: str) -> bool:
    return bool(line.strip("{}; \t")) and not line.lstrip().startswith(_NO_CODE)


def _bare(lines: Sequence[str]) -> str:
    return "".join("".join(line.partition(" //")[0].split()) for line in lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _extent(function: FunctionOutline, lines: Sequence[str]) -> range:
    """Debug information says where a function starts, and its closing brace where it ends."""
    last = max(line for (line,) in function.blocks)
    if not 0 < function.line <= last <= len(lines):
        return range(0)
    depth = _indent(lines[function.line - 1])
    ends = (n for n, x in enumerate(lines[last - 1 :], last) if "}" in x and _indent(x) <= depth)
    return range(function.line, next(ends, last) + 1)


def _probe_of(number: int, probes: Mapping[int, int], lines: Sequence[str]) -> int:
    """The last before it, but for those in blocks that have closed."""
    depth = _indent(lines[number - 1])
    for at in range(number, min(probes), -1):
        if _is_code(line := lines[at - 1]) and _indent(line) <= depth:
            if at in probes:
                return probes[at]
            depth = _indent(line)
    return probes[min(probes)]


def _clues(edit: FileEdit, lines: Sequence[int], removed: Sequence[str], function: str) -> Clues:
    found = ClueCollector()
    found.read([*(line for n in lines for line in edit.new[n - 1 : n]), *removed], 1)
    found.read((x for n in lines for x in edit.new[max(n - AROUND - 1, 0) : n + AROUND]), 0.5)
    found.read(edit.new, 0.1 if edit.is_whole else 0.99)
    found.title(PurePath(edit.file).stem, 1)
    found.title(function.rpartition("::")[2], 1)
    return found.clues()
