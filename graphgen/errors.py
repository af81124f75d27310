"""The errors that cross a package's boundary."""

import difflib
from collections.abc import Iterable


class BadInput(Exception):
    """What the user gave cannot be used. The message is one line: the cause, and what to do."""


class Unevaluable(Exception):
    """The reference has no way to compute this model."""


class Unrunnable(Exception):
    """The model cannot be run on these inputs: shapes do not fit, or an index is out of range."""


class Undefined(Exception):
    """A result is undefined or not finite, and the reference was asked to avoid that."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean {by_lower_case[close[0]]}?"
    if not by_lower_case:
        return "There are none to choose from."
    names = list(by_lower_case.values())
    return f"Choose from {', '.join(names[:12])}{' ...' if len(names) > 12 else '.'}"
