"""Operators on strings."""

import re
from functools import partial
from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.accuracy import EXACT, MOVED, Call, Masks, Reach
from tensorsmith.graphgen.onnx.definition import define, operator, reads
from tensorsmith.graphgen.onnx.dtypes import INT64, STRING, Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators._rules import binary, unary
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site
from tensorsmith.graphgen.onnx.values import WORDS, Custom

_PATTERNS = ("a|b", "[a-c]*", ".", "(?i)cat", r"\w+( \w+)*", ".*,.*", "", r"\d|.t.", "^a.*$")
_DECIDING = MOVED.but(reach=Reach.EVERYWHERE, structural=(0,))
_on_strings = partial(operator, weight=1.5, needs_strings=True, self_checking=False)


def _some_of(words: list[str]) -> Custom:
    return Custom(make=lambda rng, shape: rng.choice(words, shape))


def regex_full_match(x: Array, pattern: str | None = None) -> Array:
    """In RE2, as here, a class such as `\\w` holds only ASCII."""
    if pattern is None or "[:" in pattern:
        raise Unevaluable("Python has no such pattern as this RegexFullMatch's")
    try:
        compiled = re.compile(pattern, re.ASCII)
    except re.error as error:
        raise Unevaluable(f"Python cannot read the pattern {pattern!r}") from error
    return np.array([bool(compiled.fullmatch(text)) for text in x.flat], bool).reshape(x.shape)


def _may_fold_other_letters(call: Call) -> Masks:
    x = call.operands[0]
    is_ascii = call.node.get("pattern").isascii() or "(?i" not in call.node.get("pattern")
    return not is_ascii and np.reshape([not text.isascii() for text in x.flat], x.shape)


@_on_strings("RegexFullMatch", regex_full_match, EXACT.but(undefined=_may_fold_other_letters))
def _regex_full_match(site: Site) -> Shape:
    site.attribute("pattern", site.choice(_PATTERNS))
    shape: Shape = unary()(site)
    return shape


def string_concat(a: Array, b: Array) -> Array:
    return np.asarray(a.astype(STRING) + b.astype(STRING), STRING)


define("StringConcat", binary(), string_concat, EXACT, weight=1.5, needs_strings=True)


def _parts(x: Array, node: Node) -> list[list[str]]:
    return [text.split(node.get("delimiter") or None, node.get("maxsplit", -1)) for text in x.flat]


@reads("delimiter", "maxsplit")
def string_split(x: Array, call: Call) -> tuple[Array, Array]:
    if x.size and not any(x.flat):
        raise Unevaluable("implementations differ in how many parts an empty string has")
    rows = _parts(x, call.node)
    width = max(map(len, rows), default=0)
    padded = np.array([row + [""] * (width - len(row)) for row in rows], STRING)
    return padded.reshape(*x.shape, width), np.array([*map(len, rows)], INT64).reshape(x.shape)


def _split_two_ways(call: Call) -> Masks:
    """An empty string has one part or none, and spaces after the last part may stay or go."""
    x = call.operands[0]
    if call.node.get("delimiter"):
        return None, x == ""
    ends = [any(part != part.rstrip() for part in row) for row in _parts(x, call.node)]
    return np.reshape(ends, (*x.shape, 1)), None


@_on_strings("StringSplit", string_split, _DECIDING.but(undefined=_split_two_ways))
def _string_split(site: Site) -> tuple[Shape, Shape]:
    if site.chance(0.5):
        x = site.operand(rank=range(MAX_RANK))
    else:
        x = site.operand(
            shape=[None] * site.choice((0, 1, 2)), domain=_some_of([*filter(None, WORDS)])
        )
    site.option("delimiter", "", " ", ",", ",,", "a", "é")
    site.option("maxsplit", 0, 1, 2, 9)
    return [*x.shape, site.context.symbols.data_dependent()], x.shape


@reads("locale")
def string_normalizer(
    x: Array, case_change_action: str, is_case_sensitive: int, stopwords: Any = ()
) -> Array:
    if x.shape[:-1] not in ((), (1,)) or not x.ndim:
        raise ValueError(f"its operand has shape {list(x.shape)}, and not [C] or [1, C]")
    changes: dict[str, Any] = {"NONE": str, "LOWER": str.lower, "UPPER": str.upper}
    key = str if is_case_sensitive else str.lower
    is_cased = case_change_action != "NONE" or (stopwords and not is_case_sensitive)
    if is_cased and not "".join([*x.flat, *stopwords]).isascii():
        raise Unevaluable("the case of a letter beyond ASCII depends on the locale")
    stops = set(map(key, stopwords))
    kept = [changes[case_change_action](text) for text in x.flat if key(text) not in stops]
    return np.array(kept or [""], STRING).reshape(*x.shape[:-1], -1)


@_on_strings("StringNormalizer", string_normalizer, _DECIDING)
def _string_normalizer(site: Site) -> Shape:
    words = [word for word in WORDS if word.isascii()]
    x = site.operand(shape=[1, None][site.choice((0, 1)) :], domain=_some_of(words))
    site.option("case_change_action", "NONE", "LOWER", "UPPER")
    site.flag("is_case_sensitive")
    site.attribute("locale", "C")  # the default is one that a machine may lack
    if not site.maybe("stopwords", 0.7):
        return x.shape
    site.attribute("stopwords", site.rng.sample(words, site.choice((1, 2, 4))))
    return [*x.shape[:-1], site.context.symbols.data_dependent()]
