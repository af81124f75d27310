"""Attention and its positional embedding."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.rules import helper, kernel


@helper
def split_heads(x: Tensor, heads: int) -> Tensor:
    return x.unflatten(2, (heads, x.shape[2] // heads)).transpose(1, 2) if x.ndim == 3 else x


@kernel("Attention", widened=True, ignores=["softmax_precision"])
def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    lengths: Tensor | None = None,
    *,
    is_causal: int = 0,
    kv_num_heads: int = 1,
    left_window_size: int = -1,
    q_num_heads: int = 1,
    qk_matmul_output_mode: int = 0,
    right_window_size: int = -1,
    scale: float | None = None,
    softcap: float = 0.0,
    outputs: int,
) -> tuple[Tensor, ...]:
    packed = q.ndim == 3
    q = split_heads(q, q_num_heads)
    k, v = split_heads(k, kv_num_heads), split_heads(v, kv_num_heads)
    queries = torch.arange(q.shape[2])[:, None]
    if past_key is not None and past_value is not None:
        k, v = torch.cat([past_key, k], 2), torch.cat([past_value, v], 2)
        queries = queries + past_key.shape[2]
    keys = torch.arange(k.shape[2])
    allowed = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool)
    if lengths is not None:
        queries = queries + lengths.reshape(-1, 1, 1, 1) - q.shape[2]
        allowed = allowed & (keys < lengths.reshape(-1, 1, 1, 1))
    if is_causal or right_window_size >= 0:
        allowed = allowed & (keys <= queries + (0 if is_causal else right_window_size))
    if left_window_size >= 0:
        allowed = allowed & (keys >= queries - left_window_size)
    bias = attention_bias(allowed, mask, q.dtype)
    group = q.shape[1] // k.shape[1]
    all_k, all_v = k.repeat_interleave(group, 1), v.repeat_interleave(group, 1)
    if outputs < 4 and softcap <= 0 and q.dtype == v.dtype:
        y = F.scaled_dot_product_attention(q, all_k, all_v, bias, scale=scale)
        return y.transpose(1, 2).flatten(2) if packed else y, k, v
    scores = q @ all_k.transpose(2, 3) * (q.shape[3] ** -0.5 if scale is None else scale)
    capped = softcap * torch.tanh(scores / softcap) if softcap > 0 else scores
    sees_nothing = torch.isneginf(bias).all(-1, keepdim=True)
    weights = torch.where(sees_nothing, 0, torch.softmax(capped + bias, -1))
    common = torch.promote_types(q.dtype, v.dtype)
    y = (weights.to(common) @ all_v.to(common)).to(q.dtype)
    exposed = (scores, capped, capped + bias, weights)[qk_matmul_output_mode]
    return y.transpose(1, 2).flatten(2) if packed else y, k, v, exposed


@helper
def attention_bias(allowed: Tensor, mask: Tensor | None, dtype: torch.dtype) -> Tensor:
    bias = torch.where(allowed, 0.0, -math.inf).to(dtype)
    if mask is None:
        return bias
    if mask.dtype == torch.bool:
        mask = torch.where(mask, 0.0, -math.inf)
    return bias + F.pad(mask.to(dtype), [0, bias.shape[-1] - mask.shape[-1]], value=-math.inf)


@kernel("LinearAttention", widened=True, ignores=["chunk_size"])
def linear_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    state: Tensor | None = None,
    decay: Tensor | None = None,
    beta: Tensor | None = None,
    *,
    kv_num_heads: int,
    q_num_heads: int,
    scale: float = 0.0,
    update_rule: str = "gated_delta",
) -> tuple[Tensor, ...]:
    q = split_heads(q, q_num_heads)
    k, v = split_heads(k, kv_num_heads), split_heads(v, kv_num_heads)
    if state is None:
        state = q.new_zeros(k.shape[0], kv_num_heads, k.shape[3], v.shape[3])
    steps = []
    for t in range(q.shape[2]):
        key, value = k[:, :, t, :, None], v[:, :, t, None, :]
        if decay is not None and "gated" in update_rule:
            state = state * split_heads(decay, kv_num_heads)[:, :, t, :, None].exp()
        if beta is not None and "delta" in update_rule:
            value = beta[:, t, :, None, None] * (value - key.transpose(2, 3) @ state)
        state = state + key * value
        steps.append(q[:, :, t, None] @ state.repeat_interleave(q_num_heads // kv_num_heads, 1))
    y = torch.cat(steps, 2) * (scale or q.shape[3] ** -0.5)
    return y.transpose(1, 2).flatten(2), state


@kernel("RotaryEmbedding", widened=True)
def rotary_embedding(
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor | None = None,
    *,
    interleaved: int = 0,
    num_heads: int = 1,
    rotary_embedding_dim: int = 0,
) -> Tensor:
    heads = split_heads(x, num_heads)
    if positions is not None:
        cos, sin = cos[positions], sin[positions]
    cos, sin = cos[:, None], sin[:, None]
    width = rotary_embedding_dim or heads.shape[3]
    turned, kept = heads[..., :width], heads[..., width:]
    a, b = (turned[..., ::2], turned[..., 1::2]) if interleaved else turned.chunk(2, 3)
    pairs = torch.stack([cos * a - sin * b, sin * a + cos * b], 4 if interleaved else 3)
    y = torch.cat([pairs.flatten(3), kept], 3)
    return y.transpose(1, 2).flatten(2) if x.ndim == 3 else y
