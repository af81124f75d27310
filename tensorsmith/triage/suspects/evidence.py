"""All that says where a fault is: the code that tests ran, the stack, and the names involved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.triage.blame import Culprit
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.suspects.background import background
from tensorsmith.triage.suspects.stack import StackFrame, frames_in
from tensorsmith.triage.suspects.topic import FaultTopic
from tensorsmith.triage.tester import Tester

FEW_RUNS = 3


@dataclass(frozen=True)
class FaultEvidence:
    weights: Mapping[int, float]  # of each probe that the reduced case sets, up to 1
    ordinary: Collection[int]  # the probes that any ordinary program sets; all, if that is unknown
    harmless: Collection[int]  # those that most passing tests have set
    stack: Sequence[StackFrame]
    topic: FaultTopic
    at_start_up: Collection[int]  # the probes that the compiler sets as it is imported

    @classmethod
    def of(
        cls, result: Result, culprit: Culprit, tester: Tester, has_time: bool
    ) -> "FaultEvidence":
        outcome, spec = result.outcome, result.spec
        ops, wrong = operators(result.program), result.verdict.evidence
        if wrong and format_of(result.program).kind_of_value(wrong.output) == "gradient":
            ops += [f"{op}_backward" for op in ops]
        alike = format_of(result.program).programs_like(result.program, spec, tester.workers)
        ordinary = background(spec, tester.workers, has_time, alike)
        passing = [run.probes for run in tester.spectrum.runs if not run.symptom]
        harmless = _set_by_most(passing)
        usual = set(outcome.probes if ordinary is None else ordinary)
        if result.program.format != compiler_of(spec).formats[0]:  # which ordinary programs have
            usual |= harmless
        return cls(
            _weights(result, ordinary or {}, tester),
            usual,
            harmless,
            frames_in(outcome),
            FaultTopic(ops, culprit.fixed_by, outcome.rewrites, outcome.message),
            tester.workers.start_up_probes(spec),
        )


def _weights(result: Result, ordinary: Mapping[int, float], tester: Tester) -> dict[int, float]:
    """High for what every failing test runs, and ordinary programs and passing tests do not."""
    probes, own = np.unique(np.array(result.outcome.probes, np.int64)), symptom(result)
    runs = [run for run in tester.spectrum.runs if run.spec.name == result.spec.name]
    failing = _shares(probes, [probes, *(run.probes for run in runs if run.symptom == own)])
    passes = [run for run in runs if not run.symptom]
    passing = _shares(probes, [run.probes for run in passes])
    # What also runs at a lower level, with the culprit off, or in every passing test, did no harm.
    others = [run.probes for run in passes if _switches(run.spec) != _switches(result.spec)]
    is_cleared = (_shares(probes, others) > 0) | ((passing == 1) & (len(passes) >= FEW_RUNS))
    usual = np.array([ordinary.get(probe, 0.0) for probe in probes.tolist()])
    weights = failing**3 * (1 - 0.9 * usual) / (1 + 10 * usual) * (1 - 0.5 * passing)
    weights[is_cleared] *= 0.3
    return dict(zip(probes.tolist(), weights.tolist(), strict=True))


def _set_by_most(runs: Sequence[np.ndarray]) -> set[int]:
    probes, counts = np.unique(np.concatenate([np.zeros(0, np.int64), *runs]), return_counts=True)
    return set(probes[2 * counts > len(runs)].tolist())


def _switches(spec: Spec) -> tuple[str | None, str | None]:
    return spec.level, spec.get("disable")


def _shares(probes: np.ndarray, runs: Sequence[np.ndarray]) -> np.ndarray:
    counts = sum((np.isin(probes, run) for run in runs), np.zeros(len(probes)))
    return counts / max(1, len(runs))
