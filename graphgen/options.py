"""What a user may ask of generated graphs."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from tensorsmith.graphgen.errors import BadInput

_MOST_LISTED = 12


@dataclass(frozen=True)
class GraphOptions:
    nodes: int = 10
    ops: tuple[str, ...] = ()  # empty: all of them
    dtypes: tuple[str, ...] = ()  # numpy's names; empty: all of them
    opset: int | None = None  # None: drawn for each graph
    special: bool = False  # NaN and infinities among the inputs
    undefined: bool = False  # keep nodes whose results the specification leaves open
    timed: bool = False  # large enough for a call to be timed
    solver: bool = True  # off only to measure what z3 adds


def parse_names(text: str | None, known: Mapping[str, str], what: str) -> tuple[str, ...]:
    """`known` is keyed by each way to write a name, in lower case."""
    if text is None:
        return ()
    asked = [name.strip() for name in text.split(",") if name.strip()]
    if not asked:
        raise BadInput(f"the list is empty; name at least one {what}")
    for name in asked:
        if name.lower() not in known:
            close = get_close_matches(name.lower(), known, n=1, cutoff=0.5)
            hint = f"Choose from {', '.join(known)}."
            hint = "`tensorsmith ops` lists them." if len(known) > _MOST_LISTED else hint
            hint = f"Did you mean {known[close[0]]}?" if close else hint
            raise BadInput(f"{name!r} is no {what} that graphs can be generated with. {hint}")
    return tuple(sorted({known[name.lower()] for name in asked}))
