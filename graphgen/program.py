"""A program: what a compiler is given, with its inputs, in any format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from tensorsmith.graphgen.disk import Files

Tensors = Mapping[str, np.ndarray]
MOST_OPERATORS = 6  # in a title


class Operation(NamedTuple):
    """One node of a program's data flow, with its values by name."""

    op: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    captures: Sequence[str] = ()  # what its bodies read from outside


class Program(ABC):
    """An immutable program. One that makes its own inputs has a single, empty input set."""

    format: ClassVar[str]  # its folder in `tensorsmith/formats`
    input_sets: tuple[Tensors, ...]

    @property
    @abstractmethod
    def serialized(self) -> bytes:
        """What a worker is sent."""

    @property
    def input_names(self) -> list[str]:
        """The inputs that a caller must feed, in order."""
        return []

    @property
    def output_names(self) -> list[str]:
        """Empty where only a run can tell."""
        return []

    @property
    @abstractmethod
    def operations(self) -> Sequence[Operation]:
        """The top-level nodes other than constants, in the order in which they run."""

    @property
    def node_count(self) -> int:
        return len(self.operations)

    @property
    def names(self) -> Collection[str]:
        """Its own identifiers, which a compiler's message may quote."""
        return {name for each in self.operations for name in (*each.inputs, *each.outputs)}

    @property
    def dtypes(self) -> Collection[str]:
        """Those that it states."""
        return ()

    @property
    def libraries(self) -> frozenset[str]:
        """The packages that it imports into a worker, other than the compiler's and Python's."""
        return frozenset()

    @property
    def why_unrunnable(self) -> str:
        """Why no worker can be sent it, if none can."""
        return ""

    @abstractmethod
    def in_words(self, is_minimal: bool = False) -> str:
        """A title, such as "Div → Mul on int32". A minimal program is given in more detail."""

    @abstractmethod
    def files(self) -> Files:
        """The folder that holds it as a CASE."""

    @abstractmethod
    def pack(self) -> tuple[bytes, bytes]:
        """The program and its inputs, for a database."""

    @classmethod
    @abstractmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self: ...


def chain_in_words(operations: Sequence[Operation]) -> str:
    """Such as "add → relu, sum", with an arrow where one reads the one before."""
    if len(operations) > MOST_OPERATORS:
        return f"{operations[0].op} … {operations[-1].op}"
    text = operations[0].op if operations else ""
    for before, operation in pairwise(operations):
        text += (" → " if set(before.outputs) & set(operation.inputs) else ", ") + operation.op
    return text
