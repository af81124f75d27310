"""A fuzzer for deep-learning compilers. These names are its whole public API."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorsmith.api import (
        BadInput,
        Case,
        Finding,
        Session,
        Summary,
        Verdict,
        check,
        fuzz,
        generate,
        reduce,
    )

__all__ = [
    "BadInput",
    "Case",
    "Finding",
    "Session",
    "Summary",
    "Verdict",
    "check",
    "fuzz",
    "generate",
    "reduce",
]


def __getattr__(name: str) -> Any:
    """Imported at first use, so that `--help` loads no numerics."""
    if name not in __all__:
        raise AttributeError(f"module 'tensorsmith' has no attribute {name!r}")
    from tensorsmith import api

    return getattr(api, name)
