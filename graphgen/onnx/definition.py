"""What defines an operator: its rule, its kernel, its error class and its traits."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tensorsmith.graphgen.onnx.accuracy import Accuracy
from tensorsmith.graphgen.onnx.site import Site

# Declares operands and attributes on the site. Returns the result's shape, or a tuple with the
# shape of each result (None for an optional one left out).
Rule = Callable[[Site], Any]
# Takes the operands by position, in their wide form, and the attributes by name. It is also given
# `fp` (an Arithmetic) and `call` if it asks. NotImplementedError hands over to onnx.reference.
Kernel = Callable[..., Any]
# Takes the walker, the node, the values in scope and the operands, and gives a list of results.
Walk = Callable[..., Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    rule: Rule | None  # None: judged in users' models, but never generated
    kernel: Kernel | None  # None: onnx.reference's
    accuracy: Accuracy
    weight: float = 1.0  # how often it is tried
    walk: Walk | None = None  # evaluates it in a kernel's place, by running bodies or other nodes

    def shapes(self, site: Site) -> Sequence[Any]:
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


DEFINED: dict[str, Operator] = {}


def define(
    name: str, rule: Rule | None, kernel: Kernel | None, accuracy: Accuracy, **traits: Any
) -> None:
    if name in DEFINED:
        raise ValueError(f"{name} is defined twice")
    DEFINED[name] = Operator(name, rule, kernel, accuracy, **traits)


def operator(
    name: str, kernel: Kernel | None, accuracy: Accuracy, **traits: Any
) -> Callable[[Rule], Rule]:
    """`define`, as a decorator of the rule."""

    def register(rule: Rule) -> Rule:
        define(name, rule, kernel, accuracy, **traits)
        return rule

    return register
