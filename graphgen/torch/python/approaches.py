"""The productions and the kinds of statement that a piece of dynamo's source is likely to run."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ...clues import Clues
from . import GRAMMAR, generate  # noqa: F401 (it registers the writers)
from .blocks import STATEMENTS
from .control import NEW_VALUES
from .methods import METHODS
from .productions import HOLE, Production
from .types import split

MOST, LEAST_WEIGHT, ANY_WEIGHT = 30, 0.15, 0.6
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
TOPIC_NAMES = {
    **dict.fromkeys(("classes", "protocols", "subclasses"), ("userdefined", "descriptor")),
    "records": ("dataclass", "namedtuple", "enum"),
    "definitions": ("userfunction", "functions", "cell", "bindargs"),
    "generators": ("generator",),
    "contexts": ("context", "ctxmanager"),
    "errors": ("exception", "raise"),
    "modules": ("nnmodule", "autogradfunction"),
    "overrides": ("torchfunction", "tfoverride", "tensorsubclass"),
    "control": ("jump", "match", "loop"),
}
CLASSES = {"tensor", "Tensor", "dict", "defaultdict", "OrderedDict", "deque", "itertools", "list"}
# Any of dynamo's functions has these, whatever it is about.
EVERYWHERE = {"__call__", "call", "__init__", "get", "isinstance", "len", "None", "torch", "type"}
EVERYWHERE |= {"__class__", "__name__", "object", "tuple", "int", "str", "bool", "item", "items"}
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
    found = {each.code: _likeness(each, clues) for each in NEW_VALUES if not each.is_literal}
    found |= {name: _weight(*words, clues) for name, words in _words_of_blocks().items()}
    likeliest = sorted(found.items(), key=lambda pair: -pair[1])[:MOST]
    named = {f"{GRAMMAR} {name}": weight for name, weight in likeliest if weight >= LEAST_WEIGHT}
    return {**named, f"{GRAMMAR} ": ANY_WEIGHT}


def _likeness(production: Production, clues: Clues) -> float:
    kinds = (production.result, *(hole.kind for hole in production.holes[:1]))
    heads = {split(kind)[0] for kind in kinds if not kind[0].isupper()} - {"do", "any"}
    owners = {name for head in heads for name in (head, *TYPE_NAMES.get(head, ()))}
    owners |= production.words & CLASSES
    return _weight(owners, {*_deeds(production)} - owners, clues)


def _weight(owners: Iterable[str], deeds: Iterable[str], clues: Clues) -> float:
    """A method counts in full only if its type is named too."""
    owner = max(map(clues.weight, owners), default=0)
    does = max((clues.weight(x) * (0.2 if x in EVERYWHERE else 1) for x in deeds), default=0)
    return float(max(does**0.5 * (0.6 + 0.5 * owner**0.5), 0.55 * owner))


def _deeds(production: Production) -> Iterator[str]:
    yield from production.words
    bare = HOLE.sub("_", production.code)
    for pattern, names in SYNTAX_NAMES.items():
        yield from names if re.search(pattern, bare) else ()


@cache
def _words_of_blocks() -> dict[str, tuple[Sequence[str], set[str]]]:
    """Those for each writer's topic; and its name, with the names in what it writes."""
    telling = re.compile(r"__\w+__|(?<=[.@])[a-z_]{5,}\b(?![(\w])|\b[A-Z][a-z]+[A-Z]\w+")
    found: dict[str, tuple[Sequence[str], set[str]]] = {}
    for write, topic, *_ in (each for each in STATEMENTS if each.has_blocks):
        source = inspect.getsource(write)
        words = {write.__name__, *telling.findall(source)}
        if "methods(b" in source:
            words.update(name for each in METHODS for name in re.findall(r"__\w+__", each.header))
        found[write.__name__] = TOPIC_NAMES.get(topic, ()), words
    return found
