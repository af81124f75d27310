"""The disturbed evaluations of one node."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Call, Reach, Results
from tensorsmith.graphgen.onnx.arithmetic import WholeNumbers
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, is_float, limits, widen
from tensorsmith.graphgen.onnx.reference.kernels import compute
from tensorsmith.graphgen.onnx.registry import structural
from tensorsmith.oracles.bias import Bias, bias_of
from tensorsmith.oracles.numeric.enclosure import Enclosure, Operands, union
from tensorsmith.oracles.numeric.noise import (
    SINGLE,
    ErrorRecorder,
    Noise,
    Precision,
    float_attributes,
)


@dataclass
class Sampler:
    entry: Operator
    call: Call  # on the reference's operands
    precision: Precision
    count: int
    seed: int

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def disturb(self, operands: Operands, wide: Results, results: Sequence[Enclosure]) -> None:
        """Sample k of each result comes from sample k of each operand, with fresh error."""
        entry, call, accuracy = self.entry, self.call, self.entry.accuracy
        floats = [k for k, y in enumerate(results) if is_float(y.reference.dtype) and wide[k].size]
        if not floats:
            return
        certain = all(x.certain for x in operands if x) and (
            accuracy.exact or self._stays_whole(wide)
        )
        is_vast = not accuracy.exact and _has_vast_operand(call)
        sources, recorder = self._sources(operands), ErrorRecorder(self.precision, is_vast=is_vast)
        # A whole sum of many terms keeps its error, for when a later scale is folded into them.
        if not accuracy.exact and not (certain and accuracy.reach is Reach.ELEMENTWISE):
            compute(entry, call, recorder)
        if not recorder.amplitudes and not any(sources):
            return
        runs = []
        for k in range(self.count):
            pairs = zip(sources, call.operands, strict=True)
            disturbed = call.on([own[k] if own else x for own, x in pairs])
            runs.append(compute(entry, disturbed, Noise(recorder.amplitudes, bias_of(k), self.rng)))
        probed = None
        if recorder.overflowed:
            probed = compute(
                entry, call, ErrorRecorder(self.precision, poison=True, is_vast=is_vast)
            )
        for k in floats:
            y = results[k]
            y.special = union(y.special, None if probed is None else np.isnan(probed[k]))
            y.certain = certain
            largest = limits(FLOAT64)[1] if accuracy.exact else self.precision.largest
            _adopt(y, [run[k] for run in runs], largest)

    def either_way(self, low: Call, high: Call, result: Enclosure) -> None:
        """For a staircase: an element that can reach a step lands on either side of it."""
        entry, recorder = self.entry, ErrorRecorder(self.precision)
        compute(entry, self.call, recorder)
        corners = [low]
        if low is not high:
            pairs = product((low, high), repeat=2)
            corners = [low.on([first.operands[0], *rest.operands[1:]]) for first, rest in pairs]
        ends = [widen(result.reference)] + [
            compute(entry, corner, Noise(recorder.amplitudes, bias, self.rng))[0]
            for corner, bias in product(corners, (Bias.DOWN, Bias.UP))
        ]
        self._between(np.fmin.reduce(ends), np.fmax.reduce(ends), result)

    def widen(self, result: Enclosure, error: Array) -> None:
        """By an allowance. An element whose error has no bound is masked."""
        result.undefined = union(result.undefined, is_open := np.isinf(error))
        if not (error := np.where(is_open, 0, error)).any():
            return
        if not is_float(dtype := result.reference.dtype):
            low, high = result.bounds
            floor, ceiling = (np.clip(x, *limits(dtype)) for x in (low - error, high + error))
            self._between(floor, ceiling, result)
            return
        samples = result.samples or [widen(result.reference)] * self.count
        noises = (Noise([error], bias_of(k), self.rng) for k in range(self.count))
        result.samples = [noise.rounded(x) for noise, x in zip(noises, samples, strict=True)]
        result.certain = False
        vars(result).pop("bounds", None)

    def _between(self, floor: Array, ceiling: Array, result: Enclosure) -> None:
        if np.any(floor < ceiling):
            dtype = widen(result.reference).dtype
            floor, ceiling = (np.asarray(x).astype(dtype) for x in (floor, ceiling))
            coins = [self.rng.random(floor.shape) < 0.5 for _ in range(self.count - 2)]
            result.samples = [floor, ceiling, *(np.where(up, ceiling, floor) for up in coins)]
            result.certain, result.stepped = False, True
            vars(result).pop("bounds", None)

    def _sources(self, operands: Operands) -> list[list[Array] | None]:
        accuracy, fixed = self.entry.accuracy, structural(self.call.node)
        selects = accuracy.exact and accuracy.steps is not None  # by the true value, if it is known
        return [
            None if x is None or slot in fixed or (selects and x.certain) else x.samples
            for slot, x in enumerate(operands)
        ]

    def _stays_whole(self, wide: Results) -> bool:
        """Sums and products of whole numbers are exact while the significand holds every one."""
        if not self.entry.accuracy.exact_on_whole_numbers:
            return False
        call, limit = self.call, 1 / self.precision.roundoff
        numbers = [*(x for x in call.operands if x is not None), np.array(float_attributes(call))]
        if not all(_is_whole(x, limit) for x in sorted(numbers, key=np.size)):
            return False
        return np.array_equal(compute(self.entry, call, WholeNumbers(limit))[0], wide[0])


def _has_vast_operand(call: Call) -> bool:
    pairs = zip(call.operands, call.dtypes, strict=False)
    sizes = (np.abs(x) for x, dtype in pairs if x is not None and dtype == FLOAT64)
    return any(np.any((size > SINGLE.largest) & (size < np.inf)) for size in sizes)


def _is_whole(x: Array, limit: float) -> bool:
    return x.dtype.kind in "fiub" and bool(np.all((np.rint(x) == x) & (np.abs(1.0 * x) <= limit)))


def _adopt(result: Enclosure, samples: list[Array], largest: float) -> None:
    """Keeps the samples, and masks the elements that some of them take out of the finite."""
    centre = widen(result.reference)
    if not np.abs(sum(samples, centre)).max() <= largest / 4:
        finite = np.isfinite(centre)
        overflowing = [finite & np.isfinite(s) & (np.abs(s) > largest) for s in samples]
        result.special = union(result.special, *overflowing)
        broken = union(*(np.where(finite, ~np.isfinite(s), s != centre) for s in samples))
        if broken is not None and result.special is not None:
            broken = broken & ~result.special
        result.undefined = union(result.undefined, broken)
        samples = [np.where(finite & np.isfinite(sample), sample, centre) for sample in samples]
    result.samples = samples
