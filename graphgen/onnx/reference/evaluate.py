"""The reference: each node computed in float64, then rounded once to its own dtype."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import BORROWED, INLINED, Call, Reach, Results
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.chunks import CHUNK, chunks
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import Array, DType, narrow, widen
from tensorsmith.graphgen.onnx.graph import Node, read_model
from tensorsmith.graphgen.onnx.reference.functions import expand
from tensorsmith.graphgen.onnx.reference.kernels import compute, result_dtypes, undefined_elements
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.graphgen.onnx.walker import Scope, T, Walker

# Gives the results of a node that the reference lacks, from the values in scope.
StandIn = Callable[[Node, Scope], Sequence[Any]]


def make_call(node: Node, operands: Sequence[Array | None]) -> Call:
    dtypes = [None if x is None else x.dtype for x in operands]
    wide = [None if x is None else widen(x) for x in operands]
    return Call(node, wide, dtypes, result_dtypes(node, dtypes))


class Evaluator(Walker[T]):
    """A walker that looks each node up in the table of operators."""

    @abstractmethod
    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Sequence[T]: ...

    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        if node.schema is None:
            raise Unevaluable(f"{node.domain or 'ai.onnx'}.{node.op} is not a standard operator")
        entry = lookup(node.op)
        if entry.walk:
            return entry.walk(self, node, scope, *operands)
        if entry.accuracy is not INLINED:
            return self.apply(entry, node, operands)
        if not node.schema.has_body:
            return self.apply(replace(entry, accuracy=BORROWED), node, operands)
        body = expand(node, [x if x is None else self.describe(x) for x in operands])
        results = iter(self.call(body, [operand for operand in operands if operand is not None]))
        return [next(results) if name else None for name in node.outputs]


class Reference(Evaluator[Array]):
    """The evaluator of plain arrays. A strict one raises Undefined where it was asked to."""

    def __init__(
        self, *, defined: bool = False, finite: bool = False, stand_in: StandIn | None = None
    ) -> None:
        self.defined, self.finite, self.stand_in = defined, finite, stand_in

    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        try:
            return super().step(node, operands, scope)
        except Unevaluable:
            if self.stand_in is None or not scope:
                raise
        return self.stood_in(node, scope)

    def stood_in(self, node: Node, scope: Scope) -> Sequence[Any]:
        assert self.stand_in
        return self.stand_in(node, scope)

    def constant(self, array: Array) -> Array:
        return array

    def decide(self, tensor: Array) -> Array:
        return tensor

    def describe(self, tensor: Array) -> tuple[DType, tuple[int, ...]]:
        return tensor.dtype, tensor.shape

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        is_elementwise = entry.accuracy.reach is Reach.ELEMENTWISE and entry.kernel
        if is_elementwise and any(x is not None and x.size > CHUNK for x in operands):
            return self._in_chunks(entry, node, operands)
        return self._at_once(entry, node, operands)

    def _in_chunks(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        shapes = {x.shape for x in operands if x is not None and x.ndim}
        if len(shapes) > 1:
            return self._at_once(entry, node, operands)
        (shape,), results, start = shapes, list[Array](), 0
        parts = (repeat(x) if x is None or not x.ndim else chunks(x) for x in operands)
        for part in zip(*parts, strict=False):
            computed = self._at_once(entry, node, part)
            results = results or [np.empty(shape, y.dtype) for y in computed]
            for result, y in zip(results, computed, strict=True):
                result.reshape(-1)[start : start + CHUNK] = y
            start += CHUNK
        return tuple(results)

    def _at_once(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        call = make_call(node, operands)
        wide = compute(entry, call)
        if self.defined and any(m is not None for m in undefined_elements(entry, call, wide)):
            raise Undefined(f"{node.op} has an undefined result")
        results = tuple(map(narrow, wide, call.result_dtypes))
        if self.finite and not all(
            y.dtype.kind in "iubOU" or np.isfinite(y).all() for y in results
        ):
            raise Undefined(f"{node.op} has a result that is not finite")
        return results


def evaluate(
    model: onnx.ModelProto, inputs: Tensors, reference: Reference | None = None
) -> tuple[Array, ...]:
    return tuple(map(packed, (reference or Reference()).run(read_model(model), inputs)))


def trace(model: onnx.ModelProto, inputs: Tensors) -> dict[str, Array]:
    """Every top-level value, by name."""
    values = Reference().trace(read_model(model), inputs)
    return {name: value for name, value in values.items() if name}


def why_unrunnable(
    model: onnx.ModelProto, inputs: Tensors, reference: type[Reference] = Reference
) -> str | None:
    try:
        with suppress(Unevaluable):  # a vendor's operator: only a compiler can tell
            reference().run(read_model(model), inputs)
    except Unrunnable as error:
        return one_line(error)
    return None
