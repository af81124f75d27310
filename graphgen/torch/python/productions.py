"""A production of the grammar, and the notation in which they are written.

Each line is `TYPE: CODE`. The type `do` is a statement, `change` is one between two calls, and
`any` is a value that is only returned. In the code:

    <int>       any expression of that type
    <@list[T]>  a variable, which may be changed
    <=int>      a variable, which is bound anew
    <it>        the first of those variables again
    <+T>        a new variable
    <^U>        an expression that sees the new variables, and uses one if it can
    `a b c`     one of these words
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

HOLE = re.compile(r"<([@=+^]?)([A-Za-z][\w\[\],]*)>")
CHOICE = re.compile(r"`([^`]*)`")


class Hole(NamedTuple):
    mark: str
    kind: str


@dataclass(frozen=True, eq=False)
class Production:
    result: str
    code: str
    topic: str
    is_literal: bool = False  # its holes are of smaller types, so that a recursion can end in it

    @cached_property
    def holes(self) -> list[Hole]:
        return [Hole(*found) for found in HOLE.findall(self.code)]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[A-Za-z_]\w\w+", HOLE.sub("", self.code)))

    @cached_property
    def may_write(self) -> bool:
        return self.topic == "own" or any(hole.mark in ("@", "=") for hole in self.holes)


def table(topic: str, text: str, is_literal: bool = False) -> list[Production]:
    lines = (line.strip().partition(": ") for line in text.strip().splitlines())
    return [Production(result, code, topic, is_literal) for result, _, code in lines if code]
