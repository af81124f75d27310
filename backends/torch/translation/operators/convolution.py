"""Convolutions, and the padding that they share with the pools."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.rules import helper, kernel


@helper
def spans_of(kernel_shape: list[int], dilations: list[int]) -> list[int]:
    return [(size - 1) * gap + 1 for size, gap in zip(kernel_shape, dilations, strict=True)]


@helper
def halves_of(totals: list[int], auto_pad: str) -> tuple[list[int], list[int]]:
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return (less, more) if auto_pad == "SAME_UPPER" else (more, less)


@helper
def padding_of(
    x: Tensor, spans: list[int], strides: list[int], pads: list[int] | None, auto_pad: str
) -> tuple[list[int], list[int]]:
    if auto_pad.startswith("SAME"):
        axes = zip(x.shape[2:], spans, strides, strict=True)
        return halves_of([max(0, span - 1 - (n - 1) % step) for n, span, step in axes], auto_pad)
    pads = pads or [0, 0] * len(spans)
    return pads[: len(spans)], pads[len(spans) :]


@helper
def padded(x: Tensor, before: list[int], after: list[int], value: float = 0) -> Tensor:
    pairs = zip(before[::-1], after[::-1], strict=True)
    return F.pad(x, [width for pair in pairs for width in pair], value=value)


@kernel("Conv", ignores=["kernel_shape"])
def conv(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: list[int] | None = None,
    group: int = 1,
    pads: list[int] | None = None,
    strides: list[int] | None = None,
) -> Tensor:
    rank = x.ndim - 2
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    before, after = padding_of(x, spans_of(w.shape[2:], dilations), strides, pads, auto_pad)
    if before != after:
        x, before = padded(x, before, after), [0] * rank
    return (F.conv1d, F.conv2d, F.conv3d)[rank - 1](x, w, bias, strides, before, dilations, group)


@kernel("ConvTranspose", widened=True, ignores=["kernel_shape"])
def conv_transpose(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: list[int] | None = None,
    group: int = 1,
    output_padding: list[int] | None = None,
    output_shape: list[int] | None = None,
    pads: list[int] | None = None,
    strides: list[int] | None = None,
) -> Tensor:
    rank, sizes = x.ndim - 2, x.shape[2:]
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    extra, spans = output_padding or [0] * rank, spans_of(w.shape[2:], dilations)
    if output_shape is None and auto_pad.startswith("SAME"):
        output_shape = [size * stride for size, stride in zip(sizes, strides, strict=True)]
    if output_shape is None:
        before, after = padding_of(x, spans, strides, pads, auto_pad)
    else:
        full = [strides[i] * (sizes[i] - 1) + extra[i] + spans[i] for i in range(rank)]
        before, after = halves_of([full[i] - output_shape[i] for i in range(rank)], auto_pad)
        if min(before) < 0:  # what cannot be reached is added at the end
            after = [after[i] + min(before[i], 0) for i in range(rank)]
            before = [max(width, 0) for width in before]
    function = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[rank - 1]
    if before == after and all(extra[i] < strides[i] for i in range(rank)):
        return function(x, w, bias, strides, before, extra, group, dilations)
    y = padded(function(x, w, None, strides, 0, 0, group, dilations), [0] * rank, extra)
    y = padded(y, [-width for width in before], [-width for width in after])
    return y if bias is None else y + bias.reshape([-1] + [1] * rank)


@kernel("CausalConvWithState", widened=True)
def causal_conv(
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    past: Tensor | None = None,
    *,
    activation: str = "none",
) -> tuple[Tensor, ...]:
    history = F.pad(x, [w.shape[2] - 1, 0]) if past is None else torch.cat([past, x], 2)
    y = F.conv1d(history, w, bias, groups=x.shape[1])
    return y if activation == "none" else F.silu(y), history[:, :, x.shape[2] :]


@kernel("Col2Im", widened=True)
def columns_to_image(
    x: Tensor,
    image: list[int],
    block: list[int],
    *,
    dilations: list[int] | None = None,
    pads: list[int] | None = None,
    strides: list[int] | None = None,
) -> Tensor:
    rank = len(image)
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    pads, spans = pads or [0, 0] * rank, spans_of(block, dilations)
    sizes = [image[i] + pads[i] + pads[rank + i] for i in range(rank)]
    targets = torch.arange(math.prod(sizes)).reshape(sizes)
    for i in range(rank):
        targets = targets.unfold(i, spans[i], strides[i])[..., :: dilations[i]]
    targets = targets.reshape(x.shape[2], math.prod(block)).T.flatten()
    columns = x.reshape(x.shape[0], x.shape[1] // math.prod(block), targets.shape[0])
    y = x.new_zeros(*columns.shape[:2], math.prod(sizes)).index_add(2, targets, columns)
    crops = [-width for width in pads]
    return padded(y.unflatten(2, sizes), crops[:rank], crops[rank:])
