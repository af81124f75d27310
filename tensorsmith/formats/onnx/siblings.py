"""Further tests from a graph that has just passed, while its values are still at hand."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.chains import Tested
from tensorsmith.graphgen.onnx.context import ELEMENT_BUDGET, Reject
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.dtypes import STRING
from tensorsmith.graphgen.onnx.graph import passes_checker
from tensorsmith.graphgen.onnx.mutation.mutate import IN_PLACE, mutated
from tensorsmith.graphgen.onnx.mutation.restated import RESTATEMENTS, Restatement
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.oracles.numeric.compare import alike

CHEAP_NODES, FAIR_AT_MOST = 3, 7  # each further node earns a sibling, as it was dear to make
MOST_OF_A_KIND = 3
WORN_AT = 40  # restatements of one kind for one pass count as one test of every place
UNREWRITTEN = 8  # the wear of what is meant for passes, if none has changed the graph


class Offer(NamedTuple):
    wear: float  # about how often its like has been tested
    name: str
    place: Any
    traits: list[str]


@dataclass
class Family:
    """A graph that has passed, and what can be made of it."""

    directed: DirectedGenerator
    parent: Traced
    tested: Tested
    keeps_its_nodes: bool  # because the user has said how many

    def restatements(
        self, accepted: Sequence[np.ndarray], rewrite: str | None, eagerness: float, mutants: int
    ) -> Iterator[tuple[Case, str, list[str]]]:
        """Each with its name and its traits. `rewrite` is a pass that changed the parent.

        The outputs that were `accepted` are the reference, so the same answer needs no envelope.
        """
        for _, name, place, traits in self._chosen(rewrite, eagerness, mutants):
            with suppress(Reject):
                case = RESTATEMENTS[name].make(self.parent, place, self.directed.rng)
                if self._suits(case):
                    yield self._expecting(case, accepted), name, traits

    def _chosen(self, rewrite: str | None, eagerness: float, mutants: int) -> list[Offer]:
        """Each way's least tested place if that is news, and others to make up a fair number."""
        chosen, others, rng = list[Offer](), list[Offer](), self.directed.rng
        fair = min(len(self.parent.draft.nodes) - CHEAP_NODES, FAIR_AT_MOST) - mutants
        for name, way in RESTATEMENTS.items():
            if way.is_for_passes and rewrite is None and fair <= 0:
                continue
            offers = sorted(self._offers(name, rewrite), key=lambda offer: offer.wear)
            is_news = bool(offers) and rng.random() < eagerness * way.weight / (1 + offers[0].wear)
            chosen += offers[:is_news]
            others += offers[is_news:MOST_OF_A_KIND]
        others.sort(key=lambda offer: (1 + offer.wear) * rng.random())
        return chosen + others[: max(fair - len(chosen), 0)]

    def _offers(self, name: str, rewrite: str | None) -> Iterable[Offer]:
        way, rng = RESTATEMENTS[name], self.directed.rng
        scope = f"{name} {rewrite}" if way.is_for_passes else name
        topic = scope if way.is_for_passes else f"{name} {self.parent.draft.nodes[-1].op}"
        wear = self.tested(topic) / WORN_AT + UNREWRITTEN * (way.is_for_passes and rewrite is None)
        offers = {}
        for words, place in way.places(self.parent) if self._may_add(way) else ():
            own = self.tested(trait := f"{scope} {words}") + rng.random() / 10
            offers[place] = Offer(wear + own, name, place, [topic, trait])
        return offers.values()

    def mutants(self, count: int) -> Iterator[Traced]:
        """Only what lies downstream of each change is evaluated again."""
        directed, nodes = self.directed, len(self.parent.draft.nodes)
        names = IN_PLACE if self.keeps_its_nodes else ()
        for _ in range(count if self._is_mutable else 0):
            child = None
            with suppress(Reject), np.errstate(all="ignore"):
                child = mutated(directed.builder, self.parent, directed.rng, names=names)
            if child and not (self.keeps_its_nodes and len(child.draft.nodes) != nodes):
                yield child

    def _may_add(self, way: Restatement) -> bool:
        options = self.directed.options
        is_restricted = self.keeps_its_nodes or options.ops or options.excluded_ops
        return not (way.adds_nodes and (is_restricted or options.excluded_dtypes))

    def _suits(self, case: Case) -> bool:
        support, rng = self.directed.support, self.directed.rng
        nodes = filter(None, case.features or ())
        is_supported = not support or all(support.allows(its, rng) for its in nodes)
        return is_supported and passes_checker(case.model)

    def _expecting(self, case: Case, accepted: Sequence[np.ndarray]) -> Case:
        if self.directed.options.undefined or not case.reference:
            return replace(case, reference=None)
        (own,) = case.reference
        pairs = zip(self.parent.outputs, accepted, strict=True)
        known = {id(y.array): its for y, its in pairs if alike(its, y.array)}
        return replace(case, reference=(tuple(known.get(id(y), y) for y in own),))

    @cached_property
    def _is_mutable(self) -> bool:
        """Mutations know no bodies, sequences or strings, and keep to small tensors."""
        draft = self.parent.draft
        return not any(node.bodies or lookup(node.op).grow for node in draft.nodes) and all(
            x.is_tensor and x.dtype != STRING and x.array.size <= 4 * ELEMENT_BUDGET
            for x in draft.values.values()
        )
