"""Learning what a build supports by asking it, and remembering the answers."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from tensorsmith.backends.build import Build
from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec, compiler_of
from tensorsmith.execute.format import format_of
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Features, Support
from tensorsmith.outputs import write_output

CACHE_FORMAT = 1
Probe = tuple[Features, bool]  # a kind of node, and whether it was accepted


class Prober:
    """Finds out which nodes a build accepts, and keeps the answers for other jobs."""

    def __init__(
        self, workers: Workers, spec: Spec, support: Support, baseline: Spec | None = None
    ) -> None:
        self.workers, self.spec, self.support, self.baseline = workers, spec, support, baseline
        self.lost: list[str] = []  # nodes that are refused, and that the baseline accepts
        self.probes: list[Probe] = []

    def admits(self, program: Program) -> bool:
        """Whether every node of a kind never seen is accepted."""
        doubtful = [node for node in _nodes(program) if not self.support.knows(node[1])]
        if doubtful and self.workers.dry_run(program, self.spec).status is Status.COMPILED:
            for _, features in doubtful:  # as a rule, so one question does for all of them
                self._learn_from_dry_run(features, accepted=True)
            return True
        answers = [self._dry_run(program, index, features) for index, features in doubtful]
        return all(answers)

    def learn_from_success(self, program: Program) -> None:
        for _, features in _nodes(program):
            if not self.support.knows(features):
                self._learn(features, accepted=True)

    def learn_from_refusal(self, program: Program) -> None:
        """Find the node that was refused. Those never seen are the likeliest."""
        nodes = sorted(_nodes(program), key=lambda node: self.support.knows(node[1]))
        if not self.admits(program) or not all(self._dry_run(program, *node) for node in nodes):
            return
        # A dry run stops short of where this refusal came from.
        spec = self._lowest_refusing(program)
        for index, features in nodes:
            node = format_of(program).isolate(program, index)
            if self.workers.run(node, spec).status is Status.REFUSED:
                self._learn(features, accepted=False)
                self._ask_the_baseline(node)
                return

    def _lowest_refusing(self, program: Program) -> Spec:
        for level in self.workers.describe(self.spec).levels_below(self.spec.level):
            if self.workers.run(program, self.spec.at(level)).status is Status.REFUSED:
                return self.spec.at(level)
        return self.spec

    def _dry_run(self, program: Program, index: int, features: Features) -> bool:
        node = format_of(program).isolate(program, index)
        accepted = self.workers.dry_run(node, self.spec).status is not Status.REFUSED
        self._learn_from_dry_run(features, accepted)
        if not accepted:
            self._ask_the_baseline(node)
        return accepted

    def _learn_from_dry_run(self, features: Features, accepted: bool) -> None:
        """Only a whole test can clear a suspicion, which may be of a refusal that comes later."""
        if not (accepted and features <= self.support.accepted):
            self._learn(features, accepted)

    def _ask_the_baseline(self, node: Program) -> None:
        if self.baseline:
            lowest = self.workers.lowest(self.baseline)
            answers = (ask(node, lowest).status for ask in (self.workers.dry_run, self.workers.run))
            if all(status in (Status.RAN, Status.COMPILED) for status in answers):
                self.lost.append(node.in_words())

    def _learn(self, features: Features, accepted: bool) -> None:
        self.probes.append((features, accepted))
        learn(self.support, (features, accepted))


def learn(support: Support, probe: Probe) -> None:
    features, accepted = probe
    (support.accept if accepted else support.refuse)(features)


def _nodes(program: Program) -> Iterator[tuple[int, Features]]:
    return ((place, its) for place, (_, its) in format_of(program).features(program).items())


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
    compiler = compiler_of(spec)
    ignored = {*compiler.random_keys, "disable", "precision"} - {*compiler.support_keys}
    keys = list(spec.without_keys(ignored).keys)
    digest = hashlib.sha256(repr((build.fingerprint, keys)).encode()).hexdigest()[:20]
    return cache_folder() / f"support-{CACHE_FORMAT}" / f"{digest}.json"
