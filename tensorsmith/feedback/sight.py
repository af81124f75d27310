"""What a job sees through the probes: code that is new to it, and how near a test came."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tensorsmith.coverage.change import SourceChange

MOST_WAYS = 200_000  # that are remembered
DEPTH_WORTH = 0.5  # of setting all the probes around a place


class Way(NamedTuple):
    """Of one program to one place."""

    nearness: float
    is_new: bool


@dataclass
class Sight:
    """It lasts as long as the job's workers do."""

    probes: set[int] = field(default_factory=set)
    # By place, the weight that its clues give each approach.
    priors: dict[int, dict[str, float]] = field(default_factory=dict)
    _ways: set[int] = field(default_factory=set)
    _deepest: dict[int, int] = field(default_factory=lambda: defaultdict(int))

    def new_among(self, probes: set[int]) -> list[int]:
        new = probes - self.probes
        self.probes |= new
        return list(new)

    def ways(self, probes: set[int], change: SourceChange, is_kept: bool) -> dict[int, Way]:
        """By place. The more that a program sets around one, the nearer it has come."""
        hits: dict[int, dict[int, float]] = defaultdict(dict)
        for probe in change.near.keys() & probes:
            for place, nearness in change.near[probe]:
                hits[place][probe] = nearness
        if len(self._ways) > MOST_WAYS:
            self._ways.clear()
        ways = {}
        for place, its in hits.items():
            self._deepest[place] = deepest = max(self._deepest[place], len(its))
            nearness = max(its.values()) * (1 + DEPTH_WORTH * len(its) / deepest)
            ways[place] = Way(nearness, (way := hash((place, *sorted(its)))) not in self._ways)
            self._ways.update([way] * is_kept)
        return ways
