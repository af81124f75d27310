"""Mutating a list of operands, such as a concatenation's, in any format."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def rearranged(items: Sequence[T], rng: Random) -> list[T]:
    """With one item moved, dropped or repeated. The only item of a list can only be repeated."""
    place, rest = rng.randrange(len(items)), list(items)
    item = rest.pop(place)
    kind = rng.choice(("moved", "dropped", "repeated")) if rest else "repeated"
    if kind == "moved":
        rest.insert(rng.choice([other for other in range(len(items)) if other != place]), item)
    elif kind == "repeated":
        rest = list(items)
        rest.insert(rng.randint(0, len(items)), item)
    return rest
