"""What is at hand for the next node: the values so far, and the ways to make new ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from random import Random
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.dtypes import (
    ALL_DTYPES,
    NARROW,
    STRING,
    Array,
    DType,
    name_of,
    named,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, is_static
from tensorsmith.graphgen.onnx.shapes.symbols import Symbols
from tensorsmith.graphgen.onnx.values import ANY, Custom, Distribution, Domain, Value
from tensorsmith.graphgen.options import GraphOptions

ELEMENT_BUDGET, LARGE_ELEMENT_BUDGET, TIMED_ELEMENT_BUDGET = 4096, 2**18, 2**20
LONG_ELEMENT_BUDGET = 2**17
_DTYPE_WEIGHTS = dict.fromkeys(map(name_of, NARROW), 0.3)
_DTYPE_WEIGHTS |= {"float32": 14, "float16": 6, "float64": 5, "bfloat16": 3, "int32": 4, "int64": 4}
_DISTRIBUTIONS = (
    *[Distribution.ORDINARY] * 7,
    Distribution.SMALL_INTEGERS,
    Distribution.SMALL_INTEGERS,
    Distribution.BOUNDARY,
)


class Reject(Exception):
    """These choices make no valid node. The builder tries others."""


@dataclass(slots=True)
class Operand:
    shape: Shape
    dtype: DType
    value: Value | None = None  # one that the graph has already
    domain: Domain = ANY  # otherwise, what a new one may hold
    integers: Sequence[Dim] | None = None  # or exactly these
    setting: bool = False  # compilers expect a constant here, so it is seldom an input

    @property
    def rank(self) -> int:
        return len(self.shape)


class Context(ABC):
    """All that a site and a rule may know of the builder."""

    def __init__(self, rng: Random, opset: int, options: GraphOptions) -> None:
        self.rng, self.opset, self.options = rng, opset, options
        self._data_seed = rng.getrandbits(64)
        self.dtypes = tuple(map(named, options.dtypes)) or ALL_DTYPES
        if options.excluded_dtypes:
            self.dtypes = tuple(d for d in self.dtypes if name_of(d) not in options.excluded_dtypes)
        self.large = rng.random() < 0.01 or options.timed
        self.has_strings = self.is_long = False
        self.budget = LARGE_ELEMENT_BUDGET if self.large else ELEMENT_BUDGET
        self.budget = TIMED_ELEMENT_BUDGET if options.timed else self.budget
        self.distribution = Distribution.SPECIAL if options.special else rng.choice(_DISTRIBUTIONS)
        self.symbols = Symbols(rng, enabled=rng.random() < 0.12)
        self.draft, self.depth = Draft(), 0
        self.values: list[Value] = []  # inputs and results, oldest first
        self.literals: list[Value] = []
        self.candidates: list[Value] = []  # for the next node's operands, likeliest first
        self.remaining = 0
        self.pending_fits = 0  # operands still to be computed by a node that z3 fits to them
        self.input_share = 0.35  # of new operands; the others are constants
        self._favourite = self.random_dtype(self.dtypes, favour=False)
        self._chain_bias = rng.choice((0.4, 0.8, 2.5))  # for the newest value: high makes chains

    def allow_strings(self) -> None:
        """Mutations know none, so only a random graph asks for this."""
        self.has_strings, self._favourite = True, STRING
        self.dtypes = tuple(dict.fromkeys((*self.dtypes, STRING)))

    def lengthen(self) -> None:
        """For thousands of rows or indices, at which kernels use threads and blocks."""
        self.is_long, self.large, self.budget = True, False, LONG_ELEMENT_BUDGET

    @cached_property
    def data(self) -> np.random.Generator:
        """The source of values. It is made late: seeding is dear, and most mutations need none."""
        return np.random.Generator(np.random.PCG64(self._data_seed))

    def random_dtype(self, among: Sequence[DType], favour: bool = True) -> DType:
        if len(among) < 2:
            if not among:
                raise Reject
            return among[0]
        if favour and self._favourite in among and self.rng.random() < 0.5:
            return self._favourite
        return self.rng.choices(among, [_DTYPE_WEIGHTS.get(name_of(d), 2) for d in among])[0]

    def may_start_branch(self) -> bool:
        return not self.depth and (not self.candidates or self.rng.random() < 0.1)

    def familiar_shape(self) -> Shape:
        """Mostly the shape of a value, so that a tensor made in it can join the graph."""
        return self.candidates[0].shape if self.candidates and self.rng.random() < 0.8 else ()

    def random_array(self, operand: Operand) -> Array:
        sizes = self.symbols.sizes(operand.shape)
        if prod(sizes) > self.budget:
            raise Reject
        if operand.integers is not None:
            return np.array(operand.integers, operand.dtype).reshape(sizes)
        distribution = self.distribution if not operand.setting else Distribution.ORDINARY
        if not sizes and distribution is Distribution.ORDINARY and self.rng.random() < 0.5:
            distribution = Distribution.SMALL_INTEGERS  # optimisers look for 0, 1 and 2
        return operand.domain.sample(self.data, distribution, sizes, operand.dtype)

    def new_input(self, operand: Operand) -> Value:
        shape = self.symbols.named(operand.shape)
        keeps_value = operand.setting or (isinstance(operand.domain, Custom) and is_static(shape))
        domain = None if keeps_value else operand.domain
        return self.draft.root.add_input(self.random_array(operand), shape, domain)

    def rank_candidates(self, first: Value | None) -> None:
        values, random = self.values, self.rng.random
        near = values[-10:]
        if len(values) > 10:  # a few older ones, at a cost that does not grow with the graph
            near = [*dict.fromkeys(self.rng.choices(values[:-10], k=4)), *near]
        scores = [
            random()
            + self._chain_bias * (age / len(near) + (not value.uses))
            - 4 * (not value.varied) * random()
            - 4 * value.constant * random()
            for age, value in enumerate(near)
        ]
        order = sorted(range(len(near)), key=scores.__getitem__, reverse=True)
        self.candidates = [near[index] for index in order]
        if first is not None:
            self.candidates.insert(0, first)

    @abstractmethod
    def add_node(self, attempts: int, like: Value | None = None) -> list[Value]:
        """A random node's results, or none if no attempt gave a valid one."""

    @abstractmethod
    def add_helper(
        self, op: str, operands: Sequence[Value], shape: Shape, dtype: DType, **attributes: Any
    ) -> Value:
        """A node that only serves another, and so is kept even if its result is dull."""

    @abstractmethod
    def add_chain(self, nodes: Sequence[Node], like: Value) -> Value:
        """All of these nodes or none. Only the last gives a tensor; the others hold some `like`."""

    @abstractmethod
    def fit(self, target: Operand, taken: list[Value | None]) -> Value | None:
        """A new node's result in the target's shape and dtype, with sizes solved by z3."""
