"""The graphs that reached something new on one back end."""

from collections.abc import Callable, Iterable, Mapping
from random import Random

import numpy as np

from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.messages import Entry

MOST_ENTRIES = 2000
_CONTESTANTS = 8  # in each choice, so that it costs the same however large the corpus is


class Corpus:
    """An entry is as good as what it reached is still rare, so its own mutants wear it out."""

    def __init__(self, coverage: Coverage, entries: Mapping[int, Entry], rng: Random) -> None:
        self.coverage, self.rng = coverage, rng
        self.entries = dict(entries)
        self.unsaved: dict[int, Entry | None] = {}  # None: it was dropped
        self._firsts: dict[int, np.ndarray] = {}
        self._next = max(entries, default=0) + 1

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.entries[self._next] = self.unsaved[self._next] = entry
            self._next += 1
        while (excess := len(self.entries) - MOST_ENTRIES) > 0:
            for worst in self._winners(excess, np.argmin):
                del self.entries[worst], self._firsts[worst]
                self.unsaved[worst] = None

    def sample(self, count: int) -> tuple[Entry, ...]:
        chosen = self._winners(count, np.argmax) if self.entries else set()
        return tuple(self.entries[number] for number in sorted(chosen))

    def _winners(self, count: int, best: Callable[..., np.ndarray]) -> set[int]:
        """Of so many contests of promise. They are weighed together, to spare the coordinator."""
        numbers = self.rng.choices(list(self.entries), k=count * _CONTESTANTS)
        for number in set(numbers).difference(self._firsts):
            self._firsts[number] = np.array(self.entries[number].firsts, np.int32)
        rarities = self.coverage.rarities([self._firsts[number] for number in numbers])
        promise = rarities / [2 + self.entries[number].nodes for number in numbers]
        places = best(promise.reshape(count, _CONTESTANTS), axis=1)
        return {numbers[contest * _CONTESTANTS + place] for contest, place in enumerate(places)}
