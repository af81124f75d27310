"""A call of a torch function, written as a person would write it."""

from collections.abc import Callable
from typing import Any

import torch

from .values import NoSource

SYMBOLS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}
METHOD = "torch.Tensor."


def name_of(function: Any) -> str:
    """Its dotted name, from `torch` on."""
    if isinstance(function, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return f"torch.ops.{function}".removesuffix(".default")
    if name := torch.overrides.resolve_name(function):
        return name.replace("torch.nn.functional.", "F.").replace("torch.functional.", "torch.")
    name = getattr(function, "__name__", "")
    for prefix, owner in (("torch.", torch), ("F.", torch.nn.functional), (METHOD, torch.Tensor)):
        if getattr(owner, name, None) is function:
            return prefix + name
    raise NoSource(repr(function))


def call_source(name: str, args: Any, kwargs: dict[str, Any], write: Callable[[Any], str]) -> str:
    """An expression, or for `__setitem__` a statement. `write` gives an argument's source."""
    method = name.removeprefix(METHOD) if name.startswith(METHOD) else ""
    if method == "__getitem__":
        return f"{write(args[0])}[{_index(args[1], write)}]"
    if method == "__setitem__":
        return f"{write(args[0])}[{_index(args[1], write)}] = {write(args[2])}"
    if method.endswith(".__get__"):
        return f"{write(args[0])}.{method.removesuffix('.__get__')}"
    operands = [*map(write, args), *(f"{key}={write(value)}" for key, value in kwargs.items())]
    if len(args) == len(operands) == 2:
        left, right = operands
        if symbol := SYMBOLS.get(method.removeprefix("__").removesuffix("__")):
            return f"{left} {symbol} ({right})"
        if method.startswith("__r") and (symbol := SYMBOLS.get(method[3:-2])):
            return f"({right}) {symbol} {left}"
    if method:
        return f"{operands[0]}.{method}({', '.join(operands[1:])})"
    return f"{name}({', '.join(operands)})"


def _index(index: Any, write: Callable[[Any], str]) -> str:
    if isinstance(index, tuple) and index:
        return ", ".join(_index(item, write) for item in index) + "," * (len(index) == 1)
    if isinstance(index, slice):
        parts = ["" if part is None else write(part) for part in (index.start, index.stop)]
        return ":".join(parts if index.step is None else [*parts, write(index.step)])
    return write(index)
