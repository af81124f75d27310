"""Looking for inputs on which a whole model fails, within the range of the user's own."""

import time
from dataclasses import dataclass

import numpy as np

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.mutation.inputs import within_range
from tensorsmith.oracles.verdict import Kind

RESTART_SHARE = 0.3  # of the rounds, which start from the user's inputs and not the best so far


@dataclass(frozen=True)
class Search:
    tried: int  # input sets that got a verdict
    found: tuple[Trial, Result] | None = None


def search(trial: Trial, passed: Result, seconds: float) -> Search:
    """It climbs toward the edge of the envelope, where there is one."""
    deadline, rng = time.monotonic() + seconds, np.random.default_rng(0)
    case, spec = judge_of(trial).case, passed.spec
    given = case.input_sets
    best, strain, tried = 0, 0.0, 0
    parent = given[0]
    while case.input_names and time.monotonic() < deadline:
        restarts = rng.random() < RESTART_SHARE
        origin = int(rng.integers(len(given))) if restarts else best
        inputs = within_range(given[origin] if restarts else parent, given[origin], rng)
        other = trial.of(Case(case.model, (inputs,)))
        oracle = judge_of(other).oracle
        if judge_of(trial).oracle.has_reference and not oracle.has_reference:
            continue  # the model cannot run on them
        outcome = trial.workers.rerun(other.program, spec)
        kind = other.judge.verdict(outcome, spec).kind
        tried += kind is not Kind.UNDECIDED
        if kind.is_finding and (result := other.test(spec)).verdict.kind.is_finding:
            return Search(tried, (other, result))
        if kind is Kind.OK and outcome.status is Status.RAN and oracle.has_reference:
            (its,) = oracle.strains(outcome, spec.precision)
            if its >= strain:
                best, parent, strain = origin, inputs, its
    return Search(tried)
