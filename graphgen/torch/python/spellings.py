"""Other ways to write one operation, each of which dynamo implements apart.

The generator goes from the plain way to another, and the reducer goes back. A capital letter is any
expression, `REST` is the remaining arguments, and `NAME` is an attribute's name.
"""

import ast
import copy
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

OPERATORS = {
    **{"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod", "/": "truediv"},
    **{"&": "and_", "|": "or_", "^": "xor", "<<": "lshift", ">>": "rshift", "**": "pow"},
    **{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"},
}
WITH_A_METHOD = ("len", "iter", "next", "abs", "bool", "int", "float", "repr", "str", "reversed")
TABLE = (
    *((f"A {sign} B", f"operator.{name}(A, B)") for sign, name in OPERATORS.items()),
    *((f"A {sign} B", f"A.__{name.strip('_')}__(B)") for sign, name in OPERATORS.items()),
    *((f"A {sign} B", f"B.__r{OPERATORS[sign].strip('_')}__(A)") for sign in "+-*&|"),
    *((f"A {sign}= B", f"A = operator.i{OPERATORS[sign].strip('_')}(A, B)") for sign in "+-*&|^"),
    *((f"A {sign}= B", f"A = A.__i{OPERATORS[sign].strip('_')}__(B)") for sign in "+-*&|^"),
    *((f"{name}(A)", f"A.__{name}__()") for name in WITH_A_METHOD),
    ("-A", "A.__neg__()"),
    ("-A", "operator.neg(A)"),
    ("not A", "operator.not_(A)"),
    ("A in B", "B.__contains__(A)"),
    ("A in B", "operator.contains(B, A)"),
    ("A is B", "operator.is_(A, B)"),
    ("A[B]", "A.__getitem__(B)"),
    ("A[B]", "operator.getitem(A, B)"),
    ("A[B]", "operator.itemgetter(B)(A)"),
    ("A[B] = C", "A.__setitem__(B, C)"),
    ("A[B] = C", "operator.setitem(A, B, C)"),
    ("del A[B]", "A.__delitem__(B)"),
    ("del A[B]", "operator.delitem(A, B)"),
    ("A.NAME", "getattr(A, 'NAME')"),
    ("A.NAME", "A.__getattribute__('NAME')"),
    ("A.NAME", "operator.attrgetter('NAME')(A)"),
    ("A.NAME = B", "setattr(A, 'NAME', B)"),
    ("A.NAME = B", "A.__setattr__('NAME', B)"),
    ("del A.NAME", "delattr(A, 'NAME')"),
    ("A.NAME(REST)", "type(A).NAME(A, REST)"),
    ("A.NAME(REST)", "operator.methodcaller('NAME', REST)(A)"),
    ("F(REST)", "functools.partial(F, REST)()"),
    ("F(REST)", "F.__call__(REST)"),
    ("F(REST)", "uncompiled(F)(REST)"),
    ("F(A)", "next(map(F, [A]))"),
    ("F(A, REST)", "F(*iter([A]), REST)"),
    ("F(A, REST)", "F(uncompiled(A), REST)"),
    ("list(A)", "[*A]"),
    ("list(A)", "[each for each in A]"),
    ("tuple(A)", "(*A,)"),
    ("set(A)", "{*A}"),
    ("dict(A)", "{**A}"),
    ("str(A)", "f'{A}'"),
    ("repr(A)", "f'{A!r}'"),
    ("str(A)", "'%s' % (A,)"),
)
Binding = dict[str, Any]


class Spelling(NamedTuple):
    old: ast.AST
    new: ast.AST


def _parsed(*sources: str) -> Spelling:
    """As expressions, unless either is a statement."""
    old, new = (ast.parse(each).body[0] for each in sources)
    if isinstance(old, ast.Expr) and isinstance(new, ast.Expr):
        return Spelling(old.value, new.value)
    return Spelling(old, new)


OTHER = [_parsed(*pair) for pair in TABLE]
PLAIN = [Spelling(new, old) for old, new in OTHER]


def rewrites(tree: ast.AST, spellings: list[Spelling]) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node that has another spelling, with that."""
    for node in ast.walk(tree):
        for old, new in spellings:
            if type(node) is type(old) and _matches(old, node, binding := Binding()):
                yield node, ast.fix_missing_locations(_filled(new, binding))


def respelt(source: str, rng: Random, modules: frozenset[str]) -> str:
    """With one operation written in another way. What `modules` name is left as it is."""
    tree = ast.parse(source)
    found = [pair for pair in rewrites(tree, OTHER) if _is_free(pair[0], modules)]
    if not found:
        return source
    node = rng.choice([*dict.fromkeys(old for old, _ in found)])
    new = rng.choice([new for old, new in found if old is node])
    node.__class__, node.__dict__ = type(new), vars(new)
    return ast.unparse(tree)


def _is_free(node: Any, modules: frozenset[str]) -> bool:
    """`super()` works only as it is, and so does a target."""
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return False
    if isinstance(getattr(node, "operand", None), ast.Constant):
        return False
    inside = list(ast.walk(node))
    if any(isinstance(each, ast.Slice | ast.Starred | ast.NamedExpr) for each in inside):
        return False
    owner = getattr(node, "func", node)
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    is_a_modules = isinstance(owner, ast.Name) and owner.id in modules
    return not (is_a_modules or any(getattr(each, "id", "") == "super" for each in inside))


def _matches(pattern: Any, node: Any, binding: Binding) -> bool:
    match pattern:
        case ast.Name(id=name) if len(name) == 1 and name.isupper():
            first: Any = binding.setdefault(name, node)
            return ast.unparse(first) == ast.unparse(node)
        case "NAME":
            is_a_name = isinstance(node, str) and node.isidentifier()
            return is_a_name and binding.setdefault("NAME", node) == node
        case ast.Call(args=[*first, ast.Name(id="REST")]) if isinstance(node, ast.Call):
            binding["REST"] = node.args[len(first) :], node.keywords
            return _matches([pattern.func, *first], [node.func, *node.args[: len(first)]], binding)
        case ast.AST() if type(node) is type(pattern):
            fields = (each for each in ast.iter_fields(pattern) if each[0] != "kind")
            return all(_matches(its, getattr(node, name, None), binding) for name, its in fields)
        case list() if isinstance(node, list) and len(node) == len(pattern):
            return all(_matches(*pair, binding) for pair in zip(pattern, node, strict=True))
    return not isinstance(pattern, ast.AST | list) and bool(pattern == node)


def _filled(pattern: Any, binding: Binding) -> Any:
    match pattern:
        case ast.Name(id=name) if name in binding:
            return copy.deepcopy(binding[name])
        case "NAME":
            return binding["NAME"]
        case ast.Call(args=[*first, ast.Name(id="REST")]):
            rest, keywords = copy.deepcopy(binding["REST"])
            function, *given = _filled([pattern.func, *first], binding)
            return ast.Call(function, [*given, *rest], keywords)
        case ast.AST():
            fields = {name: _filled(its, binding) for name, its in ast.iter_fields(pattern)}
            return type(pattern)(**fields)
        case list():
            return [_filled(each, binding) for each in pattern]
    return pattern
