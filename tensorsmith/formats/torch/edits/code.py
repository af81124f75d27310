"""Edits that need no recorded value, and so apply anywhere in the source."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tensorsmith.formats.torch.edits.candidate import HOLE, Candidate, Edit
from tensorsmith.formats.torch.edits.parsing import OPERATIONS, Splitter
from tensorsmith.formats.torch.edits.syntax import bound_by, read_by, replaced, variable
from tensorsmith.formats.torch.edits.unused import ENTRY_POINTS, is_import, needed
from tensorsmith.formats.torch.operations import operator_of
from tensorsmith.triage.reduce.search import Impossible, NodeEdit
from tensorsmith.wording import keyword_in_words

BLOCKS = (ast.If, ast.For, ast.While, ast.With, ast.Try)


def replacing(old: ast.AST, new: Any, candidate: Candidate) -> Candidate:
    """`new` is a list where `old` stands in one."""
    top = replaced(ast.Module(list(candidate.top), []), old, new).body
    body = []
    for statement in candidate.body:
        node = replaced(statement.node, old, new)
        if node is statement.node:
            body.append(statement)
        else:
            body.append(replace(statement, node=node))
    if top == list(candidate.top) and body == list(candidate.body):
        raise Impossible
    return replace(candidate, top=tuple(top), body=tuple(body))


def _live_top(candidate: Candidate) -> list[ast.stmt]:
    """Without what is not printed anyway."""
    arguments = [value for call in candidate.calls for value in call.values()]
    names = [*candidate.uses, *(name for value in arguments for name in read_by(value))]
    user = ast.parse(f"inputs = [{', '.join(names)}]").body
    live = set(needed([*candidate.top, *user]))
    return [statement for statement in candidate.top if statement in live]


def _nodes(candidate: Candidate) -> Iterator[ast.AST]:
    for root in [*_live_top(candidate), *(statement.node for statement in candidate.body)]:
        yield from ast.walk(root)


def fewer_statements(candidate: Candidate) -> Iterator[Edit]:
    """Those outside `forward`, such as attributes and settings, and those inside its blocks."""
    own = {statement.node for statement in candidate.body}
    for node in reversed(list(_nodes(candidate))):
        if not isinstance(node, ast.stmt) or isinstance(node, ast.Return | ast.Pass):
            continue
        is_entry = node in candidate.top and not set(ENTRY_POINTS[:2]).isdisjoint(bound_by(node))
        if not (node in own or is_entry or HOLE in ast.walk(node) or is_import(node)):
            yield partial(replacing, node, [])
    for node in filter(is_import, candidate.top):  # kept in case that it registers something
        yield partial(replacing, node, [])


def fewer_blocks(candidate: Candidate) -> Iterator[Edit]:
    """A block in the place of the statement that holds it."""
    own = {statement.node: statement.key for statement in candidate.body}
    for node in _nodes(candidate):
        if isinstance(node, BLOCKS):
            for block in filter(None, [node.body, getattr(node, "orelse", [])]):
                yield (
                    partial(_unwrapped, own[node], block)
                    if node in own
                    else partial(replacing, node, block)
                )


def _unwrapped(key: str, block: list[ast.stmt], candidate: Candidate) -> Candidate:
    position, splitter = candidate.position_of(key), Splitter([], candidate.top)
    for node in block:
        splitter.add(node, candidate.body[position].contexts, candidate.body[position].layer)
    rest = replace(candidate, body=candidate.body[position + 1 :])
    rest = rest.substituting({old: variable(new) for old, new in splitter.names.items()})
    if splitter.outputs is not None:
        rest = replace(rest, body=(), outputs=tuple(splitter.outputs))
    return replace(rest, body=(*candidate.body[:position], *splitter.body, *rest.body))


def operands_for_operations(candidate: Candidate) -> Iterator[Edit]:
    """Where an operation has no statement of its own, as in a lambda or a helper."""
    own = {getattr(statement.node, "value", None) for statement in candidate.body}
    for node in reversed(list(_nodes(candidate))):
        if node in own or not isinstance(node, (*OPERATIONS, ast.IfExp, ast.BoolOp)):
            continue
        if isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        operands: list[Any] = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            operands = [getattr(node.func, "value", None), *node.args][:3]
        for operand in operands:
            is_value = isinstance(operand, (ast.Name, *OPERATIONS)) and read_by(operand)
            if is_value and ast.unparse(operand) not in ("torch", "F", "nn", "self"):
                yield partial(replacing, node, operand)


def fewer_arguments(candidate: Candidate) -> Iterator[Edit]:
    """Keywords, last arguments, decorators, and the items of a list of tensors."""
    for node in reversed(list(_nodes(candidate))):
        parts: list[ast.AST] = [*getattr(node, "decorator_list", ())]
        if isinstance(node, ast.Call):
            parts += [
                each for each in [*node.keywords, *node.args[::-1]] if not _is_a_width(each, node)
            ]
        elif isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load):
            parts += [item for item in node.elts if isinstance(item, ast.Name | ast.Call)]
        for part in parts:
            is_argument = isinstance(node, ast.Call) and part in node.args
            yield partial(_without_argument if is_argument else _without, part)


def default_arguments(candidate: Candidate) -> Iterator[NodeEdit]:
    """A keyword of one of the operators of `forward` is left out."""
    for statement in candidate.body:
        if isinstance(call := getattr(statement.node, "value", None), ast.Call):
            for keyword in (each for each in call.keywords if each.arg):
                words, edit = f"{{}} has no {keyword.arg}", partial(_without, keyword)
                yield NodeEdit(operator_of(statement.node), words, edit, keyword_in_words(keyword))


def _is_a_width(argument: ast.AST, call: ast.Call) -> bool:
    """Whether it may be a size of a module, whose default is as a rule larger."""
    value = argument.value if isinstance(argument, ast.keyword) else argument
    is_class = ast.unparse(call.func).rpartition(".")[2][:1].isupper()
    return is_class and isinstance(value, ast.Constant) and type(value.value) is int


def _without(part: ast.AST, candidate: Candidate) -> Candidate:
    return replacing(part, [], candidate)


def _without_argument(part: ast.AST, candidate: Candidate) -> Candidate:
    """One that is not the last gives way to None, so that no other changes its meaning."""
    calls = [n for n in _nodes(candidate) if isinstance(n, ast.Call) and part in n.args]
    if any(call.args[-1] is part for call in calls):
        return _without(part, candidate)
    # A function of the program's own may not mind a None that its signature forbids.
    if not isinstance(part, ast.Name) or any(isinstance(call.func, ast.Name) for call in calls):
        raise Impossible
    return replacing(part, ast.Constant(None), candidate)


def fewer_contexts(candidate: Candidate) -> Iterator[Edit]:
    def without(context: str, candidate: Candidate) -> Candidate:
        body = (
            replace(each, contexts=tuple(other for other in each.contexts if other != context))
            for each in candidate.body
        )
        return replace(candidate, body=tuple(body))

    for context in dict.fromkeys(text for each in candidate.body for text in each.contexts):
        yield partial(without, context)


def fewer_calls(candidate: Candidate) -> Iterator[Edit]:
    """Each goes by itself, since an earlier one may be the one that is wrong. Or all do at once."""

    def without(call: object, candidate: Candidate) -> Candidate:
        calls = tuple(each for each in candidate.calls if each is not call)
        if not 0 < len(calls) < len(candidate.calls):
            raise Impossible
        return replace(candidate, calls=calls)

    if len(candidate.calls) > 1:
        yield from (partial(without, call) for call in candidate.calls)
        yield lambda candidate: replace(candidate, calls=candidate.calls[-1:])


def function_for_method(candidate: Candidate) -> Iterator[Edit]:
    """Once `forward` makes no use of its module."""

    def edit(candidate: Candidate) -> Candidate:
        method = candidate.function
        if not method or method in candidate.top or candidate.uses[method.args.args[0].arg]:
            raise Impossible
        function = copy.copy(method)
        function.args = copy.copy(method.args)
        function.args.args = method.args.args[1:]
        top = (
            s for s in candidate.top if "forward" not in bound_by(s) and method not in ast.walk(s)
        )
        return replace(candidate, top=(*(s for s in top if "forward" not in read_by(s)), function))

    yield edit
