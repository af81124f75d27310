"""`torch.cond` and `torch.while_loop`, and Python's own branches and loops."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import SOME_RANK, Operands
from ..registry import generator
from ..validity import shares_memory


def _expression(b: Operands, x: ScopedTensor) -> str:
    """Of `a`, a tensor like `x`. These operators demand the same layout, and no alias."""
    other = b.partner(x)
    if other.tensor._base is not None or shares_memory(other.tensor, x.tensor):
        raise RejectStatement("they take no aliases")
    ways = ["a + 1", "a * 2", "-a", "a.clone()", "a.abs()", "a - a.amax()", "a.flip(0)"]
    ways += [f"a + {other}", f"a * {other}", f"a.maximum({other})"] * 2
    return b.one_of(*ways, *([] if b.profile.whole else ["a.sin()", "a.softmax(-1)"]))


def _carried(b: Operands) -> ScopedTensor:
    x = b.tensor(SOME_RANK)
    if not x.tensor.is_contiguous() or x.tensor._base is not None:
        raise RejectStatement("they take no aliases")
    return x


@generator("control", 3)
def cond(b: Operands) -> None:
    x = _carried(b)
    test = b.one_of(f"{x}.sum() > 0", f"{x}.size(0) > 4", None) or b.mask([])
    branches = ", ".join(f"lambda a: {_expression(b, x)}" for _ in range(2))
    b.let(f"torch.cond({test}, {branches}, ({x},))")


@generator("control", 3)
def while_loop(b: Operands) -> None:
    x = _carried(b)
    start = b.let("torch.tensor(0)") if b.chance(0.5) else b.index([], 3)
    test, step = f"i < {b.between(0, 4)}", f"(i + 1, {_expression(b, x)})"
    b.let_all(f"torch.while_loop(lambda i, a: {test}, lambda i, a: {step}, ({start}, {x}))")


@generator("control")
def branch(b: Operands) -> None:
    """Dynamo breaks the graph at a test of data, and guards on a test of a size."""
    x = b.target(SOME_RANK)
    test = b.one_of(f"{x}.sum() > 0", f"{x}.size(-1) % 2")
    b.do(f"if {test}:\n    {x}.add_({b.partner(x)})")


@generator("control")
def loop(b: Operands) -> None:
    x = b.target(SOME_RANK)
    step = b.one_of(f"{x}[i] += {x}[i - 1]", f"{x}[i] = {x}[i - 1] * 2", f"{x}[:i] += 1")
    b.do(f"for i in range(1, {min(x.shape[0], 4)}):\n    {step}")


# Eager's own versions start dynamo, which takes longer than making a whole program.


def eager_cond(test: Any, then: Callable[..., Any], otherwise: Callable[..., Any], xs: Any) -> Any:
    first, second = _applied(then, xs), _applied(otherwise, xs)
    _require_alike([first], [second])
    return first if test else second


def eager_while_loop(test: Callable[..., Any], step: Callable[..., Any], xs: Any) -> Any:
    _require_alike(xs, _applied(step, xs))
    while test(*xs):
        xs = step(*xs)
    return tuple(x.clone() for x in xs)


def _applied(body: Callable[..., Any], xs: Any) -> Any:
    """A mutation may have changed the number of operands."""
    try:
        inspect.signature(body).bind(*xs)
    except TypeError as error:
        raise RejectStatement(str(error)) from None
    return body(*xs)


def _require_alike(xs: Sequence[Any], ys: Sequence[Any]) -> None:
    for x, y in zip(xs, ys, strict=True):
        if (x.shape, x.dtype, x.stride()) != (y.shape, y.dtype, y.stride()):
            raise RejectStatement("the two ways must give tensors that are alike")
