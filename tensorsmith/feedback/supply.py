"""A job's graphs: each by a strategy drawn from the advice, and the newest of a few candidates."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np

from tensorsmith.feedback.coverage import Coverage, slots_of, worth
from tensorsmith.feedback.generator import Generator, NewProgram
from tensorsmith.feedback.messages import Entry, Feedback, Origin, Strategy

MOST_KEPT_NODES, MOST_KEPT_BYTES = 45, 100_000
IN_A_ROW = 16  # made at once: taking turns with the compiler would keep both out of the caches
UNTESTED_SHARE = 0.8  # of the graphs, while seeds wait


class Supply:
    def __init__(self, generators: Mapping[str, Generator]) -> None:
        """By format. They have one seed and one advice."""
        first, *_ = generators.values()
        self.generators, self.advice, self.seed = generators, first.advice, first.seed
        self._is_timed = first.options.timed
        self.coverage, self.feedback = Coverage(self.advice.coverage), Feedback()
        self._ready: dict[int, NewProgram] = {}

    def graph(self, index: int, stop: int = 0) -> NewProgram:
        """Raises BadInput if the flags admit no graph. Those up to `stop` will be asked for."""
        if index in self._ready:
            return self._ready.pop(index)
        graph = self._timed(index)
        if self.advice.candidates == 1 and not (self.advice.untested or self._is_timed):
            with suppress(Exception):  # it comes again when that graph's turn comes
                for later in range(index + 1, min(index + IN_A_ROW, stop)):
                    self._ready[later] = self._timed(later)
        return graph

    def generator(self, index: int) -> Generator:
        generators = list(self.generators.values())
        shares = [generator.share for generator in generators]
        return Random(f"format/{self.seed}/{index}").choices(generators, shares)[0]

    def _timed(self, index: int) -> NewProgram:
        started = time.monotonic()
        return replace(self._chosen(index), seconds=time.monotonic() - started)

    def _chosen(self, index: int) -> NewProgram:
        rng, shares = Random(f"strategy/{self.seed}/{index}"), self.advice.strategies
        waiting = self.advice.untested[self.feedback.seeds_tested :]
        if waiting and (index == 0 or rng.random() < UNTESTED_SHARE):
            self.feedback.seeds_tested += 1
            program = waiting[0].program()
            if seed := self.generators[program.format].adopted(program, rng):
                return NewProgram(seed, Origin(Strategy.SEED), slots_of([]))
        generator = self.generator(index)
        weights = [its * generator.strategy_factors.get(name, 1) for name, its in shares.items()]
        candidates = generator.candidates(rng.choices(list(shares), weights)[0], rng, index)
        return max(candidates, key=self._promise) if candidates[1:] else candidates[0]

    def _promise(self, graph: NewProgram) -> float:
        return self.coverage.rarity(graph.slots) / (3 + graph.program.node_count)

    def note(
        self,
        graph: NewProgram,
        rewrites: Sequence[str],
        is_sound: bool,
        seconds: float,
        fired: bool | None = None,
    ) -> None:
        """A graph that was refused counts too, or else its like would stay the newest for ever.

        With a pass in focus, only a graph that `fired` it is kept.
        """
        reported = self.coverage.reported_slots(rewrites, graph.story)
        firsts = self.coverage.add(np.concatenate([graph.slots, reported]))
        gain = self.feedback.yields[graph.origin]
        gain.graphs += 1
        gain.seconds += seconds
        gain.fired += bool(fired)
        if is_sound and firsts.size and fired is not False:
            gain.features += firsts.size
            gain.worth += worth(firsts)
            entry = Entry.of(graph.program, graph.story, tuple(firsts.tolist()))
            is_light = len(entry.model) + len(entry.input_sets) <= MOST_KEPT_BYTES
            if is_light and entry.nodes <= MOST_KEPT_NODES:
                self.feedback.kept.append(entry)

    def finish(self) -> Feedback:
        if self.advice.coverage:
            self.feedback.reached = self.coverage.since(self.advice.coverage)
        self.feedback.yields = dict(self.feedback.yields)
        return self.feedback
