"""Shrinks a program for as long as it stays interesting, whatever that means to the caller."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.tester import Tester

P = TypeVar("P", bound=Program)


class OutOfBudget(Exception):
    pass


class Variant(NamedTuple):
    """A program with one small edit to one of its operators."""

    op: str
    words: str  # what holds after the edit, with {} for the operator
    make: Callable[[], Program | None]  # None if that is not valid
    condition: str | None  # as a `NodeEdit` has it


class Precondition(NamedTuple):
    """Something that a program has, and its bug may need."""

    at: int | None  # the place of its operation; None if it is about the whole program
    words: str
    without: Callable[[], Program | None] | None = None  # the program, less that
    is_presumed: bool = True  # it holds unless that program has the bug too


class Reducer(ABC, Generic[P]):
    """A format's subclass makes smaller candidates of `best`, and puts each to `offer`.

    `spec` is the failing one, if there is any, and can be asked for a program's inner values.
    """

    def __init__(
        self, program: P, is_interesting: Callable[[P], bool], tester: Tester, spec: Spec | None
    ) -> None:
        self.best, self.is_interesting = program, is_interesting
        self.tester, self.spec = tester, spec
        self.is_minimal = False  # in its nodes, which decide a finding's id
        self._rejected: set[bytes] = set()

    @abstractmethod
    def size_of(self, program: P) -> Any:
        """The one ordering that says which of two programs is smaller."""

    @abstractmethod
    def remove_nodes(self, failing_output: str) -> None:
        """Offer candidates until no node can go."""

    @abstractmethod
    def simplify(self) -> None:
        """Offer all that leaves the operators as they are: settings, sizes and values."""

    @abstractmethod
    def without(self, places: Collection[int]) -> P | None:
        """`best` less these of its `operations`, if that is a valid program. It is not tested."""

    def finish(self) -> None:
        """Make `best` easy to read, and to load in an old release."""
        return

    def family_of(self, op: str) -> tuple[str, ...]:
        """The operators that can take one another's place, if this is one of such."""
        return ()

    def with_operator(self, old: str, new: str) -> P | None:
        """`best` with another operator of the family, if that is a valid program."""
        return None

    def variants(self, is_of_a_pass: bool, is_wrong: bool) -> Iterator[list[Variant]]:
        """Edits of `best` that may take a bug's trigger out, by kind, the most telling first."""
        return iter(())

    def conditions(self) -> Iterator[Precondition]:
        """Of `best`, which is reduced."""
        traits = format_of(self.best).traits(self.best)
        for node in self.best.operations[:1]:
            if (dtype := traits.get(f"{node.op}.dtype", "float32")) != "float32":
                yield Precondition(None, dtype)

    def variations(
        self, ops: Collection[str]
    ) -> Iterator[tuple[str, list[Callable[[], P | None]]]]:
        """Each trait of these operators, with ways to give it other values; dtypes first."""
        return iter(())

    def main_shape(self) -> tuple[int, ...] | None:
        """Of its largest data, if `with_shape` can change that."""
        return None

    def with_shape(self, shape: tuple[int, ...]) -> P | None:
        """`best` on data of this shape, if that is a valid program."""
        return None

    def corners(self, family: Collection[str], trigger: Sequence[tuple[str, str]]) -> list[str]:
        """What `best` has that real programs seldom do, as words to follow "it needs"."""
        return []

    def larger(self) -> Iterator[P]:
        """`best` at sizes more like a real model's. They are valid, and not tested."""
        return iter(())

    def is_tiny(self) -> bool:
        """Whether `best` is known to have only tensors that are far smaller than a real model's."""
        return False

    def anonymised(self) -> tuple[P, list[float]]:
        """`best` with nothing of its owner's but the constants listed. Raises BadInput."""
        raise BadInput(f"--anonymise is not for {self.best.format} programs")

    def shrink_nodes(self, failing_output: str = "") -> None:
        with faults.collected() as noted, self._until_stopped():
            self.remove_nodes(failing_output)
            self.is_minimal = not noted

    def polish(self) -> None:
        with self._until_stopped():
            self.simplify()

    def tidy(self) -> None:
        with self._until_stopped():
            self.finish()

    def require_budget(self) -> None:
        if self.tester.budget.is_spent:
            raise OutOfBudget

    def flaw(self, program: P) -> str | None:
        """Why a candidate is invalid, if it is."""
        return format_of(program).flaw(program)

    def offer(self, candidate: P) -> bool:
        """The one gate: smaller, new, valid and still interesting."""
        self.require_budget()
        size = self.size_of(candidate)
        if size >= self._size or not candidate.node_count:
            return False
        digest = hashlib.sha256(b"".join(candidate.pack())).digest()
        if digest in self._rejected:
            return False
        if self.flaw(candidate) or not self.is_interesting(candidate):
            self._rejected.add(digest)
            return False
        if candidate.node_count < self.best.node_count:
            self.tester.on_fewer_nodes(candidate, self.tester.budget)
        self.best, self._size = candidate, size
        return True

    @cached_property
    def _size(self) -> Any:
        return self.size_of(self.best)

    @contextmanager
    def _until_stopped(self) -> Iterator[None]:
        """`best` stays as it is when the budget ends, at Ctrl-C, or at a fault of ours."""
        try:
            yield
        except (OutOfBudget, KeyboardInterrupt):
            self.tester.budget.seconds = 0
        except (BadInput, OSError):
            raise
        except Exception as error:
            faults.note_error("reducing", error)


def reducer_for(
    program: P, is_interesting: Callable[[P], bool], tester: Tester, spec: Spec | None = None
) -> Reducer[P]:
    return format_of(program).reducer(program, is_interesting, tester, spec)
