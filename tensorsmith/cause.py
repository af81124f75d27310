"""What explains a finding: the passes and the edits that fix it, and its first suspect."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tensorsmith.signature import Need, overlap

FEW_OPERATORS = 2  # in a longer pattern, a pass has room for several bugs that no edit tells apart


@dataclass(frozen=True)
class Cause:
    build: str  # a digest of the compiler's files and of its environment
    passes: tuple[str, ...] = ()  # each by its family's name
    edits: tuple[tuple[str, str], ...] = ()  # its trigger
    operators: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # the keys of the SPEC without which it passes
    needs: Mapping[str, Need] = field(default_factory=dict, hash=False)
    frames: tuple[str, ...] = ()  # where the compiler raised an error, if it did
    place: str = ""  # the first suspect, as FILE:FUNCTION
    line: str = ""  # the same, as FILE:LINE
    rare: tuple[str, ...] = ()  # the lines of the first few that no ordinary program runs
    telling: tuple[str, ...] = ()  # those of them that most passing tests do not run
    file_traits: tuple[str, ...] = ()  # without which it passes, such as external weights

    def is_one_with(self, other: "Cause") -> bool:
        """Whether one suspect, one edit or one switch explains both."""
        if self.contradicts(other):
            return False
        if self._misreads_the_same_files(other) or self._shares_a_rare_line(other):
            return True
        # Code that ordinary programs run, or a whole pass, has room for several bugs.
        smaller, larger = sorted([set(self.operators), set(other.operators)], key=len)
        if self._needs_of(smaller & larger).keys() != other._needs_of(smaller & larger).keys():
            return False
        has_its_switch = bool(self.passes) and self.passes == other.passes
        has_its_place = bool(self.place) and self.place == other.place
        if not set(self.edits).isdisjoint(other.edits):
            return has_its_place or has_its_switch
        is_narrow = has_its_switch and self.place == other.place and len(smaller) <= FEW_OPERATORS
        has_its_line = has_its_place and self.line == other.line
        return smaller <= larger and self.edits == other.edits and (is_narrow or has_its_line)

    def answers_for(self, other: "Cause | None") -> bool:
        """Whether to silence the other too. On any other build, it might be a regression."""
        return other is not None and self.build == other.build and self.is_one_with(other)

    def contradicts(self, other: "Cause") -> bool:
        """Whether an experiment tells them apart. Two passes may share a function."""
        if self._misreads_the_same_files(other):
            return False
        has_another_switch = self.passes and other.passes and self.passes != other.passes
        is_shared = self.place == other.place and all(c.line in c.rare for c in (self, other))
        if has_another_switch and not (is_shared or self._shares_a_rare_line(other)):
            return True
        shared = set(self.operators) & set(other.operators)
        ours, theirs = ({e for e in each.edits if e[0] in shared} for each in (self, other))
        if self.options != other.options or (ours and theirs and ours.isdisjoint(theirs)):
            return True
        if self.frames and other.frames and self.frames != other.frames and not ours & theirs:
            return True
        own, its = (each._needs_of(shared) for each in (self, other))
        if any(not overlap(own[trait], its[trait]) for trait in own.keys() & its.keys()):
            return True
        # Another graph may make an edit invalid, and so hide a need. The same one does not.
        if self.operators == other.operators:
            return own.keys() != its.keys()
        return not (own.keys() <= its.keys() or its.keys() <= own.keys())

    def _misreads_the_same_files(self, other: "Cause") -> bool:
        """Each operator may then fail in a place of its own."""
        ours, theirs = ((each.file_traits, each.passes, each.options) for each in (self, other))
        return bool(self.file_traits) and ours == theirs

    def _shares_a_rare_line(self, other: "Cause") -> bool:
        """A ranking can be wrong, so something else must agree."""
        lines = set(self.rare) & set(other.rare)
        if self.line == other.line and self.line in lines:
            has_its_switch = bool(self.passes) and self.passes == other.passes
            has_its_operator = not set(self.operators).isdisjoint(other.operators)
            return has_its_switch or has_its_operator or bool(self._traits & other._traits)
        # Below the first suspect, two passes may share only the code that applies them.
        telling = set(self.telling) & set(other.telling) if self.passes == other.passes else set()
        lines &= {self.line, other.line, *telling}
        return bool(lines and {words for _, words in self.edits} & {w for _, w in other.edits})

    def _needs_of(self, operators: set[str]) -> dict[str, Need]:
        """Sizes are left out: those of the largest tensor mean little in another graph."""
        return {
            name: its for name, its in self.needs.items() if name.rpartition(".")[0] in operators
        }

    @property
    def _traits(self) -> set[object]:
        """Its edits and its needs, whichever operator they are about."""
        needs = self._needs_of(set(self.operators)).items()
        return {
            *((name.rpartition(".")[2], its) for name, its in needs),
            *(w for _, w in self.edits),
        }
