"""What a failed test shows: in words for the reader, and bare of one graph's details to compare."""

import math
import re
from dataclasses import asdict
from typing import Any

from tensorsmith.backends.compiler import BLANK, Compiler, compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.worker.driver import CAUSED_BY
from tensorsmith.execute.test import Result
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect, Kind

TOP_FRAMES = 2
_LONGEST, _LONGEST_SYMPTOM = 240, 400
_QUOTED = re.compile(
    r"""(?<=['"(\[])[^'"()\[\]\s]+(?=['")\]])|(?<=[:=] )[^\s,]+|[\w./:-]*[\d_./][\w./:-]*"""
)
# In order, with each compiler's own between the two. What is left is its authors' wording.
_PATHS = (
    (r"(?:/[\w.+-]+)*/([\w+-]+\.(?:cc|cpp|cu|h|hpp|py))(?::\d+)?", r"\1"),
    (r"(?:/[\w.+-]+){2,}", BLANK),
)
_NOISE = (
    (r"(?-i:layout ?[A-Z]+\b|find [A-Z] in)", BLANK),  # one letter for each axis
    (r"\bnode \([^\s()]*\)", "node #"),
    (r"(?<=but got )`.*|\b(?:gamma|beta)\b", BLANK),
    (r"\b(?:b?float|double|u?int|bool|long|half)\d*(?:_t|x\d+)?\b", BLANK),
    (r"-?[\w.]*\d[\w.]*(?:e[+-]\d+)?", BLANK),
    (r"\b(?:nan|inf)\b", BLANK),
    (r"\([^\s()]*[#/][^\s()]*\)", BLANK),  # a name that the compiler made from ours
    (r"[\[({][\s#,?x-]*[\])}]", BLANK),
    (r"#(?:[\s,]*#)+", BLANK),
    (r"\s+", " "),
)


def normalised(message: str, program: Program, compiler: Compiler) -> str:
    """The message without the names, sizes, dtypes and addresses of one program."""
    for meaning, wordings in compiler.message_synonyms.items():
        if re.search(wordings, gist(message)):
            return meaning
    names = program.names
    text = _QUOTED.sub(lambda word: BLANK if word[0] in names else word[0], gist(message))
    for pattern, replacement in (*_PATHS, *compiler.message_noise, *_NOISE):
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text.strip()[:_LONGEST]


def symptom(result: Result) -> tuple[str, ...]:
    """What every smaller program must still show."""
    outcome, said = result.outcome, result.check.symptom()
    if outcome.status in (Status.ERROR, Status.CRASH):
        message = normalised(outcome.message, result.program, compiler_of(result.spec))
        said = (*filter(None, [result.check.culprit]), message, *outcome.frames[:TOP_FRAMES])
    disputed = ["disputed"] * result.verdict.is_disputed
    return (result.verdict.kind, outcome.status, result.check.equivalent, *said, *disputed)


def gist(message: str) -> str:
    """Its cause: the first line that is no mere announcement, after the last one that is.

    The innermost of a chain of errors follows, if there is one.
    """
    first, *causes = message.split(CAUSED_BY)
    lines = [line for line in first.splitlines() if line.strip()] or [""]
    at = next(
        (n for n, line in enumerate(lines) if not line.rstrip().endswith(":")), len(lines) - 1
    )
    words = " ".join(" ".join(lines[max(at - 1, 0) : at + 1]).split())
    cause = gist(causes[-1]) if causes else ""
    return words if cause.partition(": ")[2] in words else f"{words}; caused by {cause}"


def error_in_words(outcome: Outcome) -> str:
    """Its message. One that is only an exception's name is followed by where it was raised."""
    words = gist(outcome.message)
    if not (words.isidentifier() and outcome.frames):
        return words
    file, _, function = outcome.frames[0].partition(":")
    raised = rf'{re.escape(file)}", line (\d+), in {re.escape(function)}\n(?: {{4}}(.*))?'
    line, code = [("", ""), *re.findall(raised, outcome.detail)][-1]
    return f"{words} in {function} ({file}{line and ':'}{line}){code and ': '}{code.strip()}"


def symptom_in_words(result: Result) -> str:
    verdict, evidence = result.verdict, result.verdict.evidence
    title = error_in_words(result.outcome) if verdict.kind is Kind.ERROR else gist(verdict.title)
    parts = [title if len(title) <= _LONGEST_SYMPTOM else title[:_LONGEST_SYMPTOM] + "…"]
    if evidence and evidence.aspect is Aspect.VALUE:
        if evidence.low is not None and evidence.high is not None and evidence.low < evidence.high:
            digits = 9 if f"{evidence.low:.8g}" != f"{evidence.high:.8g}" else 17
            parts.append(f"allowed {evidence.low:.{digits}g} to {evidence.high:.{digits}g}")
        parts.append(f"{evidence.outside} of {evidence.total} elements outside")
    parts.append(result.check.remark())
    if evidence and len(result.program.input_sets) > 1 and not result.check.is_timed:
        parts.append(f"input set {evidence.input_set}")
    return "; ".join(filter(None, [*parts, verdict.note]))


def evidence_fields(result: Result) -> dict[str, Any]:
    """For JSON, which has no NaN or infinity: they are strings, as in inputs.json."""
    fields = asdict(result.verdict.evidence) if result.verdict.evidence else {}
    return {
        name: str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in fields.items()
    }
