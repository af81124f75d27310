"""Edits of a whole syntax tree. Each names its node, so that it can still be made after others."""

import ast
import builtins
import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from tensorsmith.formats.torch.edits.syntax import bound_by, expression, replaced, with_children
from tensorsmith.formats.torch.edits.unused import ENTRY_POINTS, is_import
from tensorsmith.formats.torch.python.constructs import LOG, own_names
from tensorsmith.graphgen.torch.python import spellings
from tensorsmith.triage.reduce.search import Impossible

TreeEdit = Callable[[ast.Module], ast.Module]
BLOCKS = ("body", "orelse", "finalbody")
PARTS = ("handlers", "cases", "decorator_list", "bases", "keywords", "ifs", "items")
ITERABLES = {"list", "tuple", "iterator", "deque", "range"}
# For a value that has no literal, by its kind. What is only called or looked into has none.
STAND_INS = {"iterator": "iter([0])", "deque": "[0]", "dict": "{}", "list": "[0]", "module": ""}
STAND_INS |= dict.fromkeys(("type", "method", "builtin_function_or_method"), "")
WRONG_OUTPUT = re.compile(r"(?:after call \d+, )?(?:output|earlier\[\d+\])\[(\d+)\]")


class Noted(NamedTuple):
    """Of an expression, in eager."""

    kind: str
    literal: str | None


Notes = Mapping[ast.AST, Noted]


def replacing(old: ast.AST, new: Any, tree: ast.Module) -> ast.Module:
    if (edited := replaced(tree, old, new)) is tree:
        raise Impossible
    return edited


def _with(node: ast.AST, **fields: object) -> TreeEdit:
    new = copy.copy(node)
    vars(new).update(fields)
    return partial(replacing, node, new)


def repaired(tree: ast.Module) -> ast.Module:
    """Without the statements and results that read a name which is gone."""
    while True:
        imported = (name for node in ast.walk(tree) if is_import(node) for name in bound_by(node))
        known = {*own_names(tree), *imported, *vars(builtins), "torch", "__file__"}
        if "*" in known or (pruned := _pruned(tree, known)) is tree:
            return tree
        tree = pruned


def _pruned(node: Any, known: set[str]) -> Any:
    def is_broken(part: ast.AST) -> bool:
        return any(isinstance(x, ast.Name) and x.id not in known for x in ast.walk(part))

    if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
        results = with_children(node.value, lambda each: [] if is_broken(each) else each)
        return node if results is node.value else ast.Return(results)
    if isinstance(node, ast.expr):
        return node
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return []
    node = with_children(node, partial(_pruned, known=known))
    if isinstance(node, ast.Try) and not (node.handlers or node.finalbody):
        return [*node.body, *node.orelse]
    if isinstance(node, ast.Global | ast.Nonlocal) and not known.issuperset(node.names):
        return []
    return [] if isinstance(node, ast.stmt) and is_broken(node) else node


def entry(tree: ast.Module, name: str) -> ast.FunctionDef | None:
    functions = (each for each in tree.body if isinstance(each, ast.FunctionDef))
    return next((each for each in functions if each.name == name), None)


def results_of(tree: ast.Module) -> list[ast.expr]:
    match entry(tree, "forward"):
        case ast.FunctionDef(body=[*_, ast.Return(value=ast.Tuple(elts=results))]):
            return results
    return []


def fewer_results(tree: ast.Module, wrong: str = "") -> Iterator[TreeEdit]:
    """All but the wrong one, and the first, which is a tensor that makes dynamo keep the frame."""
    kept = (0, int(found[1])) if (found := WRONG_OUTPUT.match(wrong)) else (0,)
    for at, result in enumerate(results_of(tree)):
        if at not in kept:
            yield partial(replacing, result, [])


def fewer_calls(tree: ast.Module) -> Iterator[TreeEdit]:
    if earlier := entry(tree, "earlier_calls"):
        yield partial(replacing, earlier, [])


