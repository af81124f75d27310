"""Operands' shapes, written as the specification writes them.

A pattern gives each operand's shape in turn, with `;` between them and `|` between alternatives.
A size is a number, or a name that has one value throughout; `C?` may also be 1, and `_` is free.
`...` stands for any further sizes, and `...S` for the same ones each time. `()` is a scalar.
"""

from collections.abc import Iterator, Sequence
from typing import Any

Bound = dict[str, Any]
ONE = "() | 1"  # a single element


def mismatch(pattern: str, shapes: Sequence[tuple[int, ...] | None]) -> tuple[int, str] | None:
    """The slot of the first operand that does not fit, and the shapes that would."""
    bound: Bound = {}
    for slot, (written, shape) in enumerate(zip(pattern.split(";"), shapes, strict=False)):
        if shape is None:
            continue
        forms = [form.replace("()", "").split() for form in written.split("|")]
        found = next((its for form in forms for its in _bindings(form, shape, bound)), None)
        if found is None:
            return slot, " or ".join(dict.fromkeys(_in_words(form, bound) for form in forms))
        bound = found
    return None


def _bindings(form: Sequence[str], shape: tuple[int, ...], bound: Bound) -> Iterator[Bound]:
    if not form:
        yield from [] if shape else [bound]
        return
    name, is_run = form[0].removesuffix("?"), form[0].startswith("...")
    for length in range(len(shape) + 1) if is_run else [1] * bool(shape):
        value = shape[:length] if is_run else shape[0]
        if name in ("_", "...") or (name != form[0] and value == 1):
            yield from _bindings(form[1:], shape[length:], bound)
        elif value == (int(name) if name.isdigit() else bound.get(name, value)):
            yield from _bindings(form[1:], shape[length:], {**bound, name: value})


def _in_words(form: Sequence[str], bound: Bound) -> str:
    words: list[str] = []
    for token in form:
        value = bound.get(name := token.removesuffix("?"), "..." if "..." in name else name)
        sizes = value if isinstance(value, tuple) else [value]
        words += [f"{size}{' or 1' * (name != token and size != 1)}" for size in sizes]
    return f"[{', '.join(words)}]"
