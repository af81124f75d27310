"""Attention, and its rotary position embedding."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator, reads
from tensorsmith.graphgen.onnx.dtypes import BOOL, Array
from tensorsmith.graphgen.onnx.operators._rules import rows_of
from tensorsmith.graphgen.onnx.operators.ranking import softmax_along
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import MODERATE, Custom, Domain, between

_NEW = Custom(make=lambda rng, shape: rng.uniform(-3, 3, shape))


def by_head(x: Array, heads: int | None) -> Array:
    """Shaped (batch, heads, sequence, head size)."""
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], heads or 0, -1).swapaxes(1, 2)


def joined(x: Array) -> Array:
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def _bias(call: Call, queries: int, keys: int) -> Array:
    """What is added to the scores: the mask, and minus infinity where a key is out of sight."""
    node, mask, past, lengths = call.node, call.operand(3), call.operand(4), call.operand(6)
    key, offset = np.arange(keys), 0 if past is None else past.shape[2]
    seen = np.ones((queries, keys), bool)
    if lengths is not None:
        offset = lengths.reshape(-1, 1, 1, 1) - queries
        seen = seen & (key < lengths.reshape(-1, 1, 1, 1))
    ahead = key - (np.arange(queries)[:, None] + offset)
    if node.get("is_causal"):
        seen = seen & (ahead <= 0)
    if node.get("left_window_size", -1) >= 0:
        seen = seen & (-ahead <= node.get("left_window_size"))
    if node.get("right_window_size", -1) >= 0:
        seen = seen & (ahead <= node.get("right_window_size"))
    bias = np.where(seen, 0, -np.inf)
    if mask is None:
        return bias
    if call.dtypes[3] == BOOL:
        mask = np.where(mask, 0, -np.inf) + 0 * mask
    missing = np.full((*mask.shape[:-1], keys - mask.shape[-1]), -np.inf)
    return bias + np.concatenate([mask, missing], -1)


@reads("is_causal", "kv_num_heads", "left_window_size", "q_num_heads", "qk_matmul_output_mode")
@reads("right_window_size", "scale", "softcap", "softmax_precision")
def attention(query: Array, k: Array, v: Array, *others: Any, call: Call, fp: Arithmetic) -> Any:
    node = call.node
    q = by_head(query, node.get("q_num_heads"))
    k, v = (by_head(x, node.get("kv_num_heads")) for x in (k, v))
    if call.operand(4) is not None:
        k, v = np.concatenate([call.operand(4), k], 2), np.concatenate([call.operand(5), v], 2)
    keys, values = (x.repeat(q.shape[1] // k.shape[1], 1) for x in (k, v))
    root = np.sqrt(node.get("scale", q.shape[3] ** -0.5))
    raw = scores = fp.matmul(fp.divided(q * root), fp.divided(keys * root).swapaxes(2, 3))
    if (cap := node.get("softcap")) > 0:
        scores = cap * fp.approximated(np.tanh(scores / cap), lambda: 1)
    bias = _bias(call, q.shape[2], k.shape[2])
    biased = fp.add(scores, bias)
    blind = np.isneginf(bias).all(-1, keepdims=True)
    weights = np.where(blind, 0, softmax_along(biased, -1, fp))
    y = fp.matmul(weights, values)
    shown = (raw, scores, biased, weights)[node.get("qk_matmul_output_mode")]
    return joined(y) if query.ndim == 3 else y, k, v, shown


@operator(
    "Attention", attention, COMPOSITE.but(single=True, structural=(6,), finite_only=False), weight=4
)
def _attention(site: Site) -> tuple[Shape | None, ...]:
    q = site.operand(rank=(3, 4), domain=MODERATE)
    if q.rank == 4:
        batch, heads, queries, size = q.shape
    else:
        batch, queries, width = q.shape
        heads = site.attribute("q_num_heads", site.divisor_of(width))
        size = width // heads
    shared = heads if site.chance(0.6) else site.divisor_of(heads)
    if q.rank == 3:
        site.attribute("kv_num_heads", shared)

    def laid_out(count: Dim, length: Dim, head_size: Dim) -> Shape:
        return (
            [batch, count, length, head_size] if q.rank == 4 else [batch, length, count * head_size]
        )

    keys = queries if site.chance(0.5) else site.size()
    value_size = size if site.chance(0.6) else site.size()
    # Unless it knows every size, ONNX's shape inference gets all but the plainest form wrong.
    known = q.value is None or site.context.draft.inference_knows(q.value, site.opset)
    cached, shows_scores = known and site.chance(0.25), known and site.chance(0.15)
    domain = MODERATE
    if cached or shows_scores or q.rank == 3:
        site.require(known)
        domain = _NEW
        for dim in q.shape:
            site.settle(dim)
    site.operand(shape=laid_out(shared, keys, size), domain=domain)
    site.operand(shape=laid_out(shared, keys, value_size), dtype=q.dtype, domain=domain)
    results: list[Shape | None] = [laid_out(heads, queries, value_size), None, None]
    if cached:
        past = site.size(1, 4)
        site.operand("past_key", shape=[batch, shared, past, size], domain=_NEW)
        site.operand("past_value", shape=[batch, shared, past, value_size], domain=_NEW)
        keys = keys + past
        results[1:] = [batch, shared, keys, size], [batch, shared, keys, value_size]
    elif site.maybe("nonpad_kv_seqlen", 0.15):
        site.operand("nonpad_kv_seqlen", shape=[batch], domain=between(1, site.at_most(keys)))
    if site.chance(0.5):
        leading = [dim if site.chance(0.6) else 1 for dim in (batch, heads)]
        del leading[: site.choice((0, 1, 2))]
        dtype = BOOL if site.chance(0.4) else q.dtype
        site.operand("attn_mask", shape=[*leading, queries, keys], dtype=dtype, domain=MODERATE)
    site.option("scale", 0.25, 1.0, 0.1)
    for name, values in _RARE.items():
        if site.maybe(name, 0.2) and not (
            name.startswith("right") and "is_causal" in site.attributes
        ):
            site.attribute(name, site.choice(values))
    if shows_scores:
        site.option("qk_matmul_output_mode", 0, 1, 2, 3)
        return (*results, [batch, heads, queries, keys])
    return tuple(results if results[1] else results[:1])


_RARE: dict[str, tuple[float, ...]] = {
    "is_causal": (1,),
    "softcap": (1.0, 5.0),
    "softmax_precision": (1,),
    "left_window_size": (0, 1, 3),
    "right_window_size": (0, 2),
}


def rotated(x: Array, cos: Array, sin: Array, interleaved: int, fp: Arithmetic) -> Array:
    """As many of each head's first elements as there are angles for."""
    y, width = x.copy(), 2 * cos.shape[-1]
    halves = slice(0, width // 2), slice(width // 2, width)
    first, second = (slice(0, width, 2), slice(1, width, 2)) if interleaved else halves
    a, b = x[..., first], x[..., second]
    y[..., first], y[..., second] = fp.add(cos * a, -sin * b), fp.add(sin * a, cos * b)
    return y


@reads("interleaved", "num_heads", "rotary_embedding_dim")
def rotary_embedding(
    x: Array, cos: Array, sin: Array, positions: Any = None, *, call: Call, fp: Arithmetic
) -> Array:
    y = by_head(x, call.node.get("num_heads"))
    if 2 * cos.shape[-1] != (call.node.get("rotary_embedding_dim") or y.shape[-1]):
        raise ValueError(f"{cos.shape[-1]} angles do not fit the elements that are rotated")
    cos, sin = ((c if positions is None else rows_of(c, positions))[:, None] for c in (cos, sin))
    y = rotated(y, cos, sin, call.node.get("interleaved"), fp)
    return joined(y) if x.ndim == 3 else y


@operator("RotaryEmbedding", rotary_embedding, COMPOSITE, weight=4)
def _rotary_embedding(site: Site) -> Shape:
    x = site.operand(rank=(3, 4))
    batch, length, size = x.shape[0], x.shape[-2], x.shape[-1]
    if x.rank == 3:
        size = size // site.attribute("num_heads", site.divisor_of(size))
    half = site.multiple(size, 2)
    if site.chance(0.3):
        half = site.size(1, half)
        site.attribute("rotary_embedding_dim", 2 * half)
    site.flag("interleaved")
    table = [length + site.size(0, 3)] if site.chance(0.6) else [batch, length]
    for _ in ("cos", "sin"):
        site.operand(shape=[*table, half], domain=Domain(-1, 1))
    if len(table) == 1:
        site.operand(shape=[batch, length], domain=between(0, site.at_most(table[0]) - 1))
    return x.shape
