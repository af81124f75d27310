"""The patterns that inductor registers, as formulas for the generator."""

import gc
import operator
from contextlib import suppress
from importlib import import_module
from typing import Any

import torch
from torch._inductor import pattern_matcher

from ..worker.driver import OwnPattern
from .watch import name_of

PASSES = ("pre_grad", "joint_graph", "post_grad", "freezing_patterns")
MOST_CALLS = 12
MOST_OF_A_NAME = 4
# For an argument that a pattern leaves open, by its type. The generator draws each capital.
OPEN = {
    **{"int": "D", "List[int]": "L", "number": "C", "float": "C", "bool": "B"},
    **{"dtype": "T", "device": "'cpu'", "layout": "torch.strided"},
}


class _Unwritable(Exception):
    """It is no formula of a few calls."""


def listed() -> list[OwnPattern]:
    """Of the variants that share a name, the shortest few."""
    for name in PASSES:
        import_module(f"torch._inductor.fx_passes.{name}").lazy_init()
    gc.unfreeze()
    passes = [x for x in gc.get_objects() if type(x) is pattern_matcher.PatternMatcherPass]
    formulas: dict[str, set[str]] = {}
    for (_, target), entries in (item for each in passes for item in each.patterns.items()):
        for entry in entries:
            found = formulas.setdefault(name_of(entry, target), set())
            with suppress(_Unwritable):
                found.add(_Formula().of(entry.pattern))
    return [
        OwnPattern(name, "torch", formula)
        for name, found in sorted(formulas.items())
        for formula in sorted(found, key=lambda text: (len(text), text))[:MOST_OF_A_NAME] or [""]
    ]


class _Formula:
    """Its tensors are called x0, x1 and so on."""

    def __init__(self) -> None:
        self._names: dict[object, str] = {}
        self._statements: list[str] = []

    def of(self, pattern: Any) -> str:
        for output in filter(None, getattr(pattern, "outputs", [pattern])):
            self._source(output, "Tensor")
        return "; ".join(self._statements)

    def _source(self, pattern: Any, kind: str) -> str:
        kind = kind.removeprefix("Optional[").removesuffix("]") if "Optional" in kind else kind
        if isinstance(pattern, pattern_matcher.ListOf):
            if getattr(pattern.pattern, "fns", None) == [operator.getitem]:  # all parts of a split
                return self._source(pattern.pattern.args[0], "Tensor")
            return f"[{self._source(pattern.pattern, 'Tensor')}, {self._tensor(object())}]"
        if isinstance(pattern, list | tuple):
            item = kind.removeprefix("List[").removesuffix("]")
            return f"[{', '.join(self._source(each, item) for each in pattern)}]"
        if hasattr(pattern, "fns"):
            return self._names.get(id(pattern)) or self._call(pattern)
        if pattern is not ... and not isinstance(pattern, pattern_matcher.PatternExpr):
            return {"inf": "-NEG_INF", "-inf": "NEG_INF"}.get(repr(pattern), repr(pattern))
        name = getattr(pattern, "name", object())
        if kind == "Tensor":
            return self._tensor(name)
        if kind == "List[Tensor]":
            return f"[{self._tensor(name)}, {self._tensor(object())}]"
        if kind not in OPEN:
            raise _Unwritable
        return OPEN[kind]

    def _tensor(self, name: object) -> str:
        return self._names.setdefault(name, f"x{len(self._names)}")

    def _call(self, pattern: Any) -> str:
        function, given = pattern.fns[0], getattr(pattern, "args", None)
        if function is operator.getitem and given:
            return f"{self._source(given[0], 'Tensor')}[{given[1] if type(given[1]) is int else 0}]"
        if isinstance(function, torch._ops.OpOverloadPacket):
            function = getattr(function, function.overloads()[0])
        if getattr(function, "namespace", "") not in ("aten", "prims"):
            raise _Unwritable
        parameters = function._schema.arguments
        if given is None:
            given = [... for each in parameters if not each.has_default_value()]
        kinds = {each.name: _kind(each) for each in parameters}
        arguments = list(map(self._source, given, kinds.values()))
        for name, value in getattr(pattern, "kwargs", {}).items():
            arguments.append(f"{name}={self._source(value, kinds.get(name, ''))}")
        if len(self._statements) == MOST_CALLS:
            raise _Unwritable
        call = f"torch.ops.{function}({', '.join(arguments)})"
        if [str(each.type) for each in function._schema.returns] != ["Tensor"]:
            return call
        result = self._names[id(pattern)] = f"p{len(self._statements)}"
        self._statements.append(f"{result} = {call}")
        return result


def _kind(parameter: Any) -> str:
    for word in ("dtype", "device", "layout"):
        if word in parameter.name:
            return word
    return str(parameter.type).replace("SymInt", "int")
