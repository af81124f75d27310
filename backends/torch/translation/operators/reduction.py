"""Reductions and running totals."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import helper, kernel, rule
from tensorsmith.backends.torch.translation.values import Untranslatable, literal

# x is the operand, and `over` the axes with keepdim.
REDUCTIONS = {
    "ReduceL1": "torch.sum({x}.abs(), {over})",
    "ReduceL2": "torch.sqrt(torch.sum({x} * {x}, {over}))",
    "ReduceLogSum": "torch.log(torch.sum({x}, {over}))",
    "ReduceLogSumExp": "torch.logsumexp({x}, {over})",
    "ReduceMax": "torch.amax({x}, {over})",
    "ReduceMean": "torch.mean({x}, {over})",
    "ReduceMin": "torch.amin({x}, {over})",
    "ReduceProd": "product({x}, {over})",
    "ReduceSum": "torch.sum({x}, {over})",
    "ReduceSumSquare": "torch.sum({x} * {x}, {over})",
}
OF_INTEGERS = {
    "ReduceL2": "torch.sqrt(torch.sum({x}.double() ** 2, {over}))",
    "ReduceLogSum": "torch.log(torch.sum({x}.double(), {over}))",
    "ReduceLogSumExp": "torch.logsumexp({x}.double(), {over})",
    "ReduceMean": "integer_mean({x}, {over})",
}
PERHAPS_EMPTY = {
    "ReduceMax": "extreme({x}, {over}, largest=True)",
    "ReduceMin": "extreme({x}, {over}, largest=False)",
}
ROUND_ONCE = ("ReduceL1", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum")


@rule(*ROUND_ONCE)
@rule(*(set(REDUCTIONS) - set(ROUND_ONCE)), widened=True)
def reduce(node: OnnxNode) -> str:
    x, axes = node[0], _axes(node)
    template = REDUCTIONS[node.op_type]
    if not x.is_float:
        template = OF_INTEGERS.get(node.op_type, template)
    if x.shape is None or not all(x.shape):
        template = PERHAPS_EMPTY.get(node.op_type, template)
    keepdim = f"keepdim={bool(node.attributes['keepdims'])}"
    if axes is not None:
        code = template.format(x=x, over=f"{axes}, {keepdim}")
    elif node.attributes.get("noop_with_empty_axes") or x.shape == ():
        code = template.format(x=f"{x}[None]", over="[0], keepdim=False")
    else:
        axes = f"list(range({x}.ndim))" if x.shape is None else str(list(range(len(x.shape))))
        code = template.format(x=x, over=f"{axes}, {keepdim}")
    return code if x.is_float else f"{code}.to(torch.{x.dtype})"


def _axes(node: OnnxNode) -> str | None:
    """The axes as source, or None if there are none."""
    given = node.optional(1)
    if given is None:
        return literal(node.attributes["axes"]) if node.attributes.get("axes") else None
    if given.shape is not None and None not in given.shape:
        return given.as_list() if all(given.shape) else None
    if node.attributes["noop_with_empty_axes"]:
        raise Untranslatable("a reduction that may be over no axes is not supported")
    return f"{given.as_list()} or list(range({node[0]}.ndim))"


@helper
def product(x: Tensor, axes: list[int], keepdim: bool) -> Tensor:
    for axis in sorted({axis % x.ndim for axis in axes}, reverse=True):
        x = torch.prod(x, axis, keepdim=keepdim)
    return x


@helper
def integer_mean(x: Tensor, axes: list[int], keepdim: bool) -> Tensor:
    count = math.prod([x.shape[axis] for axis in axes])
    return torch.div(torch.sum(x, axes, keepdim=keepdim), count, rounding_mode="trunc")


@helper
def extreme(x: Tensor, axes: list[int], keepdim: bool, largest: bool) -> Tensor:
    if x.numel() == 0:
        shape = torch.sum(x, axes, keepdim=keepdim).shape
        return x.new_full(shape, limit_of(x.dtype, highest=not largest))
    return torch.amax(x, axes, keepdim) if largest else torch.amin(x, axes, keepdim)


@helper
def limit_of(dtype: torch.dtype, highest: bool) -> float:
    if dtype == torch.bool:
        return highest
    if dtype.is_floating_point:
        return math.inf if highest else -math.inf
    return torch.iinfo(dtype).max if highest else torch.iinfo(dtype).min


@rule("ArgMax", "ArgMin")
def position_of_extreme(node: OnnxNode) -> str:
    x, axis, function = node[0], node.attributes["axis"], node.op_type.lower()
    over = f"{axis}, keepdim={bool(node.attributes['keepdims'])}"
    if node.attributes["select_last_index"]:
        return f"{x}.shape[{axis}] - 1 - torch.{function}({x}.flip({axis}), {over})"
    if x.flattens is not None and not node.attributes["keepdims"]:
        return f"torch.{function}({x.flattens})"
    return f"torch.{function}({x}, {over})"


@kernel("CumSum")
def cumulative_sum(x: Tensor, axis: int, *, exclusive: int = 0, reverse: int = 0) -> Tensor:
    x = x.flip(axis) if reverse else x
    y = torch.cumsum(delayed(x, axis, 0) if exclusive else x, axis, dtype=x.dtype)
    return y.flip(axis) if reverse else y


@kernel("CumProd", widened=True)
def cumulative_product(x: Tensor, axis: int, *, exclusive: int = 0, reverse: int = 0) -> Tensor:
    x = x.flip(axis) if reverse else x
    y = torch.cumprod(delayed(x, axis, 1) if exclusive else x, axis, dtype=x.dtype)
    return y.flip(axis) if reverse else y


@helper
def delayed(x: Tensor, axis: int, first: int) -> Tensor:
    size = x.shape[axis]
    if size == 0:
        return x
    return torch.cat(
        [torch.full_like(x.narrow(axis, 0, 1), first), x.narrow(axis, 0, size - 1)], axis
    )
