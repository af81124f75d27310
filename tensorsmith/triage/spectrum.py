"""The code that each of a triage's tests has run, and whether that test passed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Kind


class ProbedRun(NamedTuple):
    spec: Spec
    symptom: tuple[str, ...]  # empty if it passed
    probes: np.ndarray


@dataclass
class Spectrum:
    runs: list[ProbedRun] = field(default_factory=list)

    def note(self, result: Result) -> None:
        if result.is_hit:
            self._note(result.spec, symptom(result), result.outcome.probes)
        elif result.verdict.kind is Kind.OK:
            self.note_pass(result.spec, result.outcome.probes)

    def note_pass(self, spec: Spec, probes: Sequence[int]) -> None:
        self._note(spec, (), probes)

    def _note(self, spec: Spec, its_symptom: tuple[str, ...], probes: Sequence[int]) -> None:
        if probes:
            self.runs.append(ProbedRun(spec, its_symptom, np.array(probes, np.int64)))
