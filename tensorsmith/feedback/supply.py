"""A job's graphs: each by a strategy drawn from the advice, and the newest of a few candidates."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from tensorsmith.backends.build import Build
from tensorsmith.feedback.coverage import Coverage, Slots, slots_of, worth
from tensorsmith.feedback.messages import Advice, Entry, Harvest, Origin, Strategy
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.aimed import Aimer
from tensorsmith.graphgen.onnx.building.site import Reject
from tensorsmith.graphgen.onnx.building.sketch import Sketch
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import build, finish
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.onnx.traits import traits_of
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support

SMALL_NODES = (1, 1, 2, 2, 3)
MOST_KEPT_NODES, MOST_KEPT_BYTES = 45, 100_000
LONGEST_STORY = 4
IN_A_ROW = 16  # made at once: taking turns with the compiler would keep both out of the caches
UNTESTED_SHARE = 0.8  # of the graphs, while seeds wait


@dataclass(frozen=True)
class Candidate:
    case: Case
    origin: Origin
    slots: Slots
    story: tuple[str, ...] = ()
    seconds: float = 0.0  # that it took to make


class Supply:
    def __init__(
        self,
        advice: Advice,
        seed: int,
        options: GraphOptions,
        exact_nodes: bool,
        support: Support,
        target: Build,
    ) -> None:
        self.advice, self.seed, self.options, self.exact_nodes = advice, seed, options, exact_nodes
        self.support, self.target = support, target
        self.coverage, self.harvest = Coverage(advice.coverage), Harvest()
        self._ready: dict[int, Candidate] = {}

    def graph(self, index: int, stop: int = 0) -> Candidate:
        """Raises BadInput if the flags admit no graph. Those up to `stop` will be asked for."""
        if index in self._ready:
            return self._ready.pop(index)
        graph = self._timed(index)
        if self.advice.candidates == 1 and not (self.advice.untested or self.options.timed):
            with suppress(Exception):  # it comes again when that graph's turn comes
                for later in range(index + 1, min(index + IN_A_ROW, stop)):
                    self._ready[later] = self._timed(later)
        return graph

    def _timed(self, index: int) -> Candidate:
        started = time.monotonic()
        return replace(self._chosen(index), seconds=time.monotonic() - started)

    def _chosen(self, index: int) -> Candidate:
        rng, shares = Random(f"strategy/{self.seed}/{index}"), self.advice.strategies
        aimer = Aimer(rng, replace(self.options, timed=False), self.support, self.target.max_opset)
        waiting = self.advice.untested[self.harvest.seeds_tested :]
        if waiting and (index == 0 or rng.random() < UNTESTED_SHARE):
            self.harvest.seeds_tested += 1
            with suppress(Reject):
                return self._as_it_is(waiting[0].case(), aimer)
        strategy = rng.choices(list(shares), list(shares.values()))[0]
        candidates = []
        for number in range(self.advice.candidates):
            with suppress(Reject):
                candidates.append(self._candidate(strategy, aimer, index + (number << 40)))
        candidates = candidates or [self._random(Strategy.RANDOM, self.options, index)]
        return max(candidates, key=self._promise) if candidates[1:] else candidates[0]

    def _promise(self, graph: Candidate) -> float:
        return self.coverage.rarity(graph.slots) / (3 + graph.case.node_count)

    def _candidate(self, strategy: str, aimer: Aimer, index: int) -> Candidate:
        rng, pattern = aimer.rng, ""
        if strategy == Strategy.RANDOM or (strategy == Strategy.SMALL and self.exact_nodes):
            return self._random(Strategy.RANDOM, self.options, index)
        if strategy == Strategy.SMALL:
            return self._random(
                strategy, replace(self.options, nodes=rng.choice(SMALL_NODES)), index
            )
        if not aimer.opsets:
            raise Reject
        if strategy in (Strategy.PATTERN, Strategy.NEAR_MISS):
            main = aimer.draw_pattern(self.advice.patterns)
            sketch, pattern = aimer.compose(main), main.name
        elif sketches := self._parents if strategy == Strategy.MUTANT else self._seeds:
            sketch = rng.choice(sketches)
        else:
            raise Reject
        if self.exact_nodes and len(sketch.draft.nodes) > self.options.nodes + 1:
            raise Reject  # no mutation is likely to bring it down to size
        if strategy == Strategy.SURROUNDED:
            sketch = aimer.surrounded(sketch)
        elif strategy != Strategy.PATTERN:
            sketch = aimer.mutate(sketch, [*self._parents, *self._seeds])
        if self.exact_nodes:
            sketch = aimer.padded(sketch, self.options.nodes)
        if self.options.timed:
            sketch = aimer.enlarged(sketch)
        story = sketch.story[-LONGEST_STORY:]
        traits = [*traits_of(sketch.draft), *(f"{story[0]}, {step}" for step in story)]
        return Candidate(aimer.finish(sketch), Origin(strategy, pattern), slots_of(traits), story)

    def _random(self, strategy: str, options: GraphOptions, index: int) -> Candidate:
        builder = build(self.seed, index, options, self.support, self.target.max_opset)
        return Candidate(finish(builder), Origin(strategy), slots_of(traits_of(builder.draft)))

    def _as_it_is(self, case: Case, aimer: Aimer) -> Candidate:
        """Or rewritten at an older opset, if it is too new for the build."""
        model, target = case.model, self.target
        is_too_new = opsets_of(model).get("", 0) > (target.max_opset or 1000)
        if is_too_new or model.ir_version > (target.max_ir_version or 1000):
            sketches = _sketches([Entry.of(case)])
            if not (sketches and aimer.opsets):
                raise Reject
            case = aimer.finish(aimer.adopt(sketches[0]))
        return Candidate(case, Origin(Strategy.SEED), slots_of([]))

    @cached_property
    def _parents(self) -> list[Sketch]:
        return _sketches(self.advice.parents)

    @cached_property
    def _seeds(self) -> list[Sketch]:
        return _sketches(self.advice.seeds)

    def note(
        self,
        graph: Candidate,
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
        gain = self.harvest.yields[graph.origin]
        gain.graphs += 1
        gain.seconds += seconds
        gain.fired += bool(fired)
        if is_sound and firsts.size and fired is not False:
            gain.features += firsts.size
            gain.worth += worth(firsts)
            entry = Entry.of(graph.case, graph.story, tuple(firsts.tolist()))
            is_light = len(entry.model) + len(entry.input_sets) <= MOST_KEPT_BYTES
            if is_light and entry.nodes <= MOST_KEPT_NODES:
                self.harvest.kept.append(entry)

    def finish(self) -> Harvest:
        if self.advice.coverage:
            self.harvest.reached = self.coverage.since(self.advice.coverage)
        self.harvest.yields = dict(self.harvest.yields)
        return self.harvest


def _sketches(entries: Sequence[Entry]) -> list[Sketch]:
    sketches = []
    for entry in entries:
        with suppress(Unevaluable, Unrunnable), np.errstate(all="ignore"):
            sketches.append(Sketch.read(entry.case(), entry.story))
    return [sketch for sketch in sketches if sketch.draft.nodes]
