"""Quantisation, and arithmetic on quantised tensors."""

from __future__ import annotations

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.operators.convolution import conv
from tensorsmith.backends.torch.translation.operators.elementwise import saturated
from tensorsmith.backends.torch.translation.rules import helper, kernel, rule
from tensorsmith.backends.torch.translation.values import literal

CONV_ATTRIBUTES = ("auto_pad", "dilations", "group", "pads", "strides")


@helper
def spread(parameter: Tensor, x: Tensor, axis: int, block_size: int = 0) -> Tensor:
    """A scale or zero point, ready to broadcast against `x`."""
    if parameter.numel() == 1:
        return parameter.reshape(())
    if block_size:
        return parameter.repeat_interleave(block_size, axis).narrow(axis, 0, x.shape[axis])
    if parameter.ndim > 1:
        return parameter
    return parameter.reshape([parameter.shape[0]] + [1] * (x.ndim - 1 - axis % x.ndim))


@helper
def centred(x: Tensor, zero: Tensor | None, axis: int, block_size: int = 0) -> Tensor:
    """In float64, where integers of these sizes and their sums of products are exact."""
    return x.double() if zero is None else x.double() - spread(zero.double(), x, axis, block_size)


@kernel("QuantizeLinear", ignores=["output_dtype"])
def quantize(
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    precision: torch.dtype | None = None,
    saturate: int = 1,
    result_dtype: torch.dtype,
) -> Tensor:
    needs_double = precision == torch.float64 or not x.is_floating_point()
    wide = torch.float64 if needs_double else torch.float32
    y = x.to(wide) / spread(scale.to(wide), x, axis, block_size)
    if not result_dtype.is_floating_point:
        y = torch.round(y)
    elif not saturate:
        raise NotImplementedError("float8 without saturation is not supported")
    if zero is not None:
        y = y + spread(zero.float(), x, axis, block_size)
    return saturated(y, result_dtype)


@kernel("DequantizeLinear", ignores=["output_dtype"])
def dequantize(
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    result_dtype: torch.dtype,
) -> Tensor:
    steps = centred(x, zero, axis, block_size).float()
    return (steps * spread(scale.float(), x, axis, block_size)).to(result_dtype)


@kernel("DynamicQuantizeLinear")
def dynamic_quantize(x: Tensor) -> tuple[Tensor, ...]:
    low, high = x.min().clamp(max=0), x.max().clamp(min=0)
    scale = torch.where(high == low, 1, (high - low) / 255)
    zero = saturated(torch.round(-low / scale), torch.uint8)
    return saturated(torch.round(x / scale) + zero, torch.uint8), scale, zero


@kernel("MatMulInteger")
def integer_matmul(
    a: Tensor, b: Tensor, a_zero: Tensor | None = None, b_zero: Tensor | None = None
) -> Tensor:
    return centred(a, a_zero, -2).int() @ centred(b, b_zero, -1).int()


@helper
def requantized(y: Tensor, scale: Tensor, zero: Tensor) -> Tensor:
    if zero.is_floating_point():
        raise NotImplementedError("a float8 result is not supported")
    steps = torch.round(y / spread(scale.double(), y, -2))
    return saturated(steps + spread(zero.double(), y, -2), zero.dtype)


@rule("QLinearMatMul")
def quantized_matmul(node: OnnxNode) -> str:
    a = f"centred({node[0]}, {node[2]}, -2) * spread({node[1]}.double(), {node[0]}, -2)"
    b = f"centred({node[3]}, {node[5]}, -1) * spread({node[4]}.double(), {node[3]}, -1)"
    return f"requantized(({a}) @ ({b}), {node[6]}, {node[7]})"


def _centred_conv(node: OnnxNode, x: int, x_zero: int, w: int, w_zero: int, bias: str) -> str:
    image = f"centred({node[x]}, {node.optional(x_zero)}, 1)"
    weights = f"centred({node[w]}, {node.optional(w_zero)}, 0)"
    given = [f"{k}={literal(v)}" for k, v in node.attributes.items() if k in CONV_ATTRIBUTES]
    return f"{conv.__name__}({', '.join([image, weights, bias, *given])})"


@rule("ConvInteger")
def integer_conv(node: OnnxNode) -> str:
    return f"{_centred_conv(node, 0, 2, 1, 3, 'None')}.int()"


@rule("QLinearConv")
def quantized_conv(node: OnnxNode) -> str:
    bias = f"{node[8]}.double()" if node.optional(8) else "None"
    sums = _centred_conv(node, 0, 2, 3, 5, bias)
    return f"rescaled({sums}, {node[1]}, {node[4]}, {node[6]}, {node[7]})"


@helper
def rescaled(y: Tensor, x_scale: Tensor, w_scale: Tensor, scale: Tensor, zero: Tensor) -> Tensor:
    return requantized(y * x_scale.double() * spread(w_scale.double(), y, 1), scale, zero)
