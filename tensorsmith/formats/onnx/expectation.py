"""The right answers that go into a finding's folder, with the error that each may have."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.oracles.numeric.compare import Bounds
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind


class Expectation(NamedTuple):
    name: str
    expected: np.ndarray
    low: np.ndarray | None = None  # None: it must be exact
    high: np.ndarray | None = None


def expectations(trial: Trial, result: Result) -> list[list[Expectation]]:
    """The right outputs for each input set; none if nobody knows them."""
    judge = judge_of(trial)
    oracle, names = judge.oracle_for(result.spec), judge.case.output_names
    if not result.check.needs_a_valid_program:
        return []
    if result.check.equivalent and not result.check.is_timed:
        return _from_another_run(NUMERIC.test(trial, result.spec).outcome, result)
    if trial.standard:
        tolerance, precision = trial.standard.tolerance, result.spec.precision
        ranges = (
            oracle.bounds_by(wanted, tolerance, number, precision)
            for number, wanted in enumerate(judge.wanted(result.spec))
        )
        return [[_from_bounds(name, its[name], False) for name in names] for its in ranges]
    if (evidence := result.verdict.evidence) and evidence.is_normwise:
        sets = range(len(judge.case.input_sets))
        outputs = tuple(judge.network.expected(number, result.spec) for number in sets)
        return _from_another_run(Outcome(Status.RAN, outputs), result) if all(outputs) else []
    if oracle.has_reference:
        return by_the_envelope(oracle, result)
    other = judge.stand_in(result.spec)
    return _from_another_run(trial.outcome(other), result) if other else []


def by_the_envelope(oracle: Oracle, result: Result) -> list[list[Expectation]]:
    from_bounds = partial(_from_bounds, with_special=result.verdict.kind is Kind.SPECIAL)
    return [
        list(map(from_bounds, oracle.case.output_names, oracle.bounds(k, result.spec.precision)))
        for k in range(len(oracle.case.input_sets))
    ]


def _from_bounds(name: str, bounds: Bounds, with_special: bool) -> Expectation:
    judged = ~bounds.undefined if with_special else bounds.judged
    if bounds.expected.dtype.kind in "OUS":
        unsure = np.where(judged, np.nan, np.inf)
        return Expectation(name, bounds.expected, *(() if judged.all() else (-unsure, unsure)))
    low = np.where(judged, np.asarray(bounds.low, np.float64), -np.inf)
    high = np.where(judged, np.asarray(bounds.high, np.float64), np.inf)
    if not np.any(low < high):
        return Expectation(name, bounds.expected)
    # NaN admits nothing, which keeps an exact int64 from being compared as a float.
    is_exact = (low == high) & (bounds.expected.dtype.kind in "iu")
    return Expectation(name, bounds.expected, np.where(is_exact, np.nan, low), high)


def _from_another_run(other: Outcome, result: Result) -> list[list[Expectation]]:
    """Another run's outputs. With no envelope, only the wrong element is held to a range."""
    evidence = result.verdict.evidence
    sets: list[list[Expectation]] = []
    for number, outputs in enumerate(other.outputs):
        sets.append([])
        for name, array in zip(result.program.output_names, outputs, strict=False):
            low, high = np.full(array.shape, -np.inf), np.full(array.shape, np.inf)
            is_wrong = evidence and (evidence.input_set, evidence.output) == (number, name)
            if evidence and is_wrong and evidence.total:
                is_text = array.dtype.kind in "OUS"
                ends = (np.nan, np.nan) if is_text else (evidence.low, evidence.high)
                low[evidence.element], high[evidence.element] = ends
            sets[-1].append(Expectation(name, array, low, high))
    return sets
