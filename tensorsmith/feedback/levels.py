"""How a back end's time is shared between its usual levels and cheaper ones."""

from collections.abc import Mapping
from typing import NamedTuple

from tensorsmith.feedback.bandit import Bandit
from tensorsmith.feedback.messages import USUAL, Yield

MEMORY_S = 600.0
PRIOR_TESTS = 3  # that a guess at a level's cost counts for


class CheapLevel(NamedTuple):
    share: float  # of the time, until findings say otherwise
    cost: float  # of a test, roughly, against one at a usual level


class LevelShares:
    """With `counts_tests` the budget is a number of tests, so that all levels cost the same."""

    def __init__(self, cheap: Mapping[str, CheapLevel], counts_tests: bool = False) -> None:
        rest = CheapLevel(1 - sum(each.share for each in cheap.values()), 1)
        self.levels, self.counts_tests = {**cheap, USUAL: rest}, counts_tests
        self.opening = 0  # programs that the cheapest level is still to have first
        self._spent, self._bandit = {level: Yield() for level in self.levels}, Bandit(MEMORY_S)

    def shares(self) -> dict[str, float]:
        """Of the programs. Empty if there is nothing to choose."""
        if len(self.levels) == 1:
            return {}
        if self.opening > 0:
            cheapest = min(self.levels, key=lambda level: self.levels[level].cost)
            return {cheapest: 1}
        factors = self._bandit.factors()
        return {
            level: its.share * factors.get(level, 1) / self._cost(level)
            for level, its in self.levels.items()
        }

    def _cost(self, level: str) -> float:
        if self.counts_tests:
            return 1
        spent = self._spent[level]
        return (spent.seconds + PRIOR_TESTS * self.levels[level].cost) / (
            spent.graphs + PRIOR_TESTS
        )

    def absorb(self, tested: Mapping[str, Yield]) -> None:
        for level, its in tested.items():
            self._spent[level].graphs += its.graphs
            self._spent[level].seconds += its.seconds
            self.opening -= its.graphs
            self._bandit.age(its.seconds)
            self._bandit.pay(level, 0, its.seconds)

    def note_finding(self, level: str | None) -> None:
        """At the lowest level that shows it."""
        self._bandit.pay(level if level and level in self.levels else USUAL, 1)
