"""Softmax and the normalisations."""

from __future__ import annotations

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.rules import kernel, templates

templates(Softmax="torch.softmax({0}, {axis})")
templates(LogSoftmax="torch.log_softmax({0}, {axis})", widened=True)


@kernel("BatchNormalization", widened=True)
def batch_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> tuple[Tensor, ...]:
    rows = x if x.ndim > 1 else x[:, None]
    statistics, running = (mean, variance), []
    if training_mode:
        axes = [0, *range(2, rows.ndim)]
        statistics = rows.mean(axes), rows.var(axes, correction=0)
        for old, new in zip((mean, variance), statistics, strict=True):
            running.append((old * momentum + new * (1 - momentum)).to(old.dtype))
    mean, variance, scale, bias = (tensor.to(x.dtype) for tensor in (*statistics, scale, bias))
    return F.batch_norm(rows, mean, variance, scale, bias, eps=epsilon).reshape(x.shape), *running


@kernel("InstanceNormalization", widened=True)
def instance_norm(x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float = 1e-5) -> Tensor:
    return torch.group_norm(x, x.shape[1], scale, bias, epsilon)


@kernel("GroupNormalization", widened=True, ignores=["stash_type"])
def group_norm(
    x: Tensor, scale: Tensor, bias: Tensor, *, num_groups: int, epsilon: float = 1e-5
) -> Tensor:
    if scale.shape[0] != x.shape[1]:  # opset 18 has one for each group
        scale, bias = (t.repeat_interleave(x.shape[1] // num_groups) for t in (scale, bias))
    return torch.group_norm(x, num_groups, scale, bias, epsilon)


@kernel("LayerNormalization", widened=True)
def layer_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: torch.dtype,
) -> tuple[Tensor, ...]:
    shape = x.shape[axis:]
    if scale.shape == shape and (bias is None or bias.shape == shape):
        y, mean, inverse_deviation = torch.native_layer_norm(x, shape, scale, bias, epsilon)
    else:
        y, mean, inverse_deviation = torch.native_layer_norm(x, shape, None, None, epsilon)
        y = y * scale if bias is None else y * scale + bias
    return y, mean.to(stash_type), inverse_deviation.to(stash_type)


@kernel("RMSNormalization", widened=True, ignores=["stash_type"])
def rms_norm(
    x: Tensor, scale: Tensor, *, axis: int = -1, epsilon: float = 1e-5, result_dtype: torch.dtype
) -> Tensor:
    return (F.rms_norm(x, x.shape[axis:], eps=epsilon) * scale).to(result_dtype)


@kernel("LpNormalization", widened=True)
def lp_norm(x: Tensor, *, axis: int = -1, p: int = 2) -> Tensor:
    norm = torch.linalg.vector_norm(x, p, axis, keepdim=True)
    return torch.where(norm == 0, 0, x / norm)


@kernel("MeanVarianceNormalization", widened=True)
def mean_variance_norm(x: Tensor, *, axes: list[int]) -> Tensor:
    deviation = x.var(axes, correction=0, keepdim=True).sqrt()
    return (x - x.mean(axes, keepdim=True)) / (deviation + 1e-9)


@kernel("LRN", widened=True)
def local_response_norm(
    x: Tensor, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1.0
) -> Tensor:
    # An even window leans the other way from that of F.local_response_norm.
    squares = F.pad(x * x, [0, 0] * (x.ndim - 2) + [(size - 1) // 2, size // 2])
    return x / (bias + alpha / size * squares.unfold(1, size, 1).sum(-1)) ** beta
