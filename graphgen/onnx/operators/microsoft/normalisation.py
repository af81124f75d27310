"""Normalisations that first add a residual, or look up embeddings."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, Array
from tensorsmith.graphgen.onnx.operators._rules import right_padding, rows_of
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.normalisation import layer_norm, rms_norm
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import ANY, Custom, between

_NORMALISED = COMPOSITE.but(single=True)
_EPSILON = {"epsilon": 1e-12}
_TYPES = {"T": (FLOAT32, FLOAT16, BFLOAT16)}
_SKIPPING: dict[str, Any] = {"attributes": _EPSILON, "types": _TYPES, "weight": 1.5}
_RESULTS = "(output: T, _, _, input_skip_bias_sum: T)"


def _total(fp: Arithmetic, *terms: Array | None) -> Array:
    return fp.add(*(term for term in terms if term is not None))


def skip_layer_norm(*operands: Array, epsilon: float, call: Call, fp: Arithmetic) -> Any:
    x, skip, gamma, beta, bias = map(call.operand, range(5))
    total = _total(fp, x, skip, bias)
    y, mean, inverse = layer_norm(total, gamma, beta, axis=-1, epsilon=epsilon, fp=fp)
    return y, mean, inverse, total


def skip_rms_norm(*operands: Array, epsilon: float, call: Call, fp: Arithmetic) -> Any:
    x, skip, gamma, bias = map(call.operand, range(4))
    total = _total(fp, x, skip, bias)
    return rms_norm(total, gamma, -1, epsilon, fp), total, total, total


@microsoft(
    f"SkipLayerNormalization(input: T, skip: T, gamma: T, beta: T, bias: T) -> {_RESULTS}",
    skip_layer_norm,
    _NORMALISED,
    **_SKIPPING,
)
@microsoft(
    f"SkipSimplifiedLayerNormalization(input: T, skip: T, gamma: T, bias: T) -> {_RESULTS}",
    skip_rms_norm,
    _NORMALISED,
    **_SKIPPING,
)
def _skip(site: Site) -> tuple[Shape | None, ...]:
    has_mean = site.schema.has("beta")
    shape = list(site.operand(rank=[3] if has_mean else [2, 3]).shape)
    shared = ([1, *shape[1:]], shape[1:]) if has_mean else ()
    site.operand(shape=site.choice((shape, shape, *shared)))
    site.operand(shape=shape[-1:])
    for name in ("beta", "bias"):
        site.optional_operand(name, shape=shape[-1:])
    site.attribute("epsilon", site.choice((1e-5, 1e-3, 0.5)))
    return (shape, None, None, shape) if site.chance(0.4) else (shape,)


@reads("mask_index_type")
def embed_layer_norm(*operands: Array, epsilon: float, call: Call, fp: Arithmetic) -> Any:
    ids, segments, words, places, kinds, gamma, beta, mask, positions = map(call.operand, range(9))
    positions = np.arange(ids.shape[1]) if positions is None else positions
    by_segment = None if kinds is None else rows_of(kinds, segments)
    total = _total(fp, rows_of(words, ids), rows_of(places, positions), by_segment)
    y = layer_norm(total, gamma, beta, axis=-1, epsilon=epsilon, fp=fp)[0]
    lengths = np.zeros(len(ids), INT32) if mask is None else (mask == 1).sum(1)
    return y, lengths, total


@microsoft(
    """EmbedLayerNormalization(input_ids: int32, segment_ids: int32, word_embedding: T,
    position_embedding: T, segment_embedding: T, gamma: T, beta: T, mask: int32,
    position_ids: int32) -> (output: T, mask_index: int32, embedding_sum: T)""",
    embed_layer_norm,
    _NORMALISED,
    {**_EPSILON, "mask_index_type": int},
    weight=0.3,
)
def _embed(site: Site) -> tuple[Shape, ...]:
    words, hidden = site.choice((2, 5, 9)), site.size()
    batch, length = site.size(1, 3), site.choice((1, 2, 3, 5, 8))
    places, tokens = length + site.choice((0, 2)), [batch, length]
    site.operand("input_ids", shape=tokens, domain=between(0, words - 1))
    site.setting("word_embedding", [words, hidden], ANY)
    site.setting("position_embedding", [places, hidden], ANY)
    if site.optional_operand("segment_ids", shape=tokens, domain=between(0, 1)):
        site.setting("segment_embedding", [2, hidden], ANY)
    for name in ("gamma", "beta"):
        site.setting(name, [hidden], ANY)
    is_masked = site.optional_operand("mask", shape=tokens, domain=Custom(make=right_padding))
    rows = site.choice((1, batch))
    site.optional_operand("position_ids", shape=[rows, length], domain=between(0, places - 1))
    site.attribute("epsilon", site.choice((1e-5, 1e-3, 0.5)))
    # Without a mask, the specification does not say what its index is.
    count = site.choice((2, 2, 3)) if is_masked else 1
    site.attribute("mask_index_type", int(count > 1))
    return ([*tokens, hidden], [batch], [*tokens, hidden])[:count]
