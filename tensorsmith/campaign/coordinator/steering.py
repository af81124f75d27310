"""Steering the generator away from nodes that keep hitting a known bug."""

import math
from collections import Counter

from tensorsmith.graphgen.support import Features

HITS_A_STEP = 3  # each time that a bug's hits grow by this factor, its nodes get rarer


class Steering:
    """Blames only the traits that a bug's hits share, so other uses of the operator go on."""

    def __init__(self) -> None:
        self._hits: Counter[str] = Counter()
        self._shared: dict[str, Features] = {}
        self._signatures: dict[str, set[str]] = {}  # the operator's versions and dtypes

    def note(self, finding_id: str, features: Features) -> None:
        if features:
            self._hits[finding_id] += 1
            self._shared[finding_id] = self._shared.get(finding_id, features) & features
            self._signatures.setdefault(finding_id, set()).update(f for f in features if "@" in f)

    def discouraged(self) -> tuple[Features, ...]:
        """Each as many times as `Support.discourage` should hear of it."""
        return tuple(
            self._shared[id_] | {signature}
            for id_, hits in self._hits.items()
            for signature in sorted(self._signatures[id_])
            for _ in range(int(math.log(hits, HITS_A_STEP)))
        )