def layers(tree: ast.AST, kind: type[ast.AST]) -> list[list[Any]]:
    """Its nodes of this kind, by how many others they lie in."""
    found: list[list[Any]] = []

    def visit(node: ast.AST, depth: int) -> None:
        if isinstance(node, kind):
            found.extend([[]] * (depth == len(found)))
            found[depth].append(node)
        for child in ast.iter_child_nodes(node):
            visit(child, depth + isinstance(node, kind))

    visit(tree, 0)
    return found


def removals(statements: Sequence[ast.stmt], tree: ast.Module) -> Iterator[TreeEdit]:
    """Of those that the entry points can do without."""
    functions = [each for name in ENTRY_POINTS[:2] if (each := entry(tree, name))]
    kept: set[ast.AST] = {*functions, *(each.body[-1] for each in functions)}
    for node in statements:
        if not (node in kept or is_import(node) or isinstance(node, ast.Pass)):
            yield partial(replacing, node, [])


def dead_code(tree: ast.Module) -> Iterator[TreeEdit]:
    """Parameters, variables, attributes and methods that nothing reads."""
    nodes, read = list(ast.walk(tree)), set(ENTRY_POINTS)
    handing = {node for each in _argument_lists(tree) for node in each.elts}
    for node in (each for each in nodes if each not in handing):
        if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Store):
            read.add(node.id if isinstance(node, ast.Name) else node.attr)
        elif isinstance(node, ast.AugAssign):
            read.update(bound_by(node))
    if forward := entry(tree, "forward"):
        own = {node.id for node in ast.walk(forward) if isinstance(node, ast.Name)}
        yield from (
            partial(_without_parameter, x.arg) for x in forward.args.args if x.arg not in own
        )
        read |= own.intersection(each.arg for each in forward.args.args)
    for node in nodes:
        match node:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                if name not in read and not name.startswith("__"):
                    yield partial(replacing, node, [])
    yield from _unread_parameters(tree)


def _unread_parameters(tree: ast.Module) -> Iterator[TreeEdit]:
    """Of helpers and constructors, each with its arguments. An idle constructor goes too."""
    functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
    classes = (each for each in ast.walk(tree) if isinstance(each, ast.ClassDef))
    owners = {method: each.name for each in classes for method in each.body}
    callers = defaultdict[str, list[ast.Call]](list)
    for call in (each for each in ast.walk(tree) if isinstance(each, ast.Call)):
        callers[ast.unparse(call.func).rpartition(".")[2]].append(call)
    for function in (each for each in functions if each.name not in ENTRY_POINTS):
        callee = owners.get(function, "") if function.name == "__init__" else function.name
        parameters = function.args.args[function in owners :]
        read = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
        calls = callers[callee]
        for at, parameter in enumerate(parameters):
            if calls and parameter.arg not in read and all(each.args[at:] for each in calls):
                yield partial(_without, [parameter, *(each.args[at] for each in calls)])
        if function.name == "__init__" and not (parameters or read):
            yield partial(replacing, function, [])


def _without(parts: Sequence[ast.AST], tree: ast.Module) -> ast.Module:
    for part in parts:
        tree = replacing(part, [], tree)
    return tree


def _argument_lists(tree: ast.Module) -> Iterator[ast.Tuple]:
    functions = filter(None, (entry(tree, name) for name in ENTRY_POINTS[1:]))
    for node in (node for function in functions for node in ast.walk(function)):
        match node:
            case ast.Return(value=ast.Tuple() as given) | ast.Yield(value=ast.Tuple() as given):
                yield given
            case ast.Assign([ast.Tuple() as given], ast.Call(func=ast.Name(id="inputs"))):
                yield given


def _without_parameter(name: str, tree: ast.Module) -> ast.Module:
    forward = entry(tree, "forward")
    parameters = forward.args.args if forward else []
    names = [each.arg for each in parameters]
    if name not in names:
        raise Impossible
    at = names.index(name)
    lists = (each.elts for each in _argument_lists(tree) if len(each.elts) == len(names))
    return _without([parameters[at], *(each[at] for each in lists)], tree)


