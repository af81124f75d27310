"""The grammar's types, as text: `int`, `list[tensor]`, `dict[K,T]`, `fn[T,int]`, or a class."""

import re
from collections.abc import Mapping
from functools import cache

Binding = Mapping[str, str]
# What each type variable may stand for. The names of the program's hashable classes start with Key.
_VALUE = r"(?:int|float|bool|str|bytes|tensor|array|(?:list|tuple|deque|dict|set)\[.*|[A-Z]\w+)"
_PLAIN = r"(?:int|float|bool|str|bytes|list|tuple|deque|dict|set|Key\d+|[\[\],])+"
DOMAINS = {
    **dict.fromkeys("TU", _VALUE),
    **dict.fromkeys("EF", _PLAIN),  # compared by ==
    "K": r"int|str|tuple\[int\]|Key\d+",
    "O": r"int|str|float|tuple\[int\]",  # ordered
    "N": r"int|float|tensor",
    "M": r"tensor|(?:list|deque|dict)\[.*|Object\d+",  # with an identity
}
SUBTYPES = {"seq": ("list", "tuple", "deque"), "items": ("list", "tuple", "deque", "iter")}
VARIABLE = re.compile(rf"\b[{''.join(DOMAINS)}]\b")


@cache
def split(kind: str) -> tuple[str, tuple[str, ...]]:
    """Its head and its parameters."""
    head, _, rest = kind.partition("[")
    parameters, depth, start = [], 0, 0
    for at, letter in enumerate(rest):
        depth += (letter == "[") - (letter == "]")
        if depth < 0 or (letter == "," and not depth):
            parameters.append(rest[start:at])
            start = at + 1
    return head, tuple(parameters)


@cache
def admits(variable: str, kind: str) -> bool:
    return bool(re.fullmatch(DOMAINS[variable], kind))


def matched(pattern: str, kind: str, binding: Binding) -> Binding | None:
    """`binding`, with what makes `kind` a `pattern`; or None if nothing does."""
    if pattern in DOMAINS:
        fits = binding.get(pattern, kind) == kind and admits(pattern, kind)
        return {**binding, pattern: kind} if fits else None
    (head, parameters), (its_head, its_parameters) = split(pattern), split(kind)
    if its_head != head and its_head not in SUBTYPES.get(head, ()):
        return None
    for parameter, its in zip(parameters, its_parameters, strict=True):
        if (wider := matched(parameter, its, binding)) is None:
            return None
        binding = wider
    return binding


def substituted(pattern: str, binding: Binding) -> str:
    return VARIABLE.sub(lambda found: binding.get(found[0], found[0]), pattern)
