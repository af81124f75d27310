"""Ranks the functions that a reduced case runs by how likely each is to hold the fault."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from tensorsmith.backends.probes.outline import entry_of
from tensorsmith.coverage.source_map import ProbedFunction, SourceMap, plain_name
from tensorsmith.triage.suspects.evidence import FaultEvidence

MOST_STATEMENTS = 25  # beyond these, a longer function is no likelier
LIKELY = 5.0  # the score of a little seldom run code that has the failure's name
CLEAN_UP = ("except", "finally")
BARE_JUMP = re.compile(r"\s*(return( None| True| False)?|continue|break)")


class Head(NamedTuple):
    line: int
    text: str


class Ranked(NamedTuple):
    score: float
    function: ProbedFunction
    line: int
    is_rare: bool = False  # no ordinary program runs its likeliest block
    is_telling: bool = False  # and most passing tests do not


def ranked(evidence: FaultEvidence, sources: SourceMap) -> list[Ranked]:
    """The likeliest first."""
    blocks = defaultdict[int, dict[int, float]](dict)
    functions: dict[int, ProbedFunction] = {}
    for probe, weight in evidence.weights.items():
        if (function := sources.function_of(probe)) and function.lines_of(probe):
            functions[function.entry], blocks[function.entry][probe] = function, weight
    stack = _on_the_stack(evidence, sources)
    found = [
        _scored(function, blocks[entry], stack.get(entry), evidence, sources)
        for entry, function in functions.items()
    ]
    found.sort(key=lambda each: -each.score)
    found += _set_up_for(found[0], functions, evidence, sources) if found else []
    return sorted(found, key=lambda each: -each.score)


def _on_the_stack(evidence: FaultEvidence, sources: SourceMap) -> dict[int, tuple[int, int]]:
    """For each function's first probe: how many others lie nearer to the error, and its line."""
    stack: dict[int, tuple[int, int]] = {}
    for path, line, name in evidence.stack:
        if (file := sources.file_at(path)) and (function := sources.function_at(file, line, name)):
            stack.setdefault(function.entry, (len(stack), line))
    return stack


def _scored(
    function: ProbedFunction,
    blocks: Mapping[int, float],
    frame: tuple[int, int] | None,
    evidence: FaultEvidence,
    sources: SourceMap,
) -> Ranked:
    lines, topic, name = sources.lines(function.file), evidence.topic, plain_name(function.name)
    heads = {p: [*_heads(lines, function.lines_of(p)[0], function.line)] for p in blocks}
    # What handles an error runs only after the fault.
    weights = {
        probe: weight
        * (0.02 if any(head.text.startswith(CLEAN_UP) for head in heads[probe]) else 1)
        for probe, weight in blocks.items()
    }
    best = max(weights, key=lambda probe: (weights[probe], probe))
    mass = sum(weight * len(function.lines_of(probe)) for probe, weight in weights.items())
    decorators = _decorators(lines, function.line)
    about = max(
        topic.of_a_function(function.file, name),
        0.8 * topic.is_mentioned_in(decorators),
        0.7 * topic.is_mentioned_in(head.text for head in heads[best]),
    )
    score = (weights[best] * min(mass, MOST_STATEMENTS * weights[best])) ** 0.5 * (1 + 8 * about)
    score /= (1 + sources.callers(name) / 2) ** 0.5  # shared machinery is well tested
    if not frame and "@property" in map(str.strip, decorators) and len(function.blocks) == 1:
        score *= 0.1  # such as a rule's name
    is_rare = best not in evidence.ordinary
    rarity = is_rare, is_rare and best not in evidence.harmless
    if frame:
        return Ranked(score * (1 + 6 / (1 + frame[0])), function, frame[1], *rarity)
    line = function.lines_of(best)[0]
    if line <= len(lines) and BARE_JUMP.fullmatch(lines[line - 1]) and heads[best]:
        line = heads[best][0].line  # which says why
    return Ranked(score, function, line, *rarity)


def _set_up_for(
    first: Ranked, ran: Mapping[int, ProbedFunction], evidence: FaultEvidence, sources: SourceMap
) -> list[Ranked]:
    """Code that runs only on import, such as the pattern of the rule that is to blame."""
    topic, found = evidence.topic, list[Ranked]()
    for entry in sorted({*map(entry_of, evidence.at_start_up)} - ran.keys()):
        if not (other := sources.function_of(entry)) or not other.blocks[0]:
            continue
        name = plain_name(other.name)
        is_near = other.file == first.function.file
        about = topic.of_a_function("", name) * is_near + topic.is_the_pass(name)
        is_plain = not (name.endswith("__") or _decorators(sources.lines(other.file), other.line))
        if about > 0.7 and is_plain:
            score = max(0.3 * about * first.score, LIKELY * topic.is_the_pass(name))
            found.append(Ranked(score, other, other.blocks[0][-1]))
    return sorted(found, key=lambda each: -each.score)[:1]


def _heads(lines: Sequence[str], line: int, start: int) -> Iterator[Head]:
    """The branches and loops around a line, inside the function that starts at `start`."""
    depth = _indent(lines[line - 1]) if line <= len(lines) else 0
    for number, text in reversed([*enumerate(lines[start : line - 1], start + 1)]):
        if text.strip()[:1].isalpha() and _indent(text) < depth:
            depth = _indent(text)
            yield Head(number, text.strip())


def _decorators(lines: Sequence[str], line: int) -> list[str]:
    above = [*takewhile(str.strip, reversed(lines[max(0, line - 13) : line - 1]))]
    return above if any(text.lstrip().startswith("@") for text in above) else []


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
