"""What one build of a compiler accepts, learned from what it did with our nodes."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from random import Random
from typing import Any

Features = frozenset[str]

FORMAT_VERSION = 1


@cache
def _operator(feature: str) -> str:
    return feature.partition(" ")[0].partition("@")[0]


@cache
def _dtype(signature: str) -> str:
    return signature.partition(":")[2].partition(",")[0]


class Support:
    """The features that a build accepts, and the blame for those that it refused.

    A refusal is blamed on the features never seen in an accepted node, or else on their pairs. That
    makes such nodes rare, and the first accepted node that has a blamed feature clears it for good.
    """

    def __init__(self) -> None:
        self.accepted: set[str] = set()
        self.blame: dict[str, float] = {}
        self.pair_blame: dict[str, dict[Features, float]] = {}  # by the pair's last feature
        self.cleared_pairs: set[Features] = set()
        self.known_bugs: Counter[Features] = Counter()  # belongs to one campaign, so never stored
        self._absent: dict[str, float] | None = None  # derived from the above, when next asked

    def knows(self, features: Features) -> bool:
        """Whether such a node is expected to be accepted."""
        return features <= self.accepted and not self._blamed_pairs(features)

    def accept(self, features: Features) -> None:
        for feature in features - self.accepted:
            self.accepted.add(feature)
            self.blame.pop(feature, None)
            if (
                "@" in feature
                and self._absent
                and self._absent.keys() & {_operator(feature), _dtype(feature)}
            ):
                self._absent = None
        for pair in self._blamed_pairs(features):
            self._clear(pair)

    def refuse(self, features: Features) -> None:
        suspects = sorted(features - self.accepted)
        signatures = [feature for feature in suspects if "@" in feature]
        self._absent = None if signatures else self._absent
        for feature in suspects:
            # A missing dtype is the likeliest cause, and its blame does the least harm.
            share = 1 if feature in signatures else 0.3 if signatures else 1
            self.blame[feature] = self.blame.get(feature, 0) + share / len(signatures or suspects)
        if not suspects:
            # A node with a body has the features of several operators, and too many pairs.
            every_pair = combinations(sorted(features), 2)
            pairs = [frozenset((a, b)) for a, b in every_pair if _operator(a) == _operator(b)]
            pairs = [pair for pair in pairs if pair not in self.cleared_pairs] or [features]
            for pair in pairs:
                blamed = self.pair_blame.setdefault(max(pair), {})
                blamed[pair] = blamed.get(pair, 0) + min(1, 3 / len(pairs))

    def discourage(self, features: Features) -> None:
        """Makes nodes that have all of these features rarer, because they hit a known bug."""
        if features:
            self.known_bugs[features] += 1

    def chance_of(self, name: str) -> float:
        """The chance of trying an operator or dtype. Refusals lower it, until one is accepted."""
        if self._absent is None:
            present = {part(f) for f in self.accepted if "@" in f for part in (_operator, _dtype)}
            self._absent = defaultdict(float)
            for signature, blame in self.blame.items():
                if "@" in signature:
                    op, dtype = _operator(signature), _dtype(signature)
                    usual = dtype == "float32"  # a compiler that has the operator has this form
                    for key, weight in ((op, 2 if usual else 0.7), (dtype, 0 if usual else 0.2)):
                        if key not in present:
                            self._absent[key] += weight * blame
        return max(0.3 ** max(self._absent.get(name, 0) - 1, 0), 1e-3)

    def allows(self, features: Features, rng: Random) -> bool:
        hits = sum([count for known, count in self.known_bugs.items() if known <= features])
        chance = 1.0
        if not self.knows(features):
            blamed = (self.blame[feature] for feature in self.blame.keys() & features)
            blame = max([0, *blamed, *self._blamed_pairs(features).values()])
            dtypes = min(self.chance_of(_dtype(f)) for f in features if "@" in f)
            chance = max(0.05**blame * dtypes, 1e-4)
        return rng.random() < chance / (1 + hits) ** 2

    def dtypes_of(self, op: str) -> dict[str, bool]:
        """For each dtype tried as the operator's first type: whether it was ever accepted."""
        return {
            _dtype(feature): accepted
            for features, accepted in ((self.blame, False), (self.accepted, True))
            for feature in sorted(features)
            if feature.startswith(f"{op}@")
        }

    def merge(self, other: "Support") -> None:
        """Adds what another has learned. Merging the same knowledge again changes nothing."""
        self.accepted |= other.accepted
        self._absent = None
        self.blame = {
            feature: max(self.blame.get(feature, 0), other.blame.get(feature, 0))
            for feature in (self.blame.keys() | other.blame.keys()) - self.accepted
        }
        for last, theirs in other.pair_blame.items():
            ours = self.pair_blame.setdefault(last, {})
            ours.update({pair: max(blame, ours.get(pair, 0)) for pair, blame in theirs.items()})
        for pair in self.cleared_pairs | other.cleared_pairs:
            self._clear(pair)
        self.known_bugs |= other.known_bugs

    def to_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "accepted": sorted(self.accepted),
            "blame": self.blame,
            "pair_blame": [
                [sorted(pair), blame]
                for pairs in self.pair_blame.values()
                for pair, blame in pairs.items()
            ],
            "cleared_pairs": sorted(map(sorted, self.cleared_pairs)),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Support":
        """What `to_json` stored. Anything in another format is learned again."""
        support = cls()
        if stored.get("version") == FORMAT_VERSION:
            support.accepted = set(stored["accepted"])
            support.blame = {name: float(blame) for name, blame in stored["blame"].items()}
            support.cleared_pairs = set(map(frozenset, stored["cleared_pairs"]))
            for pair, blame in stored["pair_blame"]:
                support.pair_blame.setdefault(max(pair), {})[frozenset(pair)] = blame
        return support

    def _blamed_pairs(self, features: Features) -> dict[Features, float]:
        return {
            pair: pairs[pair]
            for pairs in filter(None, map(self.pair_blame.get, features))
            for pair in filter(features.issuperset, pairs)
        }

    def _clear(self, pair: Features) -> None:
        self.cleared_pairs.add(pair)
        self.pair_blame.get(max(pair), {}).pop(pair, None)


class Lenient(Support):
    """Allows all but the signatures that were refused, for when suspicion leaves nothing."""

    def __init__(self, learned: Support) -> None:
        super().__init__()
        self._refused = {feature for feature in learned.blame if "@" in feature}

    def allows(self, features: Features, rng: Random) -> bool:
        return self._refused.isdisjoint(features)
