"""Searching for inputs on which a compiled model fails, by climbing toward its envelope's edge."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.errors import Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.mutation.inputs import free_inputs, perturbed, within_range
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind

POPULATION = 4  # input sets in one round
MOST_ROUNDS = 12
WORTH_CLIMBING = 0.15  # of the way to the envelope's edge
RESTART_SHARE = 0.3  # of the rounds, which start from the user's inputs and not the best so far


def search_boundaries(trial: Trial, start: Result, seconds: float, rng: Random) -> Result | None:
    """A test that fails on inputs of any range, if one is found. `start` is one that passed."""
    case, oracle = judge_of(trial).case, judge_of(trial).oracle
    free, deadline = free_inputs(oracle.graph), time.monotonic() + seconds
    if not (free and oracle.has_reference and start.outcome.status is Status.RAN):
        return None
    best, strain = case.input_sets[0], 0.0
    for _ in range(MOST_ROUNDS):
        with np.errstate(all="ignore"):
            runs = [
                run for _ in range(POPULATION) if (run := _run(oracle, perturbed(best, free, rng)))
            ]
        if not runs:
            break
        inputs, reference = zip(*runs, strict=True)
        other = trial.of(case.on(inputs, reference))
        outcome = trial.workers.rerun(other.program, start.spec)
        its = judge_of(other).oracle_for(start.spec)
        kind = its.judge(outcome, start.spec.precision).kind
        if kind.is_finding:
            return _counted(other, start, outcome)
        if outcome.status is not Status.RAN or kind is not Kind.OK:
            break
        strains = its.strains(outcome, start.spec.precision)
        if max(strains) <= max(strain, WORTH_CLIMBING) or time.monotonic() > deadline:
            break
        best, strain = inputs[int(np.argmax(strains))], max(strains)
    return None


def _counted(trial: Trial, start: Result, outcome: Outcome) -> Result | None:
    """A failure counts if a new compile gives it too. A wrong answer counts even if none does."""
    if (again := NUMERIC.test(trial, start.spec)).is_hit:
        return again
    verdict = trial.judge.verdict(outcome, start.spec)
    first = trial.judge.reviewed(replace(again, outcome=outcome, verdict=verdict))
    return first if first.verdict.kind is Kind.WRONG else None


def _run(oracle: Oracle, inputs: Tensors) -> tuple[Tensors, tuple[Array, ...]] | None:
    with suppress(Undefined, Unevaluable, Unrunnable):
        outputs = Reference(defined=True, finite=True).run(oracle.graph, inputs)
        return inputs, tuple(map(packed, outputs))
    return None


@dataclass(frozen=True)
class InputSearch:
    tried: int  # input sets that got a verdict
    found: tuple[Trial, Result] | None = None


def search(trial: Trial, passed: Result, seconds: float) -> InputSearch:
    """A search of a user's model, within the range of the user's own inputs."""
    deadline, rng = time.monotonic() + seconds, np.random.default_rng(0)
    case, spec = judge_of(trial).case, passed.spec
    given = case.input_sets
    best, strain, tried = 0, 0.0, 0
    parent = given[0]
    while case.input_names and time.monotonic() < deadline:
        restarts = rng.random() < RESTART_SHARE
        origin = int(rng.integers(len(given))) if restarts else best
        inputs = within_range(given[origin] if restarts else parent, given[origin], rng)
        other = trial.of(case.on([inputs]))
        oracle = judge_of(other).oracle_for(spec)
        if judge_of(trial).oracle.has_reference and not oracle.has_reference:
            continue  # the model cannot run on them
        outcome = trial.workers.rerun(other.program, spec)
        kind = other.judge.verdict(outcome, spec).kind
        tried += kind is not Kind.UNDECIDED
        result = _counted(other, passed, outcome) if kind.is_finding else None
        if result and result.verdict.kind.is_finding:
            return InputSearch(tried, (other, result))
        if kind is Kind.OK and outcome.status is Status.RAN and oracle.has_reference:
            (its,) = oracle.strains(outcome, spec.precision)
            if its >= strain:
                best, parent, strain = origin, inputs, its
    return InputSearch(tried)
