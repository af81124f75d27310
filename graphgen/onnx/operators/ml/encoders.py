"""Operators that look categories up."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import EXACT, MOVED, Call, Masks, jumps
from tensorsmith.graphgen.onnx.context import Operand
from tensorsmith.graphgen.onnx.definition import operator
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT32,
    FLOAT64,
    INT64,
    STRING,
    Array,
    DType,
    is_float,
    widen,
)
from tensorsmith.graphgen.onnx.operators.ml._models import one_of, reading_all
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site
from tensorsmith.graphgen.onnx.values import WORDS, Custom, Domain

_SUFFIXES = {INT64: "int64", FLOAT32: "float", STRING: "string"}  # of the attributes for a dtype
_CATEGORIES = Custom(make=lambda rng, shape: rng.integers(-2, 6, shape))


def _positions(x: Array, keys: Array) -> Array:
    """Of each element's last occurrence among the keys, or -1. One NaN matches another."""
    places = {key if key == key else None: at for at, key in enumerate(keys.tolist())}
    found = [places.get(item if item == item else None, -1) for item in x.ravel().tolist()]
    return np.array(found, INT64).reshape(x.shape)


def _table(call: Call) -> tuple[Array, Array]:
    """The keys and their values."""
    node = call.node
    if node.op == "CategoryMapper":
        names, codes = one_of(node, "cats_strings"), one_of(node, "cats_int64s")
    elif node.schema and node.schema.has("classes_strings"):
        codes = np.arange(len(names := one_of(node, "classes_strings")))
    else:
        return one_of(node, "keys_"), one_of(node, "values_")
    return (names, codes) if call.dtypes[0].kind in "OUS" else (codes, names)


def label_encoder(x: Array, call: Call) -> Array:
    (keys, values), dtype = _table(call), call.result_dtypes[0]
    if len(keys) != len(values) or (keys.dtype == STRING) != (x.dtype.kind in "OUS"):
        raise ValueError("its keys do not fit its values, or its operand")
    kind = FLOAT32 if is_float(dtype) else dtype if dtype == STRING else INT64
    default = call.node.get(f"default_{_SUFFIXES[kind]}")
    default = np.ravel(call.node.get("default_tensor", default)).astype(values.dtype)
    return widen(np.asarray(np.concatenate([values, default])[_positions(x, keys)], values.dtype))


def _has_two_readings(call: Call) -> Masks:
    """Until version 4, nothing says which of two equal keys counts, and -0 may not match 0."""
    x, keys, schema = call.operands[0], _table(call)[0], call.node.schema
    if schema and schema.since >= 4:
        return None
    first = len(keys) - 1 - _positions(x, keys[::-1])
    is_repeated = (first < len(keys)) & (first != _positions(x, keys))
    return is_repeated | (x.dtype == FLOAT64 and (x == 0) & np.signbit(x) & (0 in keys))


def _may_reach_a_key(low: Call, high: Call) -> Masks:
    lows, highs = low.operands[0], high.operands[0]
    if lows.dtype.kind in "OUS":
        return None
    keys = np.sort(_table(low)[0])
    return (lows < highs) & (np.searchsorted(keys, lows) < np.searchsorted(keys, highs, "right"))


_LOOKED_UP = EXACT.but(
    undefined=_has_two_readings,
    steps=_may_reach_a_key,
    ignores=lambda call: call.operands[0] != call.operands[0],
)


def _categorical(site: Site, ranks: range) -> Operand:
    """A computed float seldom equals a key."""
    if site.chance(0.4):
        return site.operand(shape=[None] * site.choice((1, 2, 2)), domain=_CATEGORIES)
    return site.operand(rank=ranks, domain=Domain(-1e4, 1e4))


def _random_keys(site: Site, x: Operand) -> list[Any]:
    """Distinct, and mostly among the operand's values."""
    known = [] if x.value is None else x.value.array.ravel()[:12].tolist()
    others = [*"012", *WORDS] if x.dtype == STRING else range(-2, 6)
    pool = list(dict.fromkeys([*known, *others]))
    return site.rng.sample(pool[:12], site.rng.randint(1, 6))


