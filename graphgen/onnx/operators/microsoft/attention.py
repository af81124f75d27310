"""Attention in three forms, with their caches, and the rotary embedding."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators._rules import right_padding, rows_of
from tensorsmith.graphgen.onnx.operators.attention import by_head, joined, rotated
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.ranking import softmax_along
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import MODERATE, Custom, Domain, between, exactly

_ATTENDING = COMPOSITE.but(single=True)
_HEADS = {"num_heads": int, "scale": 0.0, "unidirectional": 0, "mask_filter_value": -10000.0}
_UNIT = Domain(-1, 1)


def _attended(
    q: Array, k: Array, v: Array, bias: Any, node: Node, fp: Arithmetic, sink: Any = None
) -> Array:
    """`sink` is a score for each head that takes its share of the softmax, and has no value."""
    keys, values = (x.repeat(q.shape[1] // k.shape[1], 1) for x in (k, v))
    scale = node.get("scale") or q.shape[3] ** -0.5
    scores = fp.divided(fp.matmul(q, keys.swapaxes(2, 3)) * scale)
    if cap := node.get("softcap"):
        scores = cap * fp.approximated(np.tanh(scores / cap), lambda: 1)
    scores = fp.add(scores, np.asarray(bias))
    if sink is not None:
        column = np.broadcast_to(np.reshape(sink, (-1, 1, 1)), (*scores.shape[:3], 1))
        scores = np.concatenate([scores, column], -1)
    return joined(fp.matmul(softmax_along(scores, -1, fp)[..., : k.shape[2]], values))


def _ahead(queries: int, keys: int) -> Array:
    """How far each key lies after each query. The queries are the last of the keys."""
    return np.arange(keys) - np.arange(keys - queries, keys)[:, None]


def _masked(node: Node, mask: Any, bias: Any, q: Array, k: Array) -> Array:
    batch, queries, keys = len(q), q.shape[2], k.shape[2]
    total = np.where(node.get("unidirectional") & (_ahead(queries, keys) > 0), -np.inf, 0)
    if mask is not None:
        if mask.shape == (batch,):
            mask = np.arange(keys) < mask[:, None]
        elif mask.shape not in ((batch, keys), (batch, queries, keys)):
            raise NotImplementedError
        total = total + np.where(mask.reshape(batch, 1, -1, keys), 0, node.get("mask_filter_value"))
    return total if bias is None else total + bias


def _after(past: Any, new: Array) -> Array:
    return new if past is None else np.concatenate([past, new], 2)


def _random_masks(site: Site, name: str, batch: Dim, heads: Dim, queries: Dim, keys: Dim) -> None:
    if site.maybe(name):
        lengths = [batch], between(1, site.at_most(keys))
        shown = Custom(make=right_padding)
        shape, domain = site.choice(
            (lengths, ([batch, keys], shown), ([batch, queries, keys], shown))
        )
        site.operand(name, shape=shape, domain=domain)
    _random_bias(site, batch, heads, queries, keys)


def _random_bias(site: Site, batch: Dim, heads: Dim, queries: Dim, keys: Dim) -> None:
    if site.maybe("attention_bias", 0.3):
        leading = [site.choice((1, dim)) for dim in (batch, heads)]
        site.operand("attention_bias", shape=[*leading, queries, keys], domain=MODERATE)
    site.option("scale", 0.25, 1.0, 0.1)


@reads(*_HEADS, "qkv_hidden_sizes")
def attention(x: Array, weights: Array, *others: Any, call: Call, fp: Arithmetic) -> Any:
    node, (bias, mask, past, added) = call.node, map(call.operand, range(2, 6))
    projected = fp.matmul(x, weights)
    projected = projected if bias is None else fp.add(projected, bias)
    width = node.get("qkv_hidden_sizes", [weights.shape[1] // 3])[0]
    q, k, v = (
        by_head(y, node.get("num_heads")) for y in np.split(projected, [width, 2 * width], 2)
    )
    k, v = (k, v) if past is None else (_after(past[0], k), _after(past[1], v))
    y = _attended(q, k, v, _masked(node, mask, added, q, k), node, fp)
    return (y, np.stack([k, v])) if node.outputs[1:] else y


@microsoft(
    """Attention(input: T, weights: T, bias: T, mask_index: int32, past: T, attention_bias: T)
    -> (output: T, present: T)""",
    attention,
    _ATTENDING,
    {**_HEADS, "qkv_hidden_sizes": list[int]},
    weight=2,
)
def _attention(site: Site) -> tuple[Shape, ...]:
    batch, length, width = site.operand(rank=[3], domain=MODERATE).shape
    heads, size = site.attribute("num_heads", site.choice((1, 2, 3))), site.size(1, 8)
    past, value_size = site.size(1, 4) if site.maybe("past", 0.3) else None, size
    if past is None and site.maybe("qkv_hidden_sizes", 0.3):
        value_size = site.size(1, 8)
        site.attribute("qkv_hidden_sizes", [heads * size, heads * size, heads * value_size])
    columns = heads * (2 * size + value_size)
    site.operand(shape=[width, columns], domain=between(-0.5, 0.5))
    site.operand(shape=[columns], domain=_UNIT)
    site.flag("unidirectional")
    keys = length if past is None else length + past
    _random_masks(site, "mask_index", batch, heads, length, keys)
    shape = [batch, length, heads * value_size]
    if past is None:
        return (shape,)
    site.require(not site.operands[5:])  # the specification forbids a bias beside a cache
    site.operand("past", shape=[2, batch, heads, past, size], domain=MODERATE)
    return shape, [2, batch, heads, keys, size]


@reads(*_HEADS)
def multi_head_attention(*operands: Any, call: Call, fp: Arithmetic) -> Any:
    *given, bias, mask, added, past_key, past_value = map(call.operand, range(8))
    if any(x is None or x.ndim != 3 for x in given):
        raise NotImplementedError
    if bias is not None:
        width = given[0].shape[2]
        given = [*map(fp.add, given, np.split(bias, [width, 2 * width]))]
    q, k, v = (by_head(x, call.node.get("num_heads")) for x in given)
    k, v = _after(past_key, k), _after(past_value, v)
    return _attended(q, k, v, _masked(call.node, mask, added, q, k), call.node, fp), k, v


@microsoft(
    """MultiHeadAttention(query: T, key: T, value: T, bias: T, key_padding_mask: int32,
    attention_bias: T, past_key: T, past_value: T) -> (output: T, present_key: T,
    present_value: T)""",
    multi_head_attention,
    _ATTENDING,
    _HEADS,
    weight=2,
)
def _multi_head_attention(site: Site) -> tuple[Shape, ...]:
    batch, queries, width = site.operand(rank=[3], domain=MODERATE).shape
    heads = site.attribute("num_heads", site.divisor_of(width))
    is_cached, size = site.maybe("past_key", 0.3), width // heads
    # With other keys than queries, nothing says which of them lie ahead.
    keys = queries if site.flag("unidirectional") or site.chance(0.5) else site.size()
    value_size = size if is_cached or site.chance(0.6) else site.size(1, 8)
    site.operand(shape=[batch, keys, width], domain=MODERATE)
    site.operand(shape=[batch, keys, heads * value_size], domain=MODERATE)
    site.optional_operand("bias", shape=[2 * width + heads * value_size], domain=_UNIT)
    if is_cached:
        past = site.size(1, 4)
        keys = keys + past
        for name in ("past_key", "past_value"):
            site.operand(name, shape=[batch, heads, past, size], domain=MODERATE)
    _random_masks(site, "key_padding_mask", batch, heads, queries, keys)
    return [batch, queries, heads * value_size], *[[batch, heads, keys, size]] * 2 * is_cached


_GROUPS = {"num_heads": int, "kv_num_heads": int, "scale": 0.0, "softcap": 0.0, "do_rotary": 0}
_GROUPS |= {"rotary_interleaved": 0, "local_window_size": -1, "smooth_softmax": -1}


@reads(*_GROUPS)
def group_query_attention(*operands: Any, call: Call, fp: Arithmetic) -> Any:
    node, (q, k, v, past_key, past_value, last, total) = call.node, operands[:7]
    cos, sin, _, added, sink = map(call.operand, range(7, 12))
    heads, shared = node.get("num_heads"), node.get("kv_num_heads")
    if k is None:
        size = q.shape[2] // (heads + 2 * shared)
        q, k, v = np.split(q, [heads * size, (heads + shared) * size], 2)
    q, k, v = by_head(q, heads), by_head(k, shared), by_head(v, shared)
    keys = q.shape[2] + (0 if past_key is None else past_key.shape[2])
    if np.any(total != keys) or np.any(last != keys - 1):
        raise NotImplementedError  # padding, or a cache that is written in place
    if node.get("do_rotary"):
        cos, sin = (table[keys - q.shape[2] : keys] for table in (cos, sin))
        q, k = (rotated(x, cos, sin, node.get("rotary_interleaved"), fp) for x in (q, k))
    k, v = _after(past_key, k), _after(past_value, v)
    ahead, window = _ahead(q.shape[2], keys), node.get("local_window_size")
    bias = np.where((ahead > 0) | ((window > 0) & (-ahead >= window)), -np.inf, 0)
    sink = 0.0 if sink is None and node.get("smooth_softmax") == 1 else sink
    return _attended(q, k, v, bias if added is None else bias + added, node, fp, sink), k, v


@microsoft(
    """GroupQueryAttention(query: T, key: T, value: T, past_key: T, past_value: T,
    seqlens_k: int32, total_sequence_length: int32, cos_cache: T, sin_cache: T, _,
    attention_bias: T, head_sink: T) -> (output: T, present_key: T, present_value: T)""",
    group_query_attention,
    _ATTENDING,
    _GROUPS,
    weight=0.7,
)
def _group_query_attention(site: Site) -> tuple[Shape, ...]:
    shared = site.attribute("kv_num_heads", site.choice((1, 1, 2)))
    heads = site.attribute("num_heads", shared * site.choice((1, 2, 3)))
    rotates, is_packed = site.flag("do_rotary"), not site.maybe("key", 0.7)
    size, length = site.choice((16, 16, 32) if rotates else (8, 8, 16)), site.choice((1, 1, 2, 5))
    past = site.choice((1, 2, 7)) if site.maybe("past_key") else 0
    batch, keys = 1 if past and length > 1 else site.size(1, 2), past + length
    site.operand(shape=[batch, length, (heads + 2 * shared * is_packed) * size], domain=MODERATE)
    for name in () if is_packed else ("key", "value"):
        site.operand(name, shape=[batch, length, shared * size], domain=MODERATE)
    for name in ("past_key", "past_value") if past else ():
        site.operand(name, shape=[batch, shared, past, size], domain=MODERATE)
    site.setting("seqlens_k", [batch], exactly(keys - 1))
    site.setting("total_sequence_length", [], exactly(keys))
    if rotates:
        site.flag("rotary_interleaved")
        table = [keys + site.choice((0, 3)), site.choice((8, size // 2))]
        for name in ("cos_cache", "sin_cache"):
            site.operand(name, shape=table, domain=_UNIT)
    _random_bias(site, batch, heads, length, keys)
    if site.maybe("head_sink", 0.2):
        site.operand("head_sink", shape=[heads], domain=MODERATE)
    for name, values in (("softcap", (1.0, 5.0)), ("local_window_size", (1, 2, 4))):
        if site.maybe(name, 0.25):
            site.attribute(name, site.choice(values))
    if site.maybe("smooth_softmax", 0.15):
        site.attribute("smooth_softmax", 1)
    return [batch, length, heads * size], *[[batch, shared, keys, size]] * 2


@reads("interleaved", "num_heads", "rotary_embedding_dim")
def rotary_embedding(
    x: Array, positions: Array, cos: Array, sin: Array, call: Call, fp: Arithmetic
) -> Array:
    y = by_head(x, call.node.get("num_heads") or x.shape[-1] // (2 * cos.shape[1]))
    if positions.ndim < 2:  # the first of them
        positions = positions.reshape(1, 1) + np.arange(y.shape[2])
    cos, sin = (rows_of(cache, positions)[:, None] for cache in (cos, sin))
    y = rotated(y, cos, sin, call.node.get("interleaved"), fp)
    return joined(y) if x.ndim == 3 else y


@microsoft(
    "RotaryEmbedding(input: T, position_ids: int64, cos_cache: T, sin_cache: T) -> (output: T)",
    rotary_embedding,
    COMPOSITE,
    {"interleaved": 0, "num_heads": 0, "rotary_embedding_dim": 0},
    weight=2,
)
def _rotary_embedding(site: Site) -> Shape:
    x = site.operand(rank=(3, 4))
    batch, length, size = x.shape[0], x.shape[-2], x.shape[-1]
    heads = site.divisor_of(size) if x.rank == 3 else x.shape[1]
    half, spare = site.multiple(size // heads if x.rank == 3 else size, 2), site.choice((0, 1, 3))
    if site.maybe("rotary_embedding_dim", 0.3):
        site.attribute("rotary_embedding_dim", 2 * (half := site.size(1, half)))
    if "rotary_embedding_dim" in site.attributes or site.maybe("num_heads"):
        site.attribute("num_heads", heads)
    site.flag("interleaved")
    last = spare if (is_offset := site.chance(0.4)) else site.at_most(length) + spare - 1
    site.operand(shape=[1] if is_offset else [batch, length], domain=between(0, last))
    for _ in ("cos", "sin"):
        site.operand(shape=[length + spare, half], domain=_UNIT)
    return x.shape
