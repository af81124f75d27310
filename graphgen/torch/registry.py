"""The generators of statements, by topic."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .operands import Operands

Add = Callable[[Operands], object]
SomeAdd = TypeVar("SomeAdd", bound=Add)


class StatementRule(NamedTuple):
    add: Add
    weight: float


GENERATORS: dict[str, list[StatementRule]] = defaultdict(list)


def generator(topic: str, weight: float = 1) -> Callable[[SomeAdd], SomeAdd]:
    """Register a function that adds a statement or a few. If it raises, they are taken back."""

    def register(add: SomeAdd) -> SomeAdd:
        GENERATORS[topic].append(StatementRule(add, weight))
        return add

    return register
