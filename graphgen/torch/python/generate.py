"""One program about Python for a seed."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import NamedTuple

from ..errors import RejectStatement
from . import HEADING, control, functions, guards, modules, protocols, settings  # noqa: F401 (writers)
from .blocks import DEFINITIONS, STATEMENTS, BlockRule, any_statement, statements, suite
from .builder import PythonBuilder, PythonFrame
from .running import Raised, run
from .spellings import respelt
from .tables import PRODUCTIONS
from .types import split

IMPORTS = {
    **{
        name: f"import {name}"
        for name in (
            *("bisect", "collections", "contextlib", "copy", "dataclasses", "enum", "functools"),
            *("heapq", "inspect", "itertools", "math", "operator", "random", "re", "struct"),
            *("abc", "fractions", "numbers", "sys", "types", "typing", "warnings", "weakref"),
        )
    },
    "np": "import numpy as np",
    "torch": "import torch",
    "nn": "import torch.nn as nn",
    "pytree": "import torch.utils._pytree as pytree",
}
UNCOMPILED = "@torch.compiler.disable\ndef uncompiled(value):\n    return value"
TOPICS = sorted({"spellings", *(each.topic for each in (*PRODUCTIONS, *STATEMENTS))})
# The weight of a topic that a program is not about, if not 1. These are slow, or hide the rest.
RARE = {"breaks": 0.7, "arrays": 0.1, "random": 0.1, "modules": 0.2, "trees": 0.1, "misuse": 0.2}
RARE |= {
    "overrides": 0.2,
    "handled": 0.2,
    "tensors": 0.6,
    "metadata": 0.4,
    "text": 0.5,
    "reflection": 0.5,
    "settings": 0.5,
    **dict.fromkeys(("callables", "types", "counters", "namespaces", "other numbers"), 0.3),
    **dict.fromkeys(("ranges", "views", "live iterators"), 0.5),
}
FAVOUR = 8
ELEMENTS = (
    "int",
    "str",
    "float",
    "bool",
    "tuple[int]",
    "list[int]",
    "str",
    "float",
    "list[tensor]",
)
HELD = (
    *("T", "T", "int", "int", "float", "tensor", "list[T]", "list[T]", "dict[K,T]", "dict[K,T]"),
    *("tuple[T]", "set[O]", "deque[T]", "fn[T,U]"),
)
HELD_BY_TOPIC = {"deques": "deque[T]", "sets": "set[O]", "dicts": "dict[K,T]", "lists": "list[T]"}
HELD_BY_TOPIC |= {"arrays": "array", "random": "rng", "modules": "module", "iterators": "iter[T]"}
HELD_BY_TOPIC |= {"errors": "error", "callables": "fn[T,U]", "types": "kind", "ranges": "span"}
HELD_BY_TOPIC |= {"counters": "counter[K]", "namespaces": "space[T]", "other numbers": "number"}
HELD_BY_TOPIC |= {"views": "view[T]", "live iterators": "iter[T]", "text": "bytes"}
GUARDS_SHARE = 0.3
SUBJECT_SHARE = 0.6  # of the statements
RESPELT_SHARE = 0.1  # of the statements, for each unit of the topic's weight
MOST_FAILURES = 12
# Dynamo leaves a frame alone unless it computes a tensor.
ANCHOR = "-x"


class PythonProgram(NamedTuple):
    source: str
    subject: str
    features: list[str]


@dataclass(frozen=True)
class Outline:
    """The parts of a program, as text."""

    top: tuple[str, ...] = ()
    arguments: Mapping[str, str] = field(default_factory=dict)
    body: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    between: tuple[str, ...] = ()  # the statements of `earlier_calls`, after its first call

    @property
    def call(self) -> str:
        return f"yield {', '.join(self.arguments)},"

    def parts(self, forward: PythonFrame, caller: PythonFrame) -> list[str]:
        if not self.arguments:
            return list(self.top)
        names, returned = ", ".join(self.arguments), ", ".join([ANCHOR, *self.results])
        given = (f"{name} = {value}" for name, value in self.arguments.items())
        parts = [
            suite(f"def forward({names})", *_declared(forward), *self.body, f"return {returned},"),
            suite("def inputs()", *given, f"return {names},"),
        ]
        if self.between:
            first = *_declared(caller), f"{names}, = inputs()", self.call
            parts.append(suite("def earlier_calls()", *first, *self.between))
        return [*self.top, *parts]


def _declared(frame: PythonFrame) -> list[str]:
    return [f"global {name}" for name in frame.declared]


def generate(seed: str, favoured: Mapping[str, float], subject: str = "") -> PythonProgram:
    """`favoured` are factors on the productions that have these words.

    `subject` is the code of a production, or the name of a block's writer, that it has most of.
    """
    rng = Random(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _Writing(rng, favoured, subject).program()


class _Writing:
    """Each top-level statement, and each of `forward`, is kept only if the whole still runs."""

    def __init__(self, rng: Random, favoured: Mapping[str, float], subject: str) -> None:
        self.wanted = [each for each in PRODUCTIONS if each.code == subject]
        self.writers = [each for each in STATEMENTS if each.write.__name__ == subject]
        self.topics = [*rng.sample(TOPICS, 3), *(x.topic for x in [*self.wanted, *self.writers])]
        weights = {name: FAVOUR if name in self.topics else RARE.get(name, 1) for name in TOPICS}
        weights |= {"always": 1.5, **{f".{word}": factor for word, factor in favoured.items()}}
        self.b = PythonBuilder(rng, weights, ["int", "tensor", *rng.sample(ELEMENTS, 2)])
        self.outline, self.forward, self.caller = Outline(), PythonFrame(), PythonFrame()
        self.used = 0  # of the program's own productions: a definition is there to be called

    def program(self) -> PythonProgram:
        b = self.b
        has_guards = b.chance(GUARDS_SHARE)
        self._add(b.one_of(1, 2, 2), self._global)
        if own := [x for x in DEFINITIONS if any(x.write is y.write for y in self.writers)]:
            self._add(1, partial(self._definition, own))
            self.writers = []
        self._add(b.one_of(0, 1, 1, 2), partial(self._definition, DEFINITIONS))
        self._add(b.one_of(0, 1), self._global)
        b.frame, start = self.forward, len(b.variables)
        first = "torch.tensor([1.0, -2.0, 3.0])" + ".requires_grad_()" * b.chance(0.15)
        self.outline = replace(self.outline, arguments={b.declare("tensor", "x"): first})
        self._add(b.one_of(1, 2, 3), self._argument)
        mark, arguments = b.mark(), b.variables[start:]
        self._add(b.one_of(3, 4, 5) if has_guards else b.one_of(4, 6, 8, 10, 12), self._statement)
        if has_guards:
            b.forget(mark)
            b.frame = self.caller
            b.variables[start:] = [x._replace(frame=x.frame and self.caller) for x in arguments]
            self._add(b.one_of(1, 1, 2), self._change)
        source = _source(self.outline.parts(self.forward, self.caller))
        subject = "guards" if self.outline.between else "python"
        return PythonProgram(source, subject, sorted(set(b.features)))

    def _add(self, count: int, step: Callable[[], Outline]) -> None:
        b = self.b
        for _ in range(count + MOST_FAILURES):
            if not count:
                return
            mark, features = b.mark(), len(b.features)
            try:
                self._keep(step())
                count -= 1
            except RejectStatement:
                b.forget(mark)
                del b.features[features:]

    def _keep(self, outline: Outline) -> None:
        if outline is not self.outline:
            run([_PRELUDE, *outline.parts(self.forward, self.caller)])
        self.outline = outline

    def _held(self) -> str:
        own = [HELD_BY_TOPIC[topic] for topic in self.topics if topic in HELD_BY_TOPIC]
        operands = (hole.kind for each in self.wanted for hole in each.holes[:2])
        own += [x for x in operands if split(x)[0] not in (*control.NOT_STORED, "it")] * 3
        classes = [kind for kind in self.b.palette if kind[0].isupper()]
        return self.b.kind(self.b.one_of(*HELD, *own * 5, *classes * 4))

    def _global(self) -> Outline:
        value = self.b.expression(kind := self._held(), 0)
        return replace(self.outline, top=(*self.outline.top, f"{self.b.declare(kind)} = {value}"))

    def _definition(self, writers: Sequence[BlockRule]) -> Outline:
        return replace(self.outline, top=(*self.outline.top, any_statement(self.b, writers)))

    def _argument(self) -> Outline:
        kind = self._held()
        value = self.b.expression(kind, 0) if self.b.chance(0.3) else self.b.literal(kind)
        arguments = {**self.outline.arguments, self.b.declare(kind): value}
        return replace(self.outline, arguments=arguments)

    def _statement(self) -> Outline:
        b, mark = self.b, self.b.mark()
        unused = [x for x in b.own[self.used :] if x.result not in ("change", "context", "error")]
        self.used = len(b.own) if b.chance(0.6) else self.used
        if self.wanted and b.chance(SUBJECT_SHARE):
            text = control.assigned(b, *b.produce(self.wanted, b.one_of(1, 1, 2)))
        elif unused:
            text = control.assigned(b, *b.produce(unused, 1))
        else:
            is_wanted = self.writers and b.chance(SUBJECT_SHARE / 2)
            text = statements(b, 1, self.writers if is_wanted else STATEMENTS)
        if b.chance(RESPELT_SHARE * b.weights["spellings"]):
            text = respelt(text, b.rng, frozenset(IMPORTS))
        outline = self._with_statement(text, mark[0])
        try:
            self._keep(outline)
        except Raised as raised:
            if b.chance(0.5 if "errors" in self.topics or "misuse" in self.topics else 0.8):
                raise
            b.forget(mark)
            flag = b.declare("bool")
            handler = suite(f"except {raised.kind}", f"{flag} = True")
            return self._with_statement(f"{flag} = False\n{suite('try', text)}\n{handler}", mark[0])
        return outline

    def _with_statement(self, text: str, start: int) -> Outline:
        new = (each for each in self.b.variables[start:] if each.frame is self.forward)
        results = (
            f"list({x.name})" if split(x.kind)[0] == "iter" else x.name
            for x in new
            if split(x.kind)[0] not in ("fn", "module")
        )
        outline = self.outline
        return replace(outline, body=(*outline.body, text), results=(*outline.results, *results))

    def _change(self) -> Outline:
        b, outline = self.b, self.outline
        if b.chance(0.12):
            mode = b.one_of(*guards.MODES)
            between = (*outline.between, mode.around.format(outline.call))
            return replace(outline, between=between, results=(*outline.results, mode.shown_by))
        text = guards.change(b, "\n".join([*outline.body, *_used(outline)]))
        return replace(outline, between=(*outline.between, text, outline.call))


def _used(outline: Outline) -> list[str]:
    """The definitions that `forward` may run."""
    return [each for each in outline.top if "def " in each]


_PRELUDE = "\n".join([*IMPORTS.values(), "def uncompiled(value):\n    return value"])


def _source(parts: list[str]) -> str:
    text = "\n".join(parts)
    text = f"{UNCOMPILED}\n{text}" if "uncompiled(" in text else text
    used = set(re.findall(r"(?<![\w.])(\w+)\.", text))
    imports = [line for name, line in IMPORTS.items() if name in used]
    return HEADING + ast.unparse(ast.parse("\n".join([*imports, text]))) + "\n"
