"""Judging tensors by their distance from the reference, where no element can be bounded.

In a quantised or half-precision network, the envelope soon masks or admits everything.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tensorsmith.graphgen.containers import packed, unpacked
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.reference.evaluate import Reference, StandIn
from tensorsmith.oracles.numeric.allowed import Allowed
from tensorsmith.oracles.numeric.compare import Bounds, alike, wrong_type, wrong_value
from tensorsmith.oracles.numeric.noise import Precision
from tensorsmith.oracles.numeric.typical import Sample, Typical, norm
from tensorsmith.oracles.verdict import Kind, Verdict

FEW_SAMPLES, ALL_SAMPLES = 2, 12
MARGIN = 2.5  # times the distance of the farthest sample
LEAST_LIMIT = 1e-3  # of the reference's norm: anything finer is for the envelope to say
MOST_LIMIT = 0.8  # beyond this, even zeros would nearly pass
OUTLIERS = 0.01  # the share of elements left out, since a few may lie next to a step or a pole


@dataclass(eq=False)
class Normwise:
    """The reference and its samples for the tensors in `names`.

    Each tensor in `given` is computed, and then replaced by its given value. So error does not
    build up from one stretch of the graph to the next.
    """

    graph: Graph
    inputs: Tensors
    names: Sequence[str]
    given: Tensors
    declared: Precision | None
    stand_in: StandIn | None
    arithmetic: type[Typical] = Typical
    allowed: Allowed | None = None

    def __post_init__(self) -> None:
        self._samples: list[Tensors] = []

    @cached_property
    def reference(self) -> Tensors:
        return self._walk(Reference(stand_in=self.stand_in))

    def judge(
        self, actual: Tensors, input_set: int, known_limits: Mapping[str, float] | None = None
    ) -> dict[str, Verdict]:
        """By name. `known_limits`, from a like run, spare the samples if all is within them."""
        for count in (FEW_SAMPLES, ALL_SAMPLES) if known_limits is None else (0, ALL_SAMPLES):
            limits = self.limits(count) if count else known_limits or {}
            verdicts = {n: self._judged(n, y, limits.get(n), input_set) for n, y in actual.items()}
            if not any(verdict.kind is Kind.WRONG for verdict in verdicts.values()):
                break
        return verdicts

    @np.errstate(all="ignore")
    def limits(self, count: int = FEW_SAMPLES) -> dict[str, float]:
        """How far each tensor may be. One is left out if some sample gives it another shape."""
        while len(self._samples) < count:
            seed = len(self._samples)
            sample = Sample(seed, self.declared, self.stand_in, self.arithmetic, self.allowed)
            self._samples.append(self._walk(sample))
        return {
            name: max(
                LEAST_LIMIT * norm(_floats(y)),
                *(MARGIN * _distance(sample[name], y) for sample in self._samples),
            )
            for name, y in self.reference.items()
            if all(name in sample and alike(sample[name], y) for sample in self._samples)
        }

    @np.errstate(all="ignore")
    def _judged(self, name: str, actual: Array, limit: float | None, input_set: int) -> Verdict:
        if limit is None or (expected := self.reference.get(name)) is None:
            return Verdict(Kind.UNDECIDED)
        if verdict := wrong_type(name, actual, expected, input_set):
            return verdict
        distance, size = _distance(actual, expected), _distance(np.zeros(()), expected)
        if distance <= limit:
            return Verdict(Kind.OK if limit <= MOST_LIMIT * size else Kind.UNDECIDED)
        radius = np.full(actual.shape, limit)
        for sample in (s[name] for s in self._samples if name in s and alike(s[name], actual)):
            radius = np.maximum(radius, MARGIN * _errors(sample, expected))
        bounds = Bounds.within(expected, radius)
        outside = bounds.outside(actual) & np.isfinite(_floats(expected))
        if not outside.any():
            return Verdict(Kind.UNDECIDED)
        verdict = wrong_value(Kind.WRONG, name, actual, bounds, outside, input_set)
        assert verdict.evidence
        shares = (
            f"{distance / size:.1%} of its norm, and may be by {limit / size:.1%}" if size else ""
        )
        return replace(
            verdict,
            evidence=replace(verdict.evidence, is_normwise=True),
            note=f"{name} is off by {shares}" if size and distance < np.inf else "",
        )

    @np.errstate(all="ignore")
    def _walk(self, evaluator: Reference) -> Tensors:
        """A tensor is left out if a node before it, in its stretch, cannot be evaluated."""
        values, found = evaluator.start(self.graph, self.inputs), dict[str, Array]()
        wanted, lost = set(self.names), set[str]()
        for node in self.graph.nodes:
            try:
                if not lost.isdisjoint(node.reads()):
                    raise Unevaluable
                evaluator.store(node, values)
            except (Unevaluable, Unrunnable):
                lost.update(node.outputs)
            found |= {n: packed(values[n]) for n in wanted.intersection(node.outputs) - lost}
            for name in self.given.keys() & node.outputs:
                values[name] = unpacked(self.given[name])
                lost.discard(name)
        return {name: y for name, y in found.items() if _is_numeric(y)}


def _is_numeric(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind not in "OUSc"


def _floats(x: Array) -> Array:
    return x.astype(FLOAT64)


def _errors(actual: Array, expected: Array) -> Array:
    """None where the reference is not finite, and infinite where only `actual` is not."""
    errors = np.abs(_floats(actual) - (centre := _floats(expected)))
    return np.where(np.isfinite(centre), np.where(np.isnan(errors), np.inf, errors), 0)


def _distance(actual: Array, expected: Array) -> float:
    errors = np.sort(_errors(actual, expected), axis=None)
    errors = errors[: errors.size - int(OUTLIERS * errors.size)]
    return np.inf if np.isinf(errors).any() else norm(errors)
