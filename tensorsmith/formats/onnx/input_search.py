"""Climbing toward the inputs on which a compiled model strays furthest within its envelope."""

import time
from contextlib import suppress
from random import Random

import numpy as np

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.mutation.inputs import free_inputs, perturbed
from tensorsmith.graphgen.onnx.reference.evaluate import (
    Reference,
    Undefined,
    Unevaluable,
    Unrunnable,
)
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind

BROOD = 4  # input sets in one round
MOST_ROUNDS = 12
WORTH_CLIMBING = 0.15  # of the way to the envelope's edge


def search(trial: Trial, start: Result, seconds: float, rng: Random) -> Result | None:
    """A test that fails on other inputs, if one is found. `start` is the one that passed."""
    case, oracle = judge_of(trial).case, judge_of(trial).oracle
    free, deadline = free_inputs(oracle.graph), time.monotonic() + seconds
    if not (free and oracle.has_reference and start.outcome.status is Status.RAN):
        return None
    best, strain = case.input_sets[0], 0.0
    for _ in range(MOST_ROUNDS):
        with np.errstate(all="ignore"):
            brood = [run for _ in range(BROOD) if (run := _run(oracle, perturbed(best, free, rng)))]
        if not brood:
            break
        inputs, reference = zip(*brood, strict=True)
        other = trial.of(Case(case.model, inputs, reference))
        outcome = trial.workers.rerun(other.program, start.spec)
        kind = judge_of(other).oracle.judge(outcome, start.spec.precision).kind
        if kind.is_finding:  # it counts only if a new compile gives it too
            return result if (result := other.test(start.spec)).is_hit else None
        if outcome.status is not Status.RAN or kind is not Kind.OK:
            break
        strains = judge_of(other).oracle.strains(outcome, start.spec.precision)
        if max(strains) <= max(strain, WORTH_CLIMBING) or time.monotonic() > deadline:
            break
        best, strain = inputs[int(np.argmax(strains))], max(strains)
    return None


def _run(oracle: Oracle, inputs: Tensors) -> tuple[Tensors, tuple[Array, ...]] | None:
    with suppress(Undefined, Unevaluable, Unrunnable):
        return inputs, tuple(Reference(defined=True, finite=True).run(oracle.graph, inputs))
    return None
