"""The steps of a pipeline that come before a model."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, EXACT, MOVED, Call, Masks, Reach, jumps
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOAT64, Array, is_float
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.ml._models import (
    FEATURES,
    SINGLE_RANGE,
    numbers,
    one_of,
    random_floats,
    reading_all,
)
from tensorsmith.graphgen.onnx.operators.ml._planting import WITH_GAPS
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank
from tensorsmith.graphgen.onnx.values import between

_SINGLE = COMPOSITE.but(single=True, structural=())


def _by_feature(values: Array, x: Array) -> Array:
    """One value for all features, or one for each."""
    if len(values) not in (1, *x.shape[-1:]):
        raise ValueError(f"{len(values)} values do not fit features of shape {list(x.shape)}")
    return values if x.ndim else values[0]


def _random_count(site: Site, shape: Shape) -> int:
    if site.chance(0.3):
        return 1
    site.require(shape[-1] <= 160)
    return site.fixed(shape[-1])


def scaler(x: Array, call: Call, fp: Arithmetic) -> Array:
    offset = numbers(call.node, "offset")
    offset, scale = (_by_feature(v, x) for v in (offset, numbers(call.node, "scale", len(offset))))
    return fp.rounded(fp.add(x.astype(FLOAT64), -offset) * scale)


def _is_no_matrix(call: Call) -> Masks:
    """Only for [N, F] does it say which axis has the features."""
    return call.operands[0].ndim > 2 and len(call.node.get("scale")) > 1


_SCALED = _SINGLE.but(reach=Reach.ELEMENTWISE, undefined=_is_no_matrix)


@operator(
    "Scaler", reading_all("Scaler", scaler), _SCALED, weight=0.5, self_checking=False, parallel=True
)
def _scaler(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1), domain=FEATURES)
    count = _random_count(site, x.shape) if x.rank < 3 else 1
    site.attribute("offset", random_floats(site, count, -2, 2))
    site.attribute("scale", random_floats(site, count, -2, 2))
    return x.shape


def _divisor(x: Array, norm: str, fp: Arithmetic) -> Array:
    if norm not in ("MAX", "L1", "L2") or x.ndim not in (1, 2):
        raise ValueError(f"it has no norm {norm!r} for a rank of {x.ndim}")
    if norm == "MAX":
        return np.asarray(x.max(-1, keepdims=True, initial=-np.inf))
    if norm == "L1":
        return fp.sum(np.abs(x), -1)
    return fp.divided(np.sqrt(fp.sum(fp.rounded(x * x), -1)))


def normalizer(x: Array, norm: str, fp: Arithmetic) -> Array:
    divisor = _divisor(x := x.astype(FLOAT64), norm, fp)
    return fp.divided(x / np.where(divisor == 0, 1, divisor))


def _divisor_may_vanish(low: Call, high: Call) -> Masks:
    lows, highs = low.operands[0], high.operands[0]
    if low.node.get("norm") == "MAX":
        first, last = (np.sign(x.max(-1, keepdims=True, initial=-1)) for x in (lows, highs))
        return first != last
    touches = ((lows <= 0) & (highs >= 0)).all(-1, keepdims=True)
    return touches & (lows != highs).any(-1, keepdims=True)


def _leaves_float32(call: Call) -> Masks:
    sizes = np.abs(call.operands[0].astype(FLOAT64))
    return ((sizes > SINGLE_RANGE) | (sizes > 0) & (sizes < 1 / SINGLE_RANGE)).any(
        -1, keepdims=True
    )


_NORMALISED = _SINGLE.but(steps=_divisor_may_vanish, undefined=_leaves_float32, smooth=True)


@operator("Normalizer", normalizer, _NORMALISED, parallel=True)
def _normalizer(site: Site) -> Shape:
    site.option("norm", "MAX", "L1", "L2")
    return site.operand(rank=(1, 2), domain=FEATURES).shape


def _threshold_steps(low: Call, high: Call) -> Masks:
    return jumps(lambda x: x > low.node.get("threshold"))(low, high)


def binarizer(x: Array, threshold: float) -> Array:
    return np.asarray(x > threshold).astype(x.dtype)


@operator("Binarizer", binarizer, EXACT.but(steps=_threshold_steps), weight=0.4)
def _binarizer(site: Site) -> Shape:
    site.option("threshold", 0.5, 1.0, -1.5, 0.1)
    return site.operand(empty=True).shape


def _replaced(node: Node, x: Array) -> Any:
    return node.get("replaced_value_float" if x.dtype == FLOAT64 else "replaced_value_int64")


def _is_missing(call: Call) -> Array:
    x, gap = call.operands[0], _replaced(call.node, call.operands[0])
    return np.asarray(x == gap if gap == gap else x != x)


def imputer(x: Array, call: Call) -> Array:
    values = one_of(call.node, "imputed_value")
    if is_float(values.dtype) != is_float(x.dtype):
        raise ValueError("its imputed values are not of its operand's kind")
    return np.where(_is_missing(call), _by_feature(values, x), x)


def _may_be_missing(low: Call, high: Call) -> Masks:
    lows, highs, gap = low.operands[0], high.operands[0], _replaced(low.node, low.operands[0])
    return (lows < highs) & (lows <= gap) & (gap <= highs)


_IMPUTED = EXACT.but(steps=_may_be_missing, ignores=_is_missing)


@operator("Imputer", reading_all("Imputer", imputer), _IMPUTED, weight=0.5, self_checking=False)
def _imputer(site: Site) -> Shape:
    if has_gaps := site.chance(0.4):
        x = site.operand(shape=[None] * site.choice((1, 2, 2, 3)), dtype=FLOAT32, domain=WITH_GAPS)
    else:
        x = site.operand(rank=from_rank(1))
    values = random_floats(site, _random_count(site, x.shape), -9, 9)
    if not is_float(x.dtype):
        site.attribute("imputed_value_int64s", values.astype(int).tolist())
        site.option("replaced_value_int64", 1, -1, 2)
        return x.shape
    site.attribute("imputed_value_floats", values)
    if has_gaps:
        site.attribute("replaced_value_float", np.nan)
    else:
        site.option("replaced_value_float", 1.0, -1.0)
    return x.shape


def array_feature_extractor(x: Array, indices: Array) -> Array:
    """Both implementations make a row of a vector, though ONNX's inference does not."""
    if (indices < 0).any() or not x.ndim:
        raise IndexError("an index is negative, or the operand is a scalar")
    return np.atleast_2d(x[..., indices.ravel()])


