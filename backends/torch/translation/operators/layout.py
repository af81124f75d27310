"""Operators that move elements without computing any."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import call, helper, kernel, rule
from tensorsmith.backends.torch.translation.values import Untranslatable, literal


@rule("Reshape")
def reshape(node: OnnxNode) -> str:
    sizes = node[1].array
    if node[1].shape == (1,):
        node.result.flattens = node[0]
    if node.attributes.get("allowzero") or (sizes is not None and sizes.all()):
        return f"{node[0]}.reshape({node[1].as_list()})"
    return f"reshape_keeping_zeros({node[0]}, {node[1].as_list()})"


@helper
def reshape_keeping_zeros(x: Tensor, shape: list[int]) -> Tensor:
    return x.reshape([x.shape[axis] if size == 0 else size for axis, size in enumerate(shape)])


@kernel("Flatten")
def flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


@rule("Squeeze")
def squeeze(node: OnnxNode) -> str:
    axes = node.optional(1)
    if axes is not None and axes.shape == (0,):
        raise Untranslatable("Squeeze with an empty list of axes is not supported")
    return f"{node[0]}.squeeze({axes.as_list() if axes else ''})"


@kernel("Unsqueeze")
def unsqueeze(x: Tensor, axes: list[int]) -> Tensor:
    rank = x.ndim + len(axes)
    for axis in sorted([axis % rank for axis in axes]):
        x = x.unsqueeze(axis)
    return x


@rule("Transpose")
def transpose(node: OnnxNode) -> str:
    x = node[0]
    if "perm" in node.attributes:
        return f"{x}.permute({literal(node.attributes['perm'])})"
    return f"{x}.permute(list(range({x}.ndim))[::-1])"


@rule("Concat")
def concat(node: OnnxNode) -> str:
    return f"torch.cat([{', '.join(map(str, node.operands))}], {node.attributes['axis']})"


@kernel("Split", ignores=["num_outputs"])
def split(
    x: Tensor, sizes: list[int] | None = None, *, axis: int = 0, outputs: int
) -> list[Tensor]:
    if sizes is None:
        total = x.shape[axis]
        chunk = (total + outputs - 1) // outputs
        sizes = [max(0, min(chunk, total - index * chunk)) for index in range(outputs)]
    return list(torch.split(x, sizes, axis))


@kernel("Slice")
def take_slice(
    x: Tensor,
    starts: list[int],
    ends: list[int],
    axes: list[int] | None = None,
    steps: list[int] | None = None,
) -> Tensor:
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis = axes[index] % x.ndim if axes else index
        step, size = steps[index] if steps else 1, x.shape[axis]
        start, end = start + size if start < 0 else start, end + size if end < 0 else end
        if step < 0:
            x, start, end = x.flip(axis), size - 1 - max(start, 0), size - 1 - end
        start, end = min(max(start, 0), size), min(max(end, 0), size)
        x = x[(slice(None),) * axis + (slice(start, end, min(abs(step), size + 1)),)]
    return x


@rule("Expand")
def expand_or_fill(node: OnnxNode) -> str:
    x, rank = node[0], node[1].shape
    is_size = x.array is None and x.items and x.known_dtype == "int64"
    if is_size and (x.shape == () or (x.shape == (1,) and rank and rank[0])):
        return f"torch.full({node[1].as_list()}, {x.as_scalar()}, dtype=torch.int64)"
    return call(expand, node)


@helper
def expand(x: Tensor, shape: list[int]) -> Tensor:
    return x.expand(torch.broadcast_shapes(x.shape, shape))


@rule("Tile")
def tile(node: OnnxNode) -> str:
    return f"{node[0]}.repeat({node[1].as_list()})"


@kernel("Pad")
def pad(
    x: Tensor,
    pads: list[int],
    value: Tensor | None = None,
    axes: list[int] | None = None,
    *,
    mode: str = "constant",
) -> Tensor:
    count = len(pads) // 2
    for index in range(count):
        axis = axes[index] % x.ndim if axes else index
        before, after = pads[index], pads[count + index]
        if before == 0 and after == 0:
            continue
        if mode == "constant":
            size = x.shape[axis] + before + after
            widths = [0, 0] * (x.ndim - 1 - axis) + [max(before, 0), max(after, 0)]
            y = F.pad(x, widths)
            if value is not None:  # F.pad would take it only as a Python number
                inside = F.pad(torch.ones_like(x, dtype=torch.bool), widths)
                y = torch.where(inside, y, value.reshape(()))
            x = y.narrow(axis, -min(before, 0), size)
        else:
            size = x.shape[axis] + min(before, 0) + min(after, 0)
            positions = torch.arange(-max(before, 0), size + max(after, 0))
            x = x.index_select(axis, folded(positions, size, mode) - min(before, 0))
    return x


@helper
def folded(positions: Tensor, size: int, mode: str) -> Tensor:
    if mode == "wrap":
        return positions % size
    if mode == "edge" or size == 1:
        return positions.clamp(0, size - 1)
    return size - 1 - (positions % (2 * size - 2) - (size - 1)).abs()


@kernel("CenterCropPad")
def center_crop_pad(x: Tensor, shape: list[int], *, axes: list[int] | None = None) -> Tensor:
    for index, size in enumerate(shape):
        axis = axes[index] % x.ndim if axes else index
        growth = size - x.shape[axis]
        before = growth // 2 if growth > 0 else -(-growth // 2)
        x = F.pad(x, [0, 0] * (x.ndim - 1 - axis) + [before, growth - before])
    return x


@kernel("DepthToSpace")
def depth_to_space(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    if mode == "DCR":
        x = x.unflatten(1, (blocksize**2, x.shape[1] // blocksize**2)).transpose(1, 2).flatten(1, 2)
    return F.pixel_shuffle(x, blocksize)


@kernel("SpaceToDepth")
def space_to_depth(x: Tensor, *, blocksize: int, mode: str = "DCR") -> Tensor:
    batch, channels, height, width = x.shape
    rows, columns = height // blocksize, width // blocksize
    blocks = x.reshape(batch, channels, rows, blocksize, columns, blocksize)
    order = (0, 3, 5, 1, 2, 4) if mode == "DCR" else (0, 1, 3, 5, 2, 4)
    return blocks.permute(order).reshape(batch, channels * blocksize**2, rows, columns)


@rule("Trilu")
def triangle(node: OnnxNode) -> str:
    diagonal = node.optional(1)
    function = "torch.triu" if node.attributes["upper"] else "torch.tril"
    return f"{function}({node[0]}, {diagonal.as_scalar() if diagonal else 0})"


@kernel("ReverseSequence")
def reverse_sequence(
    x: Tensor, lengths: Tensor, *, batch_axis: int = 1, time_axis: int = 0
) -> Tensor:
    x = x.movedim((time_axis, batch_axis), (0, 1))
    steps = torch.arange(x.shape[0])[:, None]
    sources = torch.where(steps < lengths, lengths - 1 - steps, steps)
    return x[sources, torch.arange(x.shape[1])].movedim((0, 1), (time_axis, batch_axis))
