"""Operators on the distinct values, the n-grams or the bits of a tensor."""

from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import DISCRETE, MOVED, Reach
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import STRING, UINT8, UINT32, Array, to_code
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, ceil_div
from tensorsmith.graphgen.onnx.site import Site, from_rank, replaced
from tensorsmith.graphgen.onnx.values import WORDS, Custom, Domain

_TOKENS = [word for word in WORDS if word]  # onnx.reference takes an empty one for none


def unique(x: Array, sorted: int, axis: int | None = None) -> Any:
    if x.dtype.kind in "OUS":
        raise NotImplementedError
    y, first, inverse, counts = np.unique(x, True, True, True, axis)
    order = np.arange(len(first)) if sorted else np.argsort(first)
    return y.take(order, axis or 0), first[order], np.argsort(order)[inverse.ravel()], counts[order]


_DISTINCT = MOVED.but(
    reach=Reach.EVERYWHERE,
    structural=(0,),
    undefined=lambda call: bool(np.any(call.operands[0] != call.operands[0])),
)


@operator("Unique", unique, _DISTINCT, weight=0.5, strings=False)
def _unique(site: Site) -> tuple[Shape, ...]:
    x = site.operand(rank=from_rank(1))
    site.flag("sorted")
    axis = site.axis(x.rank) if site.maybe("axis") else None
    count = site.context.symbols.data_dependent()
    shape = [count] if axis is None else replaced(x.shape, axis, count)
    inverse = [prod(x.shape) if axis is None else x.shape[axis]]
    return (shape, [count], inverse, [count])[: site.choice((1, 2, 3, 4, 4))]


@operator("TfIdfVectorizer", None, DISCRETE, weight=0.3)
def _tf_idf(site: Site) -> Shape:
    x = site.operand(rank=(1, 2), domain=Domain(-9, 9))
    singles = site.rng.sample(range(-3, 4), site.rng.randint(1, 3))
    pairs = site.rng.sample([(a, b) for a in range(-2, 3) for b in range(-2, 3)], 4)
    count = len(singles) + len(pairs)
    pool = [*singles, *(item for pair in pairs for item in pair)]
    if x.dtype == STRING:
        site.attribute("pool_strings", [_TOKENS[item] for item in pool])
    else:
        site.attribute("pool_int64s", pool)
    site.attribute("ngram_counts", [0, len(singles)])
    site.attribute("ngram_indexes", site.rng.sample(range(count), count))
    shortest = site.attribute("min_gram_length", site.choice((1, 1, 2)))
    site.attribute("max_gram_length", site.choice((shortest, 2)))
    site.attribute("max_skip_count", site.choice((0, 1, 2)))
    site.attribute("mode", site.choice(("TF", "TF", "IDF", "TFIDF")))
    site.attribute("weights", [1.0] * count)  # it does not say whose order they are in
    return [*x.shape[:-1], count]


@operator("Pack", None, DISCRETE, weight=0.5)
def _pack(site: Site) -> Shape:
    bits = site.attribute("bits", site.rng.randint(1, 8))
    x = site.operand(rank=from_rank(1), domain=Domain(0, 2**bits - 1))
    axis, word = site.axis(x.rank), site.result_dtype()
    if word != UINT8 or site.chance(0.3):
        site.attribute("output_type", to_code(word))
    return replaced(x.shape, axis, ceil_div(x.shape[axis] * bits, 8 * word.itemsize))


@operator("Unpack", None, DISCRETE, weight=0.5)
def _unpack(site: Site) -> Shape:
    """Only as many codes as fill the words, so that there is no padding to be zero."""
    bits, word = site.attribute("bits", site.choice((1, 2, 4, 8))), site.choice((UINT8, UINT32))
    any_bits = Custom(make=lambda rng, shape: rng.integers(0, 256**word.itemsize, shape))
    x = site.operand(shape=[None] * site.choice((1, 2)), dtype=word, domain=any_bits)
    axis = site.axis(x.rank)
    site.integers("count", count := x.shape[axis] * (8 * word.itemsize // bits))
    return replaced(x.shape, axis, count)
