"""What explains a finding: the passes and the edits that fix it, and its first suspect."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tensorsmith.signature import Need

FEW_OPERATORS = 2  # in a longer pattern, a pass has room for several bugs that no edit tells apart


@dataclass(frozen=True)
class Cause:
    build: str  # a digest of the compiler's files and of its environment
    passes: tuple[str, ...] = ()  # each by its family's name
    edits: tuple[tuple[str, str], ...] = ()  # its trigger
    operators: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # the keys of the SPEC without which it passes
    needs: Mapping[str, Need] = field(default_factory=dict, hash=False)
    place: str = ""  # the first suspect, as FILE:FUNCTION
    line: int = 0
    is_rare: bool = False  # no ordinary program runs that line

    def is_one_with(self, other: "Cause") -> bool:
        """Whether one suspect, one edit or one switch explains both."""
        if self.contradicts(other):
            return False
        smaller, larger = sorted([set(self.operators), set(other.operators)], key=len)
        has_its_switch = bool(self.passes) and self.passes == other.passes
        if self._is_at_the_rare_line_of(other):
            # A ranking can be wrong, so something else must agree.
            return bool(smaller & larger or has_its_switch or self._conditions & other._conditions)
        # Code that ordinary programs run, or a whole pass, has room for several bugs.
        if self._needs_of(smaller & larger) != other._needs_of(smaller & larger):
            return False
        has_its_place = bool(self.place) and self.place == other.place
        if not set(self.edits).isdisjoint(other.edits):
            return has_its_place or has_its_switch
        is_alike = (self.place, self.edits) == (other.place, other.edits)
        is_narrow = has_its_switch and is_alike and len(smaller) <= FEW_OPERATORS
        return smaller <= larger and (is_narrow or (has_its_place and self.line == other.line))

    def answers_for(self, other: "Cause | None") -> bool:
        """Whether to silence the other too. On any other build, it might be a regression."""
        return other is not None and self.build == other.build and self.is_one_with(other)

    def contradicts(self, other: "Cause") -> bool:
        """Whether an experiment tells them apart. Two passes may share a line of code."""
        has_another_switch = self.passes and other.passes and self.passes != other.passes
        if has_another_switch and not self._is_at_the_rare_line_of(other):
            return True
        shared = set(self.operators) & set(other.operators)
        ours, theirs = ({e for e in each.edits if e[0] in shared} for each in (self, other))
        if self.options != other.options or (ours and theirs and ours.isdisjoint(theirs)):
            return True
        own, its = (each._needs_of(shared) for each in (self, other))
        return not (own <= its or its <= own)

    def _is_at_the_rare_line_of(self, other: "Cause") -> bool:
        return (
            self.is_rare and other.is_rare and (self.place, self.line) == (other.place, other.line)
        )

    def _needs_of(self, operators: set[str]) -> set[tuple[str, Need]]:
        """Sizes are left out: those of the largest tensor mean little in another graph."""
        return {each for each in self.needs.items() if each[0].rpartition(".")[0] in operators}

    @property
    def _conditions(self) -> set[object]:
        """Its edits and its needs, whichever operator they are about."""
        needs = self._needs_of(set(self.operators))
        own = ((trait.rpartition(".")[2], need) for trait, need in needs)
        return {*own, *(words for _, words in self.edits)}
