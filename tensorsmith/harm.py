"""What a failure does to a compiler's user, and the record of trying it in other conditions."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tensorsmith.oracles.verdict import Aspect, Kind

COMMON_DTYPES = {"float32", "float16", "bfloat16", "int64", "int32", "int8", "uint8", "bool"}
SLIGHT = 1e-3  # a relative error; ten times as much in 16 bits
# In the words of glibc and of the sanitizers.
SPOILT_MEMORY = re.compile(
    r"(free|malloc|realloc|munmap_chunk)\(\): |double free|corrupted (size|double|top)"
    r"|stack smashing|Sanitizer: (\w+-buffer-|\w+-use-after-)"
)


class Harm(StrEnum):
    """From the least to the worst."""

    NONE = "none"
    ROUNDING = "rounding"
    SLOWDOWN = "slowdown"
    DTYPE = "dtype"
    FAILURE = "failure"  # an error, a crash or a hang, which nobody can overlook
    WRONG = "wrong"
    CORRUPTION = "corruption"

    @property
    def rank(self) -> int:
        return list(Harm).index(self)


class Condition(StrEnum):
    DEFAULTS = "defaults"  # the compiler's own default settings
    SIZES = "sizes"  # ordinary ones
    DTYPES = "dtypes"  # common ones
    ORIGINAL = "original"  # the case before it was reduced


@dataclass(frozen=True)
class Retest:
    """The worst that a bug did in another condition."""

    condition: Condition
    harm: Harm
    symptom: str = ""
    inputs: str = ""  # with which it did that: "x: float32[1, 21, 7]"


def harm_of(
    verdict: str, evidence: Mapping[str, Any], message: str, dtypes: Collection[str]
) -> Harm:
    if verdict == Kind.OK:
        return Harm.NONE
    if verdict == Kind.SLOW:
        return Harm.SLOWDOWN
    if verdict == Kind.CRASH and SPOILT_MEMORY.search(message):
        return Harm.CORRUPTION
    if verdict != Kind.WRONG:
        return Harm.FAILURE
    if evidence.get("aspect") == Aspect.DTYPE:
        return Harm.DTYPE
    return Harm.ROUNDING if _is_slight(evidence, dtypes) else Harm.WRONG


def _is_slight(evidence: Mapping[str, Any], dtypes: Collection[str]) -> bool:
    actual, expected = (evidence.get(key) for key in ("actual", "expected"))
    if evidence.get("aspect") != Aspect.VALUE or isinstance(expected, bool):
        return False
    if not (isinstance(actual, int | float) and isinstance(expected, int | float)):
        return False
    has_halves = not set(dtypes).isdisjoint(["float16", "bfloat16"])
    return abs(actual - expected) < SLIGHT * (10 if has_halves else 1) * abs(expected)
