"""From an outcome to a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from backends.outcome import Outcome, Status
from graphgen.case import Case
from graphgen.dtypes import FLOAT32, Array, is_float, roundoff
from graphgen.evaluate import Reference, Unevaluable, Unrunnable
from graphgen.program import Graph, read_model
from oracles.compare import Bounds, close, wrong_count, wrong_type, wrong_value
from oracles.enclosure import Enclosure
from oracles.envelope import Envelope, envelope
from oracles.noise import DECLARED
from oracles.peers import against_peer
from oracles.verdict import Aspect, Evidence, Kind, Verdict

# A few samples give a narrower envelope, which is enough to pass most outcomes.
FEW_SAMPLES, ALL_SAMPLES = 4, 24

_FAILURES = {Status.ERROR: Kind.ERROR, Status.CRASH: Kind.CRASH, Status.HANG: Kind.HANG}
_SEVERITY = (Kind.UNDECIDED, Kind.OK, Kind.SPECIAL, Kind.WRONG)


class Oracle:
    """Judges the outcomes of one case. It computes only what a verdict needs, and keeps that."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._envelopes: dict[tuple[int, int, str | None], Envelope] = {}
        self._why_no_reference, self._unrunnable = "", False

    @cached_property
    def graph(self) -> Graph:
        return read_model(self.case.model)

    @cached_property
    def expected(self) -> tuple[tuple[Array, ...], ...]:
        """The reference's outputs for each input set; none if it cannot evaluate the model."""
        if self.case.reference is not None:
            return self.case.reference
        try:
            with np.errstate(all="ignore"):
                return tuple(tuple(Reference().run(self.graph, x)) for x in self.case.input_sets)
        except (Unevaluable, Unrunnable) as error:
            self._why_no_reference, self._unrunnable = str(error), isinstance(error, Unrunnable)
            return ()

    @property
    def has_reference(self) -> bool:
        return bool(self.expected)

    def bounds(self, input_set: int, precision: str | None = None) -> list[Bounds]:
        enclosures = self._envelope(input_set, ALL_SAMPLES, precision).outputs
        with np.errstate(all="ignore"):
            return [
                Bounds.of(enclosure or Enclosure(y, undefined=np.ones(np.shape(y), bool)))
                for enclosure, y in zip(enclosures, self.expected[input_set], strict=True)
            ]

    def judge(
        self, outcome: Outcome, precision: str | None = None, baseline: Outcome | None = None
    ) -> Verdict:
        """`precision` is one that the back end declares. `baseline` stands in for no reference."""
        if outcome.status is Status.REFUSED:
            return Verdict(Kind.UNSUPPORTED, _first_line(outcome.message))
        if outcome.status is Status.COMPILED:
            return Verdict(Kind.OK, note="compiled, and not run")
        if outcome.status in _FAILURES:
            return self._judge_failure(outcome, precision)
        if outcome.misconduct:
            return Verdict(Kind.WRONG, outcome.misconduct, Evidence(Aspect.CONDUCT))
        with np.errstate(all="ignore"):
            if not self.has_reference:
                return self._judge_by_peer(outcome, precision, baseline)
            verdicts = [self._judge_run(k, y, precision) for k, y in enumerate(outcome.outputs)]
        if not verdicts:
            return Verdict(Kind.UNDECIDED, "the case has no inputs to run")
        return max(verdicts, key=lambda verdict: _SEVERITY.index(verdict.kind))

    def agree(self, first: Outcome, second: Outcome) -> bool:
        """Whether two outcomes differ by no more than two correct ones could."""
        if first.status is not Status.RAN or second.status is not Status.RAN:
            return False
        return self.difference(first, second, self).kind is not Kind.WRONG

    def difference(self, first: Outcome, second: Outcome, of_second: "Oracle") -> Verdict:
        """The second outcome judged by the first, allowing for the error that each may have."""
        with np.errstate(all="ignore"):
            if not (self.has_reference and of_second.has_reference):
                return self._judge_by_peer(second, None, first)
            for index, (ours, theirs) in enumerate(
                zip(first.outputs, second.outputs, strict=False)
            ):
                if len(ours) == len(theirs) and all(map(close, theirs, ours)):
                    continue
                if verdict := wrong_count(theirs, ours, index):
                    return verdict
                ranges = zip(ours, self.bounds(index), of_second.bounds(index), strict=False)
                verdict = self._compare(index, theirs, [Bounds.around(*each) for each in ranges])
                if verdict.kind is Kind.WRONG:
                    return verdict
        return Verdict(Kind.OK)

    def _envelope(self, input_set: int, samples: int, precision: str | None) -> Envelope:
        key = (input_set, samples, precision)
        if key not in self._envelopes:
            declared = DECLARED[precision] if precision else None
            inputs = self.case.input_sets[input_set]
            self._envelopes[key] = envelope(self.graph, inputs, samples, declared)
        return self._envelopes[key]

    def _judge_failure(self, outcome: Outcome, precision: str | None) -> Verdict:
        title = _first_line(outcome.message)
        if not self.has_reference and self._unrunnable:
            note = f"the inputs do not suit the model: {self._why_no_reference}"
            return Verdict(Kind.UNDECIDED, title, note=note)
        # What happens before the inputs are seen cannot be blamed on them.
        if outcome.stage not in ("import", "compile") or outcome.status is Status.CRASH:
            sets = range(len(self.expected))
            if any(self._envelope(k, FEW_SAMPLES, precision).may_fail for k in sets):
                note = "an undefined or unsure value decides a shape, an index or a divisor"
                return Verdict(Kind.UNDECIDED, title, note=note)
        return Verdict(_FAILURES[outcome.status], title)

    def _judge_by_peer(
        self, outcome: Outcome, precision: str | None, peer: Outcome | None
    ) -> Verdict:
        reason = self._why_no_reference or "the reference cannot evaluate the model"
        if peer is None or peer.status is not Status.RAN:
            return Verdict(Kind.UNDECIDED, f"nothing to compare with: {reason}")
        arrays = [*self.graph.constants.values(), *self.case.input_sets[0].values()]
        roundoffs = [roundoff(x.dtype) for x in arrays if is_float(x.dtype)]
        coarsest = max(
            DECLARED[precision].roundoff if precision else roundoff(FLOAT32), *roundoffs, 0
        )
        return against_peer(self.graph, outcome.outputs, peer.outputs, coarsest, reason)

    def _judge_run(
        self, input_set: int, outputs: Sequence[Array], precision: str | None
    ) -> Verdict:
        expected = self.expected[input_set]
        if verdict := wrong_count(outputs, expected, input_set):
            return verdict
        pairs = zip(outputs, expected, strict=True)
        if all(isinstance(e, np.ndarray) and close(y, e) for y, e in pairs):
            return Verdict(Kind.OK)
        for samples in (FEW_SAMPLES, ALL_SAMPLES):
            enclosures = self._envelope(input_set, samples, precision).outputs
            verdict = self._compare(input_set, outputs, [x and Bounds.of(x) for x in enclosures])
            if verdict.kind in (Kind.OK, Kind.UNDECIDED):
                break
        assert verdict is not None
        return verdict

    def _compare(
        self, input_set: int, outputs: Sequence[Array], ranges: Sequence[Bounds | None]
    ) -> Verdict:
        special, judged, total = None, 0, 0
        for name, actual, bounds in zip(self.case.output_names, outputs, ranges, strict=False):
            total += np.size(actual)
            if bounds is None:
                continue
            if verdict := wrong_type(name, actual, bounds.expected, input_set):
                return verdict
            outside = bounds.outside(actual) & ~bounds.undefined
            if (wrong := outside & ~bounds.special).any():
                return wrong_value(Kind.WRONG, name, actual, bounds, wrong, input_set)
            if special is None and outside.any():
                special = wrong_value(Kind.SPECIAL, name, actual, bounds, outside, input_set)
            judged += int((~bounds.undefined).sum())
        if not judged:
            return Verdict(Kind.UNDECIDED, "every element is undefined, random or next to a step")
        note = f"{total - judged} of {total} elements could not be judged" if judged < total else ""
        return replace(special or Verdict(Kind.OK), note=note)


def _first_line(message: str) -> str:
    return next((line.strip() for line in message.splitlines() if line.strip()), "")
