"""What defines an operator: its rule, its kernel, its error class and its traits."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tensorsmith.graphgen.onnx.accuracy import Accuracy, Reach
from tensorsmith.graphgen.onnx.context import Context
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Value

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
    rule: Rule | None  # with neither this nor `grow`, it is only judged, in users' models
    kernel: Kernel | None  # None: onnx.reference's
    accuracy: Accuracy
    # Its traits, for the mutations, the equivalents, the oracle and the reducer.
    weight: float = 1.0  # how often it is tried
    walk: Walk | None = None  # evaluates it in a kernel's place, by running bodies or other nodes
    grow: Callable[[Context], Value] | None = None  # adds it in a rule's place, with other nodes
    # Of operators that can take one another's place. The first defined that shows a bug gives it
    # its id, so add a new one last.
    family: str = ""
    commutative: bool = False
    converse: str = ""  # another operator that gives the same on the operands in reverse
    # Mutations change it freely, while any other must satisfy its rule. None: if it is
    # element-wise or has `list_lengths`.
    self_checking: bool | None = None
    list_lengths: range | None = None  # all operands but the first are lists, of such a length
    takes_shape: bool = False  # its last operand is its result's shape
    expands: bool = False  # its result grows with the product of its last operand
    measures: bool = False  # its result only states its operand's sizes
    window_operand: int | None = None  # the slot of weights that end in a window's sizes
    signed_factors: bool = False  # `alpha` and `beta` may be zero or negative
    absorbs_scales: bool = False  # a compiler may move a factor into its sums
    dequantises: bool = False  # its result lies on a grid
    strings: bool | None = None  # it is generated on strings too; None: if it is exact
    needs_strings: bool = False
    parallel: bool = False  # compilers split its rows or indices among threads, at a linear cost

    def shapes(self, site: Site) -> Sequence[Any]:
        """Runs the rule, and gives the shape of each result."""
        assert self.rule is not None
        shapes = self.rule(site)
        several = isinstance(shapes, tuple) and shapes and isinstance(shapes[-1], list | tuple)
        return shapes if several else [shapes]

    @cached_property
    def is_self_checking(self) -> bool:
        """Whether shape inference and the kernel between them enforce all that is specified."""
        usual = self.accuracy.reach is Reach.ELEMENTWISE or self.list_lengths is not None
        return usual if self.self_checking is None else self.self_checking

    @cached_property
    def takes_strings(self) -> bool:
        """Where its schema allows them."""
        return self.accuracy.exact if self.strings is None else self.strings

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
    """Declares attributes that a kernel knows of without taking them by name."""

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
