"""Comparing what a compiled program showed with what eager did."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from tensorsmith.backends.torch.programs.observation import (
    GRADIENT,
    OUTPUT,
    SPECIAL,
    UNDEFINED,
    Observation,
    Spread,
)
from tensorsmith.oracles.numeric.compare import Bounds
from tensorsmith.oracles.numeric.enclosure import Enclosure
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict

UNREADABLE = "cannot be read"
# Torch tags these `maybe_aliasing_or_mutating`: they may return their operand, or a copy.
MAYBE_ALIASING = re.compile("(?i)dropout|atleast_|conj_physical|cartesian_prod|unsafe_chunk")


def wrong_types(actual: Observation, eager: Observation) -> Iterator[Verdict]:
    """Differences in structure, dtype and shape."""
    if actual.structure != eager.structure:
        yield _wrong(Aspect.COUNT, OUTPUT, f"is {actual.structure}, expected {eager.structure}")
    for name, kind in eager.types.items():
        if name not in actual.types:
            if not _is_gradient(name):
                yield _wrong(Aspect.COUNT, name, "is missing")
        elif (shape := actual.shapes.get(name)) != eager.shapes.get(
            name, shape
        ) and shape is not None:
            yield _wrong(Aspect.SHAPE, name, f"has shape {shape}, expected {eager.shapes[name]}")
        elif actual.types[name] != kind:
            yield _wrong(Aspect.DTYPE, name, f"is {actual.types[name]}, expected {kind}")
        elif name in actual.unreadable and name not in eager.unreadable:
            yield _wrong(Aspect.SHAPE, name, f"{UNREADABLE}: {actual.unreadable[name]}")


def wrong_references(
    actual: Observation, eager: Observation, ops: Iterable[str]
) -> Iterator[Verdict]:
    """Differences in shared memory and in the autograd graph, for a program of these operators."""
    ours, theirs = ({(a, b) for a, b, overlap in o.aliases if overlap} for o in (actual, eager))
    for a, b in sorted(ours - theirs):
        yield _wrong(Aspect.ALIASING, a, f"shares memory with {b}, and does not in eager")
    for a, b in () if any(map(MAYBE_ALIASING.search, ops)) else sorted(theirs - ours):
        yield _wrong(Aspect.ALIASING, a, f"does not share memory with {b}, and does in eager")
    for name in eager.requires_grad:
        if name not in actual.requires_grad and not eager.backward_error:
            yield _wrong(Aspect.ALIASING, name, "does not require grad, and does in eager")


def value_pairs(
    actual: Observation, eager: Observation
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By name, each value and eager's. A gradient that is None counts as zero."""
    pairs = {}
    for name in {**eager.values, **actual.values}:
        ours, theirs = (
            o.values[name].array() if name in o.values else None for o in (actual, eager)
        )
        if _is_gradient(name):
            ours = np.zeros_like(theirs) if ours is None else ours
            theirs = np.zeros_like(ours) if theirs is None else theirs
        if ours is not None and theirs is not None and theirs.size:
            pairs[name] = ours, theirs
    return pairs


def is_result(name: str, eager: Observation) -> bool:
    """Whether the call computed it, and did not just leave it as it was."""
    return (
        name == OUTPUT
        or name.startswith((f"{OUTPUT}[", f"{OUTPUT}.", GRADIENT))
        or name in eager.written
    )


def bounds_of(expected: np.ndarray, spread: Spread | None) -> Bounds:
    radius, mask = spread or Spread(np.zeros(expected.shape), np.zeros(expected.shape, np.uint8))
    plain = Bounds.of(Enclosure(expected))
    low, high = (
        (plain.low - radius, plain.high + radius) if radius.any() else (plain.low, plain.high)
    )
    undefined, special = (np.asarray(mask & bit > 0) for bit in (UNDEFINED, SPECIAL))
    return Bounds(expected, np.asarray(low), np.asarray(high), undefined, special)


def _is_gradient(name: str) -> bool:
    return name.startswith(GRADIENT) or name.endswith(".grad")


def _wrong(aspect: Aspect, name: str, words: str) -> Verdict:
    return Verdict(Kind.WRONG, f"{name} {words}", Evidence(aspect, name))
