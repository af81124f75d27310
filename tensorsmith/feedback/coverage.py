"""How often each feature has been reached on one back end, in a table of fixed size."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from zlib import crc32

import numpy as np

# The upper half is for what the compiler reported, which is worth more than what a graph holds.
SLOTS = 1 << 18
REPORTED_WORTH = 8
# As a reward, against what the compiler reports. Nearly every graph has a new feature of ours.
OWN_REWARD = 0.02
_RAREST = 3  # some compilers report dozens of passes for every graph
_HALF, _MOST = SLOTS // 2, np.iinfo(np.uint8).max

Slots = np.ndarray


def _slot(trait: str) -> int:
    return crc32(trait.encode(errors="replace")) % _HALF


def slots_of(traits: Iterable[str], reported: bool = False) -> Slots:
    hashes = set(map(_slot, traits))
    return np.fromiter(hashes, np.int32, len(hashes)) + _HALF * reported


def by_chance(rewrite: str) -> str:
    """The trait of a random graph that a pass has changed."""
    return f"{rewrite} by chance"


class Coverage:
    def __init__(self, counts: bytes | None = None) -> None:
        self.counts = np.frombuffer(counts or bytes(SLOTS), np.uint8).copy()

    @property
    def reached(self) -> int:
        return int(np.count_nonzero(self.counts))

    def count(self, trait: str) -> int:
        return int(self.counts[_slot(trait)])

    def rarity(self, slots: Slots) -> float:
        """A feature never reached counts whole, and one often reached next to nothing."""
        return float(self.rarities([slots])[0])

    def rarities(self, groups: Sequence[Slots]) -> np.ndarray:
        slots = np.concatenate(groups)
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        return np.bincount(owners, _worth(slots) / (1.0 + self.counts[slots]) ** 2, len(groups))

    def reported_slots(self, rewrites: Sequence[str], story: Sequence[str]) -> Slots:
        """Each pass that changed the graph; of the rarest, each pair, and what each put up with."""
        rarest = sorted(rewrites, key=lambda name: self.counts[slots_of([name], True)[0]])[:_RAREST]
        pairs = (f"{first} and {second}" for first, second in combinations(sorted(rarest), 2))
        endured = (f"{name} after {step}" for name in rarest for step in story[-2:])
        return slots_of([*rewrites, *pairs, *endured], reported=True)

    def add(self, slots: Slots, times: np.ndarray | int = 1) -> Slots:
        """Gives those that are new."""
        before = self.counts[slots]
        self.counts[slots] = np.minimum(before.astype(np.int32) + times, _MOST)
        return np.asarray(slots[before == 0])

    def since(self, earlier: bytes) -> tuple[Slots, np.ndarray]:
        """What `add` takes, to repeat on another table what happened to this one."""
        gains = self.counts - np.frombuffer(earlier, np.uint8)
        slots = np.flatnonzero(gains).astype(np.int32)
        return slots, gains[slots]


def reward(firsts: Slots) -> float:
    return float(np.where(firsts >= _HALF, 1, OWN_REWARD).sum())


def _worth(slots: Slots) -> np.ndarray:
    return np.where(slots >= _HALF, REPORTED_WORTH, 1)
