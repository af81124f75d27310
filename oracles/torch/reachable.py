"""All the values that can be reached from a few, each named by the expression that reaches it."""

import itertools
import random
import sys
import types
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch

from ...graphgen.torch.program.loading import Instance
from .observation import ARGUMENTS, EARLIER, OUTPUT, RANDOM_STATE
from .parts import Part, Parts, attributes, is_leaf, of_a_sequence, parts_of, tensor_parts

CALLS = (OUTPUT, ARGUMENTS, EARLIER)
MOST_VALUES, DEEPEST = 500_000, 200
MOST_YIELDED = 1000  # by an iterator that a call returns
# Two of these may be one object in eager and equal ones when compiled, or the other way about.
WITHOUT_IDENTITY = (tuple, frozenset, slice, types.MethodType, types.BuiltinMethodType)


class Place(NamedTuple):
    name: str
    value: Any
    root: str
    depth: int = 0
    is_internal: bool = False


class Reachable:
    """A breadth-first walk from each root. It empties an output's iterators under `mode`."""

    def __init__(
        self,
        instance: Instance,
        roots: Mapping[str, Any],
        mode: AbstractContextManager[Any] | None = None,
    ) -> None:
        self.leaves: dict[str, Place] = {}  # tensors, numbers and other plain values
        self.containers: dict[str, tuple[Place, Parts]] = {}
        self.beyond: list[str] = []  # where the walk met its limits
        self._instance, self._mode = instance, mode or nullcontext()
        self._first: dict[int, Place] = {}  # each value is kept, and so is its id
        self._internal: deque[Place] = deque()
        self._count = 0
        for name, value in roots.items():
            self._walk(deque([Place(name, value, name)]))
        self._walk(self._internal)  # last, so that whatever has a public name gets that

    def tensors(self, *roots: str) -> dict[str, torch.Tensor]:
        """Under these roots, or else under all."""
        return {
            name: place.value
            for name, place in self.leaves.items()
            if isinstance(place.value, torch.Tensor) and (not roots or place.root in roots)
        }

    def _walk(self, pending: deque[Place]) -> None:
        while pending:
            place, self._count = pending.popleft(), self._count + 1
            if self._count > MOST_VALUES or place.depth > DEEPEST:
                self.beyond += [place.name] * (not place.is_internal and not self.beyond)
                continue
            for part in self._visit(place):
                is_internal = place.is_internal or part.is_internal
                name = part.form.format(place.name)
                inner = Place(name, part.value, place.root, place.depth + 1, is_internal)
                (self._internal if is_internal else pending).append(inner)

    def _visit(self, place: Place) -> list[Part]:
        value = place.value
        if isinstance(value, torch.Tensor) and not torch.nn.parameter.is_lazy(value):
            if not value.is_nested:
                self.leaves[place.name] = place
            is_new = self._first.setdefault(id(value), place) is place
            return tensor_parts(value) if is_new or value.is_nested else []
        if is_leaf(value):
            if not place.is_internal:
                self.leaves[place.name] = place
            return []
        first = self._first.setdefault(id(value), place)
        if first is place or (isinstance(value, WITHOUT_IDENTITY) and not place.is_internal):
            parts = self._parts_of(place)
        else:
            parts = Parts(f"the same object as {first.name}", probe=_is(first.name))
        if not place.is_internal:
            self.containers[place.name] = place, parts
        return parts.parts

    def _parts_of(self, place: Place) -> Parts:
        is_builtin = type(place.value).__module__ in ("builtins", "itertools")
        is_output = place.root == OUTPUT and not place.is_internal
        if is_output and is_builtin and isinstance(place.value, Iterator):
            with self._mode:
                return _yielded(place.value)
        is_a_table = place.root not in CALLS and isinstance(place.value, dict | list | set)
        if is_a_table and id(place.value) in self._instance.torchs_globals:
            return Parts(type(place.value).__name__)  # compiling changes it, as it does `counters`
        return parts_of(place.value, self._instance.is_own)


def _is(name: str) -> str:
    return "{0} is " + name.replace("{", "{{").replace("}", "}}")


def _yielded(value: Iterator[Any]) -> Parts:
    """Dynamo may give a list's iterator for a generator, so their kinds are not compared."""
    items, ending = [], ""
    try:
        for item in itertools.islice(value, MOST_YIELDED):
            items.append(item)
    except Exception as error:  # the program's own, which its caller would get too
        ending = f", then {type(error).__name__}"
    parts = of_a_sequence("iterator", items, f"list(itertools.islice({{0}}, {len(items)}))")
    parts.description += ending
    parts.probe, parts.is_opaque = "len(list({0}))", len(items) == MOST_YIELDED
    return parts


def state_of(instance: Instance) -> dict[str, Any]:
    """The roots of what outlives a call: globals, the program's other modules, and `random`."""
    roots = {}
    for name, value in {"forward": instance.module.forward, **attributes(instance.module)}.items():
        is_taken = name in CALLS
        roots[f"globals()[{name!r}]" if is_taken else name] = value
    for name in instance.other_modules():
        roots[f"sys.modules[{name!r}]"] = sys.modules[name]
    return roots | {RANDOM_STATE: random.getstate()}
