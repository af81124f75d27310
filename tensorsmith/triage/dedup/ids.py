"""The ids under which failures are grouped into findings. An id is a name, and silences nothing."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import BLANK, compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import gist, symptom
from tensorsmith.execute.test import Result
from tensorsmith.finding import ID_LENGTH
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect

FEW_NODES = 6
SOURCE_LINE = re.compile(r"\w+\.(?:cc|cpp|cu|h|hpp):\d+")


def particular(ops: Sequence[str], program: Program) -> list[str]:
    """The operators other than placeholders, if there are any."""
    return [op for op in ops if op not in format_of(program).placeholders] or list(ops)


def operators(program: Program) -> list[str]:
    """Those that the bug is about, in the program's order."""
    return particular([node.op for node in program.operations], program)


def side_effects(result: Result) -> list[str]:
    """Operators that the wrong output does not depend on. They spoil a tensor that they read."""
    evidence, program = result.verdict.evidence, result.program
    if evidence is None or evidence.output not in program.output_names or result.check.is_timed:
        return []
    if program.node_count > FEW_NODES:  # in more, some may be there for no reason
        return []
    needed = {evidence.output}
    ops: list[str] = []
    for node in reversed(program.operations):
        if needed.intersection(node.outputs):
            needed.update(node.inputs, node.captures)
        elif node.op not in format_of(program).placeholders:
            ops.insert(0, node.op)
    return ops


def ids_by_message(result: Result) -> list[str]:
    """Of an error for which no pass is blamed. A signal's name says too little for that.

    The second is the same for every operator that trips over one place in the compiler.
    """
    outcome = result.outcome
    if outcome.status is not Status.ERROR:
        return []
    ops = {node.op for node in result.program.operations}
    words = gist(outcome.message)
    blanked = re.sub(r"\b[A-Z]\w*", lambda word: BLANK if word[0] in ops else word[0], words)
    if blanked == words or not (outcome.frames or SOURCE_LINE.search(words)):
        return [_id(result)]
    line = place[0] if (place := SOURCE_LINE.search(words)) else ""
    return [_id(result), _id(replace(result, outcome=replace(outcome, message=blanked)), line)]


def is_aliasing(result: Result, fixed_by: Sequence[str]) -> bool:
    """Whether a pass spoils memory, which it may do for any operator."""
    evidence = result.verdict.evidence
    if not (fixed_by and evidence):
        return False
    # Only a later call is wrong if an earlier one overwrote a constant.
    return bool(evidence.aspect is Aspect.ALIASING or evidence.input_set or side_effects(result))


def core_operators(program: Program, ops: Sequence[str], fixed_by: Sequence[str]) -> list[str]:
    """Those that tell one bug from another, sorted."""
    optional = format_of(program).optional_operators
    core = set(ops).difference(optional) if fixed_by and len(ops) > 2 else None
    return sorted(core or set(ops))


def reduced_id(result: Result, culprit: str, fixed_by: Sequence[str], ops: Sequence[str]) -> str:
    family = compiler_of(result.spec).pass_family
    if result.outcome.status is Status.ERROR:
        # With no frames, the message may be that of a check which any pass can fail.
        return _id(result) if result.outcome.frames else _id(result, *map(family, fixed_by))
    if result.outcome.status is Status.CRASH and fixed_by:
        # Whether bad memory ends in a signal depends on nodes that have no part in the bug.
        return _id(result, *map(family, fixed_by))
    if is_aliasing(result, fixed_by):
        return _id(result, family(culprit), Aspect.ALIASING)
    evidence, ops = result.verdict.evidence, side_effects(result) or particular(ops, result.program)
    # A wrong shape also shows as wrong values, but a kernel's wrong dtype is a bug of its own.
    is_dtype = not fixed_by and evidence is not None and evidence.aspect is Aspect.DTYPE
    kind = format_of(result.program).kind_of_value(evidence.output) if evidence else ""
    tags = [Aspect.DTYPE] * is_dtype + [kind] * bool(kind)
    return _id(result, family(culprit), *core_operators(result.program, ops, fixed_by), *tags)


def ids_in_family(
    result: Result, culprit: str, fixed_by: Sequence[str], ops: Sequence[str], family: Sequence[str]
) -> list[str]:
    """The id that the bug has with each operator of its family; its own, if it has none."""
    part, colon, name = culprit.rpartition(": ")
    ids = []
    for other in family or [""]:
        blamed, *its = (other if op in family else op for op in (name, *ops))
        ids.append(reduced_id(result, part + colon + blamed, fixed_by, its))
    return ids


def unreduced_id(result: Result, operator: str) -> str:
    if result.outcome.status is Status.RAN:
        return _id(result, "unreduced", result.spec.level or "", operator)
    return _id(result)


def _id(result: Result, *whereabouts: str) -> str:
    return digest(result.spec.compiler, *symptom(result), *whereabouts)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:ID_LENGTH]
