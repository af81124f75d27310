"""A module's tree, as TVMScript."""

import ast
from itertools import groupby
from textwrap import indent

import numpy as np

from tensorsmith.graphgen.relax.syntax import (
    DECORATOR,
    Binding,
    Function,
    Module,
    names_in,
    steps_of,
)

IMPORTS = """from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T"""


def module_text(module: Module) -> str:
    members = [*module.attributes, *map(_text, module.kernels.values())]
    members += [_function_text(*pair) for pair in module.functions.items()]
    body = indent("\n\n".join(members), "    ")
    return f"{_header(module, body)}\n\n\n{DECORATOR}\nclass Module:\n{body}\n"


def _header(module: Module, body: str) -> str:
    """The imports, with the kernels' symbols and the large constants that the body uses."""
    used = {name for kernel in module.kernels.values() for name in names_in(kernel)}
    symbols = [f'{name} = TypeVar("{name}")' for name in module.symbols if name in used]
    constants = [
        f"    {number}: R.const({_array_text(x)}, {_text(ast.Constant(x.dtype.name))}),"
        for number, x in module.constants.items()
        if f"metadata[{number}]" in body
    ]
    before = ["from typing import TypeVar"] * bool(symbols) + ["import numpy as np"] * bool(
        constants
    )
    after = [*symbols, *(["metadata = {", *constants, "}"] if constants else [])]
    return "\n".join([*before, IMPORTS, *([""] * bool(after)), *after])


def _array_text(x: np.ndarray) -> str:
    elements = str(x.ravel().tolist()).replace("nan", "np.nan").replace("inf", "np.inf")
    return f'np.array({elements}, "{x.dtype}").reshape({x.shape})'


def _text(node: ast.AST) -> str:
    return ast.unparse(node).replace("'", '"')


def _function_text(name: str, function: Function) -> str:
    variables = {*function.parameters, *(binding.name for binding in function.bindings)}
    symbols = sorted(function.read_from() - variables)
    lines = [*function.attributes, *(f"{symbol} = T.int64()" for symbol in symbols)]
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
    flags = ["private=True"] * (name != "main") + ["pure=False"] * (not function.is_pure)
    decorator = f"@R.function({', '.join(flags)})" if flags else "@R.function"
    body = indent("\n".join([*lines, f"return {_text(function.result)}"]), "    ")
    return f"{decorator}\ndef {name}({signature}):\n{body}"


def _statement(binding: Binding) -> list[str]:
    name, value, _ = binding
    if not isinstance(value, ast.IfExp):
        return [f"{name} = {_text(value)}"]
    yes, no = (
        [f"    {line}" for step in steps_of(branch, name) for line in _statement(step)]
        for branch in (value.body, value.orelse)
    )
    return [f"if {_text(value.test)}:", *yes, "else:", *no]
