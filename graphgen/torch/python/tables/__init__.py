"""The productions that every program has. Its own functions and classes add more."""

from . import changes, containers, iterators, literals, objects, scalars, tensors

PRODUCTIONS = tuple(
    production
    for module in (literals, scalars, containers, iterators, objects, tensors, changes)
    for production in module.PRODUCTIONS
)
