"""One call of a function of the program, as statements that can stand in its caller."""

import ast
import copy
from collections.abc import Callable
from types import FrameType
from typing import Any

from .values import NoSource

Definition = ast.FunctionDef | ast.Lambda


def definitions_in(source: str) -> dict[tuple[int, str], Definition]:
    """By the first line and the name that their code objects have."""
    found: dict[tuple[int, str], Definition] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            found[min([node.lineno, *(each.lineno for each in node.decorator_list)]), node.name] = (
                node
            )
        elif isinstance(node, ast.Lambda):
            found[node.lineno, "<lambda>"] = node
    return found


def inlined(
    definition: Definition,
    frame: FrameType,
    result: str,
    write: Callable[[Any], str],
    new_name: Callable[[], str],
) -> list[str]:
    """The body of a function that has just been entered, ending in an assignment to `result`."""
    body = copy.deepcopy(definition.body)
    tree = ast.Module(body if isinstance(body, list) else [ast.Return(body)], [])
    tree.body = _assigning(tree.body[bool(ast.get_docstring(tree)) :], result)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = [node.id for node in names if isinstance(node.ctx, ast.Store) and node.id != result]
    sources = {name: new_name() for name in dict.fromkeys(assigned)}
    mentioned, given, statements = {node.id for node in names}, frame.f_locals, []
    for name, value in given.items():
        if name in sources:
            statements.append(f"{sources[name]} = {write(value)}")
        elif name in mentioned:
            sources[name] = write(value)
    parent = ""
    if "super" in mentioned and "__class__" in given:
        parent = f"super({write(given['__class__'])}, {write(given[frame.f_code.co_varnames[0]])})"
    tree = ast.fix_missing_locations(_Substitution(sources, parent).visit(tree))
    return statements + [ast.unparse(statement) for statement in tree.body]


def _assigning(body: list[ast.stmt], result: str) -> list[ast.stmt]:
    """The same statements with no `return`: what follows an early one goes into the branches."""
    target: list[ast.expr] = [ast.Name(result, ast.Store())]
    for position, statement in enumerate(body):
        if isinstance(statement, ast.Return):
            return [*body[:position], ast.Assign(target, statement.value or ast.Constant(None))]
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            if not isinstance(statement, ast.If | ast.With):
                raise NoSource("a function that returns from inside a loop")
            rest = body[position + 1 :]
            statement.body = _assigning(statement.body + copy.deepcopy(rest), result)
            if isinstance(statement, ast.If):
                statement.orelse = _assigning(statement.orelse + rest, result)
            return body[: position + 1]
    return [*body, ast.Assign(target, ast.Constant(None))]


class _Substitution(ast.NodeTransformer):
    def __init__(self, sources: dict[str, str], parent: str) -> None:
        self.sources, self.parent = sources, parent

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.parse(self.sources.get(node.id, node.id), mode="eval").body

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if self.parent and ast.unparse(node) == "super()":
            return ast.parse(self.parent, mode="eval").body
        self.generic_visit(node)
        node.args = [each for argument in node.args for each in _positional(argument)]
        node.keywords = [each for keyword in node.keywords for each in _keywords(keyword)]
        return node


def _positional(argument: ast.expr) -> list[ast.expr]:
    """`*args` spelt out, now that its items are known."""
    if isinstance(argument, ast.Starred) and isinstance(argument.value, ast.Tuple):
        return argument.value.elts
    return [argument]


def _keywords(keyword: ast.keyword) -> list[ast.keyword]:
    """`**kwargs` spelt out."""
    if keyword.arg or not isinstance(keyword.value, ast.Dict):
        return [keyword]
    pairs = zip(keyword.value.keys, keyword.value.values, strict=True)
    return [ast.keyword(ast.literal_eval(key) if key else None, value) for key, value in pairs]
