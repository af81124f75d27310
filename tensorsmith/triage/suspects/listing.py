"""A finding's suspects, from whatever its compiler lets be seen."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.coverage.change import ChangedCode
from tensorsmith.coverage.source_map import SourceMap, plain_name
from tensorsmith.execute.test import Result
from tensorsmith.finding import Suspect
from tensorsmith.triage.blame import Culprit
from tensorsmith.triage.suspects.evidence import FaultEvidence
from tensorsmith.triage.suspects.ranking import LIKELY, Ranked, ranked
from tensorsmith.triage.suspects.stack import frames_in, native_places
from tensorsmith.triage.suspects.topic import FaultTopic
from tensorsmith.triage.tester import Tester

MOST_SUSPECTS, FIRST_FEW = 10, 3
FAR = 40  # times less likely than the first, which is not worth listing
MOST_MAPS = 4
_maps: dict[tuple[str, str], SourceMap] = {}


class Suspects(NamedTuple):
    listed: tuple[Suspect, ...]  # the likeliest first. A pass with no place has an empty `file`
    rare: tuple[str, ...] = ()  # the lines of the first few that no ordinary program runs
    telling: tuple[str, ...] = ()  # those of them that most passing tests do not run


def suspects_of(
    result: Result, culprit: Culprit, tester: Tester, is_a_regression: bool, in_a_hurry: bool
) -> Suspects:
    outcome, scored = result.outcome, list[Ranked]()
    found = [*native_places(outcome, result.spec.compiler)]
    passes = [Suspect("", 0, name) for name in culprit.fixed_by]
    if outcome.probes and not in_a_hurry:
        sources = source_map(result.spec, tester.workers)
        places = tester.change.places_run(outcome.probes) if is_a_regression else []
        has_time = not (tester.budget.is_spent or len(places) == 1)
        evidence = FaultEvidence.of(result, culprit, tester, has_time)
        scored = ranked(evidence, sources)
        scored = _without_glue(scored, evidence.topic, compiler_of(result.spec).glue, sources)
        own = [_suspect(each, sources) for each in scored if each.score * FAR >= scored[0].score]
        # A check in C++ often rejects what Python code has built wrongly.
        about = evidence.topic.of_a_function("", own[0].function) if own else 0
        at = int(about == 1 or any(each.score >= LIKELY for each in scored[:1]))
        native = found[: 1 if own else MOST_SUSPECTS]
        found = [*_changed(places, scored, sources), *own[:at], *native, *own[at:]]
    if not (scored or (outcome.probes and passes)):
        found += _on_the_stack(result, tester.workers)
    first = {(each.file, each.function): each for each in reversed(found)}
    distinct = [each for each in dict.fromkeys(found) if first[each.file, each.function] == each]
    lines = {f"{each.function.file}:{each.line}": each for each in scored[:FIRST_FEW]}
    return Suspects(
        tuple(distinct[:MOST_SUSPECTS] or passes),
        tuple(line for line, each in lines.items() if each.is_rare),
        tuple(line for line, each in lines.items() if each.is_telling),
    )


def source_map(spec: Spec, workers: Workers) -> SourceMap:
    key = spec.name, workers.describe(spec).fingerprint
    if key not in _maps:
        if len(_maps) >= MOST_MAPS:
            _maps.clear()
        _maps[key] = SourceMap(workers.sources(spec))
    return _maps[key]


def _without_glue(
    scored: Sequence[Ranked], topic: FaultTopic, glue: str, sources: SourceMap
) -> list[Ranked]:
    """Nothing is left if the pass to blame is glue itself, since the fault then lies behind it."""
    kept = []
    for each in scored:
        file, name, _, blocks, _ = each.function
        last = max(line for block in blocks for line in block)
        if not any(re.search(glue, text) for text in (file, *sources.lines(file)[last - 1 : last])):
            kept.append(each)
        elif topic.is_the_pass(name):
            return []
    return kept


def _suspect(each: Ranked, sources: SourceMap) -> Suspect:
    file, name = each.function.file, plain_name(each.function.name)
    return Suspect(file, each.line, name, sources.excerpt(file, each.line))


def _changed(
    places: list[tuple[ChangedCode, list[int]]], scored: Sequence[Ranked], sources: SourceMap
) -> list[Suspect]:
    """The changed functions that the case runs, each at its first changed line."""
    scores = {(each.function.file, each.function.name): each.score for each in scored}
    places = sorted(places, key=lambda its: -scores.get((its[0].file, its[0].function), 0))
    return [
        Suspect(p.file, lines[0], plain_name(p.function), sources.excerpt(p.file, lines[0]))
        for p, lines in places[:MOST_SUSPECTS]
    ]


def _on_the_stack(result: Result, workers: Workers) -> Iterator[Suspect]:
    if frames := frames_in(result.outcome):
        sources = source_map(result.spec, workers)
        own = ((sources.file_at(path), line, name) for path, line, name in frames)
        for file, line, name in islice((each for each in own if each[0]), MOST_SUSPECTS):
            assert file
            yield Suspect(file, line, name, sources.excerpt(file, line))
