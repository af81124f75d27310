"""What other levels and compilers say about a failure, and whether to doubt the reference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import onnx

from tensorsmith.backends.build import Build
from tensorsmith.backends.draws import undrawn
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import CHOICES, Spec
from tensorsmith.execute.baseline import replays
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.oracles.verdict import Aspect, Kind

# Always installed, and a compile costs a millisecond.
WITNESS = Spec("onnxruntime", "disable")


@dataclass(frozen=True)
class Opinions:
    others: Mapping[str, str]  # by full SPEC: "ok", or the verdict with what it gave
    reference_suspect: bool


UNASKED = Opinions({}, reference_suspect=False)


def gather(trial: Trial, result: Result) -> Opinions:
    if result.flaw or result.rewrite or result.race:
        return UNASKED
    others = [trial.test(spec) for spec in _witnesses(trial, result)]
    return Opinions(
        {str(other.spec): _summary(other, result) for other in others},
        _all_agree_against_the_reference(trial, result, others),
    )


def with_precision_hint(trial: Trial, result: Result) -> Result:
    """Hardware that computes in fewer bits is no bug, but it must be declared."""
    verdict, evidence, outcome = result.verdict, result.verdict.evidence, result.outcome
    if not (verdict.kind is Kind.WRONG and evidence and evidence.aspect is Aspect.VALUE):
        return result
    is_ours = not (result.rewrite or trial.standard) and trial.oracle.has_reference
    if not is_ours or result.spec.precision or not outcome.outputs:  # a stored hit has none
        return result
    fitting = [n for n in CHOICES["precision"] if trial.oracle.would_allow(outcome, evidence, n)]
    if not fitting:
        return result
    hint = f"precision={' or '.join(', '.join(fitting).rsplit(', ', 1))} would explain it"
    note = "; ".join(filter(None, [verdict.note, hint]))
    return replace(result, verdict=replace(verdict, note=note))


def builds_with_it(trial: Trial, result: Result) -> dict[str, bool | None]:
    """If several builds of the compiler are in use, which of them have the bug.

    None: that build refuses the graph, or fails on it in another way.
    """
    describe, spec = trial.workers.describe, result.spec
    peers = {
        describe(peer).fingerprint: peer for peer in trial.peers if peer.compiler == spec.compiler
    }
    peers.pop(describe(spec).fingerprint, None)
    if not peers or result.rewrite or result.race:
        return {}
    answers: dict[Build, bool | None] = {describe(spec): True}
    for peer in peers.values():
        tests = list(replays(result, undrawn(peer).at(None), trial))
        has_it = any(symptom(test) == symptom(result) for test in tests)
        is_clear = bool(tests) and all(test.verdict.kind is Kind.OK for test in tests)
        answers[describe(peer)] = has_it if has_it or is_clear else None
    versions = [build.version for build in answers]
    return {
        build.long_name if versions.count(build.version) > 1 else build.version: answer
        for build, answer in answers.items()
    }


def _witnesses(trial: Trial, result: Result) -> list[Spec]:
    describe, spec = trial.workers.describe, result.spec
    build = describe(spec)
    usual = () if result.outcome.status is Status.HANG else build.usual_levels  # each may hang
    levels = [name for name in build.levels if name in (build.control_level, *usual)]
    specs = [undrawn(spec).at(level) for level in levels if level not in build.side_levels]
    for peer in [*trial.peers, WITNESS]:
        if describe(peer).fingerprint != build.fingerprint:
            specs.append(trial.workers.control(peer))
    return [other for other in dict.fromkeys(specs) if other != spec]


def _summary(other: Result, result: Result) -> str:
    kind, title = other.verdict.kind, other.verdict.title
    if not other.is_hit:
        return kind
    return f"{kind}, {'the same' if title == result.verdict.title else title[:100]}"


def _all_agree_against_the_reference(trial: Trial, result: Result, others: list[Result]) -> bool:
    if result.verdict.kind is not Kind.WRONG or trial.standard or not trial.oracle.has_reference:
        return False
    ran = [other for other in others if other.outcome.status is Status.RAN]
    return (
        any(other.spec.compiler != result.spec.compiler for other in ran)
        and all(trial.oracle.agree(result.outcome, other.outcome) for other in ran)
        and all(other.verdict.kind is not Kind.OK for other in ran)
        and not _inference_sides_with_the_reference(trial, result)
    )


def _inference_sides_with_the_reference(trial: Trial, result: Result) -> bool:
    evidence = result.verdict.evidence
    if evidence is None or evidence.aspect is Aspect.VALUE:
        return False
    if evidence.aspect is not Aspect.SHAPE:
        return True  # the checker has already confirmed the outputs' number and dtypes
    model = onnx.ModelProto()
    model.CopyFrom(result.case.model)
    inputs = result.case.input_sets[evidence.input_set]
    for value in (value for value in model.graph.input if value.name in inputs):
        for dim, size in zip(
            value.type.tensor_type.shape.dim, inputs[value.name].shape, strict=True
        ):
            dim.dim_value = size
    del model.graph.value_info[:]
    for value in model.graph.output:
        value.type.tensor_type.ClearField("shape")
    position = result.case.output_names.index(evidence.output)
    inferred = onnx.shape_inference.infer_shapes(model, data_prop=True).graph.output[position]
    sizes = [
        d.dim_value if d.HasField("dim_value") else -1 for d in inferred.type.tensor_type.shape.dim
    ]
    return tuple(sizes) == trial.oracle.expected[evidence.input_set][position].shape
