"""Failures that are no bug, since the user's file is not quite valid, or may not be."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.symptom import gist
from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.checking import liberties
from tensorsmith.graphgen.onnx.quirks import QUIRKS, STALE_SHAPES
from tensorsmith.oracles.verdict import Kind, Verdict


def unless_rightly_rejected(verdict: Verdict, outcome: Outcome, spec: Spec, runs: Runs) -> Verdict:
    """It is a refusal if the lowest level gives it too, and a valid copy of the file does not."""
    case = runs.program
    if verdict.kind is not Kind.ERROR or outcome.stage == "run" or not isinstance(case, Case):
        return verdict
    if not (taken := liberties(case)):
        return verdict
    lowest, tidy = runs.workers.control(spec), case.like(None)
    if lowest != spec and runs.outcome(lowest).status is not Status.ERROR:
        return verdict
    if not liberties(tidy) and gist(runs.workers.run(tidy, spec).message) == gist(outcome.message):
        return verdict
    note = f"the file has {' and '.join(taken)}, which ONNX does not allow"
    return Verdict(Kind.UNSUPPORTED, verdict.title, note=note)


def unless_misled(verdict: Verdict, case: Case, judge: Callable[[Case], Verdict]) -> Verdict:
    """A compiler may believe the shapes that a file states."""
    is_stale = case.original and STALE_SHAPES in case.original.quirks
    if not (is_stale and verdict.kind in (Kind.WRONG, Kind.ERROR)):
        return verdict
    if judge(case.like(None)).kind.is_finding:
        return verdict
    note = f"the file has {QUIRKS[STALE_SHAPES].words}, and a copy without that does not fail"
    return replace(verdict, kind=Kind.UNDECIDED, note=note)


def unless_nothing_runs_it(verdict: Verdict, spec: Spec, runs: Runs) -> Verdict:
    """Of an error on a model that the reference cannot follow, for which only a run can vouch."""
    case = runs.program
    if runs.standard or not isinstance(case, Case):
        return verdict
    others = dict.fromkeys([OnnxFormat.witness, *map(runs.workers.control, [spec, *runs.peers])])
    run = partial(runs.workers.run, case.like(None)) if case.original else runs.outcome
    statuses = [run(other).status for other in others]
    if statuses[0] is not Status.ERROR or Status.RAN in statuses:
        return verdict
    note = "nothing at hand runs the model on these inputs, so they may break an operator's rule"
    return replace(verdict, kind=Kind.UNDECIDED, note=note)
