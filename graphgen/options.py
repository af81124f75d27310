"""What a user may ask of generated graphs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GraphOptions:
    nodes: int = 10
    ops: tuple[str, ...] = ()  # empty: all of them
    dtypes: tuple[str, ...] = ()  # numpy's names; empty: all of them
    opset: int | None = None  # None: drawn for each graph
    special: bool = False  # NaN and infinities among the inputs
    undefined: bool = False  # keep nodes whose results the specification leaves open
    solver: bool = True  # off only to measure what z3 adds
