"""The table from operators to torch, and the three ways to add a row.

A *template* is an expression with the operands and attributes as fields. A *rule* computes the
expression. A *kernel* is a torch function whose source is copied into the program: it is never
called in this process, and may use only torch, math, and other kernels and helpers.
"""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.values import (
    HALVES,
    Untranslatable,
    Variable,
    dtype_name,
    literal,
)

Function = TypeVar("Function", bound=Callable[..., Any])
Spelling = Callable[[OnnxNode], str]
WORD = re.compile(r"(?<![.\w])\w+(?=[(,])")  # called, or passed on


@dataclass(frozen=True)
class Rule:
    spell: Spelling
    # Half precision is computed in float32, so that a node of several steps rounds only once.
    widened: bool = False


RULES: dict[str, Rule] = {}
HELPERS: dict[str, Callable[..., Any]] = {}


def rule(*op_types: str, widened: bool = False) -> Callable[[Spelling], Spelling]:
    def register(spell: Spelling) -> Spelling:
        RULES.update(dict.fromkeys(op_types, Rule(spell, widened)))
        return spell

    return register


def templates(*, widened: bool = False, **table: str) -> None:
    def spell(node: OnnxNode) -> str:
        fields = {name: literal(value) for name, value in node.attributes.items()}
        return table[node.op_type].format(*map(str, node.inputs), **fields)

    rule(*table, widened=widened)(spell)


def helper(function: Function) -> Function:
    assert function.__name__ not in HELPERS
    HELPERS[function.__name__] = function
    return function


def kernel(
    op_type: str, widened: bool = False, ignores: Iterable[str] = ()
) -> Callable[[Function], Function]:
    """Registers a kernel. Operands fill its parameters in order, and attributes by name.

    A parameter's annotation says in which form it wants its value. One called `outputs` gets the
    number of outputs, `result_dtype` the dtype of the first, and `**attributes` the rest.
    """

    def register(function: Function) -> Function:
        rule(op_type, widened=widened)(lambda node: call(function, node, ignores))
        return helper(function)

    return register


def call(function: Callable[..., Any], node: OnnxNode, ignores: Iterable[str] = ()) -> str:
    parameters = _parameters(function)
    kinds = [parameter.annotation for parameter in parameters.values()]
    arguments = [_operand(value, kind) for value, kind in zip(node.inputs, kinds, strict=False)]
    for name, value in node.attributes.items():
        if name in ignores:
            continue
        if name not in parameters and "attributes" in parameters:
            arguments.append(f"{name}={literal(value)}")
        elif name not in parameters:
            raise Untranslatable(f"the attribute {name} of {node.op_type} is not supported")
        elif parameters[name].annotation.startswith("torch.dtype"):
            arguments += [f"{name}=torch.{dtype_name(value)}"] if value else []
        elif value != parameters[name].default:
            arguments.append(f"{name}={literal(value)}")
    if "outputs" in parameters:
        arguments.append(f"outputs={len(node.outputs)}")
    if "result_dtype" in parameters:
        arguments.append(f"result_dtype=torch.{node.result.dtype}")
    return f"{function.__name__}({', '.join(arguments)})"


def _operand(value: Variable | None, annotation: str) -> str:
    kind = annotation.removesuffix(" | None")
    if value is not None and kind in ("list[int]", "list[float]"):
        return value.as_list()
    if value is not None and kind in ("int", "float", "bool"):
        return value.as_scalar()
    return str(value)


@cache
def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function).parameters)


def widen(value: Variable | None) -> Variable | None:
    if value is None or value.dtype not in HALVES:
        return value
    return replace(value, name=f"{value}.float()", known_dtype="float32")


def helper_sources(code: str) -> list[str]:
    """The source of every helper that `code` calls, directly or not."""
    found: dict[str, str] = {}
    pending = [code]
    while pending:
        for name in WORD.findall(pending.pop()):
            if name in HELPERS and name not in found:
                found[name] = _source(name)
                pending.append(found[name])
    return list(found.values())


@cache
def _source(name: str) -> str:
    source = inspect.getsource(HELPERS[name])
    return source[source.index(f"def {name}(") :].rstrip()
