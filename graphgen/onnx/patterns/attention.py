"""Attention, spelled out as exporters write it."""

import math

import numpy as np

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import BOOL, INT32, INT64, to_code
from tensorsmith.graphgen.onnx.operators._rules import right_padding
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.patterns.activations import gelu
from tensorsmith.graphgen.onnx.patterns.normalisations import normalised, rms_norm
from tensorsmith.graphgen.onnx.values import MODERATE, Custom, between

_BERT_OPSET = 12  # ONNX Runtime's fusion of its attention knows no later mask


def _heads_shape(g: Composer) -> list[int]:
    heads = g.size(4)
    return [g.size(3), heads, heads if g.chance(0.5) else g.size(5), g.choice(2, 4, 8)]


@pattern(shape=_heads_shape, domain=MODERATE, weight=2)
def scaled_dot_product(g: Composer, x: Expression) -> Expression:
    query, key, value = x, g.input(*x.shape), g.input(*x.shape)
    if g.chance(0.3):  # the heads come second only after a transposition
        query, key, value = (g.Transpose(y, perm=[0, 2, 1, 3]) for y in (query, key, value))
    scores, root = query @ g.Transpose(key, perm=[0, 1, 3, 2]), math.sqrt(x.shape[-1])
    scores = scores / root if g.chance(0.5) else scores * (1 / root)
    if g.chance(0.3):
        scores = scores + g.input(*scores.shape[g.choice(0, 2) :])
    elif g.chance(0.2):
        scores = g.Where(g.input(*scores.shape[2:], dtype=BOOL), scores, -1e4)
    return g.Softmax(scores, axis=-1) @ value


def _normalised(g: Composer, x: Expression) -> Expression:
    """Mostly over the last axis alone, since a block has several that must all be fused."""
    if g.opset >= 17 or g.chance(0.1):
        return normalised(g, x)
    centred = x - g.ReduceMean(x, axes=[-1])
    return centred / g.Sqrt(g.ReduceMean(centred**2, axes=[-1]) + 1e-5) * g.bias(x) + g.bias(x)


def _padding_mask(g: Composer, x: Expression) -> Expression:
    shown = Custom(make=right_padding)
    mask = g.input(*x.shape[:2], dtype=g.choice(INT32, INT64), domain=shown)
    mask = g.Cast(g.Unsqueeze(g.Unsqueeze(mask, axes=[1]), axes=[2]), to=to_code(x.dtype))
    return (1 - mask) * -1e4


def _linear(g: Composer, x: Expression, columns: int | None = None) -> Expression:
    y = x @ g.weights(x.shape[-1], columns or x.shape[-1], domain=between(-0.5, 0.5))
    return y + g.bias(y)


def _self_attention(g: Composer, x: Expression, heads: int) -> Expression:
    """BERT's, from one normalised tensor to the next."""
    hidden = x.shape[2]

    def projected(order: list[int]) -> Expression:
        return g.Transpose(g.Reshape(_linear(g, x), [0, 0, heads, hidden // heads]), perm=order)

    scores = projected([0, 2, 1, 3]) @ projected([0, 2, 3, 1]) / math.sqrt(hidden // heads)
    context = g.Softmax(scores + _padding_mask(g, x), axis=3) @ projected([0, 2, 1, 3])
    joined = g.Reshape(g.Transpose(context, perm=[0, 2, 1, 3]), [0, 0, hidden])
    y = _linear(g, joined)
    return _normalised(g, x + y if g.chance(0.7) else y + x)


def _tokens_shape(g: Composer) -> list[int]:
    return [g.choice(2, 3), g.choice(5, 7), g.choice(4, 8, 12)]


@pattern(shape=_tokens_shape, weight=0.7, symbolic=True, newest_opset=_BERT_OPSET)
def bert_attention(g: Composer, x: Expression) -> Expression:
    return _self_attention(g, _normalised(g, x), g.choice(1, 2, 2, 2, 4))


@pattern(shape=_tokens_shape, weight=0.3, symbolic=True, newest_opset=_BERT_OPSET)
def encoder_block(g: Composer, x: Expression) -> Expression:
    y = bert_attention(g, x)
    return _normalised(g, _linear(g, gelu(g, _linear(g, y, 16)), x.shape[2]) + y)


@pattern(shape=_tokens_shape, weight=0.7)
def bert_embedding(g: Composer, x: Expression) -> Expression:
    """Words, positions and segments are looked up and summed. `x` only gives the sizes."""
    batch, length, hidden = x.shape

    def ids(rows: int) -> Expression:
        return g.input(batch, length, dtype=g.choice(INT32, INT64), domain=between(0, rows - 1))

    words = ids(9)
    count = g.Gather(g.Shape(words), g.index(1))
    row = g.Unsqueeze(g.Range(g.index(0), count, g.index(1)), axes=[0])
    places = g.Gather(g.weights(2 * length, hidden), g.Expand(row, g.Shape(words)))
    total = g.Gather(g.weights(9, hidden), words) + places
    total = total + g.Gather(g.weights(2, hidden), ids(2)) if g.chance(0.7) else total
    y = _normalised(g, total)
    if g.builder.options.domains and g.chance(0.7):  # as after ONNX Runtime's own fusion of it
        return g.random("com.microsoft.Attention", y)
    return _self_attention(g, y, g.choice(1, 2))


@pattern(shape=lambda g: [g.choice(1, 2), g.choice(1, 3, 5), g.choice(8, 16)], weight=0.5)
def decoder_block(g: Composer, x: Expression) -> Expression:
    """Llama's: rotated queries and keys, a cache, shared heads, and a gated feed-forward."""
    (batch, length, hidden), past, size = x.shape, g.choice(0, 2), 4

    def dense(y: Expression, columns: int) -> Expression:
        return y @ g.weights(y.shape[-1], columns, domain=between(-0.5, 0.5))

    def heads(y: Expression, count: int) -> Expression:
        y = g.Reshape(dense(y, count * size), [batch, length, count, size])
        return g.Transpose(y, perm=[0, 2, 1, 3])

    def cached(y: Expression) -> Expression:
        return g.Concat(g.input(batch, 1, past, size), y, axis=2) if past else y

    y = rms_norm(g, x)
    query, key = (rotary_embedding(g, heads(y, count)) for count in (hidden // size, 1))
    scores = query @ g.Transpose(cached(key), perm=[0, 1, 3, 2]) * size**-0.5
    causal = np.triu(np.full((length, past + length), -1e4), past + 1)
    context = g.Softmax(scores + g.constant(causal), axis=3) @ cached(heads(y, 1))
    x = x + dense(g.Reshape(g.Transpose(context, perm=[0, 2, 1, 3]), x.shape), hidden)
    gate = dense(y := rms_norm(g, x), 12)
    return x + dense(gate * g.Sigmoid(gate) * dense(y, 12), hidden)


@pattern(shape=_heads_shape, weight=0.3)
def rotary_embedding(g: Composer, x: Expression) -> Expression:
    half, tables = x.shape[-1] // 2, x.shape[-2:]
    front, back = g.Slice(x, [0], [half], [-1]), g.Slice(x, [half], [2 * half], [-1])
    return x * g.weights(*tables) + g.Concat(g.Neg(back), front, axis=-1) * g.weights(*tables)
