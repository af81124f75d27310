"""The part of TVMScript that we write, as a tree that is easy to edit."""

import ast
import operator
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

DECORATOR = "@I.ir_module"
NAMESPACES = {"R", "T", "Module", "metadata"}
OF_SIZES = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


class InvalidRelax(Exception):
    """The program is not valid Relax, or it is outside the part whose meaning we know."""


class NoMeaning(InvalidRelax):
    """It may well be valid, and we do not know what it computes."""


class TooLarge(InvalidRelax):
    """A tensor would be past the limit."""


class Binding(NamedTuple):
    name: str
    value: ast.expr  # an `if` statement is held as a conditional expression
    block: int = 0  # the number of its dataflow block, or 0 outside any


@dataclass
class Function:
    parameters: dict[str, ast.expr]  # with their annotations
    bindings: list[Binding]
    result: ast.expr
    # Only a module that TVM has read has the rest.
    attributes: list[str] = field(default_factory=list)  # as statements
    types: dict[str, ast.expr] = field(default_factory=dict)  # as TVM has inferred them
    is_pure: bool = True

    def read_from(self, place: int = 0) -> set[str]:
        """The names that the result and the bindings from this place on read."""
        values = [self.result, *(binding.value for binding in self.bindings[place:])]
        return {name for value in values for name in names_in(value)}


@dataclass
class Module:
    functions: dict[str, Function]
    kernels: dict[str, ast.FunctionDef] = field(default_factory=dict)
    # Only a module that TVM has read has the rest.
    attributes: list[str] = field(default_factory=list)  # as statements
    symbols: list[str] = field(default_factory=list)  # of its kernels' sizes
    constants: dict[int, np.ndarray] = field(default_factory=dict)  # each is `metadata[k]`

    @property
    def main(self) -> Function:
        return self.functions["main"]


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def names_in(node: ast.AST) -> list[str]:
    """Without those that a branch binds for itself."""
    nodes = list(ast.walk(node))
    own = {each.target.id for each in nodes if isinstance(each, ast.NamedExpr)} | NAMESPACES
    found = (each.id for each in nodes if isinstance(each, ast.Name))
    return [name for name in dict.fromkeys(found) if name not in own]


def sequence(bindings: Sequence[Binding]) -> ast.expr:
    """A branch's bindings as one expression: `(a := f(x), g(a))[-1]`."""
    *first, last = bindings
    steps: list[ast.expr] = [ast.NamedExpr(ast.Name(name), value) for name, value, _ in first]
    return ast.Subscript(ast.Tuple([*steps, last.value]), ast.Constant(-1)) if first else last.value


def steps_of(branch: ast.expr, name: str) -> list[Binding]:
    """The inverse of `sequence`, for a branch whose value has this name."""
    match branch:
        case ast.Subscript(ast.Tuple([*steps, last]), ast.Constant(-1)):
            named = (each for each in steps if isinstance(each, ast.NamedExpr))
            return [*(Binding(each.target.id, each.value) for each in named), Binding(name, last)]
    return [Binding(name, branch)]


def is_kernel(member: ast.FunctionDef) -> bool:
    return not ast.unparse(member.decorator_list[0]).startswith("R.function")


def members_in(node: ast.AST) -> list[str]:
    """The module's functions and kernels that it names."""
    attributes = (each for each in ast.walk(node) if isinstance(each, ast.Attribute))
    return [each.attr for each in attributes if ast.unparse(each.value) == "Module"]


def substituted(node: ast.expr, values: Mapping[str, ast.expr]) -> ast.expr:
    class Substitution(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return values.get(name.id, name)

    return Substitution().visit(deepcopy(node))


def leaves(result: ast.expr) -> list[ast.expr]:
    """The items of a tuple, however it is nested."""
    if not isinstance(result, ast.Tuple):
        return [result]
    return [leaf for item in result.elts for leaf in leaves(item)]


def parse_module(source: str) -> Module:
    """Of what we have written ourselves."""
    try:
        classes = [node for node in ast.parse(source).body[-1:] if isinstance(node, ast.ClassDef)]
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidRelax(f"it is not Python: {error}") from None
    if [each.name for each in classes] != ["Module"] or DECORATOR not in source:
        raise InvalidRelax(f"it must end with the class Module, under {DECORATOR}")
    module = Module({})
    for member in classes[0].body:
        if not (isinstance(member, ast.FunctionDef) and member.decorator_list):
            raise unknown(member)
        if is_kernel(member):
            module.kernels[member.name] = member
        else:
            module.functions[member.name] = _function(member)
    if "main" not in module.functions:
        raise InvalidRelax("Module has no Relax function main")
    return module


def unknown(node: ast.AST) -> NoMeaning:
    return NoMeaning(f"there is no reference for `{ast.unparse(node).splitlines()[0][:80]}`")


def _function(node: ast.FunctionDef) -> Function:
    *body, last = node.body
    annotations = {each.arg: each.annotation for each in node.args.args if each.annotation}
    if not (isinstance(last, ast.Return) and last.value) or len(annotations) < len(node.args.args):
        raise InvalidRelax(
            f"{node.name} must annotate each parameter, and end by returning a value"
        )
    return Function(annotations, list(_bindings(body, 0)), last.value)


def _bindings(body: Sequence[ast.stmt], block: int) -> Iterator[Binding]:
    for number, statement in enumerate(body, 1):
        match statement:
            case ast.With([item], inner) if ast.unparse(item) == "R.dataflow()":
                yield from _bindings(inner, number)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and ast.unparse(value) != "T.int64()":
                    yield Binding(name, value, block)
            case ast.If(test, [ast.Assign([ast.Name(name)], yes)], [ast.Assign(_, no)]):
                yield Binding(name, ast.IfExp(test, yes, no), block)
            case ast.Expr(ast.Call(function)) if ast.unparse(function) == "R.output":
                pass
            case _:
                raise unknown(statement)
