"""The one way from a case and a back end to a verdict. Every command goes through it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from backends.draws import undrawn
from backends.outcome import Outcome, Status
from backends.pool import Workers
from backends.spec import Spec
from graphgen.case import Case
from graphgen.rewrites import REWRITE_NAMES, Variant, equivalent, equivalents
from oracles.invalid import judge_invalid
from oracles.metamorphic import disagreement
from oracles.oracle import Oracle
from oracles.verdict import Kind, Verdict

# Back ends that see our translation of a model, and the level that runs it with no compiler.
CONTROLS = {"torch": "eager"}
REWRITE_SEED = 0  # fixed, so that a stored case has the same equivalents whenever it is read


@dataclass(frozen=True, eq=False)
class Result:
    """One test, with all that it takes to repeat it."""

    case: Case
    spec: Spec
    outcome: Outcome
    verdict: Verdict
    flaw: str = ""  # the constraint that the case breaks on purpose
    rewrite: str = ""  # the equivalent of the case that disagreed with it
    translation_suspect: bool = False

    @property
    def is_hit(self) -> bool:
        """A finding, or something that is kept and listed apart."""
        kind = self.verdict.kind
        return kind.is_finding or kind is Kind.SPECIAL or self.translation_suspect


class Trial:
    """One case on any number of back ends, which share its oracle.

    `peers` are the other back ends in use: where there is no reference, they stand in for it.
    """

    def __init__(
        self, case: Case, workers: Workers, peers: Sequence[Spec] = (), flaw: str = ""
    ) -> None:
        self.case, self.workers, self.peers, self.flaw = case, workers, peers, flaw
        self._outcomes: dict[Spec, Outcome] = {}

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.case)

    def test(self, spec: Spec, fresh: bool = False) -> Result:
        result = self._test(spec, fresh)
        if result.is_hit and spec.name == "tvm" and spec.get("asserts") == "on-failure":
            # Unchecked kernels may have written anywhere, so their process is not used again.
            has_run = result.outcome.stage not in ("import", "compile")
            return self._test(spec.with_key("asserts", None), fresh or has_run)
        return result

    def _test(self, spec: Spec, fresh: bool) -> Result:
        outcome = self._outcome(spec, fresh)
        if self.flaw:
            return Result(self.case, spec, outcome, judge_invalid(outcome), flaw=self.flaw)
        result = Result(self.case, spec, outcome, self._judge(outcome, spec))
        if result.is_hit and outcome.status is Status.RAN and spec.name in CONTROLS:
            return self._against_control(result)
        return result

    def search(self, spec: Spec) -> Result:
        """The first of the SPEC's fixed draws that fails, or else the first that is accepted."""
        results = []
        for attempt in self.workers.attempts(spec, self.case):
            results.append(self.test(attempt))
            if results[-1].verdict.kind.is_finding:
                return results[-1]
        return min(results, key=lambda result: result.verdict.kind is Kind.UNSUPPORTED)

    def equivalents(self) -> Iterator[tuple[Variant, "Trial"]]:
        for variant in equivalents(self.case, REWRITE_SEED):
            yield variant, Trial(variant.case, self.workers, self.peers)

    def an_equivalent(self, seed: int) -> tuple[Variant, "Trial"] | None:
        """One of those that `equivalents` gives, without the cost of the others."""
        for name in Random(seed).sample(REWRITE_NAMES, len(REWRITE_NAMES)):
            if variant := equivalent(self.case, name, REWRITE_SEED):
                return variant, Trial(variant.case, self.workers, self.peers)
        return None

    def test_equivalent(
        self, variant: Variant, trial: "Trial", spec: Spec, fresh: bool = False
    ) -> Result:
        """An equivalent graph must be right in itself, and agree with this one."""
        own, result = self._outcome(spec), trial.test(spec, fresh)
        if result.is_hit or {own.status, result.outcome.status} != {Status.RAN}:
            return result
        verdict = disagreement(self.oracle, own, variant, result.outcome)
        if not verdict.kind.is_finding:
            return result
        return Result(self.case, spec, result.outcome, verdict, rewrite=variant.name)

    def baseline(self, spec: Spec) -> tuple[Spec, Outcome] | None:
        """Without a reference: the least optimised run, of this compiler or else of another."""
        for other in [spec, *self.peers]:
            plain = undrawn(other).at(self.workers.describe(other).control_level)
            if plain != spec and self._outcome(plain).status is Status.RAN:
                return plain, self._outcome(plain)
        return None

    def _outcome(self, spec: Spec, fresh: bool = False) -> Outcome:
        if fresh or spec not in self._outcomes:
            self._outcomes[spec] = self.workers.run(self.case, spec, fresh)
        return self._outcomes[spec]

    def _judge(self, outcome: Outcome, spec: Spec) -> Verdict:
        if outcome.status is not Status.RAN or self.oracle.has_reference:
            return self.oracle.judge(outcome, spec.precision)
        if (baseline := self.baseline(spec)) is None:
            return self.oracle.judge(outcome, spec.precision)
        verdict = self.oracle.judge(outcome, spec.precision, baseline=baseline[1])
        return replace(verdict, note=f"no reference for this model: compared with {baseline[0]}")

    def _against_control(self, result: Result) -> Result:
        control = result.spec.at(CONTROLS[result.spec.name])
        verdict = self._judge(self._outcome(control), control)
        if not verdict.kind.is_finding:
            return result
        note = f"{control} is wrong too, with no compiler, so our translation is suspect"
        doubted = replace(result.verdict, kind=Kind.UNDECIDED, note=note)
        return replace(result, verdict=doubted, translation_suspect=True)