@operator("ArrayFeatureExtractor", array_feature_extractor, MOVED, weight=0.6, parallel=True)
def _array_feature_extractor(site: Site) -> Shape:
    *batch, columns = site.operand(rank=from_rank(2)).shape
    forms: list[list[int | None]] = [[None], [None], [1, None], []]
    shape = site.choice(forms)
    indices = site.operand(shape=shape, domain=between(0, site.at_most(columns) - 1))
    return [*batch, indices.shape[-1] if shape else 1]


def feature_vectorizer(*operands: Array, fp: Arithmetic, inputdimensions: Any = ()) -> Array:
    """An operand of another width than it states is cut, or padded with zeros."""
    parts = []
    for x, width in zip(map(np.atleast_2d, operands), inputdimensions, strict=True):
        x = x.reshape(len(x), -1)[:, :width].astype(FLOAT64)
        parts.append(np.pad(x, [(0, 0), (0, width - x.shape[1])]))
    return fp.rounded(np.concatenate(parts, 1))


@operator("FeatureVectorizer", feature_vectorizer, _SINGLE.but(finite_only=False))
def _feature_vectorizer(site: Site) -> Shape:
    rows, columns = site.operand(rank=[2], domain=FEATURES).shape
    others = (
        site.operand(shape=[rows, None], domain=FEATURES) for _ in range(site.choice((0, 1, 2)))
    )
    widths = site.attribute("inputdimensions", [columns, *(x.shape[1] for x in others)])
    return [rows, sum(widths)]
