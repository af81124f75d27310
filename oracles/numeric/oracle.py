"""From an outcome to a verdict."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.allowance import Allowance
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import Array, is_float, roundoff
from tensorsmith.graphgen.onnx.graph import Graph, declared_shape, read_model
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.oracles.numeric.allowed import Allowed
from tensorsmith.oracles.numeric.compare import (
    Bounds,
    alike,
    close,
    judge_output,
    near_the_top,
    worst,
    wrong_count,
    wrong_type,
)
from tensorsmith.oracles.numeric.disputed import DISPUTED
from tensorsmith.oracles.numeric.enclosure import Enclosure
from tensorsmith.oracles.numeric.envelope import Envelope, envelope
from tensorsmith.oracles.numeric.noise import DECLARED
from tensorsmith.oracles.numeric.normwise import Normwise
from tensorsmith.oracles.numeric.peers import against_peer
from tensorsmith.oracles.numeric.standard import bounds_around
from tensorsmith.oracles.numeric.typical import RoundedOperands
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Tolerance, Verdict

# A few samples give a narrower envelope, which is enough to pass most outcomes.
FEWEST_SAMPLES, FEW_SAMPLES, ALL_SAMPLES = 2, 4, 24
LOOSE = 0.01  # an element that may be off by more than this fraction is loosely bounded

_FAILURES = {Status.ERROR: Kind.ERROR, Status.CRASH: Kind.CRASH, Status.HANG: Kind.HANG}


class Oracle:
    """Judges the outcomes of one case. It computes only what a verdict needs, and keeps that."""

    def __init__(self, case: Case) -> None:
        self.case, self._plain = case, self
        self._allowances: tuple[Allowance, ...] = ()
        self._others: dict[tuple[Allowance, ...], Oracle] = {(): self}
        self._known: dict[tuple[int, int, str | None], dict[str, Bounds | None]] = {}
        self._why_no_reference, self._unrunnable = "", False

    @cached_property
    def graph(self) -> Graph:
        return read_model(self.case.model) if self._plain is self else self._plain.graph

    @cached_property
    def allowed(self) -> Allowed:
        return Allowed(self._allowances, self.graph)

    def allowing(self, *allowances: Allowance) -> "Oracle":
        """The oracle of a compiler that has these allowances as well."""
        if (key := tuple(dict.fromkeys([*self._allowances, *allowances]))) not in self._others:
            self._plain.expected  # noqa: B018  (so that all share it)
            other = self._others[key] = copy(self._plain)
            other._allowances, other._known = key, {}
            vars(other).pop("allowed", None)
        return self._others[key]

    @cached_property
    def expected(self) -> tuple[tuple[Array, ...], ...]:
        """The reference's outputs for each input set; none if it cannot evaluate the model."""
        if self.case.reference is not None:
            return self.case.reference
        try:
            runs = (Reference().run(self.graph, x) for x in self.case.input_sets)
            return tuple(tuple(map(packed, outputs)) for outputs in runs)
        except (Unevaluable, Unrunnable) as error:
            self._why_no_reference, self._unrunnable = str(error), isinstance(error, Unrunnable)
            return ()

    @property
    def has_reference(self) -> bool:
        return bool(self.expected)

    def bounds(self, input_set: int, precision: str | None = None) -> list[Bounds]:
        ranges = self._ranges(input_set, ALL_SAMPLES, precision, self.graph.outputs)
        return [
            bounds or Bounds.of(Enclosure(y, undefined=np.ones(np.shape(y), bool)))
            for bounds, y in zip(ranges, self.expected[input_set], strict=True)
        ]

    def bounds_of(
        self, name: str, input_set: int, precision: str | None, quick: bool = False
    ) -> Bounds | None:
        """Any tensor's range. None if it follows a node that the reference cannot evaluate."""
        return self._ranges(input_set, FEW_SAMPLES if quick else ALL_SAMPLES, precision, [name])[0]

    def prepare(self, names: Sequence[str], input_set: int, precision: str | None) -> None:
        """Works out the quick bounds of these tensors, in one walk over the graph."""
        self._ranges(input_set, FEW_SAMPLES, precision, names)

    def would_allow(self, outcome: Outcome, evidence: Evidence, precision: str) -> bool:
        """Whether the outcome would pass at this precision, by the narrower envelope.

        A precision that only leaves the wrong element unjudged explains nothing.
        """
        bounds = self.bounds_of(evidence.output, evidence.input_set, precision, quick=True)
        if bounds is None or bounds.undefined[evidence.element]:
            return False
        for index, outputs in enumerate(outcome.outputs):
            ranges = self._ranges(index, FEW_SAMPLES, precision, self.graph.outputs)
            verdicts = map(judge_output, self.graph.outputs, outputs, ranges, repeat(index))
            if any(verdict.kind is Kind.WRONG for verdict in verdicts):
                return False
        return True

    def is_usual_at(self, outcome: Outcome, evidence: Evidence, precision: str) -> bool:
        """Whether the wrong output is about as far off as hardware of this precision would be."""
        name, index = evidence.output, evidence.input_set
        actual = outcome.outputs[index][self.graph.outputs.index(name)]
        graph, inputs = self.graph.pruned([name]), self.case.input_sets[index]
        samples = Normwise(graph, inputs, [name], {}, DECLARED[precision], None, RoundedOperands)
        return samples.judge({name: actual}, index)[name].kind is Kind.OK

    def bounds_by(
        self, wanted: Tensors, tolerance: Tolerance | None, input_set: int, precision: str | None
    ) -> dict[str, Bounds]:
        """The ranges around the outputs that the user wants."""
        has_envelope = tolerance is None and self.has_reference
        names = list(wanted) if has_envelope else []
        ranges = dict(
            zip(names, self._ranges(input_set, ALL_SAMPLES, precision, names), strict=True)
        )
        return {name: bounds_around(y, tolerance, ranges.get(name)) for name, y in wanted.items()}

    def judge_by(
        self,
        outcome: Outcome,
        wanted: Sequence[Tensors],
        tolerance: Tolerance | None,
        precision: str | None,
    ) -> Verdict:
        """Judges an outcome that ran by the user's outputs, which may leave some out."""
        verdicts, names = [Verdict(Kind.UNDECIDED)], self.case.output_names
        for index, (outputs, its) in enumerate(zip(outcome.outputs, wanted, strict=True)):
            if verdict := wrong_count(outputs, names, index):
                return verdict
            actual = dict(zip(names, outputs, strict=True))
            with np.errstate(all="ignore"):
                doubted = {n: y for n, y in its.items() if tolerance or not close(actual[n], y)}
                verdicts += [Verdict(Kind.OK)] * (len(doubted) < len(its))
                for name, bounds in self.bounds_by(doubted, tolerance, index, precision).items():
                    is_empty = not actual[name].size and alike(actual[name], bounds.expected)
                    verdict = judge_output(name, actual[name], bounds, index)
                    verdicts.append(Verdict(Kind.OK) if is_empty else verdict)
        return worst(verdicts[1:] or verdicts)

    def judge(
        self, outcome: Outcome, precision: str | None = None, baseline: Outcome | None = None
    ) -> Verdict:
        """The verdict at a declared `precision`. `baseline` stands in for a missing reference."""
        if outcome.status is Status.REFUSED:
            return Verdict(Kind.UNSUPPORTED, _first_line(outcome.message))
        if outcome.status is Status.COMPILED:
            return Verdict(Kind.OK, note="compiled, and not run")
        if outcome.status in _FAILURES:
            return self._plain._judge_failure(outcome)  # which no allowance excuses
        if outcome.violation:
            return Verdict(Kind.WRONG, outcome.violation, Evidence(Aspect.ALIASING))
        with np.errstate(all="ignore"):
            if not self.has_reference:
                return self._judge_by_peer(outcome, precision, baseline)
            if not outcome.outputs:
                return Verdict(Kind.UNDECIDED, "the case has no inputs to run")
            verdict = self._judge_runs(outcome, precision)
            ops = {node.op for node in self.graph.walk()} if verdict.kind is Kind.WRONG else set()
            if not (disputed := [each for each in DISPUTED if not ops.isdisjoint(each.ops)]):
                return verdict
            sure = self.allowing(*disputed)._judge_runs(outcome, precision)
        if sure.kind is Kind.WRONG:
            return sure
        reasons = ", or ".join(each.reason for each in disputed)
        return replace(
            verdict, note=f"the specification does not rule out that {reasons}", is_disputed=True
        )

    def _judge_runs(self, outcome: Outcome, precision: str | None) -> Verdict:
        return worst([self._judge_run(k, y, precision) for k, y in enumerate(outcome.outputs)])

    @np.errstate(all="ignore")
    def loosely_bounded(self, outcome: Outcome, precision: str | None) -> dict[str, float]:
        """The outputs that mostly are, each with the share of its elements that cannot be zero."""
        if not self.has_reference:
            return dict.fromkeys(self.graph.outputs, 0.0)
        shares = {}
        for index, outputs in enumerate(outcome.outputs):
            triples = zip(self.graph.outputs, outputs, self.expected[index], strict=True)
            names = [n for n, y, e in triples if isinstance(e, np.ndarray) and not close(y, e)]
            ranges = self._ranges(index, FEWEST_SAMPLES, precision, names)
            for name, bounds in zip(names, ranges, strict=True):
                if bounds is None or bounds.share_within(LOOSE) < 0.5:
                    shares[name] = bounds.share_within(0.5) if bounds else 0.0
        return shares

    @np.errstate(all="ignore")
    def strains(self, outcome: Outcome, precision: str | None = None) -> list[float]:
        """For each input set: how far its worst element went toward the edge of its range."""
        strains = []
        for index, outputs in enumerate(outcome.outputs):
            triples = zip(self.graph.outputs, outputs, self.expected[index], strict=True)
            doubted = {name: y for name, y, e in triples if not close(y, e)}
            ranges = self._ranges(index, FEWEST_SAMPLES, precision, list(doubted))
            each = (b.strain(y) for b, y in zip(ranges, doubted.values(), strict=True) if b)
            strains.append(max(each, default=0.0))
        return strains

    def agree(self, first: Outcome, second: Outcome) -> bool:
        """Whether two outcomes differ by no more than two correct ones could."""
        if first.status is not Status.RAN or second.status is not Status.RAN:
            return False
        return self.difference(first, second, self).kind is not Kind.WRONG

    @np.errstate(all="ignore")
    def difference(
        self, first: Outcome, second: Outcome, of_second: "Oracle", precision: str | None = None
    ) -> Verdict:
        """The second outcome judged by the first, allowing for the error that each may have."""
        if not (self.has_reference and of_second.has_reference):
            return self._judge_by_peer(second, precision, first)
        for index, (ours, theirs) in enumerate(zip(first.outputs, second.outputs, strict=False)):
            if verdict := wrong_count(theirs, ours, index):
                return verdict
            for slot, (name, y) in enumerate(zip(self.graph.outputs, theirs, strict=False)):
                if not close(y, ours[slot]):
                    ranges = (each.bounds(index, precision)[slot] for each in (self, of_second))
                    verdict = judge_output(name, y, Bounds.around(ours[slot], *ranges), index)
                    if verdict.kind is Kind.WRONG:
                        return verdict
        return Verdict(Kind.OK)

    def _ranges(
        self, input_set: int, samples: int, precision: str | None, names: Sequence[str]
    ) -> list[Bounds | None]:
        """The ranges of the tensors named; None where not even the shape is sure."""
        known = self._known.setdefault((input_set, samples, precision), {})
        if missing := [name for name in dict.fromkeys(names) if name not in known]:
            found = self._envelope(self.graph.pruned(missing), input_set, samples, precision)
            for name, y in zip(missing, found.outputs, strict=True):
                known[name] = Bounds.of(y) if y else None
        return [known[name] for name in names]

    def _envelope(
        self, graph: Graph, input_set: int, samples: int, precision: str | None
    ) -> Envelope:
        declared = DECLARED[precision] if precision else None
        return envelope(graph, self.case.input_sets[input_set], samples, declared, self.allowed)

    @cached_property
    def _may_fail(self) -> bool:
        sets = range(len(self.expected))
        return any(self._envelope(self.graph, k, FEW_SAMPLES, None).may_fail for k in sets)

    def _judge_failure(self, outcome: Outcome) -> Verdict:
        title = _first_line(outcome.message)
        if not self.has_reference and self._unrunnable:
            note = f"the inputs do not suit the model: {self._why_no_reference}"
            return Verdict(Kind.UNDECIDED, title, note=note)
        # An error before the inputs are seen cannot be blamed on them.
        if outcome.stage not in ("import", "compile") and self._may_fail:
            note = "an undefined or unsure value decides a shape, an index or a divisor"
            return Verdict(Kind.UNDECIDED, title, note=note)
        return Verdict(_FAILURES[outcome.status], title)

    def _judge_by_peer(
        self, outcome: Outcome, precision: str | None, peer: Outcome | None
    ) -> Verdict:
        reason = self._why_no_reference or "the reference cannot evaluate the model"
        if peer is None or peer.status is not Status.RAN:
            return Verdict(Kind.UNDECIDED, f"nothing to compare with: {reason}")
        arrays = chain(self.graph.constants.values(), self.case.input_sets[0].values())
        roundoffs = [roundoff(x.dtype) for x in arrays if is_float(x.dtype)]
        coarsest = max([DECLARED[precision or "float32"].roundoff, *roundoffs])
        return against_peer(self.graph, outcome.outputs, peer.outputs, coarsest, reason)

    def _has_huge_factors(self, output: str, input_set: int) -> bool:
        """Whether a sum has factors so large that moving a scale past them may overflow a term."""
        graph = self.graph.pruned([output])
        sums = (node for node in graph.nodes if lookup(node.op).absorbs_scales)
        names = {name for node in sums for name in node.inputs if name}
        given = {**graph.constants, **self.case.input_sets[input_set]}
        computed = self._ranges(input_set, FEWEST_SAMPLES, None, sorted(names - given.keys()))
        factors = [given[n] for n in names & given.keys()] + [b.expected for b in computed if b]
        return any(near_the_top(factor).any() for factor in factors)

    def _mistyped(self, name: str, actual: Array, input_set: int) -> Verdict | None:
        """Of an output whose values and sizes are unsure.

        Its dtype is sure. So is a stated shape that only an allowance puts in doubt.
        """
        position = self.case.output_names.index(name)
        expected = self.expected[input_set][position]
        verdict = isinstance(expected, np.ndarray) and wrong_type(name, actual, expected, input_set)
        if not verdict or actual.shape == expected.shape:
            return verdict or None
        stated = declared_shape(self.case.model.graph.output[position].type)
        is_stated = stated is not None and tuple(stated) == expected.shape
        return verdict if is_stated and self._plain.bounds_of(name, input_set, None, True) else None

    def _judge_run(
        self, input_set: int, outputs: Sequence[Array], precision: str | None
    ) -> Verdict:
        expected = self.expected[input_set]
        if verdict := wrong_count(outputs, expected, input_set):
            return verdict
        names = self.case.output_names
        actual = dict(zip(names, outputs, strict=True))
        triples = zip(names, outputs, expected, strict=True)
        doubted = [n for n, y, e in triples if not (isinstance(e, np.ndarray) and close(y, e))]
        verdicts = {name: Verdict(Kind.OK) for name in actual if np.size(actual[name])}
        for samples in (FEWEST_SAMPLES, ALL_SAMPLES):
            ranges = self._ranges(input_set, samples, precision, doubted)
            for name, bounds in zip(doubted, ranges, strict=True):
                is_finite = not is_float(actual[name].dtype) or np.isfinite(actual[name]).all()
                may_overflow = not is_finite and self._has_huge_factors(name, input_set)
                verdict = judge_output(name, actual[name], bounds, input_set, may_overflow)
                mistyped = None if bounds else self._mistyped(name, actual[name], input_set)
                verdicts[name] = mistyped or verdict
            doubted = [name for name in doubted if verdicts[name].evidence]
        sizes = [np.size(actual[name]) for name in verdicts]
        return worst(list(verdicts.values()) or [Verdict(Kind.OK)], sizes)


def _first_line(message: str) -> str:
    return next((line.strip() for line in message.splitlines() if line.strip()), "")
