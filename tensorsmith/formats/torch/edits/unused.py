"""The top-level statements and the files that a program needs."""

import ast
import sys
from collections.abc import Iterable, Mapping, Sequence

from tensorsmith.formats.torch.edits.syntax import bound_by, read_by, with_children

ENTRY_POINTS = ("forward", "inputs", "earlier_calls")
LIBRARIES = {"torch", "numpy", *sys.stdlib_module_names}  # importing another may register operators
# For the names that edits bring in.
IMPORTS = {
    "functools": "import functools",
    "Path": "from pathlib import Path",
    "np": "import numpy as np",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
}


def is_import(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def needed(top: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Those that the entry points depend on or that may have an effect, and missing imports."""
    own = {name for statement in top if not is_import(statement) for name in bound_by(statement)}
    data = own - {each.name for each in top if isinstance(each, ast.FunctionDef)}
    facts = {
        each: (bound_by(each), read_by(each), data.intersection(_may_change(each)))
        for each in top
        if not is_import(each)
    }
    names, kept, count = set(ENTRY_POINTS), set[ast.stmt](), -1
    while count < len(kept):
        count = len(kept)
        for statement, (binds, reads, changed) in facts.items():
            has_effect = _is_action(statement) and (not changed or not names.isdisjoint(changed))
            if has_effect or not names.isdisjoint(binds):
                kept.add(statement)
                names.update(reads)
    missing = (names - own).difference(*map(bound_by, top))
    added = [ast.parse(line).body[0] for name, line in IMPORTS.items() if name in missing]
    trimmed = (_imports_of(each, names) if is_import(each) else each for each in [*added, *top])
    return [each for each in trimmed if each in kept or (is_import(each) and vars(each)["names"])]


def _may_change(statement: ast.stmt) -> list[str]:
    """Of `table[key] = value`, only the table."""
    if not isinstance(statement, ast.Assign):
        return read_by(statement)
    wholes = []
    for target in statement.targets:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        wholes += read_by(target)
    return wholes


def _is_action(statement: ast.stmt) -> bool:
    """Whether it does more than bind names."""
    match statement:
        case ast.FunctionDef(decorator_list=decorators):
            return any(word in ast.unparse(d) for d in decorators for word in ("library", "regist"))
        case ast.Assign(targets=targets):
            return any(isinstance(target, ast.Attribute | ast.Subscript) for target in targets)
        case ast.If(test=test):
            return "__name__" not in read_by(test)
        case ast.ClassDef() | ast.AnnAssign() | ast.Expr(value=ast.Constant()):
            return False
    return True


def _packages(statement: ast.AST) -> set[str]:
    if isinstance(statement, ast.ImportFrom):
        return {(statement.module or "").partition(".")[0]}
    return {each.name.partition(".")[0] for each in vars(statement)["names"]}


def _imports_of(statement: ast.stmt, names: set[str]) -> ast.stmt:
    def if_used(alias: ast.alias) -> list[ast.alias]:
        return [alias] if alias.name == "*" or not names.isdisjoint(bound_by(alias)) else []

    return with_children(statement, if_used) if _packages(statement) <= LIBRARIES else statement


def import_order(statement: ast.stmt) -> tuple[bool, bool]:
    """Python's own modules come first, and `__future__` before all."""
    packages = _packages(statement)
    return packages != {"__future__"}, not packages <= sys.stdlib_module_names


def needed_files(top: Iterable[ast.stmt], files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """All or none, since a name can be computed."""
    nodes = [node for statement in top for node in ast.walk(statement)]
    packages = {name for node in nodes if is_import(node) for name in _packages(node)}
    has_path = any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes)
    return files if has_path or not packages <= LIBRARIES else {}
