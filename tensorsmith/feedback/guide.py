"""What a campaign remembers about one back end, and the advice that follows from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from tensorsmith.feedback.aim import Aim
from tensorsmith.feedback.bandit import Bandit
from tensorsmith.feedback.corpus import Corpus
from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.levels import LevelShares
from tensorsmith.feedback.messages import Advice, Entry, Feedback, Origin, Strategy, Yield

SHARES = {
    Strategy.RANDOM: 0.14,
    Strategy.SMALL: 0.16,
    Strategy.PATTERN: 0.1,
    Strategy.NEAR_MISS: 0.4,
    Strategy.CHAIN: 0.3,
    Strategy.MUTANT: 0.2,
    Strategy.SEED: 0.45,
    Strategy.SURROUNDED: 0.12,
    Strategy.DIRECT: 0.12,
}
FOCUS_FACTORS = {Strategy.MUTANT: 3.0, Strategy.SURROUNDED: 2.0}
FIRING_FACTOR = 40  # on the weight of a pattern that always fires the pass in focus
SEARCH_SHARE = 0.04
FINDING_WORTH = 40  # in features that the compiler has reported
CANDIDATE_S = 0.006  # about what generating one costs
CANDIDATES_SHARE = 0.06  # of a slow compiler's time, spent on choosing its graphs
MOST_CANDIDATES = 40
SLOW_S = 0.05  # for one test
SAMPLE = 5  # of parents, and of seeds, in one batch; more in a long one
GRAPHS_A_PARENT = 12


@dataclass(frozen=True)
class Seeds:
    whole: Sequence[Entry] = ()  # each is tested once, as it is
    pieces: Sequence[Entry] = ()  # to be mutated

    def in_formats(self, formats: Sequence[str]) -> "Seeds":
        return Seeds(
            *([e for e in its if e.format in formats] for its in (self.whole, self.pieces))
        )


class Guide:
    def __init__(
        self,
        strategies: Sequence[str],
        adapts: bool,
        seeds: Seeds,
        coverage: Coverage,
        entries: Mapping[int, Entry],
        rng: Random,
    ) -> None:
        self.strategies, self.adapts, self.pieces, self.rng = strategies, adapts, seeds.pieces, rng
        self.coverage, self.corpus = coverage, Corpus(coverage, entries, rng)
        self.untested = (
            rng.sample(seeds.whole, len(seeds.whole)) if Strategy.SEED in strategies else []
        )
        self.is_focused = False
        self.aim: Aim | None = None
        self.levels = LevelShares({})
        self._firing: dict[str, Yield] = defaultdict(Yield)  # by pattern
        self.test_s = 0.0  # the recent cost of one test
        self._by_strategy, self._by_pattern = Bandit(120), Bandit(600)

    @property
    def is_slow(self) -> bool:
        return self.test_s > SLOW_S

    def advise(self, graphs: int) -> Advice:
        count = max(SAMPLE, graphs // GRAPHS_A_PARENT)
        parents = self.corpus.sample(count) if self.adapts else ()
        seeds = tuple(self.rng.sample(self.pieces, min(count, len(self.pieces))))
        untested = tuple(self.untested.pop() for _ in range(min(graphs, len(self.untested))))
        factors = self._by_strategy.factors() if self.adapts else {}
        needs = {Strategy.MUTANT: parents, Strategy.SEED: seeds, Strategy.SURROUNDED: seeds}
        focus = FOCUS_FACTORS if self.is_focused else {}
        shares = {
            str(name): share * factors.get(name, 1) * focus.get(name, 1)
            for name, share in SHARES.items()
            if name in self.strategies and needs.get(name, True)
        }
        candidates = int(CANDIDATES_SHARE * self.test_s / CANDIDATE_S) if self.adapts else 1
        searches = Strategy.SEARCH in self.strategies
        # Only a compiler that is quicker than the generator gains by them.
        has_siblings = self.adapts and Strategy.SIBLING in self.strategies and not self.is_slow
        advice = Advice(
            shares or {Strategy.RANDOM: 1},
            self._pattern_factors() if self.adapts else {},
            self.coverage.counts.tobytes(),
            parents,
            seeds,
            untested,
            min(max(candidates, 1), MOST_CANDIDATES),
            SEARCH_SHARE * searches,
            levels=self.levels.shares(),
            siblings=factors.get(Strategy.SIBLING, 1) * has_siblings,
        )
        if not (aim := self.aim):
            return advice
        recalled, aim.recalled = tuple(aim.recalled[:graphs]), aim.recalled[graphs:]
        leads = aim.leads(graphs, self.test_s)
        return replace(advice, leads=leads, recalled=recalled, aimed_share=aim.share)

    def _pattern_factors(self) -> dict[str, float]:
        firing = {name: its for name, its in self._firing.items() if its.fired}
        return self._by_pattern.factors() | {
            name: 1 + FIRING_FACTOR * its.fired / its.graphs for name, its in firing.items()
        }

    def absorb(self, advice: Advice, feedback: Feedback, seconds: float) -> None:
        self.untested += advice.untested[feedback.seeds_tested :][::-1]
        if self.aim:
            self.aim.recalled[:0] = advice.recalled[feedback.recalled_tested :]
            self.aim.absorb(feedback)
        if feedback.reached is not None:
            self.coverage.add(*feedback.reached)
        if self.adapts:
            self.corpus.add(feedback.kept)
        for cost in feedback.test_s:
            self.test_s = 0.9 * self.test_s + 0.1 * cost if self.test_s else cost
        self.levels.absorb(feedback.levels)
        self._by_strategy.age(seconds)
        self._by_pattern.age(seconds)
        for origin, gain in feedback.yields.items():
            self.pay(origin, gain.worth, gain.seconds)
            self._firing[origin.pattern].graphs += gain.graphs
            self._firing[origin.pattern].fired += gain.fired

    def pay(self, origin: Origin, reward: float, seconds: float) -> None:
        if origin.strategy in (*SHARES, Strategy.SIBLING):
            self._by_strategy.pay(origin.strategy, reward, seconds)
        if origin.pattern:
            self._by_pattern.pay(origin.pattern, reward, seconds)
