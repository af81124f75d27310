"""A job's programs for a change: from what its code names, and from programs that came near."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random

from tensorsmith.coverage.change import SourceChange
from tensorsmith.feedback.generator import Generator, NewProgram
from tensorsmith.feedback.messages import Attempt, Lead, NearProgram
from tensorsmith.feedback.sight import Way

BLIND, MUTANT = "blind", "mutant"
BLIND_WEIGHT = 0.15  # beside the 1 that the approaches by name share, if their clues are good
LEAST_FACTOR, MOST_FACTOR = 0.8, 1.2  # that its scores put on an approach's weight
KEEPS_ITS_DRAW = 0.7
NEW_WAY_WORTH = 1.0
Priors = dict[int, dict[str, float]]  # by place, and then by "FORMAT APPROACH"


class Approaches:
    def __init__(
        self,
        change: SourceChange,
        leads: tuple[Lead, ...],
        generators: Mapping[str, Generator],
        priors: Priors,
    ) -> None:
        """`priors` are kept from batch to batch."""
        self.change, self.generators, self._priors = change, generators, priors
        self._turns = [lead.place for lead in leads]
        self._scores = {lead.place: dict(lead.scores) for lead in leads}
        self._parents = {lead.place: list(lead.parents) for lead in leads}

    def program(self, rng: Random, index: int) -> tuple[tuple[int, str], NewProgram | None]:
        """With its place and approach. None leaves it to the usual strategies."""
        place = rng.choice(self._turns)
        clues, parents = self.change.places[place].clues, self._parents[place]
        weights = self._weights(place)
        (approach,) = rng.choices(list(weights), list(weights.values()))
        program = None
        if approach == MUTANT:
            entry, draw, _ = rng.choice(parents)
            program = self.generators[entry.format].nudged(entry, clues, rng, index)
            if program and rng.random() < KEEPS_ITS_DRAW:
                program = replace(program, draw=draw)
        elif approach != BLIND:
            format, _, own = approach.partition(" ")
            program = self.generators[format].aimed(own, clues, rng, index)
        return (place, approach), program

    def note(self, place: int, approach: str, way: Way | None, seconds: float) -> Attempt:
        score = min(way.nearness, 1) ** 2 * (1 + NEW_WAY_WORTH * way.is_new) if way else 0.0
        tries, earned = self._scores[place].get(approach, (0, 0.0))
        self._scores[place][approach] = tries + 1, earned + score
        return Attempt(place, approach, score, seconds)

    def offer(self, place: int, program: NearProgram) -> None:
        """A parent for the rest of this batch, unless those at hand are nearer."""
        parents = self._parents.get(place)
        if parents is not None and all(program.nearness >= each.nearness for each in parents):
            parents.append(program)

    def _weights(self, place: int) -> dict[str, float]:
        """What the code names most never fades: other ways to a line may miss its rare branch."""
        nearest = max((each.nearness for each in self._parents[place]), default=0)
        named = self._prior(place)
        weights, top = (
            {**named, BLIND: BLIND_WEIGHT, MUTANT: min(nearest, 1)},
            max(named.values(), default=1),
        )
        for approach, (tries, earned) in self._scores[place].items():
            least = LEAST_FACTOR * named.get(approach, 0) / top
            factor = min(max(((earned + 1) / (tries + 1)) ** 1.7, least), MOST_FACTOR)
            weights[approach] = weights.get(approach, 0) * factor
        return weights

    def _prior(self, place: int) -> dict[str, float]:
        if place not in self._priors:
            clues, most = (
                self.change.places[place].clues,
                max(g.share for g in self.generators.values()),
            )
            found = {
                f"{format} {name}": weight**3 * generator.share / most
                for format, generator in self.generators.items()
                for name, weight in generator.approaches(clues).items()
            }
            total = max(sum(found.values()), 0.12)
            self._priors[place] = {name: weight / total for name, weight in found.items()}
        return self._priors[place]
