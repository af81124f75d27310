"""The search for a smaller program, which each format gives its edits."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from tensorsmith.triage.reduce.reducer import P, Reducer, Variant

D = TypeVar("D")  # a program in the form in which it is edited, which may be the program itself
Pass = Callable[[D], Iterable[Any]]  # lists edits


class Impossible(Exception):
    """The edit does not apply."""


class NodeEdit(NamedTuple):
    op: str
    words: str  # what holds of the node afterwards, with {} for its operator
    edit: Any
    # For a title: what the node had before. None if the edit only moves the values off a fault.
    condition: str | None = ""


class Search(Reducer[P], Generic[P, D]):
    @abstractmethod
    def _edited(self, edit: Any, draft: D) -> D:
        """Raises Impossible."""

    def _triggers(self, is_of_a_pass: bool, is_wrong: bool) -> Sequence[Pass[D]]:
        """Passes with a `NodeEdit` for each part that a bug may need, the most telling first."""
        return ()

    @property
    def _draft(self) -> Any:
        """`best`, ready to be edited."""
        return self.best

    def _program(self, draft: Any) -> P:
        return draft

    def _is_valid(self, program: P) -> bool:
        return not self.flaw(program)

    def _try(self, draft: D) -> bool:
        return self.offer(self._program(draft))

    def variants(self, is_of_a_pass: bool, is_wrong: bool) -> Iterator[list[Variant]]:
        for edits_of in self._triggers(is_of_a_pass, is_wrong):
            yield [
                Variant(op, words, partial(self._valid, edit), condition)
                for op, words, edit, condition in edits_of(self._draft)
            ]

    def _valid(self, edit: Any) -> P | None:
        """`best` after this edit, if that is a valid program. It is not tested."""
        with suppress(Impossible):
            program = self._program(self._edited(edit, self._draft))
            return program if self._is_valid(program) else None
        return None

    def _try_edit(self, edit: Any) -> bool:
        self.require_budget()
        with suppress(Impossible):
            return self._try(self._edited(edit, self._draft))
        return False

    def _exhaust(self, *passes: Pass[D]) -> bool:
        """For edits that go by position, and so are listed anew after each that is kept."""
        before = self.best
        for edits_of in passes:
            position, listed = 0, list(edits_of(self._draft))
            while position < len(listed):
                if self._try_edit(listed[position]):
                    listed = list(edits_of(self._draft))
                else:
                    position += 1
        return self.best is not before

    def _each(self, edits_of: Pass[D]) -> bool:
        """For edits that will mostly lose the bug. The last comes first."""
        before = self.best
        for edit in reversed(list(edits_of(self._draft))):
            self._try_edit(edit)
        return self.best is not before

    def _together(self, edits_of: Pass[D]) -> bool:
        """For edits that will mostly keep the bug: all at once, or else by halves."""
        before, pending = self.best, [list(edits_of(self._draft))]
        while pending:
            draft, made = self._applied(pending.pop(), self._draft)
            if made and not self._try(draft) and len(made) > 1:
                pending += [made[: len(made) // 2], made[len(made) // 2 :]]
        return self.best is not before

    def _applied(self, edits: Sequence[Any], start: D) -> tuple[D, list[Any]]:
        """With those of the edits that leave it valid, which are listed too."""
        for is_careful in (False, True):
            draft, made = start, list[Any]()
            for edit in edits:
                self.require_budget()
                with suppress(Impossible):
                    new = self._edited(edit, draft)
                    if new is not draft and (not is_careful or self._is_valid(self._program(new))):
                        draft, made = new, [*made, edit]
            if not made or self._is_valid(self._program(draft)):
                break
        return draft, made

    def _remove_runs(self, removal: Callable[[range], Any]) -> None:
        """Delta debugging: runs of nodes, ever shorter, from the outputs backward."""

        def sweep(length: int) -> bool:
            before, end = self.best, self.best.node_count
            while end > 0:
                self._try_edit(removal(range(start := max(0, end - length), end)))
                end = min(start, self.best.node_count)
            return self.best is not before

        length = self.best.node_count
        while length > 1:
            sweep(length := (min(length, self.best.node_count) + 1) // 2)
        while sweep(1):
            pass
