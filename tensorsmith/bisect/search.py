"""A binary search over builds, some of which cannot be tested."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple


class Bracket(NamedTuple):
    """Places among the builds, around the latest run of bad ones. None where there is none."""

    last_good: int | None = None
    first_bad: int | None = None
    last_bad: int | None = None
    first_good: int | None = None


def bisect(count: int, is_bad: Callable[[int], bool | None]) -> Bracket:
    """Builds go from old to new. `is_bad` gives None for one that is to be skipped."""
    is_bad = cache(is_bad)
    order = dict.fromkeys([count - 1, 0, *_middles_first(0, count)])
    bad = next((place for place in order if is_bad(place)), None)
    if bad is None:
        return Bracket()
    first_bad, last_good = _edge(bad, -1, is_bad)
    last_bad, first_good = _edge(bad, count, is_bad)
    return Bracket(last_good, first_bad, last_bad, first_good)


def _edge(bad: int, beyond: int, is_bad: Callable[[int], bool | None]) -> tuple[int, int | None]:
    """The bad build that is farthest toward `beyond`, and the nearest good one past it."""
    good = None
    while True:
        between = _middles_first(min(bad, beyond) + 1, max(bad, beyond))
        if (place := next((p for p in between if is_bad(p) is not None), None)) is None:
            return bad, good
        if is_bad(place):
            bad = place
        else:
            beyond = good = place


def _middles_first(start: int, end: int) -> Iterator[int]:
    spans = [(start, end)]
    for low, high in spans:
        if low < high:
            yield (middle := (low + high) // 2)
            spans += [(low, middle), (middle + 1, high)]
