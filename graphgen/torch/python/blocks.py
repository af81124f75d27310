"""Statements, blocks and function bodies, from the generators that are registered here."""

from collections.abc import Callable, Sequence
from textwrap import indent
from typing import NamedTuple

from ..errors import RejectStatement
from .builder import MOST_TRIES, Local, PythonBuilder, PythonFrame

Write = Callable[[PythonBuilder], str]
DEEPEST = 3  # blocks inside one another, a function's included


class BlockRule(NamedTuple):
    write: Write
    topic: str
    weight: float
    has_blocks: bool


STATEMENTS: list[BlockRule] = []
DEFINITIONS: list[BlockRule] = []  # at the top of a module


def statement(topic: str, weight: float = 1, has_blocks: bool = True) -> Callable[[Write], Write]:
    def register(write: Write) -> Write:
        STATEMENTS.append(BlockRule(write, topic, weight, has_blocks))
        return write

    return register


def definition(topic: str, weight: float = 1, nested: float = 0.02) -> Callable[[Write], Write]:
    """`nested` is the factor on its weight inside a function."""

    def register(write: Write) -> Write:
        DEFINITIONS.append(BlockRule(write, topic, weight, True))
        return statement(topic, weight * nested)(write)

    return register


def any_statement(b: PythonBuilder, writers: Sequence[BlockRule] = STATEMENTS) -> str:
    rarity = 0.0 if b.nesting >= DEEPEST else 0.3 ** max(b.nesting - 1, 0)
    weights = [w.weight * b.weights[w.topic] * (rarity if w.has_blocks else 1) for w in writers]
    for writer in b.rng.choices(writers, weights, k=MOST_TRIES):
        mark = b.mark()
        try:
            text = writer.write(b)
        except RejectStatement:
            b.forget(mark)
            continue
        b.features.append(writer.write.__name__)
        return text
    raise RejectStatement("no statement fits")


def suite(header: str, *parts: str) -> str:
    return f"{header}:\n" + indent("\n".join(filter(None, parts)) or "pass", "    ")


def statements(b: PythonBuilder, count: int, writers: Sequence[BlockRule] = STATEMENTS) -> str:
    """What they declare stays in scope."""
    b.nesting += 1
    try:
        return "\n".join(any_statement(b, writers) for _ in range(count))
    finally:
        b.nesting -= 1


def effect(b: PythonBuilder, variables: Sequence[Local] = ()) -> str:
    """A statement that changes something, so that it shows whether it ran."""
    for _ in range(MOST_TRIES if b.variables else 0):
        try:
            return b.use(b.recent(variables or b.variables), "do", 1)[0]
        except RejectStatement:
            variables = ()
    return "pass"


def block(b: PythonBuilder, header: str, *last: str) -> str:
    """`last` are productions' code, for its end."""
    with b.scope():
        parts = [statements(b, b.one_of(0, 0, 1, 1, 2)), effect(b)]
        return suite(header, *parts, *map(b.code, last))


def function(
    b: PythonBuilder, header: str, frame: PythonFrame, body: Write, is_pure: bool = False
) -> str:
    """`header` is a production's code, whose new variables are the parameters."""
    with b.scope(frame, is_pure):
        header = b.header(header)
        text = body(b)
    return suite(header, *(f"{word} {name}" for name, word in frame.declared.items()), text)


def returning(b: PythonBuilder, header: str, kind: str, is_pure: bool = False) -> str:
    """A function with a few statements. With no `kind`, it is there for its effects."""

    def body(b: PythonBuilder) -> str:
        parts = [] if is_pure else [statements(b, b.one_of(0, 0, 1, 1, 2))]
        parts += [effect(b)] if not is_pure and (not kind or b.chance(0.4)) else []
        own = [each for each in b.visible() if each.frame in (b.frame, None)]
        return "\n".join(filter(None, [*parts, kind and f"return {b.using(own, kind)}"]))

    return function(b, header, PythonFrame(returns=kind), body, is_pure)
