"""Judging a model's outputs: by the error envelope, another run, or the user's standard."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property

import numpy as np
import onnx

from tensorsmith.backends.compiler import PRECISIONS, compiler_of
from tensorsmith.backends.optimizer.evaluation import SIGNATURE
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.judge import J, Judge, Judged
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.symptom import gist
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.declared import allowances_of, with_own_dtypes
from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.formats.onnx.gradients import with_its_gradients
from tensorsmith.formats.onnx.networks import NetworkJudge
from tensorsmith.formats.onnx.rejection import (
    unless_misled,
    unless_nothing_runs_it,
    unless_rightly_rejected,
)
from tensorsmith.formats.onnx.unchecked import less_unchecked, unchecked_nodes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import declared_shape
from tensorsmith.graphgen.onnx.reference.limited import largest_tensor
from tensorsmith.oracles.numeric.compare import PARTLY_JUDGED, close
from tensorsmith.oracles.numeric.disputed import DISPUTED
from tensorsmith.oracles.numeric.narrowed import narrowed
from tensorsmith.oracles.numeric.noise import DECLARED
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Aspect, Kind, Verdict

OUT_OF_MEMORY = re.compile("memory|alloc", re.IGNORECASE)
HALVED = {"int64": "int32", "uint64": "uint32"}
TENSORS_AT_ONCE = 4  # operands, a result, and its copy on the way to us


class OnnxJudge(Judge):
    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        assert isinstance(runs.program, Case)
        self.case, self.oracle = runs.program, Oracle(runs.program)

    def oracle_for(self, spec: Spec) -> Oracle:
        """With that compiler's allowances."""
        return self.oracle.allowing(*allowances_of(spec, self.runs.workers.describe(spec)))

    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        def of_a_copy(copy: Case) -> Verdict:
            return self._verdict(self._restored(self.runs.workers.run(copy, spec), spec), spec)

        verdict = self._verdict(self._restored(outcome, spec), spec)
        return unless_misled(verdict, self.case, of_a_copy)

    def _restored(self, outcome: Outcome, spec: Spec) -> Outcome:
        return with_own_dtypes(outcome, self.case, self.runs.workers.describe(spec).returns_as)

    def narrowed_dtype(self, wrong: Judged) -> str:
        evidence, spec = wrong.verdict.evidence, wrong.spec
        if not evidence or evidence.aspect is not Aspect.VALUE or self.runs.standard:
            return ""
        if "float64" in self.case.dtypes and "float32" in self.explaining_precisions(wrong):
            return "float64"
        for wide in HALVED.keys() & self.case.dtypes if self.oracle.has_reference else ():
            oracle = self.oracle_for(spec).allowing(narrowed(wide, HALVED[wide]))
            if not oracle.judge(self._restored(wrong.outcome, spec)).kind.is_finding:
                return wide
        return ""

    def _verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        standard, has_run = self.runs.standard, outcome.status is Status.RAN
        if standard and has_run and not outcome.violation:
            if not (wanted := self.wanted(spec)):
                return Verdict(Kind.UNDECIDED, "nothing to compare with: no reference runs it")
            verdict = self.oracle_for(spec).judge_by(
                outcome, wanted, standard.tolerance, spec.precision
            )
            notes = filter(None, [standard.in_words(), verdict.note])
            return replace(verdict, note="; ".join(notes))
        if not has_run:
            brief = replace(outcome, message=gist(outcome.message))
            verdict = self._unless_too_large(self.oracle.judge(brief, spec.precision))
            verdict = unless_rightly_rejected(verdict, outcome, spec, self.runs)
            if verdict.kind is Kind.ERROR and not self.oracle.has_reference:
                return unless_nothing_runs_it(verdict, spec, self.runs)
            return verdict
        verdict = self._by_elements(outcome, spec)
        is_open = verdict.kind in (Kind.OK, Kind.UNDECIDED) and outcome.outputs
        # A graph that we have just built is small, and made so that its elements can be bounded.
        if is_open and self.case.reference is None:
            verdict = self._by_norms(outcome, spec, verdict)
        if verdict.kind is Kind.OK and outcome.outputs and not self.oracle.has_reference:
            return self._less_unchecked(verdict, outcome, spec)
        return verdict

    def _less_unchecked(self, verdict: Verdict, outcome: Outcome, spec: Spec) -> Verdict:
        """A kernel is not its own reference, at whatever level it ran."""
        graph, describe = self.oracle.graph, self.runs.workers.describe

        def is_own(other: Spec | None) -> bool:
            other = other or self.stand_in(spec) or spec
            return describe(other).fingerprint == describe(spec).fingerprint

        unchecked = unchecked_nodes(graph, self.network.runner.asked, is_own)
        sizes = dict(zip(graph.outputs, map(np.size, outcome.outputs[0]), strict=False))
        return less_unchecked(verdict, graph, unchecked, sizes)

    @cached_property
    def network(self) -> NetworkJudge:
        return NetworkJudge(self.oracle, self.oracle_for, self.runs.workers, self._stand_ins)

    def stand_in(self, spec: Spec) -> Spec | None:
        """For a missing reference: the first of the least optimised runs that succeeds.

        It is the same for every back end, so it is never judged by one that it judges.
        """
        for other in [*self._stand_ins, self.runs.workers.control(spec)]:
            if self.runs.outcome(other).status is Status.RAN:
                return other if other != spec else None
        return None

    @cached_property
    def _stand_ins(self) -> list[Spec]:
        """ONNX Runtime comes first, since most vendor operators are its own."""
        controls = list(map(self.runs.workers.control, self.runs.peers))
        own = [spec for spec in controls if spec.compiler == OnnxFormat.witness.compiler]
        return list(dict.fromkeys([*(own or [OnnxFormat.witness]), *controls]))

    def _by_elements(self, outcome: Outcome, spec: Spec) -> Verdict:
        if self.oracle.has_reference or not (other := self.stand_in(spec)):
            return self.oracle_for(spec).judge(outcome, spec.precision)
        verdict = self.oracle.judge(outcome, spec.precision, self.runs.outcome(other))
        return replace(verdict, note=f"no reference for this model: compared with {other}")

    def _by_norms(self, outcome: Outcome, spec: Spec, so_far: Verdict) -> Verdict:
        """A second judgement, of a network whose elements were bounded loosely or not at all."""
        if self.oracle.has_reference and not self.network.layers:
            return so_far
        if any(len(outputs) != len(self.case.output_names) for outputs in outcome.outputs):
            return so_far
        if not (loose := self.oracle_for(spec).loosely_bounded(outcome, spec.precision)):
            return so_far
        if (verdict := self.network.verdict(outcome, spec, loose)).kind is not Kind.UNDECIDED:
            return verdict
        if not self.oracle.has_reference or so_far.kind is Kind.UNDECIDED:
            return so_far
        sizes = dict(zip(self.case.output_names, map(np.size, outcome.outputs[0]), strict=True))
        if share := np.average([loose.get(name, 1) for name in sizes], weights=[*sizes.values()]):
            return replace(
                so_far, note=PARTLY_JUDGED, judged=min(float(share), so_far.share_judged)
            )
        return Verdict(Kind.UNDECIDED, "rounding alone could change every element past recognition")

    def _unless_too_large(self, verdict: Verdict) -> Verdict:
        """A compiler that is given too little memory for the model's own tensors has no bug."""
        if not (verdict.kind.is_finding and OUT_OF_MEMORY.search(verdict.title)):
            return verdict
        size = largest_tensor(self.oracle.graph, self.case.input_sets)
        if TENSORS_AT_ONCE * size < self.runs.workers.memory:
            return verdict
        note = f"one of the model's own tensors takes {size >> 20} MiB; raise --memory"
        return Verdict(Kind.UNDECIDED, verdict.title, note=note)

    def wanted(self, spec: Spec) -> Sequence[Tensors]:
        """The outputs by the user's standard, for each input set; none if nobody can say."""
        standard = self.runs.standard or Standard()
        if standard.expected is not None:
            return [standard.expected]
        source = standard.reference or (None if self.oracle.expected else self.stand_in(spec))
        sets = self.runs.outcome(source).outputs if source else self.oracle.expected
        return [dict(zip(self.case.output_names, outputs, strict=False)) for outputs in sets]

    def reviewed(self, result: J) -> J:
        result = with_its_gradients(result, self.runs)
        if result.outcome.files and result.verdict.kind.is_finding:
            return self._unless_the_runtime_s(result)
        level = compiler_of(result.spec).translation_level
        if not (level and result.is_hit and result.outcome.status is Status.RAN):
            return result
        control = result.spec.at(level)
        if not self.verdict(eager := self.runs.outcome(control), control).kind.is_finding:
            return result
        if own := self._apart_from(
            result, eager, lambda _, theirs, right: not close(theirs, right)
        ):
            return own
        note = f"{control} is wrong too, with no compiler, so our translation is suspect"
        doubted = replace(result.verdict, kind=Kind.UNDECIDED, note=note)
        return replace(result, verdict=doubted, translation_suspect=True)

    def _unless_the_runtime_s(self, result: J) -> J:
        """Optimisers fold constants on ONNX Runtime, and so repeat its bugs.

        A constant of a wrong shape or dtype makes their result invalid.
        """
        theirs = self.verdict(outcome := self.runs.outcome(witness := OnnxFormat.witness), witness)
        is_mistyped = theirs.evidence and theirs.evidence.aspect in (Aspect.SHAPE, Aspect.DTYPE)
        is_invalid = result.verdict.kind is Kind.ERROR and not SIGNATURE.match(
            result.outcome.message
        )
        if theirs.kind is not Kind.WRONG:
            return result
        if result.verdict.kind is Kind.WRONG:
            own = self._apart_from(result, outcome, lambda ours, theirs, _: close(ours, theirs))
        else:
            own = None if is_mistyped and is_invalid else result
        note = f"{witness} is wrong too, so that is where the optimiser may have it from"
        return own or replace(
            result, verdict=replace(result.verdict, kind=Kind.UNDECIDED, note=note)
        )

    def _apart_from(
        self, result: J, other: Outcome, excuses: Callable[[Array, Array, Array], bool]
    ) -> J | None:
        """The failure in those outputs that another wrong run does not excuse, if there is one.

        `excuses` is given an output, the other run's, and the reference's.
        """
        ours, right = result.outcome.outputs, self.oracle.expected
        if not [*map(len, ours)] == [*map(len, other.outputs)] == [*map(len, right)]:
            return None
        runs = tuple(
            tuple(each[2] if excuses(*each) else each[0] for each in zip(*run, strict=True))
            for run in zip(ours, other.outputs, right, strict=True)
        )
        verdict = self.verdict(replace(result.outcome, outputs=runs), result.spec)
        return replace(result, verdict=verdict) if verdict.kind is Kind.WRONG else None

    def difference(self, own: Outcome, other: Judge, theirs: Outcome, spec: Spec) -> Verdict:
        assert isinstance(other, OnnxJudge)
        outcomes = self._restored(own, spec), other._restored(theirs, spec)
        ours, others = (judge.oracle_for(spec).allowing(*DISPUTED) for judge in (self, other))
        return ours.difference(*outcomes, others, spec.precision)

    def explaining_precisions(self, wrong: Judged) -> dict[str, float]:
        if not ((evidence := wrong.verdict.evidence) and self.oracle.has_reference):
            return {}
        if evidence.is_normwise or evidence.output not in self.case.output_names:
            return {}
        return {
            name: DECLARED[name].roundoff
            for name in PRECISIONS
            if self.oracle_for(wrong.spec).would_allow(wrong.outcome, evidence, name)
            if self.oracle.is_usual_at(wrong.outcome, evidence, name)
        }

    def standard_for_smaller(self, failure: Judged) -> Standard | None:
        """The standard for a smaller graph: whatever agrees with the expected outputs."""
        if (standard := self.runs.standard) is None or standard.expected is None:
            return standard
        if failure.verdict.kind is not Kind.WRONG:
            return None
        ours, witness = Outcome(Status.RAN, self.oracle.expected), OnnxFormat.witness
        if not standard.reference and ours.outputs and self.verdict(ours, witness).kind is Kind.OK:
            return Standard(standard.tolerance) if standard.tolerance else None
        control = self.runs.workers.control(failure.spec)
        for spec in [standard.reference] if standard.reference else [control, witness]:
            declared = self.runs.as_declared(spec)
            if self.verdict(self.runs.outcome(declared), declared).kind is Kind.OK:
                return Standard(standard.tolerance, spec)
        raise BadInput(
            "nothing at hand gives the expected outputs, so a smaller graph cannot be judged; "
            "give a --reference that does, or a wider --rtol and --atol"
        )

    def is_reference_suspect(self, wrong: Judged, others: Sequence[Judged]) -> bool:
        ran = [other for other in others if other.outcome.status is Status.RAN]
        return (
            self.oracle.has_reference
            and not self.runs.standard
            and any(other.spec.compiler != wrong.spec.compiler for other in ran)
            and all(self.oracle.agree(wrong.outcome, other.outcome) for other in ran)
            and all(other.verdict.kind is not Kind.OK for other in ran)
            and not self._inference_sides_with_the_reference(wrong)
        )

    def _inference_sides_with_the_reference(self, result: Judged) -> bool:
        evidence = result.verdict.evidence
        if evidence is None or evidence.aspect is Aspect.VALUE:
            return False
        if evidence.aspect is not Aspect.SHAPE:
            return True  # the checker has already confirmed the outputs' number and dtypes
        model = deepcopy(self.case.model)
        inputs = self.case.input_sets[evidence.input_set]
        for value in (value for value in model.graph.input if value.name in inputs):
            dims = value.type.tensor_type.shape.dim
            for dim, size in zip(dims, inputs[value.name].shape, strict=True):
                dim.dim_value = size
        del model.graph.value_info[:]
        for value in model.graph.output:
            value.type.tensor_type.ClearField("shape")
        position = self.case.output_names.index(evidence.output)
        inferred = onnx.shape_inference.infer_shapes(model, data_prop=True).graph.output[position]
        expected = self.oracle.expected[evidence.input_set][position]
        return tuple(declared_shape(inferred.type) or ()) == expected.shape


def judge_of(trial: Trial) -> OnnxJudge:
    assert isinstance(trial.judge, OnnxJudge)
    return trial.judge
