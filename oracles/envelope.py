"""The error envelope: a graph evaluated many times in step, each time with other errors.

Walking all samples together gives every node its operands' envelopes. That is what shows a
discontinuity, on which noise alone would never land.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np

from graphgen.accuracy import Call, Reach, Results
from graphgen.arithmetic import WholeNumbers
from graphgen.case import Tensors
from graphgen.dtypes import FLOAT64, Array, DType, is_float, limits, narrow, widen
from graphgen.evaluate import make_call
from graphgen.kernels import compute, per_result, steering_slots, undefined_elements
from graphgen.program import Graph, Node
from graphgen.registry import Operator
from graphgen.walker import Walker
from oracles.enclosure import Enclosure, Mask, union
from oracles.noise import Bias, Noise, Overflow, Precision, bias_of, float_attributes, precision_of
from oracles.reach import reached

Operands = Sequence[Enclosure | None]


class _Unknowable(Exception):
    """A shape, a position or a branch depends on a value that may rightly differ."""


UNKNOWABLE = object()  # stands for a tensor of which not even the shape is sure


@dataclass(frozen=True)
class Envelope:
    outputs: list[Enclosure | None]  # None: nothing about it can be judged
    may_fail: bool  # a correct compiler might stop with an error on these inputs


def envelope(graph: Graph, inputs: Tensors, samples: int, declared: Precision | None) -> Envelope:
    with np.errstate(all="ignore"):
        walker = _Sampler(samples, declared)
        given = {name: walker.constant(inputs[name]) for name in graph.inputs if name in inputs}
        outputs = walker.run(graph, given)
    return Envelope([y if isinstance(y, Enclosure) else None for y in outputs], walker.may_fail)


class _Sampler(Walker[Enclosure]):
    def __init__(self, samples: int, declared: Precision | None) -> None:
        self.count, self.declared = samples, declared
        self.rng = np.random.default_rng(0)
        self.visits: Counter[str] = Counter()
        self.may_fail = False

    def constant(self, array: Array) -> Enclosure:
        """Exact, but for subnormals, which may be flushed, and for a declared precision."""
        if not is_float(array.dtype):
            return Enclosure(array)
        size = np.abs(array.astype(np.float32) if array.itemsize < 4 else array)
        special, precision = union(np.isnan(size)), Precision.of(array.dtype)
        if self.declared and self.declared.roundoff > precision.roundoff:
            rng = np.random.default_rng(array.size)
            noises = [Noise(self.declared, bias_of(k), rng) for k in range(4)]
            samples = [fp.disturb(widen(array), lambda: size) for fp in noises]
            special = union(special, (size > self.declared.largest) & (size < np.inf))
        elif (subnormal := (size > 0) & (size < precision.smallest)).any():
            samples = [widen(array), np.where(subnormal, 0.0, widen(array))]
        else:
            return Enclosure(array, special=special)
        return Enclosure(array, (samples * self.count)[: self.count], False, special=special)

    def describe(self, tensor: Any) -> tuple[DType, tuple[int, ...]]:
        if tensor is UNKNOWABLE:
            raise _Unknowable
        return tensor.reference.dtype, tensor.reference.shape

    def decide(self, tensor: Any) -> Array:
        if tensor is UNKNOWABLE or tensor.masked or tensor.spread is not None:
            raise _Unknowable
        return np.asarray(tensor.reference)

    def step(self, node: Node, operands: Sequence[Any], scope: Mapping[str, Any]) -> Sequence[Any]:
        try:
            if any(x is UNKNOWABLE for x in operands):
                raise _Unknowable
            return super().step(node, operands, scope)
        except _Unknowable:
            self.may_fail = True
            return [UNKNOWABLE] * len(node.outputs)

    def apply(self, entry: Operator, node: Node, operands: Operands) -> list[Enclosure]:
        call = make_call(node, [x.reference if x else None for x in operands])
        # A node's noise is its own, so an output's envelope is the same in a pruned graph.
        self.visits[name := "/".join(node.outputs)] += 1
        self.rng = np.random.default_rng(crc32(name.encode()) + (self.visits[name] << 32))
        if entry.accuracy.reach is Reach.NOWHERE:
            operands = [None] * len(operands)
        elif not is_float(call.result_dtypes[0]):
            operands = [x and _with_unsure_integers_masked(x) for x in operands]
        low, high = _corners(call, operands)
        _check_steering(entry, operands, low, high)
        wide = compute(entry, call)
        results = [Enclosure(y) for y in map(narrow, wide, call.result_dtypes)]
        self._mask(entry, call, operands, wide, results)
        steps = entry.accuracy.steps
        if steps is not None and low is not high:
            for y, mask in zip(results, per_result(steps(low, high), wide), strict=True):
                y.undefined = union(y.undefined, mask)
        if entry.accuracy.may_trap and not is_float(call.dtypes[0]):
            self.may_fail |= results[0].masked
        dequantised = any(x and x.dequantised for x in operands)
        if entry.accuracy.staircase:
            self._sample_either_way(entry, low, high, results[0], dequantised)
        else:
            self._sample(entry, call, operands, wide, results)
        for y in results:
            y.dequantised = (dequantised and is_float(y.reference.dtype)) or "Dequantize" in node.op
        return results

    def _mask(
        self,
        entry: Operator,
        call: Call,
        operands: Operands,
        wide: Results,
        results: list[Enclosure],
    ) -> None:
        own = undefined_elements(entry, call, wide)
        undefined = reached(entry, call, [x.undefined if x else None for x in operands], wide)
        special = reached(entry, call, [x.special if x else None for x in operands], wide)
        infinite: list[Mask] = [None] * len(wide)
        if not entry.accuracy.exact:
            masks = [union(np.isinf(x)) if _is_float(x) else None for x in call.operands]
            infinite = reached(entry, call, masks, wide)
        for k, y in enumerate(results):
            y.undefined, y.special = union(own[k], undefined[k]), special[k]
            if entry.accuracy.finite_only:
                y.special = union(y.special, infinite[k])
            if is_float(y.reference.dtype):
                value = widen(y.reference)
                born_infinite = np.isinf(value) & (not entry.accuracy.exact)
                if (inherited := infinite[k]) is not None:
                    born_infinite &= ~inherited
                y.special = union(y.special, np.isnan(value) | born_infinite)

    def _sample(
        self,
        entry: Operator,
        call: Call,
        operands: Operands,
        wide: Results,
        results: list[Enclosure],
    ) -> None:
        accuracy = entry.accuracy
        floats = [
            k for k, y in enumerate(results) if is_float(y.reference.dtype) and y.reference.size
        ]
        certain = all(x.certain for x in operands if x)
        sources = [
            None if x is None or (x.certain and accuracy.exact and accuracy.steps) else x.samples
            for x in operands
        ]
        for slot in steering_slots(entry, call.node):
            sources[slot : slot + 1] = [None] * (slot < len(sources))
        if not floats or (accuracy.exact and not any(sources)):
            return
        precision, runs = precision_of(call, accuracy, self.declared), []
        for k in range(self.count):
            pairs = zip(sources, call.operands, strict=True)
            disturbed = call.on([own[k] if own else x for own, x in pairs])
            runs.append(compute(entry, disturbed, Noise(precision, bias_of(k), self.rng)))
        probed = wide
        if not accuracy.exact:
            probed = compute(entry, call, Overflow(precision, Bias.NONE, self.rng))
            certain = certain and _stays_whole(entry, call, wide, precision)
        for k in floats:
            results[k].special = union(results[k].special, np.isnan(probed[k]))
            _adopt(results[k], [run[k] for run in runs], certain)

    def _sample_either_way(
        self, entry: Operator, low: Call, high: Call, result: Enclosure, dequantised: bool
    ) -> None:
        precision, dtype = precision_of(low, entry.accuracy, self.declared), result.reference.dtype
        corners = (
            [low]
            if low is high
            else [
                low.on([first.operands[0], *rest.operands[1:]])
                for first, rest in product((low, high), repeat=2)
            ]
        )
        ends = [widen(result.reference)] + [
            compute(entry, corner, Noise(precision, bias, self.rng))[0]
            for corner, bias in product(corners, (Bias.DOWN, Bias.UP))
        ]
        floor, ceiling = np.fmin.reduce(ends), np.fmax.reduce(ends)
        if dequantised and not is_float(dtype) and not entry.accuracy.exact:
            # Dequantise, compute, quantise may become one integer kernel, good to a step.
            floor, ceiling = (np.clip(x, *limits(dtype)) for x in (floor - 1.0, ceiling + 1.0))
        if np.any(floor < ceiling):
            floor, ceiling = (np.asarray(x).astype(ends[0].dtype) for x in (floor, ceiling))
            coins = [self.rng.random(floor.shape) < 0.5 for _ in range(self.count - 2)]
            result.samples = [floor, ceiling, *(np.where(up, ceiling, floor) for up in coins)]
            result.certain = False


def _is_float(operand: Array | None) -> bool:
    return operand is not None and operand.dtype == FLOAT64


def _with_unsure_integers_masked(x: Enclosure) -> Enclosure:
    """Integer operators are not smooth, so samples would say little about their results."""
    if x.certain or is_float(x.reference.dtype):
        return x
    return Enclosure(x.reference, undefined=union(x.undefined, x.spread), special=x.special)


class _LazyCorner(Sequence[Any]):
    """The lowest or highest operands. Bounds are dear, and most nodes never ask."""

    def __init__(self, call: Call, operands: Operands, side: int) -> None:
        self.call, self.operands, self.side = call, operands, side

    def __len__(self) -> int:
        return len(self.operands)

    def __getitem__(self, slot: Any) -> Any:
        if isinstance(slot, slice):
            return [self[k] for k in range(len(self))[slot]]
        x = self.operands[slot]
        return self.call.operands[slot] if x is None or x.certain else x.bounds[self.side]


def _corners(call: Call, operands: Operands) -> tuple[Call, Call]:
    if all(x.certain for x in operands if x):
        return call, call
    return call.on(_LazyCorner(call, operands, 0)), call.on(_LazyCorner(call, operands, 1))


def _check_steering(entry: Operator, operands: Operands, low: Call, high: Call) -> None:
    steps = entry.accuracy.steps
    for slot in steering_slots(entry, low.node):
        x = operands[slot] if slot < len(operands) else None
        if x is None or not (x.masked or x.spread is not None):
            continue
        # An operator that steers by its only operand knows where a change in it matters.
        if x.masked or steps is None or len(operands) > 1 or np.any(steps(low, high)):
            raise _Unknowable


def _stays_whole(entry: Operator, call: Call, wide: Results, precision: Precision) -> bool:
    """Sums and products of whole numbers are exact while the significand holds every one."""
    if not entry.accuracy.exact_on_whole_numbers:
        return False
    limit = 1 / precision.roundoff
    numbers = [np.array(float_attributes(call)), *(x for x in call.operands if x is not None)]
    if not all(np.all((x % 1 == 0) & (np.abs(1.0 * x) <= limit)) for x in numbers):
        return False
    return np.array_equal(compute(entry, call, WholeNumbers(limit))[0], wide[0])


def _adopt(result: Enclosure, samples: list[Array], certain: bool) -> None:
    """Keeps the samples, and masks the elements that are finite in some and not in others."""
    centre = widen(result.reference)
    if not np.isfinite(sum(samples, centre)).all():
        finite = np.isfinite(centre)
        broken = union(*(np.where(finite, ~np.isfinite(s), s != centre) for s in samples))
        if broken is not None and result.special is not None:
            broken = broken & ~result.special
        result.undefined = union(result.undefined, broken)
        samples = [np.where(finite & np.isfinite(sample), sample, centre) for sample in samples]
    result.samples, result.certain = samples, certain
