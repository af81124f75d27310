"""A change to a compiler, as the probes that show whether a test ran it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pydantic import TypeAdapter

from tensorsmith.backends.probes.outline import entry_probe
from tensorsmith.graphgen.clues import Clues

TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$)|_test\.\w+$")


@dataclass(frozen=True)
class ChangedCode:
    """The changed lines of one function; or a file without probes, which has no lines."""

    file: str
    function: str
    lines: Mapping[int, Sequence[int]]  # each with the probes of which any shows that it ran
    nearness: Mapping[int, float]  # of the probes around it; 1 for its own
    clues: Clues
    passes: Sequence[str] = ()  # that a file without probes names
    is_usual: bool = False  # even a trivial program runs it

    @property
    def stand_in(self) -> int | None:
        """For a file without probes: as if set by a test of its passes, or else its operators."""
        return None if self.lines else entry_probe(self.file, "")


@dataclass(frozen=True)
class SourceChange:
    places: Sequence[ChangedCode] = ()
    unseen: Sequence[str] = ()  # changed files of which nothing can be told

    def packed(self) -> bytes:
        """A release's changes run to megabytes, and travel with every batch."""
        return zlib.compress(_CODEC.dump_json(self), 1)

    @cached_property
    def near(self) -> Mapping[int, Sequence[tuple[int, float]]]:
        """For each probe: the places, by number, and how near it is to each."""
        near = defaultdict(list)
        for number, place in enumerate(self.places):
            for probe, nearness in place.nearness.items():
                near[probe].append((number, nearness))
        return dict(near)

    @cached_property
    def without_probes(self) -> Sequence[ChangedCode]:
        return [place for place in self.places if place.stand_in]

    def places_run(self, probes: Collection[int]) -> list[tuple[ChangedCode, list[int]]]:
        """Each with its lines that ran. Those that every program runs come last."""
        places, hit = sorted(self.places, key=lambda place: place.is_usual), set(probes)
        ran = ([n for n, its in each.lines.items() if not hit.isdisjoint(its)] for each in places)
        return [(place, lines) for place, lines in zip(places, ran, strict=True) if lines]

    def lines_run(self, probes: Collection[int]) -> list[str]:
        """As FILE:LINE."""
        return [f"{each.file}:{n}" for each, lines in self.places_run(probes) for n in lines]


_CODEC = TypeAdapter(SourceChange)


@lru_cache(maxsize=8)
def unpacked(data: bytes) -> SourceChange:
    return _CODEC.validate_json(zlib.decompress(data)) if data else SourceChange()
