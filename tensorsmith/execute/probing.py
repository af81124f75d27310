"""Learning what a build supports by asking it, and remembering the answers."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from tensorsmith.backends.build import Build
from tensorsmith.backends.draws import undrawn
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import isolate, node_features
from tensorsmith.graphgen.support import Features, Support
from tensorsmith.outputs import write_output
from tensorsmith.wording import graph_in_words

CACHE_FORMAT = 1
Lesson = tuple[Features, bool]  # a kind of node, and whether it was accepted


class Prober:
    """Teaches `support`, and keeps the lessons for whoever else needs them."""

    def __init__(
        self, workers: Workers, spec: Spec, support: Support, baseline: Spec | None = None
    ) -> None:
        self.workers, self.spec, self.support, self.baseline = workers, spec, support, baseline
        self.lost: list[str] = []  # nodes that are refused, and that the baseline accepts
        self.lessons: list[Lesson] = []

    def admits(self, case: Case) -> bool:
        """Whether every node of a kind never seen is accepted."""
        doubtful = [node for node in _nodes(case) if not self.support.knows(node[1])]
        if doubtful and self.workers.screen(case, self.spec).status is Status.COMPILED:
            for _, features in doubtful:  # as a rule, so one question does for all of them
                self._learn_from_screening(features, accepted=True)
            return True
        answers = [self._screen(case, index, features) for index, features in doubtful]
        return all(answers)

    def learn_from_success(self, case: Case) -> None:
        for _, features in _nodes(case):
            if not self.support.knows(features):
                self._learn(features, accepted=True)

    def learn_from_refusal(self, case: Case) -> None:
        """Find the node that was refused. Those never seen are the likeliest."""
        nodes = sorted(_nodes(case), key=lambda node: self.support.knows(node[1]))
        if not self.admits(case) or not all(self._screen(case, *node) for node in nodes):
            return
        # Screening stops short of where this refusal came from.
        spec = self._lowest_refusing(case)
        for index, features in nodes:
            if self.workers.run(node := isolate(case, index), spec).status is Status.REFUSED:
                self._learn(features, accepted=False)
                self._ask_the_baseline(node)
                return

    def _lowest_refusing(self, case: Case) -> Spec:
        for level in self.workers.describe(self.spec).levels_below(self.spec.level):
            if self.workers.run(case, self.spec.at(level)).status is Status.REFUSED:
                return self.spec.at(level)
        return self.spec

    def _screen(self, case: Case, index: int, features: Features) -> bool:
        node = isolate(case, index)
        accepted = self.workers.screen(node, self.spec).status is not Status.REFUSED
        self._learn_from_screening(features, accepted)
        if not accepted:
            self._ask_the_baseline(node)
        return accepted

    def _learn_from_screening(self, features: Features, accepted: bool) -> None:
        """Only a whole test can clear a suspicion, which may be of a refusal that comes later."""
        if not (accepted and features <= self.support.accepted):
            self._learn(features, accepted)

    def _ask_the_baseline(self, node: Case) -> None:
        if self.baseline:
            lowest = self.workers.lowest(self.baseline)
            answers = (ask(node, lowest).status for ask in (self.workers.screen, self.workers.run))
            if all(status in (Status.RAN, Status.COMPILED) for status in answers):
                self.lost.append(graph_in_words(node))

    def _learn(self, features: Features, accepted: bool) -> None:
        self.lessons.append((features, accepted))
        teach(self.support, (features, accepted))


def teach(support: Support, lesson: Lesson) -> None:
    features, accepted = lesson
    (support.accept if accepted else support.refuse)(features)


def _nodes(case: Case) -> Iterator[tuple[int, Features]]:
    return ((index, features) for index, features in enumerate(node_features(case)) if features)


def cache_folder() -> Path:
    if chosen := os.environ.get("TENSORSMITH_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "tensorsmith")  # noqa: PTH111


def load_support(build: Build, spec: Spec) -> Support:
    """A cache that cannot be read only costs the time to learn it again."""
    try:
        return Support.from_json(json.loads(_cache_file(build, spec).read_bytes()))
    except Exception:
        return Support()


def save_support(build: Build, spec: Spec, support: Support) -> None:
    merged = load_support(build, spec)
    merged.merge(support)
    with contextlib.suppress(OSError):
        write_output(_cache_file(build, spec), json.dumps(merged.to_json()).encode())


def _cache_file(build: Build, spec: Spec) -> Path:
    """A provider or an option may change what is supported; a level or a pass does not."""
    keys = [pair for pair in undrawn(spec).keys if pair[0] not in ("disable", "precision")]
    keys += [("grad", "true")] if spec.get("grad") == "true" else []
    digest = hashlib.sha256(repr((build.fingerprint, keys)).encode()).hexdigest()[:20]
    return cache_folder() / f"support-{CACHE_FORMAT}" / f"{digest}.json"
