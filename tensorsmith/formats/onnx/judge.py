"""Judging a model's outputs: by the error envelope, another run, or the user's standard."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import onnx

from tensorsmith.backends.compiler import PRECISIONS
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec, compiler_of
from tensorsmith.execute.judge import Judge
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.graph import declared_shape
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Aspect, Kind, Verdict


class OnnxJudge(Judge):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        assert isinstance(trial.program, Case)
        self.case, self.oracle = trial.program, Oracle(trial.program)

    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        standard, has_run = self.trial.standard, outcome.status is Status.RAN
        if standard and has_run and not outcome.violation:
            if not (wanted := self.wanted(spec)):
                return Verdict(Kind.UNDECIDED, "nothing to compare with: no reference runs it")
            verdict = self.oracle.judge_by(outcome, wanted, standard.tolerance, spec.precision)
            notes = filter(None, [standard.in_words(), verdict.note])
            return replace(verdict, note="; ".join(notes))
        if not has_run or self.oracle.has_reference or not (other := self.stand_in(spec)):
            return self.oracle.judge(outcome, spec.precision)
        verdict = self.oracle.judge(outcome, spec.precision, self.trial.outcome(other))
        return replace(verdict, note=f"no reference for this model: compared with {other}")

    def stand_in(self, spec: Spec) -> Spec | None:
        """For a missing reference: the least optimised run, of this compiler or else of another."""
        for other in map(self.trial.workers.control, [spec, *self.trial.peers]):
            if other != spec and self.trial.outcome(other).status is Status.RAN:
                return other
        return None

    def wanted(self, spec: Spec) -> Sequence[Tensors]:
        """The outputs by the user's standard, for each input set; none if nobody can say."""
        standard = self.trial.standard or Standard()
        if standard.expected is not None:
            return [standard.expected]
        source = standard.reference or (None if self.oracle.expected else self.stand_in(spec))
        runs = self.trial.outcome(source).outputs if source else self.oracle.expected
        return [dict(zip(self.case.output_names, outputs, strict=False)) for outputs in runs]

    def reviewed(self, result: Result) -> Result:
        level = compiler_of(result.spec).translation_level
        if not (level and result.is_hit and result.outcome.status is Status.RAN):
            return result
        control = result.spec.at(level)
        if not self.verdict(self.trial.outcome(control), control).kind.is_finding:
            return result
        note = f"{control} is wrong too, with no compiler, so our translation is suspect"
        doubted = replace(result.verdict, kind=Kind.UNDECIDED, note=note)
        return replace(result, verdict=doubted, translation_suspect=True)

    def difference(self, own: Outcome, other: Judge, theirs: Outcome) -> Verdict:
        return self.oracle.difference(own, theirs, judge_of(other.trial).oracle)

    def explaining_precisions(self, wrong: Result) -> Sequence[str]:
        if not ((evidence := wrong.verdict.evidence) and self.oracle.has_reference):
            return ()
        return [n for n in PRECISIONS if self.oracle.would_allow(wrong.outcome, evidence, n)]

    def standard_for_smaller(self, failure: Result) -> Standard | None:
        """The standard for a smaller graph: whatever agrees with the expected outputs."""
        if (standard := self.trial.standard) is None or standard.expected is None:
            return standard
        if failure.verdict.kind is not Kind.WRONG:
            return None
        ours, witness = Outcome(Status.RAN, self.oracle.expected), OnnxFormat.witness
        if not standard.reference and ours.outputs and self.verdict(ours, witness).kind is Kind.OK:
            return Standard(standard.tolerance) if standard.tolerance else None
        control = self.trial.workers.control(failure.spec)
        for spec in [standard.reference] if standard.reference else [control, witness]:
            if self.trial.test(spec).verdict.kind is Kind.OK:
                return Standard(standard.tolerance, spec)
        raise BadInput(
            "nothing at hand gives the expected outputs, so a smaller graph cannot be judged; "
            "give a --reference that does, or a wider --rtol and --atol"
        )

    def is_reference_suspect(self, wrong: Result, others: Sequence[Result]) -> bool:
        ran = [other for other in others if other.outcome.status is Status.RAN]
        return (
            self.oracle.has_reference
            and not self.trial.standard
            and any(other.spec.compiler != wrong.spec.compiler for other in ran)
            and all(self.oracle.agree(wrong.outcome, other.outcome) for other in ran)
            and all(other.verdict.kind is not Kind.OK for other in ran)
            and not self._inference_sides_with_the_reference(wrong)
        )

    def _inference_sides_with_the_reference(self, result: Result) -> bool:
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
