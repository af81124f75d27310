"""What makes two failures the same bug, and the id that follows from it."""

import hashlib
import re
from collections.abc import Sequence

from backends.outcome import Status
from graphgen.case import Case
from oracles.verdict import Aspect
from tensorsmith.finding import ID_LENGTH
from tensorsmith.triage.size import STAND_INS, all_nodes
from tensorsmith.trial import Result
from tensorsmith.wording import gist

TOP_FRAMES = 2
_LONGEST = 240
_SECOND_RUN = re.compile(r"(?<=Fusion)L\d$|_CPUExecutionProvider$")
_BLANK = "#"
_QUOTED = re.compile(
    r"""(?<=['"(\[])[^'"()\[\]\s]+(?=['")\]])|(?<=[:=] )[^\s,]+|[\w./:-]*[\d_./][\w./:-]*"""
)
# In order. What is left is the wording that the compiler's authors chose.
_NOISE = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?:/[\w.+-]+)*/([\w+-]+\.(?:cc|cpp|cu|h|hpp|py))(?::\d+)?", r"\1"),  # a source's path
        (r"(?:/[\w.+-]+){2,}", _BLANK),
        (r"\b(tirx?|aten|prims)\.[\w.]+", r"\1.#"),  # one gap in a table, for many operators
        (r"(?-i:layout ?[A-Z]+\b|find [A-Z] in)", _BLANK),  # one letter for each axis
        (r"Name:'[^']*'", "Name:#"),
        (r"In Node, \(.*?\) -> \(.*?,\) ,", "In a node,"),  # with its tensors' names and types
        (r"\bnode \([^\s()]*\)", "node #"),
        (r"'[^' ]+'(?= has been used as output)|(?<=but got )`.*", _BLANK),
        (
            r"(?:Could not find an implementation|Failed to find kernel) (for \w+).*",
            r"no kernel \1",
        ),
        (r"(Check failed: \(.*?\) is false).*", r"\1"),  # what follows describes one graph
        (r"\b(?:gamma|beta)\b", _BLANK),
        (r"\b(?:b?float|double|u?int|bool|long|half)\d*(?:_t|x\d+)?\b", _BLANK),
        (r"-?[\w.]*\d[\w.]*(?:e[+-]\d+)?", _BLANK),
        (r"\b(?:nan|inf)\b", _BLANK),
        (r"\([^\s()]*[#/][^\s()]*\)", _BLANK),  # a name that the compiler made from ours
        (r"[\[({][\s#,?x-]*[\])}]", _BLANK),
        (r"#(?:[\s,]*#)+", _BLANK),
        (r"\s+", " "),
    )
]
# A printed expression differs from graph to graph, so a message ends where one starts.
_EXPRESSION = re.compile(r"\b[RT]\.\w+\(.*|\bR\.Tensor.*", re.DOTALL)


def normalised(message: str, case: Case) -> str:
    """The message without the names, sizes, dtypes and addresses of one graph."""
    names = {
        name
        for node in all_nodes(case.model.graph)
        for name in (*node.input, *node.output, node.name)
    }
    text = _EXPRESSION.sub("", gist(message))
    text = _QUOTED.sub(lambda word: _BLANK if word[0] in names else word[0], text)
    for pattern, replacement in _NOISE:
        text = pattern.sub(replacement, text)
    return text.strip()[:_LONGEST]


def symptom(result: Result) -> tuple[str, ...]:
    """What every smaller case must still show."""
    outcome = result.outcome
    said: tuple[str, ...] = ()
    if outcome.status in (Status.ERROR, Status.CRASH):
        said = (normalised(outcome.message, result.case), *outcome.frames[:TOP_FRAMES])
    elif result.race:
        said = (Aspect.RUN_TIME if result.race.rival else Aspect.COMPILE_TIME,)
    return (result.verdict.kind, outcome.status, result.rewrite, *said)


def particular(ops: Sequence[str]) -> list[str]:
    return [op for op in ops if op not in STAND_INS] or list(ops)


def operators(case: Case) -> list[str]:
    """Those that the bug is about, in the graph's order."""
    return particular([n.op_type for n in case.model.graph.node if n.op_type != "Constant"])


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
    if cure and result.outcome.misconduct:  # whichever operator then overwrites the tensor
        return _id(result, family(culprit), Aspect.CONDUCT)
    return _id(result, family(culprit), *sorted(set(particular(ops))))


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
