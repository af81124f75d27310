"""An outcome: what one back end did with a program."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from tensorsmith.graphgen.containers import layout_of

LARGE_BYTES = 1 << 20


class Status(StrEnum):
    RAN = "ran"
    COMPILED = "compiled"  # accepted, and not run
    REFUSED = "refused"
    ERROR = "error"
    CRASH = "crash"  # also past the memory limit
    HANG = "hang"


@dataclass(frozen=True, eq=False)
class Outcome:
    status: Status
    # One tuple for each input set, in the graph's order. One compiled model ran them all.
    outputs: tuple[tuple[np.ndarray, ...], ...] = ()
    message: str = ""  # of a refusal, error, crash or hang: the compiler's own words
    detail: str = ""  # its traceback and the tail of its stderr
    frames: tuple[str, ...] = ()  # the innermost frames inside the compiler, as "file:function"
    stage: str = ""  # where it stopped: "import", "compile", "check" or "run"
    is_declined: bool = False  # the refusal is the compiler's own, and no limit of ours
    failed_pass: str = ""  # the one of `passes=` that raised the error, if any did
    # What the outputs do not show: an input modified, an output overwritten, a wrong gradient.
    violation: str = ""
    rewrites: tuple[str, ...] = ()  # compiler passes that changed the graph
    probes: Sequence[int] = ()  # that the compiler's code set, if its worker has any
    report: Mapping[str, Any] = field(default_factory=dict)  # what the program's format asked for
    files: Mapping[str, bytes] = field(default_factory=dict)  # what it made, for a finding's folder
    is_cached: bool = False  # the compiler stored what it compiled, and would load that next time
    is_warm: bool = False  # it was given the caches that the same test had just filled
    compile_s: float = 0.0
    run_s: float = 0.0
    cpu_s: float = 0.0  # of the worker and its children
    peak_bytes: int = 0  # resident, of the whole worker; only if the model was held

    def sharing_with(self, others: "Iterable[Outcome]") -> "Outcome":
        """Itself, with each large output that another has too held only once."""
        if not any(y.nbytes > LARGE_BYTES for outputs in self.outputs for y in outputs):
            return self
        known = [
            y for o in others for outputs in o.outputs for y in outputs if y.nbytes > LARGE_BYTES
        ]

        def shared(y: np.ndarray) -> np.ndarray:
            alike = (z for z in known if (layout_of(z), z.dtype) == (layout_of(y), y.dtype))
            return next((z for z in alike if np.array_equal(_bits(z), _bits(y))), y)

        return replace(self, outputs=tuple(tuple(map(shared, outputs)) for outputs in self.outputs))


def _bits(array: np.ndarray) -> np.ndarray:
    return array.view(f"u{array.itemsize}") if array.dtype.kind in "fV" else array
