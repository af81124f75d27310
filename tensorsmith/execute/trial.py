"""The one way from a case and a back end to a verdict. Every command goes through it."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.locks import CORES
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.timing import Race, Runner, Untimed, judge_compile_time, measure
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.derived.rewrites import (
    REWRITE_NAMES,
    Variant,
    equivalent,
    equivalents,
)
from tensorsmith.oracles.invalid import judge_invalid
from tensorsmith.oracles.metamorphic import disagreement
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind, Verdict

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
    race: Race | None = None  # if it was judged by its time; `rewrite` is then the rival's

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
        self,
        case: Case,
        workers: Workers,
        peers: Sequence[Spec] = (),
        flaw: str = "",
        standard: Standard | None = None,
    ) -> None:
        self.case, self.workers, self.peers, self.flaw = case, workers, peers, flaw
        self.standard = standard
        self._outcomes: dict[Spec, Outcome] = {}

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self.case)

    def of(self, case: Case) -> "Trial":
        """Another case, on the same terms."""
        return Trial(case, self.workers, self.peers, standard=self.standard)

    def ask(
        self, spec: Spec, rewrite: str = "", race: Race | None = None, fresh: bool = False
    ) -> Result:
        """Any kind of test, as a `Result` describes it."""
        variant = equivalent(self.case, rewrite, REWRITE_SEED) if rewrite else None
        if rewrite and not variant:
            verdict = Verdict(Kind.UNDECIDED, f"the rewrite does not apply: {rewrite}")
            return Result(self.case, spec, Outcome(Status.COMPILED), verdict)
        other = self.of(variant.case) if variant else self
        if race:
            with CORES.alone() if fresh else nullcontext():
                return replace(self._race(spec, race, other, fresh), race=race, rewrite=rewrite)
        return (
            self.test_equivalent(variant, other, spec, fresh) if variant else self.test(spec, fresh)
        )

    def ask_twice(self, spec: Spec, rewrite: str = "", race: Race | None = None) -> Result:
        result = self.ask(spec, rewrite, race)
        return self.confirm(result) if result.verdict.kind is Kind.SLOW else result

    def confirm(self, slow: Result) -> Result:
        """A slowdown stands only if fresh workers show it too: a process can be slow by chance."""
        again = self.ask(slow.spec, slow.rewrite, slow.race, fresh=True)
        if again.verdict.kind is not Kind.OK:
            return again
        return replace(again, verdict=replace(again.verdict, kind=Kind.UNDECIDED))

    def _race(self, spec: Spec, race: Race, other: "Trial", fresh: bool) -> Result:
        """Only right answers are timed."""
        ours = Runner(self.workers, self.case, spec)
        rival = Runner(self.workers, other.case, race.rival_of(spec), 1) if race.rival else None
        for runner in filter(None, [ours, rival] if fresh else []):
            runner.renew()
        outcome = ours.hold()
        verdict = self.judge(outcome, spec)
        if verdict.kind is not Kind.OK:
            return Result(self.case, spec, outcome, verdict)
        if rival is None:
            control = self.workers.lowest(spec)
            verdict = judge_compile_time(ours, outcome, race.bar, lambda: self.outcome(control))
        elif other.judge(rival.hold(), rival.spec).kind is not Kind.OK:
            verdict = Verdict(Kind.UNDECIDED, f"{rival.spec} gives no right answer to time")
        else:
            named = f"on {rival.spec}" if other is self else "for an equivalent graph"
            try:
                ours.keep()  # warming the rival's level up may have cost it its worker
                verdict = measure(ours, rival, race.bar).verdict(named)
            except Untimed as error:
                verdict = Verdict(Kind.UNDECIDED, str(error))
        return Result(self.case, spec, outcome, verdict)

    def test(self, spec: Spec, fresh: bool = False) -> Result:
        result = self._test(spec, fresh)
        if result.is_hit and spec.name == "tvm" and spec.get("asserts") == "on-failure":
            # Unchecked kernels may have written anywhere, so their process is not used again.
            has_run = result.outcome.stage not in ("import", "compile")
            return self._test(spec.with_key("asserts", None), fresh or has_run)
        return result

    def _test(self, spec: Spec, fresh: bool) -> Result:
        outcome = self.outcome(spec, fresh)
        if self.flaw:
            return Result(self.case, spec, outcome, judge_invalid(outcome), flaw=self.flaw)
        result = Result(self.case, spec, outcome, self.judge(outcome, spec))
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
            yield variant, self.of(variant.case)

    def an_equivalent(self, seed: int) -> tuple[Variant, "Trial"] | None:
        """One of those that `equivalents` gives, without the cost of the others."""
        for name in Random(seed).sample(REWRITE_NAMES, len(REWRITE_NAMES)):
            if variant := equivalent(self.case, name, REWRITE_SEED):
                return variant, self.of(variant.case)
        return None

    def test_equivalent(
        self, variant: Variant, trial: "Trial", spec: Spec, fresh: bool = False
    ) -> Result:
        """An equivalent graph must be right in itself, and agree with this one."""
        own, result = self.outcome(spec), trial.test(spec, fresh)
        if result.is_hit or {own.status, result.outcome.status} != {Status.RAN}:
            return result
        verdict = disagreement(self.oracle, own, variant, result.outcome)
        if not verdict.kind.is_finding:
            return result
        return Result(self.case, spec, result.outcome, verdict, rewrite=variant.name)

    def baseline(self, spec: Spec) -> tuple[Spec, Outcome] | None:
        """Without a reference: the least optimised run, of this compiler or else of another."""
        for other in [spec, *self.peers]:
            plain = self.workers.control(other)
            if plain != spec and self.outcome(plain).status is Status.RAN:
                return plain, self.outcome(plain)
        return None

    def wanted(self, spec: Spec) -> Sequence[Tensors]:
        """By the user's standard, for each input set; none if nobody can say."""
        assert self.standard is not None
        if self.standard.expected is not None:
            return [self.standard.expected]
        if self.standard.reference:
            runs = self.outcome(self.standard.reference).outputs
        elif not (runs := self.oracle.expected) and (baseline := self.baseline(spec)):
            runs = baseline[1].outputs
        return [dict(zip(self.case.output_names, outputs, strict=False)) for outputs in runs]

    def require_its_reference(self) -> None:
        reference = self.standard and self.standard.reference
        if reference and (outcome := self.outcome(reference)).status is not Status.RAN:
            reason = " ".join(outcome.message.split())[:300] or outcome.status
            raise BadInput(f"--reference {reference} does not run the model: {reason}")

    def outcome(self, spec: Spec, fresh: bool = False) -> Outcome:
        if fresh or spec not in self._outcomes:
            self._outcomes[spec] = self.workers.run(self.case, spec, fresh)
        return self._outcomes[spec]

    def judge(self, outcome: Outcome, spec: Spec) -> Verdict:
        if self.standard and outcome.status is Status.RAN and not outcome.misconduct:
            if not (wanted := self.wanted(spec)):
                return Verdict(Kind.UNDECIDED, "nothing to compare with: no reference runs it")
            verdict = self.oracle.judge_by(outcome, wanted, self.standard.tolerance, spec.precision)
            return replace(
                verdict, note="; ".join(filter(None, [self.standard.in_words(), verdict.note]))
            )
        if outcome.status is not Status.RAN or self.oracle.has_reference:
            return self.oracle.judge(outcome, spec.precision)
        if (baseline := self.baseline(spec)) is None:
            return self.oracle.judge(outcome, spec.precision)
        verdict = self.oracle.judge(outcome, spec.precision, baseline=baseline[1])
        return replace(verdict, note=f"no reference for this model: compared with {baseline[0]}")

    def _against_control(self, result: Result) -> Result:
        control = result.spec.at(CONTROLS[result.spec.name])
        verdict = self.judge(self.outcome(control), control)
        if not verdict.kind.is_finding:
            return result
        note = f"{control} is wrong too, with no compiler, so our translation is suspect"
        doubted = replace(result.verdict, kind=Kind.UNDECIDED, note=note)
        return replace(result, verdict=doubted, translation_suspect=True)
