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
        ours, theirs = set(self.operators), set(other.operators)
        shares_an_edit = not set(self.edits).isdisjoint(other.edits)
        if self.place and other.place:
            # Code that ordinary programs run may only hand the work on, to each operator's own.
            is_particular = bool(ours & theirs) or (self.is_rare and other.is_rare)
            is_at_one_line = self.line == other.line and is_particular
            if self.place == other.place and (is_at_one_line or shares_an_edit):
                return True
        if not self.passes or self.passes != other.passes:
            return False
        smaller, larger = sorted([ours, theirs], key=len)
        is_within = smaller <= larger and len(smaller) <= FEW_OPERATORS
        return shares_an_edit or (
            is_within and self.place == other.place and self.edits == other.edits
        )

    def answers_for(self, other: "Cause | None") -> bool:
        """Whether to silence the other too. On any other build, it might be a regression."""
        return other is not None and self.build == other.build and self.is_one_with(other)

    def contradicts(self, other: "Cause") -> bool:
        """Whether an experiment tells them apart."""
        if self.passes != other.passes and self.passes and other.passes:
            return True
        if self.options != other.options:
            return True
        shared = set(self.operators) & set(other.operators)
        ours, theirs = (
            {edit for edit in each.edits if edit[0] in shared} for each in (self, other)
        )
        if ours and theirs and ours.isdisjoint(theirs):
            return True
        own, its = (each._needs_of(shared) for each in (self, other))
        return not (own <= its or its <= own)

    def _needs_of(self, operators: set[str]) -> set[tuple[str, Need]]:
        """Sizes are left out: those of the largest tensor mean little in another graph."""
        return {each for each in self.needs.items() if each[0].rpartition(".")[0] in operators}
