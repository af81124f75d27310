"""A verdict: the oracle's judgement of an outcome, with its evidence."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    OK = "ok"
    UNSUPPORTED = "unsupported"
    UNDECIDED = "undecided"
    SPECIAL = "special"
    WRONG = "wrong"
    ERROR = "error"
    CRASH = "crash"
    HANG = "hang"
    SLOW = "slow"

    @property
    def is_finding(self) -> bool:
        return self in (Kind.WRONG, Kind.ERROR, Kind.CRASH, Kind.HANG, Kind.SLOW)

    @property
    def is_judged(self) -> bool:
        return self not in (Kind.UNSUPPORTED, Kind.UNDECIDED)


class Aspect(StrEnum):
    """What is wrong."""

    COUNT = "count"
    DTYPE = "dtype"
    SHAPE = "shape"
    VALUE = "value"
    ALIASING = "conduct"  # or a wrong gradient: what the outputs do not show
    RUN_TIME = "run time"
    COMPILE_TIME = "compile time"


class Tolerance(NamedTuple):
    """As in `numpy.allclose`."""

    rtol: float
    atol: float


@dataclass(frozen=True)
class Evidence:
    """Where an outcome left its envelope. The fields after `input_set` describe a wrong value.

    For a time, `actual` and `expected` are seconds, and `low` and `high` bound their ratio.
    """

    aspect: Aspect
    output: str = ""
    input_set: int = 0
    element: tuple[int, ...] = ()
    actual: float | int | None = None
    expected: float | int | None = None
    low: float | int | None = None
    high: float | int | None = None
    outside: int = 0
    total: int = 0
    is_normwise: bool = False  # the tensor is too far off as a whole, and this element the most


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    title: str = ""  # one line: "y[0] is 3, expected 0", or the compiler's message
    evidence: Evidence | None = None
    note: str = ""  # how far the judgement reaches, if not to every element
    judged: float | None = None  # the share of output elements; None: all, if any were compared
    is_disputed: bool = False  # wrong only where the specification is silent

    @property
    def share_judged(self) -> float:
        if self.judged is not None:
            return self.judged
        return float(self.kind in (Kind.OK, Kind.SPECIAL, Kind.WRONG, Kind.SLOW))
