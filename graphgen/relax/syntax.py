"""The part of TVMScript that we read and write, as a tree that is easy to edit."""

import ast
import operator
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import indent
from typing import NamedTuple

IMPORTS = """from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T"""
DECORATOR = "@I.ir_module"
NAMESPACES = {"R", "T", "Module"}
OF_SIZES = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


class InvalidRelax(Exception):
    """The program is not valid Relax, or it is outside the part whose meaning we know."""


class Binding(NamedTuple):
    name: str
    value: ast.expr  # an `if` statement is held as a conditional expression
    block: int = 0  # the number of its dataflow block, or 0 outside any


@dataclass
class Function:
    parameters: dict[str, ast.expr]  # with their annotations
    bindings: list[Binding]
    result: ast.expr

    def read_from(self, place: int = 0) -> set[str]:
        """The names that the result and the bindings from this place on read."""
        values = [self.result, *(binding.value for binding in self.bindings[place:])]
        return {name for value in values for name in names_in(value)}


@dataclass
class Module:
    functions: dict[str, Function]
    kernels: dict[str, ast.FunctionDef] = field(default_factory=dict)

    @property
    def main(self) -> Function:
        return self.functions["main"]


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def names_in(node: ast.AST) -> list[str]:
    found = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in dict.fromkeys(found) if name not in NAMESPACES]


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
        if ast.unparse(member.decorator_list[0]).startswith("T.prim_func"):
            module.kernels[member.name] = member
        else:
            module.functions[member.name] = _function(member)
    if "main" not in module.functions:
        raise InvalidRelax("Module has no Relax function main")
    return module


def unknown(node: ast.AST) -> InvalidRelax:
    return InvalidRelax(f"there is no reference for `{ast.unparse(node).splitlines()[0][:80]}`")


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


def module_text(module: Module) -> str:
    members = [*map(_text, module.kernels.values())]
    members += [_function_text(*pair) for pair in module.functions.items()]
    body = indent("\n\n".join(members), "    ")
    return f"{IMPORTS}\n\n\n{DECORATOR}\nclass Module:\n{body}\n"


def _text(node: ast.AST) -> str:
    return ast.unparse(node).replace("'", '"')


def _function_text(name: str, function: Function) -> str:
    variables = {*function.parameters, *(binding.name for binding in function.bindings)}
    lines = [f"{symbol} = T.int64()" for symbol in sorted(function.read_from() - variables)]
    end = 0
    for block, group in groupby(function.bindings, lambda binding: binding.block):
        end += len(bindings := list(group))
        statements = [line for binding in bindings for line in _statement(binding)]
        if block:
            later = function.read_from(end)
            outputs = ", ".join(binding.name for binding in bindings if binding.name in later)
            inner = [*statements, f"R.output({outputs})"]
            statements = ["with R.dataflow():", *(f"    {line}" for line in inner)]
        lines += statements
    signature = ", ".join(f"{each}: {_text(kind)}" for each, kind in function.parameters.items())
    decorator = "@R.function" if name == "main" else "@R.function(private=True)"
    body = indent("\n".join([*lines, f"return {_text(function.result)}"]), "    ")
    return f"{decorator}\ndef {name}({signature}):\n{body}"


def _statement(binding: Binding) -> list[str]:
    name, value, _ = binding
    if not isinstance(value, ast.IfExp):
        return [f"{name} = {_text(value)}"]
    yes, no = (f"    {name} = {_text(branch)}" for branch in (value.body, value.orelse))
    return [f"if {_text(value.test)}:", yes, "else:", no]
