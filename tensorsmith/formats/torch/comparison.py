"""Comparing what a compiled program showed with what eager did."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from tensorsmith.oracles.numeric.compare import Bounds
from tensorsmith.oracles.numeric.enclosure import Enclosure
from tensorsmith.oracles.torch.observation import (
    GRADIENT,
    RANDOM_STATE,
    SPECIAL,
    UNDEFINED,
    Observation,
    Spread,
)
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind, Verdict

UNREADABLE = "cannot be read"
# Torch tags these `maybe_aliasing_or_mutating`: they may return their operand, or a copy.
MAYBE_ALIASING = re.compile("(?i)dropout|atleast_|conj_physical|cartesian_prod|unsafe_chunk")


def wrong_types(
    actual: Observation, eager: Observation, is_about_python: bool = False
) -> Iterator[Verdict]:
    """Differences in containers, Python values, dtypes and shapes.

    The ids of other programs' findings rest on a wrong text being counted as a wrong dtype.
    """
    compared, optional = _compared_names(actual, eager), {*actual.optional, *eager.optional}
    for name in {**eager.types, **dict.fromkeys(eager.results)}:
        ours, theirs = actual.types.get(name), eager.types.get(name)
        shape, expected_shape = actual.shapes.get(name), eager.shapes.get(name)
        if ours is None or theirs is None:
            if ours != theirs and name not in optional and not is_derivative(name):
                words = "is missing" if theirs else "is still there, and is gone in eager"
                yield _wrong(Aspect.COUNT, name, words)
        elif None not in (shape, expected_shape) and shape != expected_shape:
            yield _wrong(Aspect.SHAPE, name, f"has shape {shape}, expected {expected_shape}")
        elif ours != theirs and name.startswith(RANDOM_STATE):
            yield _wrong(Aspect.COUNT, name, "differs from eager's, and so will the next draws")
        elif ours != theirs and name in compared:
            is_container = name in actual.containers or name in eager.containers
            is_python = is_about_python and None in (shape, expected_shape)
            aspect = Aspect.COUNT if is_container or is_python else Aspect.DTYPE
            yield _wrong(aspect, name, f"is {ours}, expected {theirs}")
        elif name in actual.unreadable and name not in eager.unreadable:
            yield _wrong(Aspect.SHAPE, name, f"{UNREADABLE}: {actual.unreadable[name]}")


def wrong_references(
    actual: Observation, eager: Observation, ops: Iterable[str]
) -> Iterator[Verdict]:
    """Differences in shared memory and in the autograd graph, for a program of these operators."""
    both = actual.types.keys() & eager.types.keys()
    ours, theirs = (
        {(a, b) for a, b, overlap in seen.aliases if overlap and {a, b} <= both}
        for seen in (actual, eager)
    )
    for a, b in sorted(ours - theirs):
        yield _wrong(Aspect.ALIASING, a, f"shares memory with {b}, and does not in eager")
    for a, b in () if any(map(MAYBE_ALIASING.search, ops)) else sorted(theirs - ours):
        yield _wrong(Aspect.ALIASING, a, f"does not share memory with {b}, and does in eager")
    for name in eager.requires_grad:
        if name in both and name not in actual.requires_grad and not eager.backward_error:
            yield _wrong(Aspect.ALIASING, name, "does not require grad, and does in eager")


def value_pairs(
    actual: Observation, eager: Observation
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By name, each value and eager's. A derivative that is None counts as zero."""
    pairs, compared = {}, _compared_names(actual, eager)
    for name in {**eager.values, **actual.values}:
        ours, theirs = (
            o.values[name].array() if name in o.values else None for o in (actual, eager)
        )
        if is_derivative(name):
            ours = np.zeros_like(theirs) if ours is None else ours
            theirs = np.zeros_like(ours) if theirs is None else theirs
        if name in compared and ours is not None and theirs is not None and theirs.size:
            pairs[name] = ours, theirs
    return pairs


def _compared_names(actual: Observation, eager: Observation) -> set[str]:
    """A Python value that no call changed may be the time at which the program was loaded."""
    return {*actual.results, *eager.results, *eager.shapes}


def unseen_results(actual: Observation, eager: Observation) -> dict[str, str]:
    """Those that could not be compared, each with the reason."""
    reasons = dict.fromkeys(eager.opaque, "its contents cannot be read")
    for name in set(eager.optional).difference(actual.types).intersection(eager.results):
        reasons[name] = "only eager keeps it"
    return reasons | unreadable_results(eager)


def unreadable_results(eager: Observation) -> dict[str, str]:
    """Tensors, and what lies beyond the limits of the walk and so may be one."""
    return {name: eager.unreadable[name] for name in eager.results if name in eager.unreadable}


def bounds_of(expected: np.ndarray, spread: Spread | None) -> Bounds:
    radius, mask = spread or Spread(np.zeros(expected.shape), np.zeros(expected.shape, np.uint8))
    plain = Bounds.of(Enclosure(expected))
    low, high = (
        (plain.low - radius, plain.high + radius) if radius.any() else (plain.low, plain.high)
    )
    undefined, special = (np.asarray(mask & bit > 0) for bit in (UNDEFINED, SPECIAL))
    return Bounds(expected, np.asarray(low), np.asarray(high), undefined, special)


def is_derivative(name: str) -> bool:
    return name.startswith(GRADIENT) or name.endswith((".grad", ").tangent"))


def _wrong(aspect: Aspect, name: str, words: str) -> Verdict:
    return Verdict(Kind.WRONG, f"{name} {words}", Evidence(aspect, name))
