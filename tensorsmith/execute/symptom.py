"""What a failed test shows: in words for the reader, and bare of one graph's details to compare."""

import math
import re
from dataclasses import asdict
from typing import Any

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.trial import Result
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import all_nodes
from tensorsmith.oracles.verdict import Aspect, Kind

TOP_FRAMES = 2
_LONGEST, _LONGEST_SYMPTOM = 240, 400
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
        (r"(?<=\bbuffer )\w+(?= is used)|<root>\S*", _BLANK),  # a place in one kernel's TIR
        (r"Name:'[^']*'", "Name:#"),
        (r"^\[ONNXRuntimeError\].*? (\w+\.(?:cc|h))(?::\d+)? ", r"\1 "),  # kernels share code
        (r"^(\w+\.(?:cc|h) \w+)\(\w+\) was false.*", r"\1"),  # one check, of any operand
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
# One fault of a pass, in the words of whichever part of ONNX Runtime then trips over it.
_SYNONYMS = {
    "a node that is still needed was removed": re.compile(
        r"is not a graph input, initializer, or output of a previous node"
        r"|Failed to find node output or a constant initializer|Graph output \(.*\) does not exist"
    ),
    "a kernel for one scale was given several": re.compile(
        r"IsScalarOr1ElementVector\(|(scale|zero.point)[\w ]* must be a scalar", re.IGNORECASE
    ),
}
# A printed expression differs from graph to graph, so a message ends where one starts.
_EXPRESSION = re.compile(r"\b[RT]\.\w+\(.*|\bR\.Tensor.*", re.DOTALL)


def normalised(message: str, case: Case) -> str:
    """The message without the names, sizes, dtypes and addresses of one graph."""
    for meaning, wordings in _SYNONYMS.items():
        if wordings.search(gist(message)):
            return meaning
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


def gist(message: str) -> str:
    """Its first line, with the next if the first only announces it."""
    first, second, *_ = [*filter(str.strip, message.splitlines()), "", ""]
    return " ".join((f"{first} {second}" if first.rstrip().endswith(":") else first).split())


def symptom_in_words(result: Result) -> str:
    verdict, evidence = result.verdict, result.verdict.evidence
    title = gist(result.outcome.message if verdict.kind is Kind.ERROR else verdict.title)
    parts = [title if len(title) <= _LONGEST_SYMPTOM else title[:_LONGEST_SYMPTOM] + "…"]
    if evidence and evidence.aspect is Aspect.VALUE:
        if evidence.low is not None and evidence.high is not None and evidence.low < evidence.high:
            digits = 9 if f"{evidence.low:.8g}" != f"{evidence.high:.8g}" else 17
            parts.append(f"allowed {evidence.low:.{digits}g} to {evidence.high:.{digits}g}")
        parts.append(f"{evidence.outside} of {evidence.total} elements outside")
    if result.race and result.rewrite:
        parts.append(f"that graph has {result.rewrite}")
    if evidence and len(result.case.input_sets) > 1 and not result.race:
        parts.append(f"input set {evidence.input_set}")
    return "; ".join(filter(None, [*parts, verdict.note]))


def evidence_fields(result: Result) -> dict[str, Any]:
    """For JSON, which has no NaN or infinity: they are strings, as in inputs.json."""
    fields = asdict(result.verdict.evidence) if result.verdict.evidence else {}
    return {
        name: str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in fields.items()
    }
