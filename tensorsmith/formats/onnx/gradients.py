"""The gradients of a model that reaches torch as a translation, judged as a torch program's."""

from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.judge import J
from tensorsmith.execute.runs import Runs
from tensorsmith.formats.torch.judge import FailsInEager, TorchJudge
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.oracles.torch.observation import GRADIENT
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict


def with_its_gradients(result: J, runs: Runs) -> J:
    """With `grad=true`, a result whose outputs are right answers for its gradients too."""
    if (
        result.spec.get("grad") != "true"
        or result.is_hit
        or result.outcome.status is not Status.RAN
    ):
        return result
    case = runs.program
    assert isinstance(case, Case)
    # A torch program shows the gradients of its last call alone.
    for count in range(len(case.input_sets), 0, -1):
        judged = _with_the_last_calls(result, Case(case.model, case.input_sets[:count]), runs)
        if judged is not result:
            return judged
    return result


def _with_the_last_calls(result: J, case: Case, runs: Runs) -> J:
    if not (native := compiler_of(result.spec).as_native(case, result.spec)):
        return result
    judge = TorchJudge(Runs(TorchProgram.unpack(native.serialized, b""), runs.workers))
    try:
        verdict = judge.verdict(outcome := judge.runs.outcome(native.spec), native.spec)
    except FailsInEager as error:
        return replace(result, verdict=Verdict(Kind.UNSUPPORTED, str(error)))
    if outcome.status is not Status.RAN:
        return replace(result, outcome=outcome, verdict=verdict)
    if verdict.kind is Kind.WRONG:  # in none of the model's own outputs
        outcome = replace(result.outcome, violation=verdict.title)
        verdict = Verdict(Kind.WRONG, verdict.title, Evidence(Aspect.ALIASING))
        return replace(result, outcome=outcome, verdict=verdict)
    if not any(name.startswith(GRADIENT) for name in judge.observations(outcome)[1].types):
        return replace(result, verdict=Verdict(Kind.UNSUPPORTED, "no output has a gradient"))
    return replace(result, verdict=verdict) if verdict.kind is Kind.UNDECIDED else result
