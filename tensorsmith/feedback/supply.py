"""A job's graphs: each by a strategy drawn from the advice, and the newest of a few candidates."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np

from tensorsmith.coverage.change import SourceChange
from tensorsmith.execute.test import Result
from tensorsmith.feedback.approaches import Approaches
from tensorsmith.feedback.coverage import Coverage, by_chance, reward, slots_of
from tensorsmith.feedback.generator import Generator, NewProgram
from tensorsmith.feedback.messages import (
    USUAL,
    Draw,
    Entry,
    Feedback,
    NearProgram,
    Origin,
    Strategy,
)
from tensorsmith.feedback.sight import Sight

MOST_KEPT_NODES, MOST_KEPT_BYTES = 45, 100_000
IN_A_ROW = 16  # made at once: taking turns with the compiler would keep both out of the caches
FIRST_PARENT = 250  # until then, a test is better spent on a graph that is new throughout
UNTESTED_SHARE = 0.8  # of the graphs, while seeds wait
WAITING_SHARE = 0.35  # likewise with a change, which most seeds have nothing to do with


class Supply:
    def __init__(
        self, generators: Mapping[str, Generator], change: SourceChange, sight: Sight
    ) -> None:
        """By format. They have one seed and one advice."""
        first, *_ = generators.values()
        self.generators, self.advice, self.seed = generators, first.advice, first.seed
        self._is_timed = first.options.timed
        self.coverage, self.feedback = Coverage(self.advice.coverage), Feedback()
        for generator in generators.values():
            generator.tested = self.coverage.count
        self.change, self.sight = change, sight
        self._approaches = Approaches(change, self.advice.leads, generators, sight.priors)
        self._ready: dict[int, NewProgram] = {}

    def graph(self, index: int, stop: int = 0) -> NewProgram:
        """Raises BadInput if the flags admit no graph. Those up to `stop` will be asked for."""
        if index in self._ready:
            return self._ready.pop(index)
        graph = self._timed(index)
        is_blind = not (self.advice.untested or self.advice.leads)
        if self.advice.candidates == 1 and is_blind and not self._is_timed:
            with suppress(Exception):  # it comes again when that graph's turn comes
                for later in range(index + 1, min(index + IN_A_ROW, stop)):
                    self._ready[later] = self._timed(later)
        return graph

    def siblings(self, graph: NewProgram, passed: Result, index: int) -> Iterator[NewProgram]:
        """Each is tested at the level that passed, with random options of its own."""
        is_aimed = self._is_timed or self.advice.leads
        if self.advice.siblings and graph.source and index >= FIRST_PARENT and not is_aimed:
            rng, started = Random(f"siblings/{self.seed}/{index}"), time.monotonic()
            made = list(self.generators[graph.program.format].siblings(graph, passed, rng))
            seconds = (time.monotonic() - started) / (len(made) or 1)
            for number, sibling in enumerate(made):
                draw = Draw(passed.spec.level, f"{self.seed} {index} {number}")
                yield replace(sibling, seconds=seconds, draw=draw)

    def generator(self, index: int) -> Generator:
        generators = list(self.generators.values())
        shares = [generator.share for generator in generators]
        return Random(f"format/{self.seed}/{index}").choices(generators, shares)[0]

    def _timed(self, index: int) -> NewProgram:
        started = time.monotonic()
        return replace(self._chosen(index), seconds=time.monotonic() - started)

    def _chosen(self, index: int) -> NewProgram:
        rng, is_aimed = Random(f"strategy/{self.seed}/{index}"), False
        if self.advice.leads:
            is_aimed = rng.random() < self.advice.aimed_share
        if waiting := self._waiting(rng, index, is_aimed):
            return waiting
        if not is_aimed:
            return self._blind(rng, index)
        aim, program = self._approaches.program(rng, index)
        return replace(program or self._blind(rng, index), aim=aim)

    def _waiting(self, rng: Random, index: int, is_aimed: bool) -> NewProgram | None:
        """A seed, or a program from the index, that is to be tested as it is."""
        seeds = self.advice.untested[self.feedback.seeds_tested :]
        recalled = self.advice.recalled[self.feedback.recalled_tested :]
        is_far = not any(lead.parents for lead in self.advice.leads)
        if seeds and (index == 0 or rng.random() < (WAITING_SHARE if is_aimed else UNTESTED_SHARE)):
            self.feedback.seeds_tested += 1
            entry, draw, origin = seeds[0], None, Origin(Strategy.SEED)
        elif recalled and is_aimed and rng.random() < WAITING_SHARE * (1 + is_far):
            self.feedback.recalled_tested += 1
            (entry, draw, _), origin = recalled[0], Origin(Strategy.CHANGE)
        else:
            return None
        program = self.generators[entry.format].adopted(entry.program(), rng)
        return NewProgram(program, origin, slots_of([]), draw=draw) if program else None

    def _blind(self, rng: Random, index: int) -> NewProgram:
        levels = self.advice.levels
        level = rng.choices(list(levels), list(levels.values()))[0] if levels else USUAL
        for generator in (each for each in self.generators.values() if level in each.cheap_levels):
            program = generator.for_level(level, rng, index)
            return replace(program, draw=Draw(level, f"{self.seed} {index}"))
        shares, generator = dict(self.advice.strategies), self.generator(index)
        if not generator.checks_directly:
            shares.pop(Strategy.DIRECT, None)
        if not generator.makes_chains:
            shares.pop(Strategy.CHAIN, None)
        shares = shares or {Strategy.RANDOM: 1}
        weights = [its * generator.factor_on(name) for name, its in shares.items()]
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
        is_plain = graph.origin.strategy in (Strategy.RANDOM, Strategy.SMALL)
        plain = slots_of(map(by_chance, rewrites if is_plain else ()))
        firsts = self.coverage.add(np.concatenate([np.union1d(graph.slots, plain), reported]))
        gain = self.feedback.yields[graph.origin]
        gain.graphs += 1
        gain.seconds += seconds
        gain.fired += bool(fired)
        if is_sound and firsts.size and fired is not False:
            gain.features += firsts.size
            gain.worth += reward(firsts)
            if graph.is_a_parent and _is_light(
                entry := Entry.of(graph.program, graph.story, tuple(firsts.tolist()))
            ):
                self.feedback.kept.append(entry)

    def note_probes(
        self, graph: NewProgram, probes: set[int], draw: Draw, is_sound: bool, seconds: float
    ) -> None:
        """Of one of its tests that was judged; or none, if there was no such test."""
        new, ways = self.sight.new_among(probes), self.sight.ways(probes, self.change, is_sound)
        self.feedback.probes += new
        if graph.aim:
            way = ways.get(graph.aim[0]) if is_sound else None
            self.feedback.attempts.append(self._approaches.note(*graph.aim, way, seconds))
        nearer = {place: way.nearness for place, way in ways.items() if way.is_new}
        if not (is_sound and (new or nearer)):
            return
        if _is_light(entry := Entry.of(graph.program, graph.story)):
            self.feedback.firsts += [(NearProgram(entry, draw), new)] * bool(new)
        elif not self.generators[entry.format].is_small(graph.program):
            return
        for place, nearness in nearer.items():
            self.feedback.near.append((place, program := NearProgram(entry, draw, nearness)))
            self._approaches.offer(place, program)

    def finish(self) -> Feedback:
        if self.advice.coverage:
            self.feedback.reached = self.coverage.since(self.advice.coverage)
        self.feedback.yields = dict(self.feedback.yields)
        return self.feedback


def _is_light(entry: Entry) -> bool:
    size = len(entry.model) + len(entry.input_sets)
    return size <= MOST_KEPT_BYTES and entry.nodes <= MOST_KEPT_NODES
