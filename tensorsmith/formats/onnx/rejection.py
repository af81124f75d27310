"""Errors that a compiler is right to give, since the user's file is not quite valid ONNX."""

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.symptom import gist
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.checking import liberties
from tensorsmith.oracles.verdict import Kind, Verdict


def unless_rightly_rejected(verdict: Verdict, outcome: Outcome, spec: Spec, runs: Runs) -> Verdict:
    """It is a refusal if the lowest level gives it too, and a valid copy of the file does not."""
    case = runs.program
    if verdict.kind is not Kind.ERROR or outcome.stage == "run" or not isinstance(case, Case):
        return verdict
    if not (taken := liberties(case)):
        return verdict
    lowest, tidy = runs.workers.control(spec), Case(case.model, case.input_sets)
    if lowest != spec and runs.outcome(lowest).status is not Status.ERROR:
        return verdict
    if not liberties(tidy) and gist(runs.workers.run(tidy, spec).message) == gist(outcome.message):
        return verdict
    note = f"the file has {' and '.join(taken)}, which ONNX does not allow"
    return Verdict(Kind.UNSUPPORTED, verdict.title, note=note)
