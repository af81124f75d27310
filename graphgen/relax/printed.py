"""From a module as TVM prints it to our own tree. TVM's parser has read whatever the user wrote."""

import ast
from collections.abc import Iterator, Sequence

import numpy as np

from tensorsmith.graphgen.relax.outline import outline_of
from tensorsmith.graphgen.relax.syntax import (
    Binding,
    Function,
    Module,
    expression,
    is_kernel,
    names_in,
    sequence,
    unknown,
)

MOST_INLINED = 64  # elements of a constant


def module_of(text: str, constants: Sequence[np.ndarray]) -> Module:
    """The entry is named `main`. Raises NoMeaning for a statement that the tree cannot hold."""
    outline, module = outline_of(text), Module({}, constants=dict(enumerate(constants)))
    respelling = _Respelling(outline.entry.name, constants)
    for member in outline.module.body:
        if not isinstance(member, ast.FunctionDef):
            module.attributes.append(ast.unparse(member))
        elif is_kernel(member):
            module.kernels[member.name] = member
        else:
            name = "main" if member is outline.entry else member.name
            module.functions[name] = _function(respelling.visit(member))
    symbols = {name for node in ast.parse(text).body[:-1] for name in names_in(node)}
    module.symbols = sorted(symbols - {"TypeVar"})
    return module


class _Respelling(ast.NodeTransformer):
    def __init__(self, entry: str, constants: Sequence[np.ndarray]) -> None:
        self.entry, self.constants = entry, constants

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if ast.unparse(node.value) not in ("cls", "Module"):
            return node
        return expression(f"Module.{'main' if node.attr == self.entry else node.attr}")

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name("metadata"), ast.Constant(int(number))):
                x = self.constants[number]
                if 0 < x.size <= MOST_INLINED and x.dtype.kind in "biuf" and np.isfinite(x).all():
                    return expression(f"R.const({x.tolist()}, '{x.dtype}')")
        return self.generic_visit(node)


def _function(node: ast.FunctionDef) -> Function:
    *body, last = node.body
    if not (isinstance(last, ast.Return) and last.value):
        raise unknown(last)
    parameters = {x.arg: _quoted(x.annotation) for x in node.args.args if x.annotation}
    function = Function(parameters, [], last.value)
    function.is_pure = "pure=False" not in ast.unparse(node.decorator_list[0])
    function.bindings += _bindings(body, 0, function)
    if isinstance(last.value, ast.Name) and function.bindings:
        name, value, _ = function.bindings[-1]
        if name == last.value.id and isinstance(value, ast.Tuple):
            function.result = function.bindings.pop().value
    return function


def _quoted(annotation: ast.expr) -> ast.expr:
    """With each symbol as a string, so that nothing has to declare it."""
    for sizes in (x for x in ast.walk(annotation) if isinstance(x, ast.Tuple | ast.List)):
        sizes.elts = [ast.Constant(x.id) if isinstance(x, ast.Name) else x for x in sizes.elts]
    return annotation


def _bindings(body: Sequence[ast.stmt], block: int, function: Function) -> Iterator[Binding]:
    for statement in body:
        match statement:
            case ast.With([item], inner) if ast.unparse(item) == "R.dataflow()":
                yield from _bindings(inner, statement.lineno, function)
            case ast.AnnAssign(ast.Name(name), kind, ast.expr() as value):
                function.types[name] = kind
                yield Binding(name, value, block)
            case ast.Assign([ast.Name(name)], value):
                if ast.unparse(value) not in ("Module", "T.int64()"):
                    yield Binding(name, value, block)
            case ast.If(test, yes, no):
                branches = [list(_bindings(each, 0, function)) for each in (yes, no)]
                first, second = map(sequence, branches)
                yield Binding(branches[0][-1].name, ast.IfExp(test, first, second), block)
            case ast.Expr(ast.Call(called) as call):
                if (called_name := ast.unparse(called)) == "R.func_attr":
                    function.attributes.append(ast.unparse(call))
                elif called_name != "R.output":
                    yield Binding(f"_{statement.lineno}", call, block)
            case _:
                raise unknown(statement)
