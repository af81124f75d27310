"""Calls of Python's own functions and methods, which dynamo evaluates as it traces."""

import collections
import functools
import itertools
import math
import operator
import re
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ...clues import Clues
from ..errors import RejectStatement
from ..operands import Operands

ATTEMPTS = 40
MOST_ITEMS = 64
# How to write a value of each type. `N` is an integer, and `X` an integer or a tensor.
VALUES = {
    int: ("N", "N", "N", "0", "1", "-1"),
    float: ("N / 2", "0.0", "-1.5"),
    bool: ("True", "False"),
    type(None): ("None",),
    str: ("'a'", "''", "'a b,ab'", "'Ab1'"),
    bytes: ("b'a'", "b'a b'"),
    bytearray: ("bytearray(b'a b')",),
    list: ("[]", "[N, N, N]", "[X, X]", "[N, N, N, N, N]", "[(N, N), (N, N)]"),
    tuple: ("()", "(N, N, N)", "(X, X)", "(N,)"),
    dict: ("{}", "{N: X, N: X}", "{'a': X, 'b': X}"),
    range: ("range(N)", "range(N, N)", "range(N, N, 2)", "range(N, N, -1)", "range(6)"),
    slice: ("slice(N, N)", "slice(None, N, -1)", "slice(N, None, 2)"),
    collections.deque: ("collections.deque([X, X, X])", "collections.deque([N, N], 3)"),
    collections.OrderedDict: ("collections.OrderedDict(a=X, b=X)",),
    type(abs): ("abs", "operator.add", "operator.lt"),
}
SET = "{N, N, N}"  # only its own methods get one, since its order is left open
BUILTINS = (
    *("abs", "all", "any", "bin", "bool", "chr", "dict", "divmod", "enumerate", "filter", "float"),
    *("hex", "int", "len", "list", "map", "max", "min", "ord", "pow", "range", "reversed", "round"),
    *("sorted", "str", "sum", "tuple", "zip"),
)
# These never end, or answer by identity or by an order that is left open.
LEFT_OUT = {
    *("itertools.count", "itertools.cycle", "itertools.repeat", "set.pop"),
    *("operator.is_", "operator.is_not", "operator.call"),
}
SPECIAL_METHODS = (
    *("abs", "add", "bool", "contains", "float", "index", "int", "len", "length_hint", "lt", "neg"),
    *("radd", "round"),
)
MODULES = (collections, functools, itertools, math, operator)


@functools.cache
def _names() -> list[str]:
    """Such as `list.index` and `math.gcd`."""
    owners: tuple[Any, ...] = (*VALUES, set, math, operator, itertools)
    names = [
        f"{owner.__name__}.{name}"
        for owner in owners
        for name in dir(owner)
        if not name.startswith("_") and callable(getattr(owner, name))
    ]
    sequences = ("list", "tuple", "range", "str", "dict", "deque", "bytes")
    names += [f"{kind}.{use}" for kind in sequences for use in ("getitem", "setitem", "iter")]
    return sorted({*names, *(f"builtins.{x}" for x in BUILTINS), "functools.reduce"} - LEFT_OUT)


def callables(clues: Clues) -> Iterator[tuple[str, float]]:
    """A method counts in full only if its type is named too."""
    for name in _names():
        owner, _, own = name.partition(".")
        is_a_module = owner == "builtins" or owner in (module.__name__ for module in MODULES)
        titled = max(clues.titles.get(own.replace("_", ""), 0), 0.6 * clues.words.get(own, 0))
        kind = max(clues.weight(owner), 0.3 if is_a_module else 0.02)
        yield f"python {name}", (titled * kind) ** 0.5 * (titled > 0.2)


def python_calls(b: Operands, name: str, clues: Clues) -> None:
    """A few calls, whose results are returned beside a tensor that makes it a graph."""
    x = b.let(f"{b.tensor(dtypes=[torch.float32, torch.int64])} + 2")
    special = [each for each in SPECIAL_METHODS if clues.weight(f"__{each}__")]
    wanted, made = b.between(2, 5), 0
    for _ in range(ATTEMPTS):
        made += b.attempt(functools.partial(_call, b, name, x, special))
        if made == wanted:
            return
    if not made:
        raise RejectStatement(f"no valid call of {name}")


def _call(b: Operands, name: str, x: str, special: list[str]) -> None:
    owner, _, own = name.partition(".")
    kinds = {kind.__name__: texts for kind, texts in VALUES.items()} | {"set": (SET,)}
    others = [_value(b, x, special, owner == "set") for _ in range(b.one_of(0, 1, 1, 1, 2, 2, 3))]
    if owner not in kinds:
        function = name.removeprefix("builtins.")
        _show(b, f"{function}({', '.join(others)})")
        return
    receiver = b.let_python(_filled(b, b.one_of(*kinds[owner]), x))
    if own == "getitem":
        _show(b, f"{receiver}[{_filled(b, b.one_of('N', 'N', *VALUES[slice], *VALUES[str]), x)}]")
    elif own == "setitem":
        b.do(f"{receiver}[{_filled(b, b.one_of('N', *VALUES[slice]), x)}] = {_value(b, x, [])}")
    elif own == "iter":
        _show(b, f"{b.one_of('iter', 'reversed', 'enumerate')}({receiver})")
    else:
        _show(b, f"{receiver}.{own}({', '.join(others)})")
    _show(b, receiver)


def _value(b: Operands, x: str, special: list[str], may_be_a_set: bool = False) -> str:
    if special and b.chance(0.4):
        method, result = b.one_of(*special), _filled(b, b.one_of(*VALUES[int], "True", "0.5"), x)
        kind = f"Has{method.title().replace('_', '')}{len(b.draft.definitions)}"
        b.define(f"class {kind}:\n    def __{method}__(self, *_):\n        return {result}")
        return f"{kind}()"
    if may_be_a_set and b.chance(0.5):
        return _filled(b, SET, x)
    return _filled(b, b.one_of(*VALUES[b.one_of(int, int, int, int, list, list, *VALUES)]), x)


def _filled(b: Operands, text: str, x: str) -> str:
    has_tensors = b.chance(0.3)
    return re.sub(
        r"\b[NX]\b",
        lambda hole: x if hole[0] == "X" and has_tensors else str(b.between(-2, 5)),
        text,
    )


def _show(b: Operands, expression: str) -> None:
    """Return its value, in a form that can be compared."""
    result = b.let_python(expression)
    value = b.scopes[0].evaluate(result)
    if isinstance(value, dict):
        result = b.let_python(f"list({result}.items())")
    elif isinstance(value, Iterable) and not isinstance(value, str | torch.Tensor):
        result = b.let_python(f"{'sorted' if isinstance(value, set) else 'list'}({result})")
    leaves = tree_leaves(b.scopes[0].evaluate(result))
    if len(leaves) > MOST_ITEMS or not all(map(_is_plain, leaves)):
        raise RejectStatement("it cannot be compared")
    b.draft = b.draft.plus(unread=[result])


def _is_plain(value: Any) -> bool:
    if isinstance(value, str):
        return " at 0x" not in value and "tensor(" not in value
    if isinstance(value, int | float):
        return abs(value) < 1e15
    return value is None or (torch.is_tensor(value) and bool(value.isfinite().all()))
