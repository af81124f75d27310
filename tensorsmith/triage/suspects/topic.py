"""How much a piece of source is about a failure, by the names that they share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from tensorsmith.graphgen.clues import phrases

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class FaultTopic:
    """What a failure is about."""

    operators: Sequence[str]
    fixed_by: Sequence[str]
    fired: Sequence[str]
    message: str

    def of_a_function(self, file: str, name: str) -> float:
        """Up to 1. `name` has those of its classes too."""
        parts = name.split(".")
        is_quoted = len(parts[-1]) > 5 and "_" in parts[-1] and parts[-1] in self._quoted
        return max(
            *map(self._of_a_name, parts), 0.6 * self._of_a_name(PurePath(file).stem), is_quoted
        )

    def is_the_pass(self, name: str) -> bool:
        return not set(map(_plain, self.fixed_by)).isdisjoint(map(_plain, name.split(".")))

    def is_mentioned_in(self, lines: Iterable[str]) -> bool:
        words = {_plain(word) for line in lines for word in _WORD.findall(line)}
        return not words.isdisjoint(self._operators)

    def _of_a_name(self, name: str) -> float:
        # A short word such as "add" is more likely a verb, unless the name ends with it.
        found = (
            share * self._names.get(phrase, 0)
            for phrase, share in phrases(name)
            if len(phrase) > 3 or _plain(name).endswith(phrase)
        )
        return max([*found, self._parts_of_passes.get(_plain(name), 0)])

    @cached_property
    def _operators(self) -> set[str]:
        names = (op.rpartition(".")[2] for op in self.operators)
        return {phrase for name in names for phrase, share in phrases(name) if share == 1}

    @cached_property
    def _names(self) -> dict[str, float]:
        fired = dict.fromkeys(map(_plain, self.fired), 0.7)
        return fired | dict.fromkeys([*self._operators, *map(_plain, self.fixed_by)], 1.0)

    @cached_property
    def _parts_of_passes(self) -> dict[str, float]:
        return {phrase: share for name in self.fixed_by for phrase, share in phrases(name)}

    @cached_property
    def _quoted(self) -> set[str]:
        return set(_WORD.findall(self.message))


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
