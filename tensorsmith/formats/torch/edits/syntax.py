"""Reading and editing syntax trees. An edit makes a new tree, which shares what did not change."""

import ast
import copy
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.Lambda, *DEFINITIONS, *COMPREHENSIONS)
_FRESH = re.compile(r"(\w*?)_v\d+_")
_numbers = itertools.count()


def fresh(name: str = "") -> str:
    """A variable that no other has. It is given a plain name when it is printed."""
    return f"{hint_of(name)}_v{next(_numbers)}_"


def is_fresh(name: str) -> bool:
    return bool(_FRESH.fullmatch(name))


def hint_of(name: str) -> str:
    return match[1] if (match := _FRESH.fullmatch(name)) else name


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def assignment(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def assigned_name(statement: ast.AST) -> str:
    """The `x` of `x = ...`, or else nothing."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, in the order of the source, but not into functions and comprehensions."""
    yield node
    if not isinstance(node, SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from in_scope(child)


def bound_by(node: ast.AST) -> list[str]:
    names = []
    for part in in_scope(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.append(part.id)
        elif isinstance(part, DEFINITIONS):
            names.append(part.name)
        elif isinstance(part, ast.alias):
            names.append(part.asname or part.name.partition(".")[0])
    return list(dict.fromkeys(names))


def _locals_of(node: ast.AST) -> set[str]:
    if isinstance(node, COMPREHENSIONS):
        return {name for loop in node.generators for name in bound_by(loop.target)}
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return set()
    names = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    for statement in node.body if isinstance(node.body, list) else ():
        names.update(bound_by(statement))
    outer = (each for each in ast.walk(node) if isinstance(each, ast.Global | ast.Nonlocal))
    return names.difference(*(each.names for each in outer))


def read_by(node: ast.AST) -> list[str]:
    """The variables that it takes from around it, once for each use."""
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Store) else [node.id]
    names = [name for child in ast.iter_child_nodes(node) for name in read_by(child)]
    if isinstance(node, ast.AugAssign):
        names += bound_by(node.target)
    own = _locals_of(node)
    return [name for name in names if name not in own]


def with_children(node: Node, change: Callable[[Any], Any]) -> Node:
    """`node` itself if no child changes. In a list, a child may become a list of any length."""
    fields: dict[str, Any] = {}
    for name, old in ast.iter_fields(node):
        if isinstance(old, ast.AST):
            new = change(old)
        elif isinstance(old, list):
            changed = (change(item) if isinstance(item, ast.AST) else [item] for item in old)
            new = [item for each in changed for item in (each if type(each) is list else [each])]
        else:
            continue
        if new != old:
            fields[name] = [ast.Pass()] if name == "body" and not new else new
    if fields:
        node = copy.copy(node)
        vars(node).update(fields)
    return node


def replaced(tree: Any, old: ast.AST, new: Any) -> Any:
    return new if tree is old else with_children(tree, lambda child: replaced(child, old, new))


def substituted(node: Any, values: Mapping[str, ast.expr], is_method: bool = False) -> Any:
    """Wherever those variables are meant. Only another variable can stand for one that is bound."""
    if isinstance(node, ast.Name):
        new = values.get(node.id, node)
        return ast.Name(new.id, node.ctx) if isinstance(new, ast.Name) and new is not node else new
    own = _locals_of(node)
    inner = {name: value for name, value in values.items() if name not in own} if own else values
    is_class = isinstance(node, ast.ClassDef)
    node = with_children(node, lambda child: substituted(child, inner, is_class))
    if isinstance(node, DEFINITIONS) and node.name in values and not is_method:
        node = copy.copy(node)
        node.name = ast.unparse(values[node.name])
    return node


def renamed(node: Any, names: Mapping[str, str]) -> Any:
    return substituted(node, {old: variable(new) for old, new in names.items()})


def count_nodes(node: ast.AST) -> int:
    return sum(not isinstance(each, ast.Pass) for each in ast.walk(node))
