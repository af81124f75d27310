"""The graphs that reached something new on one back end."""

from collections.abc import Mapping
from random import Random

import numpy as np

from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.messages import Entry

MOST_ENTRIES = 2000
_RIVALS = 8  # drawn for each choice, so that a choice costs the same however many there are


class Corpus:
    """An entry is as good as what it reached is still rare, so its own mutants wear it out."""

    def __init__(self, coverage: Coverage, entries: Mapping[int, Entry], rng: Random) -> None:
        self.coverage, self.rng = coverage, rng
        self.entries, self._numbers = dict(entries), list(entries)
        self.unsaved: dict[int, Entry | None] = {}  # None: it was dropped
        self._next = max(entries, default=0) + 1

    def add(self, entry: Entry) -> None:
        if len(self._numbers) >= MOST_ENTRIES:
            worst = min(self._rivals(), key=self._promise)
            self._numbers.remove(worst)
            del self.entries[worst]
            self.unsaved[worst] = None
        self.entries[self._next] = self.unsaved[self._next] = entry
        self._numbers.append(self._next)
        self._next += 1

    def sample(self, count: int) -> tuple[Entry, ...]:
        chosen = {
            max(self._rivals(), key=self._promise) for _ in range(count if self.entries else 0)
        }
        return tuple(self.entries[number] for number in sorted(chosen))

    def _rivals(self) -> list[int]:
        return self.rng.choices(self._numbers, k=_RIVALS)

    def _promise(self, number: int) -> float:
        entry = self.entries[number]
        return self.coverage.rarity(np.array(entry.firsts, np.int32)) / (2 + entry.nodes)
