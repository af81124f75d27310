"""A signature: what a bug shows, where it is, and what it needs."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

Pattern = tuple[tuple[str, tuple[int, ...]], ...]  # each operator, and the places of those it reads
Traits = Mapping[str, str]  # of one test, such as {"Abs.dtype": "int8", "level": "all"}
# The values of one trait with which a bug shows: "int8", "12..", "1 mod 2"; or "not 0.01".
Need = tuple[str, ...]
NOT, NONE = "not ", "none"
OPTION = "option "  # ahead of a key of a SPEC, as a trait
_RANGE = re.compile(r"(\d{1,18})\.\.(\d{0,18})")
_RESIDUE = re.compile(r"(\d{1,3}) mod ([1-9]\d{0,2})")


@dataclass(frozen=True)
class Signature:
    """`covers` is the one rule by which a bug that is known silences a failure."""

    compiler: str
    symptom: tuple[str, ...]
    fixed_by: tuple[str, ...] = ()  # the passes whose removal fixes it, each by its family's name
    operators: tuple[str, ...] = ()  # if it is unreduced, those that every hit has had
    pattern: Pattern = ()  # the reduced graph; none if it is unreduced
    family: tuple[str, ...] = ()  # the operators that show it in one another's place
    edits: tuple[tuple[str, str], ...] = ()  # its trigger
    options: tuple[str, ...] = ()  # the keys of the SPEC without which it passes
    needs: Mapping[str, Need] = field(default_factory=dict, hash=False)

    def covers(self, other: "Signature") -> bool:
        """Whether the other is this bug, and shows nowhere that this one does not."""
        theirs = {self._own_trait(trait): need for trait, need in other.needs.items()}
        return self.is_like(other) and all(
            trait in theirs and _includes(need, theirs[trait]) for trait, need in self.needs.items()
        )

    def is_like(self, other: "Signature") -> bool:
        """Whether it would cover the other if it needed nothing."""
        if (self.compiler, self.symptom) != (other.compiler, other.symptom):
            return False
        operators = set(map(self._own, other.operators))
        if not self.pattern:
            is_as_vague = not (self.operators and other.pattern)
            is_placed = self.fixed_by in ((), other.fixed_by)
            return is_as_vague and is_placed and operators.issuperset(self.operators)
        edits = {(self._own(op), words) for op, words in other.edits}
        return (
            bool(other.pattern)
            and (self.fixed_by, self.options) == (other.fixed_by, other.options)
            and operators == set(self.operators)
            and edits.issuperset(self.edits)
        )

    def admits(self, traits: Traits) -> bool:
        """Whether a test with these traits has all that the bug needs."""
        return all(_admits(self.needs[name], value) for name, value in self._met(traits).items())

    def widened(self, traits: Traits) -> "Signature":
        """For a bug that has been seen with these traits too. A rule that they break is dropped."""
        needs = dict(self.needs)
        for name, value in self._met(traits).items():
            if _admits(need := needs.pop(name), value):
                needs[name] = need
            elif _is_exclusion(need):
                needs[name] = tuple(item for item in need if item != NOT + value)
            elif not any(_RANGE.fullmatch(item) or _RESIDUE.fullmatch(item) for item in need):
                needs[name] = (*need, value)
        return replace(self, needs={name: need for name, need in needs.items() if need})

    def needs_in_words(self) -> str:
        return "; ".join(
            f"{name} {(' and ' if _is_exclusion(need) else ' or ').join(need)}"
            for name, need in self.needs.items()
        )

    def _met(self, traits: Traits) -> dict[str, str]:
        """The values of the traits that it needs. Only an option can be known to be absent."""
        absent = {name: NONE for name in self.needs if name.startswith(OPTION)}
        own = absent | {self._own_trait(name): value for name, value in traits.items()}
        return {name: own[name] for name in self.needs if name in own}

    def _own(self, op: str) -> str:
        """The operator of its own that this one stands for."""
        if op not in self.family or op in self.operators:
            return op
        return next((own for own in self.operators if own in self.family), op)

    def _own_trait(self, name: str) -> str:
        op, dot, rest = name.rpartition(".")
        return self._own(op) + dot + rest


def overlap(first: Need, second: Need) -> bool:
    """Whether some value meets both."""
    if _is_exclusion(first) and _is_exclusion(second):
        return True
    pairs = ((first, second), (second, first))
    return any(_admits(its, item) for its, own in pairs if not _is_exclusion(own) for item in own)


def _is_exclusion(need: Need) -> bool:
    return bool(need) and need[0].startswith(NOT)


def _span(item: str) -> tuple[float, float] | None:
    if found := _RANGE.fullmatch(item):
        return int(found[1]), int(found[2]) if found[2] else math.inf
    return (int(item), int(item)) if re.fullmatch(r"\d{1,18}", item) else None


def _holds(item: str, other: str) -> bool:
    """Whether one item stands for all the values that another does."""
    outer, inner = _span(item), _span(other)
    if inner and inner[0] == inner[1] and (residue := _RESIDUE.fullmatch(item)):
        return inner[0] % int(residue[2]) == int(residue[1])
    return outer[0] <= inner[0] and inner[1] <= outer[1] if outer and inner else item == other


def _admits(need: Need, value: str) -> bool:
    if _is_exclusion(need):
        return NOT + value not in need
    return any(_holds(item, value) for item in need)


def _includes(need: Need, other: Need) -> bool:
    if _is_exclusion(other):
        return _is_exclusion(need) and set(need) <= set(other)
    return all(_admits(need, item) for item in other)
