"""Ways to a program about what a compiler's changed code names."""

import inspect
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from ..clues import Clues
from . import DYNAMO_FOLDER
from .dispatched import Table
from .opinfo import entries_named
from .profile import Options
from .python.approaches import approaches as python_approaches
from .registry import GENERATORS
from .statements.formulas import FORMULAS
from .statements.python import callables

LEAST_WEIGHT = 0.1
_CALLED = re.compile(r"\.([a-z]\w*)(?:\.\w+)?[(|>]")


def approaches(clues: Clues, options: Options, table: Table) -> dict[str, float]:
    """Each as "KIND NAME", which `subjects` reads."""
    found = [*_operators(clues, options.ops, table)]
    if not options.ops:
        found += [*_formulas(clues, options.patterns), *_rules(clues), *callables(clues)]
        found += python_approaches(clues).items() if DYNAMO_FOLDER in clues.file else ()
    return {name: weight for name, weight in found if weight >= LEAST_WEIGHT}


def _operators(clues: Clues, asked: Sequence[str], table: Table) -> Iterator[tuple[str, float]]:
    """An aten operator that many entries call says little of each."""
    users = Counter(name for both in table.values() for names in both for name in names)

    def called(names: Collection[str]) -> float:
        return max((clues.weight(name) / users[name] ** 0.5 for name in names), default=0)

    for entry in entries_named(tuple(asked)):
        forward, backward = table.get(entry.name, ((), ()))
        names = (name.rpartition(".")[2] for name in (entry.name, *entry.aliases))
        yield f"operator {entry.name}", max(called(forward), *map(clues.weight, names))
        yield f"gradient {entry.name}", called({*backward} - {*forward})


def _formulas(clues: Clues, patterns: Sequence[Sequence[str]]) -> Iterator[tuple[str, float]]:
    for name, ways in FORMULAS.items():
        likeness = max(_likeness(_CALLED.findall(text), clues) for _, text in ways)
        yield f"formula {name}", max(clues.weight(name.strip("_.")), likeness)
    for number, (name, text) in enumerate(patterns):
        named = clues.weight(name.removeprefix("pattern."))
        yield f"own {number}", max(named, 0.7 * _likeness(_CALLED.findall(text), clues))


def _rules(clues: Clues) -> Iterator[tuple[str, float]]:
    for name, words in _words_of_rules().items():
        heaviest = max(map(clues.weight, words), default=0)
        yield f"rule {name}", max(0.5 * clues.weight(name), heaviest / (1 + len(words)) ** 0.5)


@cache
def _words_of_rules() -> Mapping[str, Collection[str]]:
    """The names in the text that each writes."""
    rules = (rule.add for its in GENERATORS.values() for rule in its)
    quoted = {add.__name__: re.findall(r'"([^"\n]+)"', inspect.getsource(add)) for add in rules}
    return {name: {*re.findall(r"[a-z]\w{2,}", " ".join(texts))} for name, texts in quoted.items()}


def _likeness(names: Sequence[str], clues: Clues) -> float:
    weights = [clues.weight(name) for name in {*names}]
    return 0.7 * sum(weights) / len(weights) if weights else 0
