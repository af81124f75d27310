"""Adding random statements to a program, or to a function in it."""

import ast
from functools import partial

from .expressions import compute_a_literal, leaves_in_scope
from .operands import Operands
from .registry import GENERATORS

MOST_FAILURES = 40  # in a row


def grow(b: Operands, nodes: int) -> bool:
    """Add statements on the profile's topics, until there are so many."""
    topics, failures = b.profile.topics, 0
    while len(b.draft.body) < nodes and failures < MOST_FAILURES:
        generators = GENERATORS[b.rng.choices(list(topics), list(topics.values()))[0]]
        add = b.rng.choices(generators, [each.weight for each in generators])[0].add
        if any(b.attempt(partial(add, b)) for _ in range(2)):
            b.note(add.__name__)
            failures = 0
            if b.chance(b.profile.computed_share):
                b.attempt(partial(_compute_a_parameter, b))
        else:
            failures += 1
    return failures < MOST_FAILURES


def _compute_a_parameter(b: Operands) -> None:
    """Of the last statement, whichever it is."""
    b.rewrite_last(lambda old: compute_a_literal(b, ast.parse(old), leaves_in_scope(b)))
    b.note("a computed parameter")