def _state(site: Site, name: str, values: list[Any], dtype: DType, as_tensor: bool) -> None:
    if as_tensor:
        site.attribute(f"{name}_tensor", np.array(values, dtype))
    elif name == "default":
        site.attribute(f"default_{_SUFFIXES[dtype]}", values[0])
    else:
        site.attribute(f"{name}_{_SUFFIXES[dtype]}s", values)


@operator(
    "CategoryMapper",
    reading_all("CategoryMapper", label_encoder),
    _LOOKED_UP,
    self_checking=False,
    needs_strings=True,
)
def _between_codes_and_names(site: Site) -> Shape:
    site.require(site.context.has_strings)
    x = _categorical(site, range(MAX_RANK + 1))
    keys, is_named = _random_keys(site, x), x.dtype == STRING
    site.types["T2"] = INT64 if is_named else STRING
    values = site.rng.sample(range(-3, 9) if is_named else WORDS, len(keys) + 1)
    names, codes = (keys, values[1:]) if is_named else (values[1:], keys)
    site.attribute("cats_strings" if site.schema.has("cats_strings") else "classes_strings", names)
    if site.schema.has("cats_int64s"):
        site.attribute("cats_int64s", codes)
    _state(site, "default", values[:1], site.types["T2"], False)
    return x.shape


@operator(
    "LabelEncoder", reading_all("LabelEncoder", label_encoder), _LOOKED_UP, self_checking=False
)
def _label_encoder(site: Site) -> Shape:
    if site.schema.since == 1:
        return _between_codes_and_names(site)
    x = _categorical(site, range(MAX_RANK + 1))
    keys, dtype = _random_keys(site, x), site.result_dtype()
    if site.schema.since >= 4 and site.chance(0.1):
        keys.append(keys[0])
    values = [site.choice(WORDS if dtype == STRING else range(-3, 9)) for _ in range(len(keys) + 1)]
    _state(site, "keys", keys, x.dtype, x.dtype not in _SUFFIXES or site.maybe("keys_tensor", 0.3))
    as_tensor = dtype not in _SUFFIXES or site.maybe("values_tensor", 0.3)
    _state(site, "values", values[1:], dtype, as_tensor)
    if site.chance(0.7):
        _state(site, "default", values[:1], dtype, as_tensor)
    return x.shape


def one_hot_encoder(x: Array, call: Call) -> Array:
    categories = one_of(call.node, "cats_")
    if (categories.dtype == STRING) != (x.dtype.kind in "OUS"):
        raise ValueError("its categories are not of its operand's kind")
    hot = (np.trunc(x) if x.dtype == FLOAT64 else x)[..., None] == categories
    if not call.node.get("zeros") and not hot.any(-1).all():
        raise ValueError("an element is of no category, and zeros is 0")
    return np.asarray(hot, FLOAT64)


def _is_of_no_single_category(call: Call) -> Masks:
    x = call.operands[0]
    is_unfit = x.dtype == FLOAT64 and ~(np.abs(x) < 2.0**63)[..., None]
    return is_unfit | (one_hot_encoder(x, call).sum(-1, keepdims=True) > 1)


def _changes_category(low: Call, high: Call) -> Masks:
    return low.dtypes[0].kind not in "OUS" and np.asarray(jumps(np.trunc)(low, high))[..., None]


_HOT = MOVED.but(structural=(0,), steps=_changes_category, undefined=_is_of_no_single_category)


@operator("OneHotEncoder", reading_all("OneHotEncoder", one_hot_encoder), _HOT, weight=0.5)
def _one_hot_encoder(site: Site) -> Shape:
    x = _categorical(site, range(1, MAX_RANK))
    if x.dtype == STRING:
        return [*x.shape, len(site.attribute("cats_strings", _random_keys(site, x)))]
    categories = list(dict.fromkeys(map(int, _random_keys(site, x))))
    if site.maybe("zeros", 0.2) and not site.attribute("zeros", site.choice((0, 1))):
        categories = site.rng.sample(range(-3, 7), 10)
    site.attribute("cats_int64s", categories)
    return [*x.shape, len(categories)]
