"""All that says where a fault is: the code that tests ran, the stack, and the names involved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.triage.blame import Culprit
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.suspects.background import background
from tensorsmith.triage.suspects.stack import StackFrame, frames_in
from tensorsmith.triage.suspects.subject import Subject
from tensorsmith.triage.tester import Tester


@dataclass(frozen=True)
class FaultEvidence:
    weights: Mapping[int, float]  # of each probe that the reduced case sets, up to 1
    stack: Sequence[StackFrame]
    subject: Subject
    at_start_up: Collection[int]  # the probes that the compiler sets as it is imported

    @classmethod
    def of(cls, result: Result, culprit: Culprit, tester: Tester) -> "FaultEvidence":
        outcome, spec = result.outcome, result.spec
        ops = operators(result.program)
        return cls(
            _weights(result, tester),
            frames_in(outcome),
            Subject(ops, culprit.fixed_by, outcome.rewrites, outcome.message),
            tester.workers.start_up_probes(spec),
        )


def _weights(result: Result, tester: Tester) -> dict[int, float]:
    """High for what every failing test runs, and ordinary programs and passing tests do not."""
    probes, own = np.unique(np.array(result.outcome.probes, np.int64)), symptom(result)
    runs = [run for run in tester.spectrum.runs if run.spec.name == result.spec.name]
    failing = _shares(probes, [probes, *(run.probes for run in runs if run.symptom == own)])
    passing = _shares(probes, [run.probes for run in runs if not run.symptom])
    ordinary = background(result.spec, tester.workers)
    usual = np.array([ordinary.get(probe, 0.0) for probe in probes.tolist()])
    weights = failing**3 * (1 - 0.9 * usual) / (1 + 10 * usual) * (1 - 0.5 * passing)
    return dict(zip(probes.tolist(), weights.tolist(), strict=True))


def _shares(probes: np.ndarray, runs: Sequence[np.ndarray]) -> np.ndarray:
    counts = sum((np.isin(probes, run) for run in runs), np.zeros(len(probes)))
    return counts / max(1, len(runs))
