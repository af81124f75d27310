"""A program: what a compiler is given, with its inputs, in any format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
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
    unnamed: ClassVar[tuple[str, ...]] = ()  # operations that a title leaves out
    input_sets: tuple[Tensors, ...]

    @property
    @abstractmethod
    def serialized(self) -> bytes:
        """What a worker is sent."""

    @property
    def path(self) -> Path | None:
        """Its file, if it has parts in others that a compiler finds from there."""
        return None

    @property
    def file_traits(self) -> tuple[str, ...]:
        """The ways in which its file is written that do not change its meaning."""
        return ()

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
    def has_containers(self) -> bool:
        """Whether an input or an output is a sequence, a map or an optional."""
        return False

    def in_words(self) -> str:
        return self.chain({})

    def chain(self, notes: Mapping[int, str]) -> str:
        """Such as "add → relu(note), sum", with an arrow where one reads the one before."""
        nodes = {at: each for at, each in enumerate(self.operations) if each.op not in self.unnamed}
        words = {at: n.op + f"({notes.get(at)})" * (at in notes) for at, n in nodes.items()}
        if len(nodes) > MOST_OPERATORS:
            return " … ".join(words[at] for at in nodes if at in (min(nodes), max(nodes), *notes))
        text = next(iter(words.values()), "no operator")
        for before, at in pairwise(nodes):
            reads_it = set(nodes[before].outputs) & set(nodes[at].inputs)
            text += (" → " if reads_it else ", ") + words[at]
        return text

    @abstractmethod
    def files(self) -> Files:
        """The folder that holds it as a CASE."""

    @abstractmethod
    def pack(self) -> tuple[bytes, bytes]:
        """The program and its inputs, for a database."""

    @classmethod
    @abstractmethod
    def unpack(cls, program: bytes, inputs: bytes) -> Self: ...
