"""Comparing outputs that have no reference with another run's. Only a gross difference counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.dtypes import Array, is_float, roundoff, widen
from tensorsmith.graphgen.relax.gaps import Gap
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.graphgen.relax.tracing import Tracer
from tensorsmith.oracles.numeric.compare import Bounds, close, judge_output, wrong_count
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Aspect, Kind, Verdict

MOST_NAMED = 4
NO_ORACLE = Oracle(Tracer().case({}))  # for a failure, which has no outputs to judge
# In a module with floats: what can turn a difference in the last bit into a large one.
STEP = re.compile(
    r"\b[RT]\.(\w+\.)*(floor\w*|ceil|round|nearbyint|trunc\w*|\w*mod|sign|arg\w+|topk|quantize"
    r"|unique|nonzero|bucketize|(not_)?equal|less\w*|greater\w*|\w*suppression)\("
    r"""|\b(Cast|astype)\([^()]*['"](u?int|bool)"""
    r"|\] *(==|!=|[<>]=?) |(==|!=|[<>]=?) \w+\[|\bT\.float\d+\([^()]*\) *(==|!=|[<>]=?) "
)
RANDOM = re.compile("rand|multinomial|sample", re.IGNORECASE)


def listed(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def lack(gap: Gap) -> str:
    return f"there is no reference for {listed(gap.parts)}"


def bounds_of(other: Array, program: RelaxProgram, spec: Spec) -> Bounds:
    """A third of the digits must agree, on the scale of the largest element or of 1."""
    if not is_float(other.dtype):
        return Bounds.within(other)
    text = f"{program.source} {spec.precision}"
    narrowest = 2.0**-8 if re.search("float(8|16)|tf32", text) else roundoff(np.dtype("float32"))
    finite = np.isfinite(value := widen(other))
    radius = narrowest ** (1 / 3) * np.abs(value[finite]).max(initial=1)
    return Bounds.within(other, radius, np.asarray(~finite))


@np.errstate(all="ignore")
def compared(
    actual: Mapping[str, Array],
    theirs: Sequence[Array],
    gaps: Mapping[str, Gap],
    program: RelaxProgram,
    spec: Spec,
) -> Verdict:
    """Of the outputs in `gaps`."""
    if verdict := wrong_count([*actual], theirs, 0):
        return verdict
    for (name, y), other in zip(actual.items(), theirs, strict=True):
        if name not in gaps or close(y, other):
            continue
        verdict = judge_output(name, y, bounds_of(other, program, spec), 0)
        if verdict.kind is not Kind.WRONG or not verdict.evidence:
            continue
        excuse = verdict.evidence.aspect is not Aspect.DTYPE and _excuse(gaps[name], program)
        return replace(verdict, kind=Kind.UNDECIDED, note=excuse) if excuse else verdict
    return Verdict(Kind.OK)


def _excuse(gap: Gap, program: RelaxProgram) -> str:
    if gap.doubts:
        return f"the result may be undefined: {gap.doubts[0]}"
    source = program.source[program.source.index("ir_module") :]
    if RANDOM.search(source) or ("float" in source and STEP.search(source)):
        return "a rounding or a random draw could explain the difference"
    return ""