def fewer_blocks(tree: ast.Module) -> Iterator[TreeEdit]:
    """A block in the place of its statement; and no handler, case, decorator, base or keyword."""
    outer = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
            inner = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
            blocks = [getattr(node, name, []) for name in BLOCKS] + [each.body for each in inner]
            yield from (partial(replacing, node, block) for block in blocks if block)
            yield from (_with(node, **{name: []}) for name in BLOCKS[1:] if getattr(node, name, 0))
        for name in PARTS:
            parts = getattr(node, name, [])
            if name not in ("cases", "items") or parts[1:]:
                yield from (partial(replacing, part, []) for part in parts)
        match node:
            case ast.FunctionDef(body=body) if any(node in each.body for each in outer):
                leaving = (ast.Return, ast.Yield, ast.YieldFrom, ast.Nonlocal)
                plain = [x for x in body if not any(isinstance(y, leaving) for y in ast.walk(x))]
                yield partial(replacing, node, plain)
            case ast.Raise(cause=ast.expr()):
                yield _with(node, cause=None)
            case ast.Call(args=[*_, _, last]) | ast.Call(ast.Attribute(), [last]):
                yield partial(replacing, last, [])


def plain_effects(tree: ast.Module) -> Iterator[TreeEdit]:
    """A statement may only break the graph, or only show that it ran. One bug then has one name."""
    forward = entry(tree, "forward")
    functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
    bodies = (each for each in functions if each.name not in ENTRY_POINTS[1:])
    simple = (ast.Expr, ast.Assign, ast.AugAssign, ast.Delete)
    statements = {x: body for body in bodies for x in ast.walk(body) if isinstance(x, simple)}
    for statement, function in statements.items():
        if function is not forward or statement not in function.body:
            yield partial(_logging, statement)
        yield partial(replacing, statement, ast.parse("torch._dynamo.graph_break()").body)


def _logging(statement: ast.AST, tree: ast.Module) -> ast.Module:
    tree = replacing(statement, ast.parse(f"{LOG}.append(1)").body, tree)
    at = sum(1 for _ in takewhile(lambda x: is_import(x) or isinstance(x, ast.Expr), tree.body))
    log = [] if LOG in own_names(tree) else ast.parse(f"{LOG} = []").body
    return ast.Module([*tree.body[:at], *log, *tree.body[at:]], [])


def plain_spellings(tree: ast.Module) -> Iterator[TreeEdit]:
    return (partial(replacing, old, new) for old, new in spellings.rewrites(tree, spellings.PLAIN))


def literals(nodes: Sequence[ast.expr], notes: Notes) -> Iterator[TreeEdit]:
    """An expression gives way to its value, and an iterator's or a subclass's to a plain one."""
    for node in nodes:
        if isinstance(node, ast.Name) or node not in notes:
            continue
        kind, literal = notes[node]
        literal = literal or STAND_INS.get(kind, "0")
        if literal and ast.unparse(new := expression(literal)) != ast.unparse(node):
            yield partial(replacing, node, new)


def zeros(tree: ast.Module) -> Iterator[TreeEdit]:
    """For a container that is only handed on."""
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.Call | ast.Assign)):
        for part in node.args if isinstance(node, ast.Call) else [node.value]:
            if isinstance(part, ast.Dict | ast.Set):
                yield partial(replacing, part, expression("0"))


def inlined(tree: ast.Module, notes: Notes) -> Iterator[TreeEdit]:
    """A variable gives way to its first value, or to its original, and what binds it goes."""
    values = {x.id: notes[x].literal for x in reversed([*notes]) if isinstance(x, ast.Name)}
    for node in (each for each in ast.walk(tree) if isinstance(each, ast.Assign | ast.For)):
        target = node.target if isinstance(node, ast.For) else node.targets[0]
        known = {name: expression(its) for name in bound_by(target) if (its := values.get(name))}
        match node:
            case ast.Assign([ast.Name(alias)], ast.Name() as other) if not known:
                known = {alias: other}
        if known:
            yield partial(_with_values, node, known)


