"""Back ends that are correct but round differently, and one that is slightly wrong.

They share the operators' formulas with the reference, and nothing with the envelope: they read
no error bound, and make their errors by really computing in the narrow dtype.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.errors import Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Results
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic, Lazy
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT32,
    FLOAT64,
    FLOATS,
    Array,
    DType,
    is_float,
    narrow,
    widen,
)
from tensorsmith.graphgen.onnx.graph import Node, read_model
from tensorsmith.graphgen.onnx.reference.evaluate import Reference, make_call
from tensorsmith.graphgen.onnx.reference.kernels import compute
from tensorsmith.graphgen.onnx.registry import Operator


def run(backend: Reference, case: Case) -> Outcome:
    graph = read_model(case.model)
    try:
        with np.errstate(all="ignore"):
            runs = [backend.run(graph, inputs) for inputs in case.input_sets]
    except Unrunnable as error:
        return Outcome(Status.ERROR, message=str(error), stage="run")
    return Outcome(Status.RAN, tuple(tuple(np.asarray(y) for y in outputs) for outputs in runs))


class _Carrier(np.ndarray):
    """A tensor in its declared dtype that also keeps the digits that rounding dropped."""

    unrounded: Array | None = None


class WideIntermediates(Reference):
    """Keeps float16 and bfloat16 in float32 between nodes, and float32 in float64."""

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        call = make_call(node, [x if x is None else np.asarray(x) for x in operands])
        kept = [getattr(x, "unrounded", None) for x in operands]
        call = call.on([x if k is None else k for x, k in zip(call.operands, kept, strict=True)])
        results = []
        for y, dtype in zip(compute(entry, call), call.result_dtypes, strict=True):
            results.append(carrier := narrow(y, dtype).view(_Carrier))
            if is_float(dtype):
                carrier.unrounded = widen(y.astype(FLOAT32)) if dtype.itemsize == 2 else y
        return tuple(results)


class _Narrow(Arithmetic):
    """Rounds every step to the dtype, and adds terms one at a time in a shuffled order."""

    def __init__(self, dtype: DType, rng: np.random.Generator) -> None:
        self.dtype, self.rng = dtype, rng

    def round(self, x: Any) -> Array:
        return np.asarray(x).astype(self.dtype).astype(FLOAT64)

    def disturb(self, value: Array, error: Lazy, peak: Lazy | None = None) -> Array:
        return self.round(value) if np.asarray(value).dtype == FLOAT64 else value

    def add(self, *terms: Array) -> Array:
        total = np.zeros(np.broadcast_shapes(*map(np.shape, terms)))
        for k in self.rng.permutation(len(terms)):
            total = self.round(total + self.round(terms[k]))
        return total

    def sum(self, x: Array, axis: Any, keepdims: bool = True) -> Array:
        shape = np.shape(x.sum(axis, keepdims=keepdims))
        axes = np.arange(x.ndim)[... if axis is None else np.array(axis, int).reshape(-1)]
        terms = np.moveaxis(x, axes.tolist(), range(len(axes)))
        if not terms.size:
            return np.zeros(shape)
        shuffled = self.rng.permutation(terms.reshape(-1, *shape)).astype(self.dtype)
        return np.add.accumulate(shuffled)[-1].astype(FLOAT64)

    def matmul(self, a: Array, b: Array) -> Array:
        shape = np.shape(a @ b)
        left, right = a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None]
        products = (left[..., k : k + 1] * right[..., k : k + 1, :] for k in range(a.shape[-1]))
        return self.add(*products).reshape(shape) if a.shape[-1] else np.zeros(shape)


class ShuffledSums(Reference):
    """Sums in the node's own dtype, in another order. Convolutions go through float32 BLAS."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.rng = np.random.default_rng(seed)

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        call = make_call(node, operands)
        dtype = call.result_dtypes[0]
        if dtype not in FLOATS:
            return super().apply(entry, node, operands)
        if node.op in ("Conv", "ConvTranspose", "Einsum") and dtype != FLOAT64:
            call = call.on([x if x is None else x.astype(FLOAT32) for x in call.operands])
        return tuple(
            map(narrow, compute(entry, call, _Narrow(dtype, self.rng)), call.result_dtypes)
        )


_TRANSCENDENTAL = {
    "Exp",
    "Log",
    "Sin",
    "Cos",
    "Tan",
    "Asin",
    "Acos",
    "Atan",
    "Sinh",
    "Cosh",
    "Tanh",
}
_TRANSCENDENTAL |= {"Asinh", "Acosh", "Atanh", "Erf", "Sigmoid", "Softplus", "Gelu", "Mish", "Pow"}
_TRANSCENDENTAL |= {"Softmax", "LogSoftmax", "Swish", "Expm1", "Log1p"}


class TwoUlpFunctions(Reference):
    """Each transcendental result is up to two representable values away from the nearest."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.rng = np.random.default_rng(seed)

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        y, *others = super().apply(entry, node, operands)
        if node.op in _TRANSCENDENTAL and is_float(y.dtype):
            steps = self.rng.integers(-2, 3, y.shape if self.rng.random() < 0.5 else ())
            bits = np.asarray(y).view(f"int{8 * y.itemsize}")
            moved = np.asarray(bits + steps.astype(bits.dtype)).view(y.dtype)
            y = np.where(np.isfinite(moved) & np.isfinite(y) & (y != 0), moved, y)
        return y, *others


class Spoilt(Reference):
    """The reference, but for a relative error in one result."""

    def __init__(self, name: str, error: float) -> None:
        super().__init__()
        self.name, self.error = name, error

    def step(self, node: Node, operands: Sequence[Any], scope: Any) -> Sequence[Any]:
        return [
            np.asarray(widen(y) * (1 + self.error)).astype(y.dtype) if name == self.name else y
            for name, y in zip(node.outputs, super().step(node, operands, scope), strict=False)
        ]


CORRECT = {
    "wider intermediates": lambda seed: WideIntermediates(),
    "shuffled narrow sums": ShuffledSums,
    "2-ulp transcendentals": TwoUlpFunctions,
}
