"""Judging a compiled torch program by eager, within an envelope that is derived for it."""

from dataclasses import replace

import numpy as np

from tensorsmith.backends.compiler import PRECISIONS
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.messages import UNCOMPILED
from tensorsmith.backends.torch.settings import DYNAMO, export_arguments
from tensorsmith.execute.judge import Judge, Judged
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.symptom import gist
from tensorsmith.formats.torch import comparison
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.numeric.compare import Bounds, alike, close, judge_output, worst
from tensorsmith.oracles.numeric.noise import DECLARED
from tensorsmith.oracles.numeric.standard import bounds_around
from tensorsmith.oracles.torch.observation import GRADIENT, RANDOM_STATE, EagerEnvelope, Observation
from tensorsmith.oracles.verdict import Kind, Verdict

# A few samples give a narrower envelope, which is enough to pass most outcomes.
FEW_SAMPLES, ALL_SAMPLES = 3, 32
Pairs = dict[str, tuple[np.ndarray, np.ndarray]]  # by name, each value and eager's
FAILURES = {Status.ERROR: Kind.ERROR, Status.CRASH: Kind.CRASH, Status.HANG: Kind.HANG}


class FailsInEager(BadInput):
    """The program is broken with no compiler at all."""


class TorchJudge(Judge):
    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        self._envelopes: dict[object, EagerEnvelope] = {}

    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        if outcome.report.get("fails_in_eager"):
            raise FailsInEager(f"the program fails in eager mode: {gist(outcome.message)}")
        if outcome.status is Status.REFUSED:
            return Verdict(Kind.UNSUPPORTED, gist(outcome.message))
        if outcome.status is Status.COMPILED:
            return Verdict(Kind.OK, note="compiled, and not run")
        if outcome.status is Status.ERROR and "LinAlgError" in gist(outcome.message):
            envelope = self.envelope(spec, Observation(), FEW_SAMPLES)
            if envelope.may_be_singular or "LinAlgError" in envelope.unstable:
                return Verdict(Kind.UNDECIDED, "rounding decides whether a matrix is singular")
        if outcome.status in FAILURES:
            return Verdict(FAILURES[outcome.status], gist(outcome.message))
        actual, eager = self.observations(outcome)
        with np.errstate(all="ignore"):
            verdict = self._compared(actual, eager, spec)
        if outcome.report.get("is_uncompiled") and not verdict.kind.is_finding:
            return Verdict(Kind.UNSUPPORTED, UNCOMPILED)  # dynamo alone can be wrong too
        notes = [self.runs.standard.in_words() if self.runs.standard else "", verdict.note]
        if eager.backward_error:
            notes.append(f"gradients were not judged, as eager has none: {eager.backward_error}")
        return replace(verdict, note="; ".join(filter(None, notes)))

    def observations(self, outcome: Outcome) -> tuple[Observation, Observation]:
        """Of an outcome that ran: its own, and the one that it is judged by."""
        reference = self.runs.standard and self.runs.standard.reference
        wanted = self.runs.outcome(reference).outputs[0] if reference else outcome.outputs[1]
        return Observation.decoded(outcome.outputs[0]), Observation.decoded(wanted)

    def envelope(self, spec: Spec, eager: Observation, samples: int = ALL_SAMPLES) -> EagerEnvelope:
        if spec.level == DYNAMO and self._is_about_python:
            return EagerEnvelope()  # it is exact, and eager's own kernels run
        with_gradients = any(name.startswith(GRADIENT) for name in eager.types)
        roundoff = DECLARED[spec.precision].roundoff if spec.precision else 0.0
        build = self.runs.workers.describe(spec).fingerprint
        key = (build, spec.gpu, samples, with_gradients, roundoff)
        if key not in self._envelopes:
            self._envelopes[key] = self._derived(
                spec, samples=samples, with_gradients=with_gradients, least_roundoff=roundoff
            )
        return self._envelopes[key]

    @property
    def _is_about_python(self) -> bool:
        return isinstance(program := self.runs.program, TorchProgram) and program.is_about_python

    def _derived(self, spec: Spec, **details: object) -> EagerEnvelope:
        problem = "tensorsmith itself failed"
        with faults.survived("deriving a tolerance", faults.Fault):
            program, workers = self.runs.program, self.runs.workers
            answer = workers.query("envelope", program, spec.at("eager"), **details)
            if answer.status is Status.RAN:
                return EagerEnvelope.decoded(answer.outputs[0])
            problem = gist(answer.message)
        return EagerEnvelope(unstable=f"no tolerance could be derived: {problem}")

    def bounds(self, name: str, expected: np.ndarray, envelope: EagerEnvelope) -> Bounds:
        if tolerance := self.runs.standard and self.runs.standard.tolerance:
            return bounds_around(expected, tolerance, None)
        return comparison.bounds_of(expected, envelope.spreads.get(name))

    def explaining_precisions(self, wrong: Judged) -> dict[str, float]:
        fitting = {}
        for name in sorted(PRECISIONS, key=lambda name: -DECLARED[name].roundoff):
            verdict = self.verdict(wrong.outcome, wrong.spec.with_key("precision", name))
            if verdict.kind is Kind.WRONG:  # and so it is at every finer one
                break
            if verdict.kind is Kind.OK and not verdict.note:
                fitting[name] = DECLARED[name].roundoff
        return fitting

    def _compared(self, actual: Observation, eager: Observation, spec: Spec) -> Verdict:
        unseen = comparison.unseen_results(actual, eager)
        minor = []  # reported only if the values are right
        for wrong in comparison.wrong_types(actual, eager, self._is_about_python):
            assert wrong.evidence
            envelope, name = self.envelope(spec, eager), wrong.evidence.output
            if name in envelope.varying:
                unseen[name] = "it differs from run to run in eager too"
            elif name.startswith(RANDOM_STATE):
                minor.append(wrong)
            else:
                return _unless_unstable(wrong, envelope)
        pairs = comparison.value_pairs(actual, eager)
        pairs = {name: pair for name, pair in pairs.items() if alike(*pair)}
        verdict = self._values(pairs, eager, spec)
        if verdict.kind is Kind.WRONG:
            return verdict
        ops = (operation.op for operation in self.runs.program.operations)
        if export_arguments(spec.settings) is None:  # an exported program promises no aliases
            minor += comparison.wrong_references(actual, eager, ops)
        for wrong in minor:
            return _unless_unstable(wrong, self.envelope(spec, eager))
        return _less_the_unseen(verdict, unseen, eager) if unseen else verdict

    def _values(self, pairs: Pairs, eager: Observation, spec: Spec) -> Verdict:
        if self.runs.standard and self.runs.standard.tolerance:
            return self._within(EagerEnvelope(), pairs, eager)
        if all(close(*pair) for pair in pairs.values()):
            return Verdict(Kind.OK)
        for samples in (FEW_SAMPLES, ALL_SAMPLES):
            if (envelope := self.envelope(spec, eager, samples)).unstable:
                return Verdict(Kind.UNDECIDED, envelope.unstable)
            if not (verdict := self._within(envelope, pairs, eager)).evidence:
                break
        return verdict

    def _within(self, envelope: EagerEnvelope, pairs: Pairs, eager: Observation) -> Verdict:
        verdicts = {
            name: judge_output(
                name, ours, self.bounds(name, theirs, envelope), 0, envelope.may_overflow
            )
            for name, (ours, theirs) in pairs.items()
        }
        for kind in (Kind.WRONG, Kind.SPECIAL):
            if first := next((v for v in verdicts.values() if v.kind is kind), None):
                return first
        results = [name for name in dict.fromkeys(eager.results) if name in verdicts]
        if not results:
            return Verdict(Kind.OK)
        return worst([verdicts[name] for name in results], [pairs[n][1].size for n in results])


def _unless_unstable(wrong: Verdict, envelope: EagerEnvelope) -> Verdict:
    if envelope.unstable:
        return Verdict(Kind.UNDECIDED, envelope.unstable, note=wrong.title)
    return wrong


def _less_the_unseen(verdict: Verdict, unseen: dict[str, str], eager: Observation) -> Verdict:
    """Each counts as much as one result that was compared. Without a tensor, none is enough."""
    if not verdict.kind.is_judged:
        return verdict
    unreadable = comparison.unreadable_results(eager)
    name, reason = next(iter((unreadable or unseen).items()))
    others = f", and {len(unseen) - 1:,} more" * (len(unseen) > 1)
    words = f"{name} was not compared ({reason}){others}"
    seen = len(set(eager.results).intersection(eager.types).difference(eager.containers, unseen))
    share = verdict.share_judged * seen / (seen + len(unseen))
    if verdict.kind is Kind.OK and (unreadable or not seen):
        return Verdict(Kind.UNDECIDED, words, judged=share)
    return replace(verdict, note="; ".join(filter(None, [verdict.note, words])), judged=share)
