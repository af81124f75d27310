"""Climbing toward the inputs on which a compiled model strays furthest within its envelope."""

import time
from contextlib import suppress
from random import Random

import numpy as np

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.mutation.inputs import free_inputs, perturbed
from tensorsmith.graphgen.onnx.reference.evaluate import (
    Reference,
    Undefined,
    Unevaluable,
    Unrunnable,
)
from tensorsmith.oracles.verdict import Kind

BROOD = 4  # input sets in one round
MOST_ROUNDS = 12
WORTH_CLIMBING = 0.15  # of the way to the envelope's edge


def search(trial: Trial, start: Result, seconds: float, rng: Random) -> Result | None:
    """A test that fails on other inputs, if one is found. `start` is the one that passed."""
    graph, deadline = trial.oracle.graph, time.monotonic() + seconds
    free = free_inputs(graph)
    if not (free and trial.oracle.has_reference and start.outcome.status is Status.RAN):
        return None
    best, strain = trial.case.input_sets[0], 0.0
    for _ in range(MOST_ROUNDS):
        with np.errstate(all="ignore"):
            brood = [run for _ in range(BROOD) if (run := _run(trial, perturbed(best, free, rng)))]
        if not brood:
            break
        inputs, reference = zip(*brood, strict=True)
        other = Trial(Case(trial.case.model, inputs, reference), trial.workers, trial.peers)
        outcome = trial.workers.rerun(other.case, start.spec)
        kind = other.oracle.judge(outcome, start.spec.precision).kind
        if kind.is_finding:  # it counts only if a new compile gives it too
            return result if (result := other.test(start.spec)).is_hit else None
        if outcome.status is not Status.RAN or kind is not Kind.OK:
            break
        strains = other.oracle.strains(outcome, start.spec.precision)
        if max(strains) <= max(strain, WORTH_CLIMBING) or time.monotonic() > deadline:
            break
        best, strain = inputs[int(np.argmax(strains))], max(strains)
    return None


def _run(trial: Trial, inputs: Tensors) -> tuple[Tensors, tuple[Array, ...]] | None:
    with suppress(Undefined, Unevaluable, Unrunnable):
        return inputs, tuple(Reference(defined=True, finite=True).run(trial.oracle.graph, inputs))
    return None
