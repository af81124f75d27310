"""Attention, spelled out as exporters write it."""

import math

from tensorsmith.graphgen.onnx.building.composer import Composer, Tensor
from tensorsmith.graphgen.onnx.dtypes import BOOL, INT32, INT64, to_code
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.patterns.normalisations import normalised
from tensorsmith.graphgen.onnx.values import MODERATE, between


def _heads_shape(g: Composer) -> list[int]:
    heads = g.size(4)
    return [g.size(3), heads, heads if g.chance(0.5) else g.size(5), g.choice(2, 4, 8)]


@pattern(shape=_heads_shape, domain=MODERATE, weight=2)
def scaled_dot_product(g: Composer, x: Tensor) -> Tensor:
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


def _self_attention(g: Composer, x: Tensor, heads: int) -> Tensor:
    """BERT's, from one normalised tensor to the next."""
    batch, length, hidden = x.shape

    def projected(order: list[int]) -> Tensor:
        y = x @ g.weights(hidden, hidden, domain=between(-0.5, 0.5)) + g.bias(x)
        return g.Transpose(g.Reshape(y, [0, 0, heads, hidden // heads]), perm=order)

    mask = g.input(batch, length, dtype=g.choice(INT32, INT64), domain=between(0, 1))
    mask = g.Cast(g.Unsqueeze(g.Unsqueeze(mask, axes=[1]), axes=[2]), to=to_code(x.dtype))
    scores = projected([0, 2, 1, 3]) @ projected([0, 2, 3, 1]) / math.sqrt(hidden // heads)
    context = g.Softmax(scores + (1 - mask) * -1e4, axis=3) @ projected([0, 2, 1, 3])
    joined = g.Reshape(g.Transpose(context, perm=[0, 2, 1, 3]), [0, 0, hidden])
    return normalised(g, joined @ g.weights(hidden, hidden) + g.bias(x) + x)


def _tokens_shape(g: Composer) -> list[int]:
    return [g.choice(1, 2, 2, 3), g.choice(3, 5, 7), g.choice(4, 8, 12)]


@pattern(shape=_tokens_shape, weight=0.7, symbolic=True)
def bert_attention(g: Composer, x: Tensor) -> Tensor:
    return _self_attention(g, normalised(g, x), g.choice(1, 2, 4))


@pattern(shape=_tokens_shape, weight=0.5, symbolic=True)
def bert_embedding(g: Composer, x: Tensor) -> Tensor:
    """Words, positions and segments are looked up and summed. `x` only gives the sizes."""
    batch, length, hidden = x.shape

    def looked_up(rows: int) -> Tensor:
        ids = g.input(batch, length, dtype=g.choice(INT32, INT64), domain=between(0, rows - 1))
        return g.Gather(g.weights(rows, hidden), ids)

    words = looked_up(g.size(9))
    total = words + (looked_up(length) if g.chance(0.7) else g.weights(1, length, hidden))
    total = total + looked_up(2) if g.chance(0.7) else total
    return _self_attention(g, normalised(g, total), g.choice(1, 2))


@pattern(shape=_heads_shape, weight=0.3)
def rotary_embedding(g: Composer, x: Tensor) -> Tensor:
    half, tables = x.shape[-1] // 2, x.shape[-2:]
    front, back = g.Slice(x, [0], [half], [-1]), g.Slice(x, [half], [2 * half], [-1])
    return x * g.weights(*tables) + g.Concat(g.Neg(back), front, axis=-1) * g.weights(*tables)