def _with_values(binder: ast.AST, values: Mapping[str, ast.expr], tree: ast.Module) -> ast.Module:
    def change(node: Any) -> Any:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in values:
            return copy.deepcopy(values[node.id])
        return with_children(node, change)

    return change(replacing(binder, getattr(binder, "body", []), tree))


def plain_tensors(tree: ast.Module, notes: Notes) -> Iterator[TreeEdit]:
    """The first argument stands for any tensor that `forward` computes."""
    forward = entry(tree, "forward")
    for node in ast.walk(forward) if forward and forward.args.args else ():
        is_computed = isinstance(node, ast.Call | ast.BinOp | ast.Subscript)
        if forward and is_computed and node in notes and notes[node].kind == "tensor":
            yield partial(replacing, node, expression(forward.args.args[0].arg))


def operands(tree: ast.Module, notes: Notes) -> Iterator[TreeEdit]:
    """A part in the place of an expression. None brings a set's order or an address to light."""
    statements = (each for each in ast.walk(tree) if isinstance(each, ast.Assign | ast.Expr))
    own = {each.name for each in ast.walk(tree) if isinstance(each, ast.ClassDef)}
    outermost = {*(each.value for each in statements), *results_of(tree)}
    handing = set(_argument_lists(tree))
    for node in (x for x in ast.walk(tree) if isinstance(x, ast.expr) and x not in handing):
        kind = notes[node].kind if node in notes else ""
        for part in (each for each in _parts(node, 2) if each in notes):
            its, literal = notes[part]
            is_plain = (literal and its != "set") or its == "tensor" or its in own
            is_alike = its == kind and (literal or its != "int")
            if is_alike or {its, kind} <= ITERABLES or (is_plain and node in outermost):
                yield partial(replacing, node, part)


def exposed(tree: ast.Module, notes: Notes) -> Iterator[TreeEdit]:
    """`forward` only returns one expression, from anywhere, with values for its variables."""
    forward, results = entry(tree, "forward"), results_of(tree)

    def closed(node: Any) -> Any:
        if isinstance(node, ast.Name) and node in notes and (literal := notes[node].literal):
            return expression(literal)
        return with_children(node, closed)

    for node, (kind, literal) in notes.items():
        is_computed = isinstance(node, ast.Call | ast.BinOp | ast.Compare | ast.JoinedStr)
        if forward and is_computed and literal and kind not in ("NoneType", "set"):
            returned = ast.Return(ast.Tuple([*results[:1], closed(node)], ast.Load()))
            yield _with(forward, body=[returned])


def _parts(node: ast.AST, depth: int) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node) if depth else ():
        if child is not getattr(node, "func", None):
            yield child
        yield from _parts(child, depth - 1)


def fewer_items(nodes: Sequence[ast.expr], tree: ast.Module) -> Iterator[TreeEdit]:
    """Of the containers that are written out."""
    handing = set(_argument_lists(tree))
    for node in (each for each in nodes if each not in handing):
        if isinstance(node, ast.Dict):
            yield from (partial(_without_entry, value) for value in node.values)
        elif isinstance(node, ast.List | ast.Tuple | ast.Set):
            is_of_numbers = all(isinstance(each, ast.Constant | ast.UnaryOp) for each in node.elts)
            items = node.elts[isinstance(node, ast.Set) or is_of_numbers :]
            yield from (partial(replacing, item, []) for item in items)


def _without_entry(value: ast.expr, tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict) and value in node.values:
            kept = [
                pair for pair in zip(node.keys, node.values, strict=True) if pair[1] is not value
            ]
            return replaced(tree, node, ast.Dict([k for k, _ in kept], [v for _, v in kept]))
    raise Impossible
