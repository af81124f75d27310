"""The error envelope: a graph evaluated many times in step, each time with other errors.

Walking all samples together gives every node its operands' envelopes. That is what shows a
discontinuity, on which noise alone would never land.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np

from tensorsmith.graphgen.containers import is_packed, laid_out, leaves, mapped, packed
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Call, Reach
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import Array, DType, is_float, is_storage_only, narrow, widen
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.reference.evaluate import Evaluator, make_call
from tensorsmith.graphgen.onnx.reference.kernels import compute
from tensorsmith.graphgen.onnx.registry import structural
from tensorsmith.graphgen.onnx.walker import Scope
from tensorsmith.oracles.bias import bias_of
from tensorsmith.oracles.numeric.allowed import Allowed, dequantised
from tensorsmith.oracles.numeric.enclosure import Enclosure, Operands, union
from tensorsmith.oracles.numeric.masks import mark_special, mark_steps, mark_undefined
from tensorsmith.oracles.numeric.noise import ErrorRecorder, Noise, Precision, precision_of
from tensorsmith.oracles.numeric.samples import Sampler


class _Unknowable(Exception):
    """A shape, a position or a branch depends on a value that may rightly differ."""


UNKNOWABLE = object()  # stands for a tensor of which not even the shape is sure


@dataclass(frozen=True)
class Envelope:
    outputs: list[Enclosure | None]  # None: nothing about it can be judged
    may_fail: bool  # a correct compiler might stop with an error on these inputs


def envelope(
    graph: Graph, inputs: Tensors, samples: int, declared: Precision | None, allowed: Allowed
) -> Envelope:
    with np.errstate(all="ignore"):
        walker = _Lockstep(samples, declared, allowed)
        fed = {name: inputs[name] for name in graph.inputs if name in inputs}
        given = {name: x if is_packed(x) else walker.constant(x) for name, x in fed.items()}
        return Envelope(list(map(walker.as_output, walker.run(graph, given))), walker.may_fail)


class _Lockstep(Evaluator[Enclosure]):
    def __init__(self, samples: int, declared: Precision | None, allowed: Allowed) -> None:
        self.count, self.declared, self.allowed = samples, declared, allowed
        self.visits: Counter[str] = Counter()
        self.may_fail = False

    def constant(self, array: Array) -> Enclosure:
        """Exact, but for subnormals, which may be flushed, and for a declared precision."""
        if not is_float(array.dtype):
            return Enclosure(array)
        if is_storage_only(array.dtype):
            return Enclosure(array, special=union(np.isnan(widen(array))))
        size = np.abs(array.astype(np.float32) if array.itemsize < 4 else array)
        special, precision = union(np.isnan(size)), Precision.of(array.dtype)
        if self.declared and self.declared.roundoff > precision.roundoff:
            rng, recorder = np.random.default_rng(array.size), ErrorRecorder(self.declared)
            recorder.rounded(wide := widen(array))
            samples = [Noise(recorder.amplitudes, bias_of(k), rng).rounded(wide) for k in range(4)]
            special = union(special, (size > self.declared.largest) & (size < np.inf))
        elif (subnormal := (size > 0) & (size < precision.smallest)).any():
            samples = [widen(array), np.where(subnormal, 0.0, widen(array))]
        else:
            return Enclosure(array, special=special)
        return Enclosure(array, (samples * self.count)[: self.count], False, special=special)

    def as_output(self, value: Any) -> Enclosure | None:
        """A container's tensors are joined, as `packed` joins them."""
        tensors = [x for _, x in leaves(value)]
        if any(x is UNKNOWABLE for x in tensors):
            return None
        if isinstance(value, Enclosure):
            return value
        if not tensors:
            return Enclosure(packed(value))
        flat = self.constant(np.array([-1]))
        whole = self.do("Concat", *(self.do("Reshape", x, flat) for x in tensors), axis=0)
        whole.reference = laid_out(whole.reference, mapped(lambda x: x.reference.shape, value))
        return whole

    def describe(self, tensor: Any) -> tuple[DType, tuple[int, ...]]:
        if tensor is UNKNOWABLE:
            raise _Unknowable
        return tensor.reference.dtype, tensor.reference.shape

    def decide(self, tensor: Any) -> Array:
        if tensor is UNKNOWABLE or tensor.masked or tensor.spread is not None:
            raise _Unknowable
        return np.asarray(tensor.reference)

    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        try:
            if any(x is UNKNOWABLE for x in operands):
                raise _Unknowable
            return super().step(node, operands, scope)
        except (_Unknowable, Unevaluable, Unrunnable):  # the last two: in a disturbed sample
            self.may_fail = True
            return [UNKNOWABLE] * len(node.outputs)

    def apply(self, entry: Operator, node: Node, operands: Operands) -> list[Enclosure]:
        call = make_call(node, [x.reference if x else None for x in operands])
        if entry.accuracy.reach is Reach.NOWHERE:
            operands = [None] * len(operands)
        into_floats = is_float(call.result_dtypes[0])
        operands = [x and _with_jumps_masked(x, into_floats) for x in operands]
        low, high = _corners(call, operands)
        _check_structural(entry, operands, low, high)
        wide = compute(entry, call)
        results = [Enclosure(y) for y in map(narrow, wide, call.result_dtypes)]
        mark_undefined(entry, call, operands, wide, results)
        mark_steps(entry, low, high, wide, results)
        mark_special(entry, call, operands, wide, results)
        if entry.accuracy.may_trap and not is_float(call.dtypes[0]):
            self.may_fail |= results[0].masked
        origins = [x.dequantised if x else None for x in operands]
        precision = precision_of(call, entry.accuracy, self.declared)
        sampler = Sampler(entry, call, precision, self.count, self._seed(node))
        if entry.accuracy.staircase:
            sampler.either_way(low, high, results[0])
        else:
            sampler.disturb(operands, wide, results)
        if entry.accuracy.exact and any(isinstance(v, float) for v in node.attributes.values()):
            # An attribute is rounded as it becomes an element, and a compiler may skip that.
            for y, unrounded in zip(results, wide, strict=True):
                if is_float(y.reference.dtype):
                    error = np.abs(widen(y.reference) - unrounded)
                    sampler.widen(y, np.where(np.isfinite(error), error, 0))
        origin = dequantised(entry, call, origins)
        for y, error in zip(results, self.allowed.errors(entry, call, wide, origins), strict=True):
            y.dequantised = origin if is_float(y.reference.dtype) else None
            if error is not None:
                sampler.widen(y, error)
        return results

    def _seed(self, node: Node) -> int:
        """A seed of the node's own, so that an output's envelope is the same in a pruned graph."""
        self.visits[name := "/".join(node.outputs)] += 1
        return crc32(name.encode()) + (self.visits[name] << 32)


def _with_jumps_masked(x: Enclosure, into_floats: bool) -> Enclosure:
    """The operand, undefined where it may be a whole step off, unless by quantisation."""
    is_integer = not is_float(x.reference.dtype)
    if x.certain or (into_floats if is_integer else not x.stepped):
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


def _check_structural(entry: Operator, operands: Operands, low: Call, high: Call) -> None:
    steps = entry.accuracy.steps
    for slot in structural(low.node):
        x = operands[slot] if slot < len(operands) else None
        if x is None or not (x.masked or x.spread is not None):
            continue
        # An operator whose only operand is structural knows where a change in it matters.
        if x.masked or steps is None or len(operands) > 1 or np.any(steps(low, high)):
            raise _Unknowable
