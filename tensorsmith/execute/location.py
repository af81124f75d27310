"""Where in a program a wrong result starts, as `--locate` reports it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    tensor: str
    node: str
    op: str
    position: int  # of the node in the model
    verdict: str  # or "hidden": the failure goes away when this tensor is an output
    error: float | None = None  # the largest, in absolute terms
    strain: float | None = None  # the largest, as a share of what is allowed
    title: str = ""


@dataclass
class Location:
    first: Reading
    readings: list[Reading] = field(default_factory=list)  # in the graph's order
    compiles: int = 0
    unseen: int = 0  # tensors ahead of `first` that may be wrong too
