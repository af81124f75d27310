"""What a user may ask of generated graphs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from tensorsmith.graphgen.errors import BadInput

MAX_NODES = 10_000
LARGE_NODES = 3  # among many, one slow node would not stand out, and the reference would be slow
DTYPE_ALIASES = {"float": "float32", "double": "float64", "half": "float16"}
DTYPE_ALIASES |= {"fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16"}
_MOST_LISTED = 12


@dataclass(frozen=True)
class GraphOptions:
    nodes: int = 10
    ops: tuple[str, ...] = ()  # empty: all of them
    dtypes: tuple[str, ...] = ()  # numpy's names; empty: all of them
    opset: int | None = None  # None: random for each graph
    special: bool = False  # NaN and infinities among the inputs
    undefined: bool = False  # keep nodes whose results the specification leaves open
    timed: bool = False  # large enough for a call to be timed
    solver: bool = True  # off only to measure what z3 adds
    excluded_ops: tuple[str, ...] = ()
    excluded_dtypes: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()  # the other domains whose operators the back end takes
    strings: bool = False  # whether it takes tensors of strings

    def large(self, keeps_nodes: bool) -> "GraphOptions":
        """For a few nodes on large tensors."""
        return replace(self, timed=True, nodes=self.nodes if keeps_nodes else LARGE_NODES)


def read_options(
    nodes: int,
    ops: str | None,
    dtypes: str | None,
    opset: int | None,
    special: bool = False,
    undefined: bool = False,
    exclude_ops: str | None = None,
    exclude_dtypes: str | None = None,
) -> GraphOptions:
    """With the names as the user wrote them. Only a format can tell whether it has them."""
    if not 1 <= nodes <= MAX_NODES:
        raise BadInput(f"--nodes is {nodes}; it must be from 1 to {MAX_NODES}")
    names = _listed(ops, "operator"), _listed(dtypes, "dtype")
    return replace(
        GraphOptions(nodes, *names, opset, special, undefined),
        excluded_ops=_listed(exclude_ops, "operator"),
        excluded_dtypes=_listed(exclude_dtypes, "dtype"),
    )


def parse_names(text: str | None, known: Mapping[str, str], what: str) -> tuple[str, ...]:
    return known_names(_listed(text, what), known, what)


def _listed(text: str | None, what: str) -> tuple[str, ...]:
    asked = tuple(name.strip() for name in (text or "").split(",") if name.strip())
    if text is not None and not asked:
        raise BadInput(f"the list is empty; name at least one {what}")
    return asked


def known_names(asked: Sequence[str], known: Mapping[str, str], what: str) -> tuple[str, ...]:
    """`known` is keyed by each way to write a name, in lower case."""
    for name in asked:
        if name.lower() not in known:
            close = get_close_matches(name.lower(), known, n=1, cutoff=0.5)
            hint = f"Choose from {', '.join(known)}."
            hint = "`tensorsmith ops` lists them." if len(known) > _MOST_LISTED else hint
            hint = f"Did you mean {known[close[0]]}?" if close else hint
            raise BadInput(f"{name!r} is no {what} that graphs can be generated with. {hint}")
    return tuple(sorted({known[name.lower()] for name in asked}))
