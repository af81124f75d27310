"""Expressions of a wanted type, from the productions and the variables that are in scope."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import NamedTuple, TypeVar

from ..errors import RejectStatement
from .productions import CHOICE, HOLE, Production, table
from .tables import PRODUCTIONS
from .types import DOMAINS, SUBTYPES, VARIABLE, Binding, admits, matched, split, substituted

T = TypeVar("T")
MOST_TRIES = 8
OWN_WEIGHT = 12  # of a production that the program's own function or class has added
GENERIC_WEIGHT = 0.25  # of one that takes or gives any type, and so fits too often
STEMS = {"int": "n", "float": "r", "bool": "flag", "str": "text", "tensor": "t", "any": "value"}
STEMS |= {"list": "items", "tuple": "row", "dict": "table", "set": "group", "deque": "queue"}
STEMS |= {"iter": "stream", "bytes": "data", "pairs": "entries"}
# Reading one of these runs code or changes it.
STATEFUL = ("iter", "fn", "module", "rng")


@dataclass(eq=False)
class PythonFrame:
    """A function that is being written, or the module."""

    returns: str = ""
    yields: str = ""
    in_a_loop: bool = False
    declared: dict[str, str] = field(default_factory=dict)  # by name: global or nonlocal


class Local(NamedTuple):
    name: str  # or an attribute of one, which has no frame
    kind: str
    frame: PythonFrame | None


class Fit(NamedTuple):
    production: Production
    binding: Binding
    given: int = -1  # the hole that a known variable fills


class PythonBuilder:
    """`weights` are by topic, and by the words in a production. `palette` has the usual types."""

    def __init__(self, rng: Random, weights: Mapping[str, float], palette: Sequence[str]) -> None:
        self.rng, self.weights, self.palette = rng, weights, list(palette)
        self.module = self.frame = PythonFrame()
        self.variables: list[Local] = []
        self.own: list[Production] = []
        self.fields: dict[str, Mapping[str, str]] = {}  # by class, the type of each attribute
        self.features: list[str] = []
        self.nesting = 0  # of blocks
        self.is_pure = False  # nothing that is written meanwhile may have an effect
        self._numbers, self._weighed = itertools.count(1), dict[Production, float]()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, *choices: T) -> T:
        if not choices:
            raise RejectStatement("there is nothing to choose from")
        return self.rng.choice(choices)

    def favour(self, words: Iterable[str]) -> float:
        return max((self.weights.get(f".{word}", 1) for word in words), default=1)

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def declare(self, kind: str, name: str = "") -> str:
        head = split(kind)[0]
        name = name or self.name(STEMS.get(head, head.rstrip("0123456789").lower()))
        self.variables.append(Local(name, kind, self.frame))
        for attribute, its in self.fields.get(kind, {}).items():
            self.variables.append(Local(f"{name}.{attribute}", its, None))
        return name

    def learn(self, text: str, is_literal: bool = False) -> None:
        """Productions that hold until the scope ends."""
        self.own += table("own", text, is_literal)

    def mark(self) -> tuple[int, ...]:
        return len(self.variables), len(self.own), len(self.palette)

    def forget(self, mark: tuple[int, ...]) -> None:
        del self.variables[mark[0] :], self.own[mark[1] :], self.palette[mark[2] :]

    @contextmanager
    def scope(self, frame: PythonFrame | None = None, is_pure: bool = False) -> Iterator[None]:
        mark, before = self.mark(), (self.frame, self.is_pure)
        self.frame, self.is_pure = frame or self.frame, is_pure or self.is_pure
        try:
            yield
        finally:
            self.forget(mark)
            self.frame, self.is_pure = before

    def kind(self, pattern: str = "T") -> str:
        """With one of the program's usual types for each type variable."""
        return substituted(pattern, self._completed(pattern, {}))

    def visible(self, pattern: str = "") -> list[Local]:
        return [
            each
            for each in self.variables
            if not (self.is_pure and split(each.kind)[0] in STATEFUL)
            if not pattern or matched(pattern, each.kind, {}) is not None
        ]

    def recent(self, variables: Sequence[Local]) -> Local:
        if not variables:
            raise RejectStatement("no such variable is in scope")
        return self.rng.choices(variables, range(2, len(variables) + 2))[0]

    def expression(self, kind: str, depth: int = 2) -> str:
        if (variables := self.visible(kind)) and self.chance(
            0.45 if depth > 0 else 0.9 if kind == "tensor" else 0.7
        ):
            return self.recent(variables).name
        fits = [*_known_producers(kind), *_producers(self.own, kind)]
        literals = [fit for fit in fits if fit.production.is_literal]
        return self._any_of(literals if depth < 0 or (literals and not depth) else fits, depth)[0]

    def literal(self, kind: str) -> str:
        """It reads no variable."""
        variables, self.variables = self.variables, []
        try:
            return self.expression(kind, 0)
        finally:
            self.variables = variables

    def use(self, variable: Local, result: str = "", depth: int = 2) -> tuple[str, str]:
        """Code that has the variable for an operand, and its type."""
        fits = []
        for fit in (*_known_consumers(variable.kind), *_consumers(self.own, variable.kind)):
            if not result:
                fits += [fit] * (fit.production.result not in ("change", "context"))
            elif (binding := matched(fit.production.result, result, fit.binding)) is not None:
                fits += [fit._replace(binding=binding)] * (not _is_wider(fit.production, result))
        return self._any_of(fits, depth, variable)

    def using(self, variables: Sequence[Local], kind: str, depth: int = 1) -> str:
        """An expression that reads one of them, if the grammar has a short way to do so."""
        try:
            return self.use(self.one_of(*variables), kind, depth)[0]
        except RejectStatement:
            return self.expression(kind, depth)

    def produce(self, productions: Sequence[Production], depth: int = 2) -> tuple[str, str]:
        return self._any_of([Fit(each, {}) for each in productions], depth)

    def code(self, text: str, depth: int = 1) -> str:
        """With its holes filled."""
        return self._filled(Fit(Production("do", text, ""), {}), depth)[0]

    def header(self, text: str, depth: int = 1) -> str:
        """Like `code`, and its new variables stay in scope. It has no type variable."""
        text = self.code(text.replace("<+", "<\0"), depth)
        return HOLE.sub(lambda hole: self.declare(hole[2]), text.replace("<\0", "<+"))

    def _any_of(
        self, fits: Sequence[Fit], depth: int, given: Local | None = None
    ) -> tuple[str, str]:
        if self.is_pure:
            fits = [
                fit for fit in fits if fit.production.is_literal or not fit.production.may_write
            ]
        weights = [self._weight(fit.production) for fit in fits]
        for fit in self.rng.choices(fits, weights, k=MOST_TRIES) if any(weights) else ():
            try:
                made = self._filled(fit, depth, given)
            except RejectStatement:
                continue
            self.features += [fit.production.code] * (fit.production.topic != "own")
            return made
        raise RejectStatement("no production fits")

    def _weight(self, production: Production) -> float:
        if production not in self._weighed:
            weight = OWN_WEIGHT if production.topic == "own" else self.weights[production.topic]
            kinds = (production.result, *(hole.kind for hole in production.holes[:1]))
            weight *= 1 if DOMAINS.keys().isdisjoint(kinds) else GENERIC_WEIGHT
            self._weighed[production] = weight * self.favour(production.words)
        return self._weighed[production]

    def _filled(self, fit: Fit, depth: int, given: Local | None = None) -> tuple[str, str]:
        """The holes that only a variable can fill come first, since they decide types."""
        production, binding, holes = fit.production, fit.binding, fit.production.holes
        places = {fit.given: given} if given else {}
        for at, hole in enumerate(holes):
            if hole.mark in ("@", "=") and at not in places:
                places[at] = self.recent(self.visible(substituted(hole.kind, binding)))
                binding = matched(hole.kind, places[at].kind, binding) or binding
        binding = self._completed(f"{production.result} {production.code}", binding)
        texts = {at: place.name for at, place in places.items()}
        kinds = [substituted(hole.kind, binding) for hole in holes]
        is_a_coercion = bool(HOLE.fullmatch(production.code))
        for at, (mark, kind) in enumerate(holes):
            if kind == "it":
                texts[at] = places[min(at for at in places if holes[at].mark)].name
            elif not mark and at not in texts:
                texts[at] = f"({self.expression(kinds[at], depth - (not is_a_coercion))})"
        with self.scope():
            start = len(self.variables)
            texts |= {at: self.declare(kinds[at]) for at, h in enumerate(holes) if h.mark == "+"}
            new = self.variables[start:]
            for at in (at for at, hole in enumerate(holes) if hole.mark == "^"):
                texts[at] = f"({self.using(new if depth >= 0 else (), kinds[at], depth - 1)})"
        for at in (at for at in places if holes[at].mark == "="):
            self.rebind(places[at])
        order = (texts[at] for at in range(len(holes)))
        code = CHOICE.sub(lambda words: self.rng.choice(words[1].split()), production.code)
        return HOLE.sub(lambda _: next(order), code), substituted(production.result, binding)

    def rebind(self, variable: Local) -> None:
        if variable.name == "self":
            raise RejectStatement("a method keeps its object")
        if variable.frame not in (None, self.frame):
            is_global = variable.frame is self.module
            self.frame.declared[variable.name] = "global" if is_global else "nonlocal"

    def _completed(self, text: str, binding: Binding) -> Binding:
        free = (name for name in dict.fromkeys(VARIABLE.findall(text)) if name not in binding)
        drawn = {name: self.rng.choice(self._usual(name)) for name in free}
        return {**binding, **drawn}

    def _usual(self, variable: str) -> list[str]:
        usual = [kind for kind in self.palette if admits(variable, kind)]
        return usual or ["int" if admits(variable, "int") else "tensor"]


def _producers(productions: Sequence[Production], kind: str) -> list[Fit]:
    """A value of an abstract type, such as `items[T]`, cannot stand for one of its subtypes."""
    head = split(kind)[0]
    alike = (x for x in productions if x.result in DOMAINS or split(x.result)[0] == head)
    bindings = ((each, matched(each.result, kind, {})) for each in alike)
    return [Fit(each, binding) for each, binding in bindings if binding is not None]


def _is_wider(production: Production, kind: str) -> bool:
    return split(kind)[0] in SUBTYPES.get(split(production.result)[0], ())


def _consumers(productions: Sequence[Production], kind: str) -> list[Fit]:
    """Those whose first fitting hole takes a value of this type."""
    fits = []
    for each in productions:
        for at, hole in enumerate(each.holes):
            if (
                hole.mark in ("", "@", "=")
                and (binding := matched(hole.kind, kind, {})) is not None
            ):
                fits.append(Fit(each, binding, at))
                break
    return fits


@cache
def _known_producers(kind: str) -> list[Fit]:
    return _producers(PRODUCTIONS, kind)


@cache
def _known_consumers(kind: str) -> list[Fit]:
    return _consumers([each for each in PRODUCTIONS if not each.is_literal], kind)
