"""The libraries that a program starts by importing. Both the job and the worker use this."""

import ast
import sys
from collections.abc import Iterator, Mapping

from .archive import PROGRAM_FILE

ALWAYS_THERE = {"torch", "numpy", *sys.stdlib_module_names}
Import = ast.Import | ast.ImportFrom


def leading_imports(files: Mapping[str, bytes]) -> list[Import]:
    """Those that run before any code of its own, and so do the same if they are run ahead of it."""
    local = {name.partition("/")[0].removesuffix(".py") for name in files}
    found = []
    for statement in _statements(PROGRAM_FILE, files, set()):
        if not isinstance(statement, Import) or not local.isdisjoint(packages_of(statement)):
            break
        found.append(statement)
    return [statement for statement in found if not packages_of(statement) <= ALWAYS_THERE]


def packages_of(statement: Import) -> set[str]:
    """The top-level ones. That of a relative import is ""."""
    if isinstance(statement, ast.ImportFrom):
        return {"" if statement.level else (statement.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in statement.names}


def _statements(file: str, files: Mapping[str, bytes], seen: set[str]) -> Iterator[ast.stmt]:
    """In the order in which they run, with a sibling module's ahead of its import."""
    seen.add(file)
    try:
        tree = ast.parse(files[file])
    except SyntaxError:  # running it will say so
        return
    for statement in tree.body[bool(ast.get_docstring(tree)) :]:
        names = (
            [f"{name}.py" for name in packages_of(statement)]
            if isinstance(statement, Import)
            else []
        )
        if len(names) == 1 and names[0] in files and names[0] not in seen:
            yield from _statements(names[0], files, seen)
        yield statement
