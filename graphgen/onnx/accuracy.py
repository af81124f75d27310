"""Error classes: how far a correct implementation of an operator may stray, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, Array, DType
from tensorsmith.graphgen.onnx.graph import Node


@dataclass(slots=True)
class Call:
    """A node with its operands, in their wide form. An operand left out is None."""

    node: Node
    operands: Sequence[Any]
    dtypes: Sequence[Any]  # the operands' own
    result_dtypes: Sequence[DType]

    def on(self, operands: Sequence[Any]) -> "Call":
        return Call(self.node, operands, self.dtypes, self.result_dtypes)

    def operand(self, slot: int) -> Any:
        return self.operands[slot] if slot < len(self.operands) else None


Results = tuple[Array, ...]
Run = Callable[[Call], Results]
# A boolean mask that broadcasts to every result, or a tuple with one for each (None: nowhere).
Masks = Any


class Reach(Enum):
    """Which elements of the results depend on a given element of an operand."""

    ELEMENTWISE = auto()
    KERNEL = auto()  # those that turn NaN when the kernel is given a NaN there
    EVERYWHERE = auto()
    NOWHERE = auto()  # only the operand's shape is read


@dataclass(frozen=True)
class Accuracy:
    # Disturbs the kernel's first result. None if it is exact, or if the kernel takes `fp` itself.
    disturb: Callable[[Arithmetic, Array, Call, Run], Array] | None = None
    # If a function, it maps a mask for each operand to the masks of the results.
    reach: Reach | Callable[[Call, Sequence[Any]], Masks] = Reach.KERNEL
    exact: bool = False
    exact_on_whole_numbers: bool = False
    # Where the specification leaves the result open.
    undefined: Callable[[Call], Masks] | None = None
    # Those elements are open only in how they are rounded.
    either_way: bool = False
    # Where the result may jump while the operands go from their lowest to their highest.
    steps: Callable[[Call, Call], Masks] | None = None
    # In spite of its steps, a last-bit difference usually stays small.
    smooth: bool = False
    # It only rounds to its result's dtype, however narrow its operands are.
    converts: bool = False
    # The result is a monotonic staircase, so next to a step it is one of two values.
    staircase: bool = False
    # Operands whose values decide shapes or positions. None: those that must be integers.
    structural: tuple[int, ...] | None = None
    # No more precise than float32, in which ONNX states its constants or coordinates.
    single: bool = False
    # An infinite operand may meet an invalid operation inside, depending on the implementation.
    finite_only: bool = False
    # Elements of the first operand whose overflow would not change the result.
    ignores: Callable[[Call], Array] | None = None
    # Undefined elements may also stop the program, as an integer division by zero does.
    may_trap: bool = False
    # An integer result can overflow, and is undefined where it does.
    overflows: bool = True

    def but(self, **changes: Any) -> "Accuracy":
        return replace(self, **changes)


MOVED = Accuracy(exact=True, overflows=False)
EXACT = MOVED.but(reach=Reach.ELEMENTWISE)
DIVIDED = Accuracy(lambda fp, y, call, run: fp.divided(y), Reach.ELEMENTWISE)
ROUNDED = DIVIDED.but(disturb=lambda fp, y, call, run: fp.rounded(y), exact_on_whole_numbers=True)
# For kernels that name their own inexact steps through `fp`.
SUMMED = Accuracy(exact_on_whole_numbers=True)
COMPOSITE = Accuracy(finite_only=True)
# Evaluated through ONNX's function body for it, whose nodes have classes of their own.
INLINED = Accuracy(structural=())
# Evaluated on onnx.reference's kernel, of whose steps nothing is known.
BORROWED = Accuracy(reach=Reach.EVERYWHERE, single=True, finite_only=True)
RANDOM = Accuracy(reach=Reach.EVERYWHERE, undefined=lambda call: True)


def _any_change(low: Call, high: Call) -> Masks:
    pairs = zip(low.operands, high.operands, strict=True)
    return any(a is not None and not np.array_equal(a, b) for a, b in pairs)


DISCRETE = MOVED.but(reach=Reach.EVERYWHERE, steps=_any_change)


def approximated(floor: Callable[[Array, Array], Any] = lambda x, y: 0) -> Accuracy:
    """The class of a transcendental function. `floor(x, y)` scales its absolute error."""

    def disturb(fp: Arithmetic, y: Array, call: Call, run: Run) -> Array:
        return fp.approximated(y, lambda: floor(call.operands[0], y))

    return Accuracy(disturb, Reach.ELEMENTWISE)


def accumulating(terms: Callable[[Call], int]) -> Accuracy:
    """The class of sums of products of the operands, `terms(call)` of them for each element."""

    def disturb(fp: Arithmetic, y: Array, call: Call, run: Run) -> Array:
        @cache
        def magnitude() -> Array:
            return run(call.on([np.abs(x) if _is_wide_float(x) else x for x in call.operands]))[0]

        return fp.summed(y, magnitude, terms(call))

    return SUMMED.but(disturb=disturb)


def normwise(fp: Arithmetic, y: Array, call: Call) -> Array:
    """The loosest bound: a sum's error, on the scale of the largest value in sight."""
    floats = [x for x in (*call.operands, y) if _is_wide_float(x)]

    def error() -> float:
        largest = max(np.abs(x).max(initial=0, where=np.isfinite(x)) for x in floats)
        return float(largest * 8 * (4 + max(size for x in floats for size in (*x.shape, 1))))

    return fp.disturb(y, error)


def _is_wide_float(operand: Any) -> bool:
    return operand is not None and operand.dtype == FLOAT64


def jumps(level: Callable[..., Array]) -> Callable[[Call, Call], Masks]:
    """Steps of an element-wise operator: wherever `level`, monotonic in each operand, changes."""

    def steps(low: Call, high: Call) -> Array:
        corners = [low.operands, high.operands]
        if len(low.operands) == 2:
            corners += [(low.operands[0], high.operands[1]), (high.operands[0], low.operands[1])]
        first, *others = (level(*corner) for corner in corners)
        return np.logical_or.reduce([other != first for other in others])

    return steps
