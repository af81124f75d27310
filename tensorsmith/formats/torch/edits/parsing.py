"""From source to a candidate, in which each operator of `forward` has a statement of its own."""

import ast
import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tensorsmith.formats.torch.edits.candidate import HOLE, Candidate, Statement
from tensorsmith.formats.torch.edits.inputs import Input
from tensorsmith.formats.torch.edits.syntax import (
    SCOPES,
    assigned_name,
    assignment,
    bound_by,
    expression,
    fresh,
    is_fresh,
    read_by,
    renamed,
    replaced,
    variable,
    with_children,
)
from tensorsmith.formats.torch.operations import VIEW_ATTRIBUTES
from tensorsmith.formats.torch.program import TorchProgram

# What becomes of these functions, for the sake of an argument that cannot be written anew.
GIVEN = {"inputs": "given_inputs", "earlier_calls": "given_calls"}
LAZY = (*SCOPES, ast.BoolOp, ast.IfExp, ast.JoinedStr)  # not all their parts run, or not at once
OPERATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript)


def verbatim(program: TorchProgram) -> Candidate:
    return Candidate(tuple(ast.parse(program.source).body), program.attachments)


def taken_apart(
    program: TorchProgram,
    calls: Sequence[Mapping[int | str, ast.expr | None]],
    tensors: Mapping[str, Input],
) -> Candidate:
    """`calls` are the recorded arguments by position or keyword; None is one with no source."""
    tree, keys = renamed(ast.parse(program.source), GIVEN), list(calls[-1])
    origins = [*(f"given_calls()[{k}]" for k in range(len(calls) - 1)), "given_inputs()"]
    arguments = [
        [call[key] or expression(f"{origin}[{key!r}]") for key in keys]
        for origin, call in zip(origins, calls, strict=True)
        if call.keys() == set(keys)
    ]
    function, is_method = _forward_in(tree)
    parameters = _parameters(function, is_method, keys) if function else None
    if not function or parameters is None:
        names = [fresh() for _ in keys]
        given = tuple(dict(zip(names, call, strict=True)) for call in arguments)
        keywords = {name: key for name, key in zip(names, keys, strict=True) if type(key) is str}
        return Candidate(tuple(tree.body), program.attachments, given, tensors, keywords=keywords)
    shell = copy.copy(function)
    shell.args, shell.body, shell.returns = _without(parameters, function.args), [HOLE], None
    top = replaced(tree, function, shell).body
    splitter = Splitter([each.arg for each in parameters], top)
    given = tuple(dict(zip(splitter.names.values(), call, strict=True)) for call in arguments)
    for statement in function.body[bool(ast.get_docstring(function)) :]:
        splitter.add(statement)
    return splitter.finish(Candidate(tuple(top), program.attachments, given, tensors))


def _parameters(
    function: ast.FunctionDef, is_method: bool, keys: Sequence[int | str]
) -> list[ast.arg] | None:
    """The one that takes each argument, if each has its own."""
    positional = function.args.args[is_method:]
    by_key: dict[int | str, ast.arg] = dict(enumerate(positional))
    by_key |= {each.arg: each for each in [*positional, *function.args.kwonlyargs]}
    if function.args.posonlyargs or not by_key.keys() >= set(keys):
        return None
    return [by_key[key] for key in keys]


def _without(parameters: Collection[ast.arg], signature: ast.arguments) -> ast.arguments:
    new = copy.copy(signature)
    new.args = [each for each in signature.args if each not in parameters]
    pairs = zip(signature.args[::-1], signature.defaults[::-1], strict=False)
    new.defaults = [default for each, default in pairs if each not in parameters][::-1]
    named = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    new.kw_defaults = [default for each, default in named if each not in parameters]
    new.kwonlyargs = [each for each in signature.kwonlyargs if each not in parameters]
    return new


def _forward_in(tree: ast.Module) -> tuple[ast.FunctionDef | None, bool]:
    """The function, or the method of the class that `forward` is made from; and which it is."""
    name, is_made = "forward", False
    for statement in reversed(tree.body):
        if name not in bound_by(statement):
            continue
        if isinstance(statement, ast.FunctionDef):
            return None if is_made else statement, False
        if isinstance(statement, ast.ClassDef):
            methods = (each for each in statement.body if isinstance(each, ast.FunctionDef))
            return next((each for each in methods if each.name == "forward"), None), True
        value = statement.value if isinstance(statement, ast.Assign) else None
        while isinstance(value, ast.Call):  # such as `Model().eval()`
            value, is_made = value.func, True
            value = value.value if isinstance(value, ast.Attribute) else value
        if not isinstance(value, ast.Name):
            break
        name = value.id
    return None, False


