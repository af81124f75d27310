"""A finding: one bug, with its smallest case, its culprit, and how often it was hit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from tensorsmith.backends.build import Build
from tensorsmith.graphgen.disk import Files
from tensorsmith.oracles.verdict import Kind

DESCRIPTION, FORMAT = "finding.json", 1
ID_LENGTH = 10  # hex digits


class State(StrEnum):
    OPEN = "open"
    FIXED = "fixed"  # opens again if it is hit
    IGNORED = "ignored"
    KNOWN = "known"  # listed in the known-bugs file
    INHERITED = "inherited"  # the baseline has it too


class Mark(StrEnum):
    FLAKY = "flaky"
    UNREDUCED = "unreduced"
    REFERENCE_SUSPECT = "reference-suspect"
    TRANSLATION_SUSPECT = "translation-suspect"
    INVALID_GRAPH = "invalid-graph"


@dataclass(frozen=True)
class Finding:
    id: str
    compiler: str
    backend: str  # the full SPEC at the lowest failing level
    verdict: str
    title: str
    culprit: str
    nodes: int
    symptom: str  # "y[0] is 3, expected 0", or the compiler's message
    evidence: Mapping[str, Any] = field(default_factory=dict)
    others: Mapping[str, str] = field(default_factory=dict)  # what other back ends gave
    # With several builds of the compiler in use: whether each has it, or None if nobody can tell.
    builds: Mapping[str, bool | None] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    # The reduced graph, by which a repeat is recognised: each operator, and those it reads.
    pattern: tuple[tuple[str, tuple[int, ...]], ...] = ()
    kin: tuple[str, ...] = ()  # operators that show the same bug in one another's place
    cure: tuple[str, ...] = ()  # the passes without which the bug is gone
    equivalent: str = ""  # the rewrite of the case that disagrees with it, or outruns it
    race: Mapping[str, Any] | None = None  # for a slowdown: its rival, threshold and floor
    count: int = 1
    state: str = State.OPEN

    @property
    def is_apart(self) -> bool:
        """Kept and listed, but not held against the compiler."""
        return self.verdict in (Kind.SPECIAL, Kind.UNDECIDED)

    @property
    def is_open(self) -> bool:
        return self.state == State.OPEN and not self.is_apart

    @property
    def needs_a_rival(self) -> bool:
        """Its case alone does not show it."""
        return bool(self.race or self.equivalent)

    def builds_with(self, build: Build) -> dict[str, bool | None]:
        names = (build.version, build.long_name)
        return {name: name in names or has_it for name, has_it in self.builds.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Finding":
        return cls(**{f.name: frozen(stored[f.name]) for f in fields(cls) if f.name in stored})


@dataclass(frozen=True)
class Triaged:
    finding: Finding
    files: Files | None = None  # None for a repeat


def frozen(value: Any) -> Any:
    """What JSON gives as lists was stored as tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list) else value
