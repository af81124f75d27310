"""What a piece of a compiler's source says about the programs that would run it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

LONGEST_PHRASE = 5  # words
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:\d+d?)?|\d+d?")
_RANK = re.compile(r"\dd|(?<=[a-z]{4})nd$")  # as in pool2d and poolnd


class Clues(NamedTuple):
    """Each name has a weight of up to 1."""

    words: Mapping[str, float]  # as the code spells them
    titles: Mapping[str, float]  # phrases in the names of its functions, classes and files
    numbers: Sequence[int] = ()
    file: str = ""  # from the compiler's package down, if it is in Python

    def weight(self, name: str) -> float:
        plain = name.lower().replace("_", "")
        titles = self.titles.get(plain, 0), 0.7 * self.titles.get(_RANK.sub("", plain), 0)
        return max(self.words.get(name, 0), *titles)


def phrases(title: str) -> Iterator[tuple[str, float]]:
    """Each run of its words, in lower case, and weighed by how much of the title it is."""
    words = [word.lower() for word in _WORDS.findall(title)]
    for start in range(len(words)):
        for stop in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            share = ((stop - start) / len(words)) ** 0.5
            yield "".join(words[start:stop]), share
            yield "".join(_RANK.sub("", word) for word in words[start:stop]), share
