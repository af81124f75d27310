"""What a campaign remembers of the ways to a change, and which place gets its time next."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from random import Random

from tensorsmith.backends.probes.outline import entry_of
from tensorsmith.coverage.change import ChangedCode, SourceChange
from tensorsmith.feedback.index import ProbeIndex
from tensorsmith.feedback.messages import Entry, Feedback, Lead, NearProgram

MOST_PARENTS = 48  # of one place
PARENTS_IN_A_LEAD = 8
MOST_LEADS = 12  # in one batch
RECALLED_A_PLACE, MOST_RECALLED = 12, 400
RANKING_PLACES = 50  # whose clues order the seeds
PATIENCE_S = 20.0  # on a place that nothing comes near, after which its share is halved
LEAST_SHARE, FOUND_SHARE = 0.2, 0.05


@dataclass
class _Progress:
    code: ChangedCode
    parents: list[NearProgram] = field(default_factory=list)
    scores: dict[str, tuple[int, float]] = field(default_factory=dict)
    spent_s: float = 0.0
    charged_s: float = 0.0  # each second counted the more, the smaller its share
    has_a_finding: bool = False

    @property
    def share(self) -> float:
        if self.has_a_finding:
            return FOUND_SHARE
        is_near = any(each.nearness >= 0.5 for each in self.parents)
        return 1 if is_near else max(LEAST_SHARE, 1 / (1 + self.spent_s / PATIENCE_S))


class Aim:
    def __init__(self, change: SourceChange, share: float, rng: Random) -> None:
        """`share` is of the programs."""
        self.share, self.rng = share, rng
        self.places = [_Progress(code) for code in change.places]
        self.recalled: list[NearProgram] = []
        for place in self.places:  # an order for the first round
            place.charged_s = rng.random() * 1e-6 / len(place.code.nearness) ** 0.1

    def recall(self, index: ProbeIndex, formats: Collection[str]) -> None:
        """Those that ran each place's own function come first. The places take turns."""
        nearest = (sorted(p.code.nearness, key=p.code.nearness.__getitem__) for p in self.places)
        functions = [list(dict.fromkeys(map(entry_of, probes[::-1]))) for probes in nearest]
        found = index.running({entry for entries in functions for entry in entries})
        lists = [
            [*dict.fromkeys(x for entry in entries for x in found.get(entry, ()))][
                :RECALLED_A_PLACE
            ]
            for entries in self.rng.sample(functions, len(functions))
        ]
        in_turn = dict.fromkeys(x for turn in zip_longest(*lists) for x in turn if x)
        self.recalled = [x for x in in_turn if x.entry.format in formats][:MOST_RECALLED]

    def ranked(self, seeds: Iterable[Entry]) -> list[Entry]:
        """Those whose operators the change names come last, where a stack is taken from."""
        clues = [place.code.clues for place in self.places[:RANKING_PLACES]]

        def named(seed: Entry) -> float:
            ops = {operation.op for operation in seed.program().operations}
            return max(sum(map(each.weight, ops)) for each in clues) / (1 + len(ops)) ** 0.5

        return sorted(seeds, key=named)

    def leads(self, graphs: int, test_s: float) -> tuple[Lead, ...]:
        """For the places that are owed most time, each about as often as its share says."""
        count = min(graphs, MOST_LEADS)
        owed = sorted(range(len(self.places)), key=lambda n: self.places[n].charged_s)[:count]
        numbers = []
        for _ in range(count):
            numbers.append(number := min(owed, key=lambda n: self.places[n].charged_s))
            place = self.places[number]
            place.charged_s += (test_s or 1e-3) * graphs / count / place.share
        return tuple(Lead(n, self._parents(self.places[n]), self.places[n].scores) for n in numbers)

    def absorb(self, feedback: Feedback) -> None:
        for number, approach, score, seconds in feedback.attempts:
            place = self.places[number]
            tries, earned = place.scores.get(approach, (0, 0.0))
            place.scores = {**place.scores, approach: (tries + 1, earned + score)}
            place.spent_s += seconds
        for number, program in feedback.near:
            (parents := self.places[number].parents).append(program)
            if len(parents) > MOST_PARENTS:
                parents.remove(min(self.rng.sample(parents, 6), key=promise))

    def note_finding(self, lines: Sequence[str]) -> None:
        """The place that it is likeliest to be about leaves its time to the others."""
        for place in self.places if lines else ():
            own = (f"{place.code.file}:{line}" for line in place.code.lines)
            place.has_a_finding |= lines[0] in own

    def _parents(self, place: _Progress) -> tuple[NearProgram, ...]:
        weights = list(map(promise, place.parents))
        return tuple(
            self.rng.choices(place.parents, weights, k=PARENTS_IN_A_LEAD) if weights else ()
        )


def promise(program: NearProgram) -> float:
    return program.nearness**4 / (3 + program.entry.nodes)
