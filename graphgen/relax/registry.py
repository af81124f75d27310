"""The table of Relax operators."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from tensorsmith.graphgen.modules import import_all

Meaning = Callable[..., Any]  # takes a tracer, and then the operator's own arguments
Rule = Callable[[Any], Any]  # takes a builder, and gives the arguments of a call


@dataclass
class RelaxOperator:
    name: str  # as it follows `R.`
    meaning: Meaning
    make: Rule | None = None
    weight: float = 1

    def rule(self, make: Rule) -> Rule:
        self.make = make
        return make


_OPERATORS: dict[str, RelaxOperator] = {}


def define(
    name: str, meaning: Meaning, rule: Rule | None = None, weight: float = 1
) -> RelaxOperator:
    _OPERATORS[name] = RelaxOperator(name, meaning, rule, weight)
    return _OPERATORS[name]


def operator(name: str, weight: float = 1) -> Callable[[Meaning], RelaxOperator]:
    return lambda meaning: define(name, meaning, weight=weight)


@cache
def operators() -> Mapping[str, RelaxOperator]:
    import_all("tensorsmith.graphgen.relax.operators")
    return dict(sorted(_OPERATORS.items()))
