"""Which way the errors of a disturbed sample go, in the envelope of any format."""

from enum import Enum, auto
from typing import Any


class Bias(Enum):
    """Real error is often biased, so some samples push all of a result's elements one way."""

    NONE = auto()
    UP = auto()
    DOWN = auto()
    OUTWARD = auto()
    INWARD = auto()
    BY_STEP = auto()  # one direction for each inexact step, chosen anew

    def toward(self, value: Any) -> Any:
        """What has the sign of an array's or a tensor's errors; None if chance decides."""
        if self in (Bias.OUTWARD, Bias.INWARD):
            return value if self is Bias.OUTWARD else -value
        return {Bias.UP: 1.0, Bias.DOWN: -1.0}.get(self)


_FIRST = (Bias.NONE, Bias.UP, Bias.DOWN, Bias.NONE, Bias.OUTWARD, Bias.INWARD)


def bias_of(sample: int) -> Bias:
    if sample < len(_FIRST):
        return _FIRST[sample]
    return Bias.NONE if sample % 3 else Bias.BY_STEP
