"""Gathering clues from source text."""

import re
from collections.abc import Collection, Iterable

from tensorsmith.graphgen.clues import Clues, phrases

MOST_WORDS = 120
LARGEST_NUMBER = 4096  # that a size could be set to
_TOKEN = re.compile(r"""(["'])(\w+)\1|(?<!\w)(?=(\w+)\.([A-Za-z_]\w*))|([A-Za-z_]\w*)""")
_NUMBER = re.compile(r"(?<![\w.])\d{1,4}(?![\w.])")
_BUILDERS = ("op", "ops")  # what code that makes nodes calls its parameter


class ClueCollector:
    """A quoted name, or a module's, is likelier to be an operator than a variable's name is."""

    def __init__(self, modules: Collection[str] = ()) -> None:
        self._modules = {*modules, *_BUILDERS}
        self._words, self._titles = dict[str, float](), dict[str, float]()
        self._numbers = set[int]()

    def read(self, lines: Iterable[str], weight: float) -> None:
        text = "\n".join(lines)
        for _, quoted, owner, member, bare in _TOKEN.findall(text):
            is_plain = bare or (member and owner not in self._modules)
            word = quoted or member or bare
            doubt = (0.4 if word[0].isupper() or "_" in word else 0.15) if is_plain else 1
            _raise(self._words, word, weight * doubt)
        if weight == 1:
            self._numbers.update(map(int, _NUMBER.findall(text)))

    def title(self, name: str, weight: float) -> None:
        for phrase, share in phrases(name):
            _raise(self._titles, phrase, weight * share)

    def clues(self) -> Clues:
        numbers = sorted(number for number in self._numbers if 1 < number <= LARGEST_NUMBER)
        return Clues(_heaviest(self._words), _heaviest(self._titles), numbers)


def _raise(weights: dict[str, float], name: str, weight: float) -> None:
    weights[name] = max(weights.get(name, 0), round(weight, 2))


def _heaviest(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:MOST_WORDS])
