"""The productions and the kinds of statement that a piece of dynamo's source is likely to run."""

import inspect
import re
from collections.abc import Iterator
from functools import cache

from ...clues import Clues
from . import GRAMMAR, generate  # noqa: F401 (it registers the writers)
from .blocks import STATEMENTS
from .control import NEW_VALUES
from .productions import HOLE, Production
from .tables import PRODUCTIONS
from .types import split

MOST, LEAST_WEIGHT, ANY_WEIGHT = 30, 0.15, 0.55
# What dynamo calls the grammar's types, and its syntax.
TYPE_NAMES = {
    **dict.fromkeys(("seq", "items"), ("list", "tuple", "sequence")),
    **dict.fromkeys(("int", "float", "str", "bool"), ("constant", "symnode")),
    **dict.fromkeys(("view", "pairs"), ("dictview", "dictkeys", "dictitems", "dictvalues")),
    "iter": ("iterator",),
    "span": ("range",),
    "error": ("exception",),
    "fn": ("function",),
    "kind": ("class", "type"),
    "space": ("namespace",),
    "rng": ("random",),
    "array": ("numpy", "ndarray"),
    "bytes": ("bytearray",),
    "number": ("complex",),
    "set": ("frozenset",),
}
SYNTAX_NAMES = {
    r"\+": ("add", "iadd", "concat"),
    r"(?<![\w(])-": ("sub", "isub", "subtract", "neg", "negative"),
    r"(?<![*(\[])\*(?!\*)": ("mul", "imul", "multiply", "repeat"),
    r"\*\*": ("pow", "power"),
    r"/": ("floordiv", "truediv", "divide"),
    r"%": ("mod", "remainder"),
    r"[&|^]": ("and", "or", "xor", "iand", "ior", "ixor"),
    r"<<|>>": ("lshift", "rshift"),
    r"[<>=!]=|[ `]<[ `]": ("compare", "richcompare", "cmp", "eq"),
    r"_\[": ("getitem", "subscript", "item"),
    r"\] \S?=": ("setitem", "ass"),
    r"del ": ("delitem", "delattr"),
    r" in ": ("contains",),
    r"\.\w+ = ": ("setattr", "setattro"),
    r'f"': ("format",),
}


def approaches(clues: Clues) -> dict[str, float]:
    """Each as "grammar SUBJECT", with a production's code or the name of what writes a block."""
    found = {each.code: _likeness(each, clues) for each in PRODUCTIONS if _is_a_subject(each)}
    for name, (title, words) in _words_of_blocks().items():
        heaviest = max(map(clues.weight, words), default=0)
        found[name] = max(0.8 * max(map(clues.weight, title)), 0.6 * heaviest)
    likeliest = sorted(found.items(), key=lambda pair: -pair[1])[:MOST]
    named = {f"{GRAMMAR} {name}": weight for name, weight in likeliest if weight >= LEAST_WEIGHT}
    return {**named, f"{GRAMMAR} ": ANY_WEIGHT}


def _is_a_subject(production: Production) -> bool:
    return production in NEW_VALUES and not production.is_literal


def _likeness(production: Production, clues: Clues) -> float:
    """A method counts in full only if its type is named too."""
    kinds = (production.result, *(hole.kind for hole in production.holes[:1]))
    heads = {split(kind)[0] for kind in kinds if not kind[0].isupper()} - {"do", "any"}
    owners = (name for head in heads for name in (head, *TYPE_NAMES.get(head, ())))
    owner = max(map(clues.weight, owners), default=0)
    does = max(map(clues.weight, _deeds(production)), default=0)
    return max(does**0.5 * (0.55 + 0.45 * owner**0.5), 0.4 * owner)


def _deeds(production: Production) -> Iterator[str]:
    yield from production.words
    bare = HOLE.sub("_", production.code)
    for pattern, names in SYNTAX_NAMES.items():
        yield from names if re.search(pattern, bare) else ()


@cache
def _words_of_blocks() -> dict[str, tuple[list[str], set[str]]]:
    """Those of each writer's name, and the special methods and classes in what it writes."""
    telling = re.compile(r"__\w+__|(?<=[.@])[a-z_]{5,}\b(?![(\w])|\b[A-Z][a-z]+[A-Z]\w+")
    writers = {each.write.__name__: each.write for each in STATEMENTS if each.has_blocks}
    return {
        name: ([name, *name.split("_")], {*telling.findall(inspect.getsource(write))})
        for name, write in writers.items()
    }
