"""What makes two failures the same bug, and the id that follows from it."""

import hashlib
import re
from collections.abc import Sequence

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Result
from tensorsmith.finding import ID_LENGTH
from tensorsmith.formats.onnx.edits.size import STAND_INS
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import names_read
from tensorsmith.oracles.verdict import Aspect

# A pass takes several forms of one pattern: with a bias or without, in one dtype or two.
TRIMMINGS = {"Cast", "Add", "Sub", "Mul", "Div"}
FEW_NODES = 6
_SECOND_RUN = re.compile(r"(?<=Fusion)L\d$|_CPUExecutionProvider$")


def particular(ops: Sequence[str]) -> list[str]:
    return [op for op in ops if op not in STAND_INS] or list(ops)


def operators(case: Case) -> list[str]:
    """Those that the bug is about, in the graph's order."""
    return particular([n.op_type for n in case.model.graph.node if n.op_type != "Constant"])


def meddlers(result: Result) -> list[str]:
    """Operators that the wrong output does not depend on. They spoil a tensor that they read."""
    evidence = result.verdict.evidence
    if evidence is None or evidence.output not in result.case.output_names or result.race:
        return []
    if result.case.node_count > FEW_NODES:  # in more, some may be there for no reason
        return []
    needed = {evidence.output}
    ops: list[str] = []
    for node in reversed(result.case.model.graph.node):
        if needed.intersection(node.output):
            needed.update(names_read(node))
        elif node.op_type not in (*STAND_INS, "Constant"):
            ops.insert(0, node.op_type)
    return ops


def id_by_message(result: Result) -> str | None:
    """The id of an error for which no pass is blamed. A signal's name says too little for that."""
    return _id(result) if result.outcome.status is Status.ERROR else None


def family(name: str) -> str:
    """ONNX Runtime runs some passes twice, under two names."""
    return _SECOND_RUN.sub("", name)


def reduced_id(result: Result, culprit: str, cure: Sequence[str], ops: Sequence[str]) -> str:
    if result.outcome.status is Status.ERROR:
        # With no frames, the message may be that of a check which any pass can fail.
        return _id(result) if result.outcome.frames else _id(result, *map(family, cure))
    if result.outcome.status is Status.CRASH and cure:
        # Whether bad memory ends in a signal depends on nodes that have no part in the bug.
        return _id(result, *map(family, cure))
    evidence = result.verdict.evidence
    # Only a later call is wrong if an earlier one overwrote a constant. Any operator may do that.
    if cure and evidence and (evidence.aspect is Aspect.CONDUCT or evidence.input_set):
        return _id(result, family(culprit), Aspect.CONDUCT)
    ops, aside = particular(ops), meddlers(result)
    if aside and cure:  # the pass changed for all its readers what was meant for one
        return _id(result, family(culprit), Aspect.CONDUCT)
    ops = aside or ops
    core = set(ops) - TRIMMINGS if cure and len(ops) > 2 else None
    # A wrong shape also shows as wrong values, but a kernel's wrong dtype is a bug of its own.
    is_dtype = not cure and evidence is not None and evidence.aspect is Aspect.DTYPE
    return _id(result, family(culprit), *sorted(core or set(ops)), *[Aspect.DTYPE] * is_dtype)


def ids_of_kin(
    result: Result, culprit: str, cure: Sequence[str], ops: Sequence[str], kin: Sequence[str]
) -> list[str]:
    """The id that the bug has with each of its kin in the graph; its own, if it has none."""
    part, colon, name = culprit.rpartition(": ")
    return [
        reduced_id(
            result,
            part + colon + (other if name in kin else name),
            cure,
            [other if op in kin else op for op in ops],
        )
        for other in kin or [""]
    ]


def unreduced_id(result: Result, operator: str) -> str:
    if result.outcome.status is Status.RAN:
        return _id(result, "unreduced", result.spec.level or "", operator)
    return _id(result)


def _id(result: Result, *whereabouts: str) -> str:
    return digest(result.spec.compiler, *symptom(result), *whereabouts)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:ID_LENGTH]
