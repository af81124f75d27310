"""Builds, counts, lines and times in a few words."""

import ast
from collections.abc import Iterable, Mapping

LONGEST_VALUE = 20  # characters, of an argument in a title


def builds_in_words(builds: Mapping[str, bool | None]) -> str:
    """Such as "in 1.20.1; not in 1.32.0"."""
    words = {True: "in", False: "not in", None: "could not be tested in"}
    return "; ".join(f"{words[has_it]} {version}" for version, has_it in builds.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else "{}h{:02}m".format(*divmod(minutes, 60))


def place_in_words(file: str, line: int, function: str) -> str:
    """Such as "a.py:3, in fold". With no file, the function is a pass."""
    return ", in ".join(filter(None, [file + f":{line}" * bool(line), function]))


def in_ranges(lines: Iterable[tuple[str, int]]) -> list[str]:
    """One text for each file, such as "a.py:3-5, 9"."""
    runs: dict[str, list[list[int]]] = {}
    for file, line in lines:
        if (its := runs.setdefault(file, [])) and its[-1][-1] == line - 1:
            its[-1][1:] = [line]
        else:
            its.append([line])
    return [
        f"{file}:{', '.join('-'.join(map(str, run)) for run in its)}" for file, its in runs.items()
    ]


def changed_in_words(lines: Iterable[str]) -> list[str]:
    """Of lines that are given as FILE:LINE."""
    return in_ranges((file, int(line)) for file, _, line in (x.rpartition(":") for x in lines))


def keyword_in_words(keyword: ast.keyword) -> str:
    """With its value, if that is short."""
    value = ast.unparse(keyword.value).replace(" ", "")
    return f"{keyword.arg}={value}" if len(value) <= LONGEST_VALUE else str(keyword.arg)
