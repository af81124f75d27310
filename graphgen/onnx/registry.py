"""The table of operators: for each, its rule, its kernel and its error class."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tensorsmith.graphgen.onnx.accuracy import Accuracy

if TYPE_CHECKING:
    from tensorsmith.graphgen.onnx.building.site import Site

# Declares operands and attributes on the site. Returns the result's shape, or a tuple with the
# shape of each result (None for an optional one left out).
Rule = Callable[["Site"], Any]
# Takes the operands by position, in their wide form, and the attributes by name. It is also given
# `fp` (an Arithmetic) and `call` if it asks. NotImplementedError hands over to onnx.reference.
Kernel = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    rule: Rule | None  # None: judged in users' models, but never generated
    kernel: Kernel | None  # None: onnx.reference's
    accuracy: Accuracy
    weight: float = 1.0  # how often it is tried

    def shapes(self, site: "Site") -> Sequence[Any]:
        """Runs the rule, and gives the shape of each result."""
        assert self.rule is not None
        shapes = self.rule(site)
        several = isinstance(shapes, tuple) and shapes and isinstance(shapes[-1], list | tuple)
        return shapes if several else [shapes]

    @cached_property
    def keywords(self) -> frozenset[str]:
        if not inspect.isfunction(self.kernel):
            return frozenset()
        return frozenset(inspect.signature(self.kernel).parameters)

    @cached_property
    def understood(self) -> frozenset[str]:
        """The attributes that the kernel takes into account."""
        return self.keywords | getattr(self.kernel, "reads", frozenset())


def reads(*attributes: str) -> Callable[[Kernel], Kernel]:
    """Declares attributes that a kernel reads from `call.node` instead of taking them by name."""

    def declare(kernel: Kernel) -> Kernel:
        kernel.reads = frozenset(attributes) | getattr(kernel, "reads", frozenset())  # type: ignore[attr-defined]
        return kernel

    return declare


_OPERATORS: dict[str, Operator] = {}


def define(
    name: str, rule: Rule | None, kernel: Kernel | None, accuracy: Accuracy, weight: float = 1.0
) -> None:
    if name in _OPERATORS:
        raise ValueError(f"{name} is defined twice")
    _OPERATORS[name] = Operator(name, rule, kernel, accuracy, weight)


def operator(
    name: str, kernel: Kernel | None, accuracy: Accuracy, weight: float = 1.0
) -> Callable[[Rule], Rule]:
    """`define`, as a decorator of the rule."""

    def register(rule: Rule) -> Rule:
        define(name, rule, kernel, accuracy, weight)
        return rule

    return register


@cache
def operators() -> dict[str, Operator]:
    import_module("tensorsmith.graphgen.onnx.operators").load_families()
    return dict(sorted(_OPERATORS.items()))


def generated_operators() -> list[str]:
    return [name for name, entry in operators().items() if entry.rule]
