"""Where a wrong result starts: a bisection that makes a few inner tensors outputs at a time.

Exposing every tensor would stop the fusions, and so hide most bugs.
"""

from collections.abc import Sequence
from dataclasses import replace

import networkx as nx
import numpy as np

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.location import Location, Reading
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.onnx.exposure import run_exposed
from tensorsmith.formats.onnx.judge import judge_of
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, is_float, widen
from tensorsmith.graphgen.onnx.graph import names_read
from tensorsmith.oracles.numeric.compare import Bounds, alike, judge_output
from tensorsmith.oracles.numeric.standard import bounds_around
from tensorsmith.oracles.verdict import Kind

AT_A_TIME = 3
MOST_COMPILES = 40
SURELY_OUTSIDE = 10  # times the narrower envelope


def locate(trial: Trial, wrong: Result) -> Location | None:
    evidence = wrong.verdict.evidence
    if not (evidence and evidence.output):
        return None
    locator = _NodeLocator(trial, wrong)
    is_inner = evidence.output not in locator.outputs
    return locator.by_norms() if evidence.is_normwise or is_inner else locator.run(evidence.output)


class _NodeLocator:
    def __init__(self, trial: Trial, wrong: Result) -> None:
        assert wrong.verdict.evidence
        self.trial, self.wrong, self.input_set = trial, wrong, wrong.verdict.evidence.input_set
        self.judge = judge_of(trial)
        self.nodes, self.outputs = self.judge.case.model.graph.node, trial.program.output_names
        self.makers = {name: at for at, n in enumerate(self.nodes) for name in n.output if name}
        self.flow, self.compiles = _flow(self.judge.case), 0

    def by_norms(self) -> Location | None:
        """The first stretch that is wrong, of a network whose elements cannot be bounded."""
        verdicts = self.judge.network.in_pieces(self.wrong.spec)
        readings = [replace(self._reading(n, v.kind), title=v.title) for n, v in verdicts.items()]
        first = next((reading for reading in readings if reading.verdict == Kind.WRONG), None)
        if first is None:
            return None
        at = readings.index(first)
        return Location(first, readings[max(0, at - AT_A_TIME) : at + 1], compiles=2)

    def run(self, output: str) -> Location | None:
        if output not in self.flow:
            return None
        (first,) = self._readings([output], self.wrong.outcome)
        readings, suspects, count = [first], nx.ancestors(self.flow, output), AT_A_TIME
        while suspects and self.compiles < MOST_COMPILES:
            ordered = sorted(suspects, key=lambda name: (self.makers[name], name))
            steps = range(1, count + 1)
            chosen = list(dict.fromkeys(ordered[len(ordered) * k // (count + 1)] for k in steps))
            found = self._probe(chosen)
            if found is None and len(chosen) > 1:
                count = 1
                continue
            count = AT_A_TIME if found else 1
            for reading in found or [self._reading(chosen[0], "hidden")]:
                readings.append(reading)
                if reading.verdict == Kind.WRONG and reading.tensor in suspects:
                    first, suspects = reading, suspects & nx.ancestors(self.flow, reading.tensor)
                elif reading.verdict == Kind.OK:
                    suspects -= nx.ancestors(self.flow, reading.tensor)
                suspects.discard(reading.tensor)
        readings.sort(key=lambda reading: reading.position)
        return Location(first, readings, self.compiles, len(suspects))

    def _probe(self, names: Sequence[str]) -> list[Reading] | None:
        """Exposes these tensors and judges each. None if the failure is then gone."""
        self.judge.oracle_for(self.wrong.spec).prepare(
            names, self.input_set, self.wrong.spec.precision
        )
        outcome, count = self._run(names, self.wrong.spec), len(self.outputs)
        if outcome.status is not Status.RAN or len(outcome.outputs[0]) != len(self._with(names)):
            return None
        as_before = replace(outcome, outputs=tuple(outputs[:count] for outputs in outcome.outputs))
        if self.judge.verdict(as_before, self.wrong.spec).kind is not Kind.WRONG:
            return None
        return self._readings(names, outcome)

    def _with(self, names: Sequence[str]) -> list[str]:
        return [*self.outputs, *(name for name in names if name not in self.outputs)]

    def _run(self, names: Sequence[str], spec: Spec) -> Outcome:
        added = {n: self._envelope(n, quick=True) for n in self._with(names)[len(self.outputs) :]}
        self.compiles += 1
        examples = {name: bounds.expected if bounds else None for name, bounds in added.items()}
        return run_exposed(self.judge.case, examples, spec, self.trial.workers)

    def _envelope(self, name: str, quick: bool = False) -> Bounds | None:
        spec = self.wrong.spec
        return self.judge.oracle_for(spec).bounds_of(name, self.input_set, spec.precision, quick)

    def _readings(self, names: Sequence[str], outcome: Outcome) -> list[Reading]:
        standard, position = self.trial.standard or Standard(), self._with(names).index
        tolerance, reference = standard.tolerance, standard.reference
        is_known = all(self._envelope(name, quick=True) for name in names)
        source = reference or (None if is_known else self.judge.stand_in(self.wrong.spec))
        runs = self._run(names, source).outputs if source else ()
        theirs = runs[self.input_set] if runs else ()
        readings = []
        for name in names:
            actual = outcome.outputs[self.input_set][position(name)]
            for quick in (True, False):  # most tensors pass within a narrower envelope
                bounds = self._envelope(name, quick)
                if theirs and (reference or not bounds):
                    bounds = bounds_around(theirs[position(name)], tolerance, bounds)
                elif bounds and tolerance:
                    bounds = bounds_around(bounds.expected, tolerance, None)
                reading = self._judged(name, actual, bounds)
                if reading.verdict != Kind.WRONG or (reading.strain or 0) > SURELY_OUTSIDE:
                    break
            readings.append(reading)
        return readings

    def _judged(self, name: str, actual: Array, bounds: Bounds | None) -> Reading:
        with np.errstate(all="ignore"):
            verdict = judge_output(name, actual, bounds, self.input_set)
            reading = replace(self._reading(name, verdict.kind), title=verdict.title)
            if not (bounds and alike(actual, bounds.expected)):
                return reading
            errors = np.abs(widen(actual).astype(float) - widen(bounds.expected).astype(float))
            error = float(np.max(errors, initial=0, where=bounds.judged & np.isfinite(errors)))
            strain = bounds.strain(actual) if is_float(actual.dtype) else None
        return replace(reading, error=error, strain=strain)

    def _reading(self, name: str, verdict: str) -> Reading:
        node = self.nodes[self.makers[name]]
        return Reading(name, node.name, node.op_type, self.makers[name], verdict)


def _flow(case: Case) -> nx.DiGraph:
    """The tensors that nodes compute, each with edges from those that it is computed from."""
    flow = nx.DiGraph()
    for node in case.nodes:
        sources = [name for name in names_read(node) if name in flow]
        for name in filter(None, node.output):
            flow.add_node(name)
            flow.add_edges_from((source, name) for source in sources)
    return flow
