"""A reducer whose candidates are edits of the best program so far."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from tensorsmith.triage.reduce.reducer import P, Reducer

E = TypeVar("E")


class EditingReducer(Reducer[P], Generic[P, E]):
    @abstractmethod
    def _edited(self, edit: E) -> P | None:
        """`best` after this edit, if it can be made."""

    def _exhaust(self, *passes: Callable[[P], Iterator[E]]) -> None:
        for edits_of in passes:
            position, listed = 0, list(edits_of(self.best))
            while position < len(listed):
                if self._try(listed[position]):
                    listed = list(edits_of(self.best))
                else:
                    position += 1

    def _try(self, edit: E) -> bool:
        self.require_budget()
        return (candidate := self._edited(edit)) is not None and self.offer(candidate)
