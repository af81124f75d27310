"""Learning what a build supports by asking it."""

from typing import NamedTuple

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import Isolable, format_of, program_as_text
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Features, Support


class SupportAnswer(NamedTuple):
    features: Features  # of a kind of node
    refused: str = ""  # the node as text, unless it was accepted


class SupportFinder:
    """Finds out which nodes a build and its baseline accept, for this job and for others."""

    def __init__(
        self, workers: Workers, spec: Spec, support: Support, baseline: Spec | None = None
    ) -> None:
        self.workers, self.spec, self.support, self.baseline = workers, spec, support, baseline
        self.lost: list[Program] = []  # nodes that are refused, and that the baseline accepts
        self.answers: list[SupportAnswer] = []

    def admits(self, program: Program) -> bool:
        """Whether every node of a kind never seen is accepted."""
        doubtful = [node for node in _nodes(program) if not self.support.knows(node.features)]
        if doubtful and all(self._compiles(program, spec) for spec in (self.spec, self.baseline)):
            for node in doubtful:  # as a rule, so one question does for all of them
                self._learn_from_dry_run(node.features)
            return True
        answers = [self._dry_run(node) for node in doubtful]
        return all(answers)

    def accepts(self, node: Program, features: Features) -> bool:
        """A node on which the build fails is accepted, so that it gets tested."""
        status = self.workers.dry_run(node, self.spec).status
        if status is Status.REFUSED:
            self._ask_the_baseline(node)
        elif status is not Status.COMPILED or self._compiles(node, self.baseline):
            self._learn_from_dry_run(features)
            return True
        self._learn(SupportAnswer(features, program_as_text(node)))
        return False

    def learn_from_success(self, program: Program) -> None:
        for _, features, _ in _nodes(program):
            if not self.support.knows(features):
                self._learn(SupportAnswer(features))

    def learn_from_refusal(self, program: Program) -> None:
        """Find the node that was refused. Those never seen are the likeliest."""
        nodes = sorted(_nodes(program), key=lambda node: self.support.knows(node.features))
        if not self.admits(program) or not all(map(self._dry_run, nodes)):
            return
        # A dry run stops short of where this refusal came from.
        spec = self._lowest_refusing(program)
        for _, features, alone in nodes:
            if self.workers.run(node := alone(), spec).status is Status.REFUSED:
                self._learn(SupportAnswer(features, program_as_text(node)))
                self._ask_the_baseline(node)
                return

    def _lowest_refusing(self, program: Program) -> Spec:
        for level in self.workers.describe(self.spec).levels_below(self.spec.level):
            if self.workers.run(program, self.spec.at(level)).status is Status.REFUSED:
                return self.spec.at(level)
        return self.spec

    def _dry_run(self, node: Isolable) -> bool:
        return self.accepts(node.alone(), node.features)

    def _compiles(self, program: Program, spec: Spec | None) -> bool:
        return spec is None or self.workers.dry_run(program, spec).status is Status.COMPILED

    def _learn_from_dry_run(self, features: Features) -> None:
        """Only a whole test can clear a suspicion, which may be of a refusal that comes later."""
        if not features <= self.support.accepted:
            self._learn(SupportAnswer(features))

    def _ask_the_baseline(self, node: Program) -> None:
        if self.baseline:
            lowest = self.workers.lowest(self.baseline)
            answers = (ask(node, lowest).status for ask in (self.workers.dry_run, self.workers.run))
            if all(status in (Status.RAN, Status.COMPILED) for status in answers):
                self.lost.append(node)

    def _learn(self, answer: SupportAnswer) -> None:
        self.answers.append(answer)
        learn(self.support, answer)


def learn(support: Support, answer: SupportAnswer) -> None:
    (support.refuse if answer.refused else support.accept)(answer.features)


def _nodes(program: Program) -> list[Isolable]:
    return format_of(program).isolable_nodes(program)