class Splitter:
    """Gives each operator a statement, and each assignment a variable, of its own."""

    def __init__(self, parameters: Sequence[str], top: Collection[ast.stmt]) -> None:
        self.names = {name: fresh(name) for name in parameters}
        self.body: list[Statement] = []
        self.outputs: list[ast.expr] | None = None
        self._state = {"self", *map(assigned_name, top)}
        self._global: set[str] = set()
        self._place: tuple[tuple[str, ...], str] = (), ""

    def finish(self, candidate: Candidate) -> Candidate:
        return replace(candidate, body=tuple(self.body), outputs=tuple(self.outputs or ()))

    def add(self, node: ast.stmt, contexts: Sequence[str] = (), layer: str = "") -> None:
        if self.outputs is not None or isinstance(node, ast.Pass | ast.Delete):
            return
        self._place = tuple(contexts), layer
        match node:
            case ast.With(items=items) if self._are_constant(items):
                for inner in node.body:
                    self.add(inner, [*contexts, *map(ast.unparse, items)], layer)
            case ast.Return(value=value):
                parts = list(_leaves(renamed(value, self.names))) if value else []
                self.outputs = [self._atom(part) for part in parts]
            case ast.AnnAssign(value=ast.expr() as value):
                self.add(ast.Assign([node.target], value, lineno=0), contexts, layer)
            case ast.Assign():
                value = renamed(node.value, self.names)
                is_write = isinstance(node.targets[0], ast.Subscript | ast.Attribute)
                value = self._atom(value) if is_write else self._flat(value)
                self.names |= {name: fresh(name) for name in self._locals(node)}
                targets = [self._target(renamed(each, self.names)) for each in node.targets]
                self._emit(ast.Assign(targets, value, lineno=0))
            case ast.AugAssign():
                node = renamed(node, self.names)
                self._emit(
                    ast.AugAssign(self._target(node.target), node.op, self._atom(node.value))
                )
            case ast.Expr():
                self._emit(ast.Expr(self._flat(renamed(node.value, self.names))))
            case _:
                self._global.update(node.names if isinstance(node, ast.Global) else ())
                new = () if isinstance(node, ast.Import | ast.ImportFrom) else self._locals(node)
                self.names = {name: fresh(name) for name in new if not is_fresh(name)} | self.names
                self._emit(renamed(node, self.names))

    def _locals(self, node: ast.stmt) -> list[str]:
        return [name for name in bound_by(node) if name not in self._global]

    def _are_constant(self, items: Sequence[ast.withitem]) -> bool:
        names = [name for item in items for name in read_by(item)]
        is_named = any(item.optional_vars for item in items) or any(map(is_fresh, names))
        return not is_named and {*self.names, *self._state}.isdisjoint(names)

    def _emit(self, node: ast.stmt) -> None:
        self.body.append(Statement(node, *self._place))

    def _target(self, node: Any) -> Any:
        return self._flat(node) if isinstance(node, ast.Subscript) else node

    def _flat(self, node: Any) -> Any:
        """With no operator among its operands."""
        if isinstance(node, LAZY) or self._is_state(node):
            return node
        callee = node.func if isinstance(node, ast.Call) else None

        def operand(child: Any) -> Any:
            if child is not callee:
                return self._atom(child)
            if isinstance(child, ast.Attribute) and not self._is_state(child):
                return with_children(child, self._atom)
            return child

        return with_children(node, operand)

    def _atom(self, node: Any) -> Any:
        node = self._flat(node)
        is_view = isinstance(node, ast.Attribute) and node.attr in VIEW_ATTRIBUTES
        is_operation = isinstance(node, OPERATIONS) or is_view
        names = read_by(node)
        if self._is_state(node) or (is_operation and names and names[0] not in ("super", "float")):
            name = fresh(node.attr if isinstance(node, ast.Attribute) and not is_view else "")
            self._emit(assignment(name, node))
            return variable(name)
        return node

    def _is_state(self, node: ast.AST) -> bool:
        """Whether it reads a global variable or an attribute of the module, as `self.weight`."""
        if isinstance(node, ast.Attribute):
            return node.attr not in VIEW_ATTRIBUTES and self._is_state(node.value)
        return isinstance(node, ast.Name) and node.id in self._state


def _leaves(node: ast.expr) -> Iterator[ast.expr]:
    """The values in a tuple, list or dictionary that is written out."""
    items = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", None)
    if items is None or any(isinstance(item, ast.Starred) for item in items):
        yield node
    else:
        for item in items:
            yield from _leaves(item)
