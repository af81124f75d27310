"""Recognising a known bug in a new program, for a compile or two instead of a reduction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import networkx as nx

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.baseline import has_it
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, State
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect, Kind
from tensorsmith.signature import Pattern, Signature
from tensorsmith.triage.blame import suspect_operator, switches_of
from tensorsmith.triage.dedup import sighting
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.dedup.ids import ids_by_message, particular
from tensorsmith.triage.reduce.reducer import Reducer, reducer_for
from tensorsmith.triage.tester import Tester
from tensorsmith.triage.trigger import Trigger, has_trigger

MOST_MATCHES = 3
MOST_NODES = 16
MOST_VARIANTS = 6  # an error that comes with more sets of operators is about none of them
Places = frozenset[int]


class Match(NamedTuple):
    finding: Finding | None  # None if only the known-bugs file has the bug so far
    signature: Signature  # that covers the failure; an open finding's is widened until it does
    piece: Result  # the part of the program that shows it
    rest: Program | None = None  # the other nodes, if the bug is one that goes unreported


def is_reported(finding: Finding | None) -> bool:
    """Whether nothing is lost if it is given a failure that only resembles it."""
    return finding is not None and (finding.is_open or finding.is_apart)


def seeks_variants(finding: Finding | None, tester: Tester) -> bool:
    """Whether a hit that an open finding does not cover is worth a signature of its own."""
    has_room = finding is not None and finding.is_open and len(finding.signatures) < MOST_VARIANTS
    return has_room and tester.seeks_variants


def may_absorb(finding: Finding | None, result: Result, tester: Tester) -> bool:
    """What the baseline gets right is new, whatever it resembles. So is a bug that was fixed."""
    if finding and finding.state in (State.INHERITED, State.UNTESTABLE):
        return has_it(result, tester.baseline, tester.trial(result.program)) is not False
    return not finding or finding.state != State.FIXED


def duplicate_of(result: Result, known: Iterable[Finding], tester: Tester) -> Match | None:
    """The known bug whose graph lies in this one and fails as it did, or that has this message.

    One that goes unreported must cover the failure, and is asked first.
    """
    findings = [f for f in known if f.compiler == result.spec.compiler and f.state != State.FIXED]
    findings.sort(key=lambda finding: -finding.count)
    silent = [(f, each) for f in findings if not is_reported(f) for each in f.signatures]
    listed = [(None, s) for s in tester.listed if s.compiler == result.spec.compiler]
    reported = [(f, each) for f in findings if is_reported(f) for each in f.signatures]
    search = _Search(result, tester)
    for finding, signature in (*silent, *listed, *reported):
        if match := search.match(finding, signature):
            return match
    return next(filter(None, map(search.by_message, filter(is_reported, findings))), None)


@dataclass
class _Search:
    result: Result
    tester: Tester
    _cut: dict[Places, Program | None] = field(default_factory=dict)
    _run: dict[Places, Result] = field(default_factory=dict)

    def match(self, finding: Finding | None, signature: Signature) -> Match | None:
        if not signature.pattern:
            return self._as_a_whole(finding, signature)
        if not self._may_explain(finding, signature):
            return None
        for places, program in self._pieces(signature):
            traits = sighting.traits_of(program, self.result.spec)
            if not is_reported(finding):
                if signature.admits(traits) and self._is_just_that(finding, signature, places):
                    rest = self._reducer.without(places) if len(places) < len(self._graph) else None
                    return Match(finding, signature, self._run[places], rest)
            elif signature.admits(traits) and self._has_its_message(signature):
                return Match(finding, signature, self.result)
            elif not signature.admits(traits) and seeks_variants(finding, self.tester):
                continue
            elif _shows(signature, piece := self._test(places), self.tester):
                return Match(finding, signature.widened(traits), piece)
        return None

    def by_message(self, finding: Finding) -> Match | None:
        """An open error whose graphs are not in this one, unless that is worth a reduction."""
        result, first = self.result, next(iter(finding.signatures), None)
        if first is None or not first.pattern:
            return None
        if seeks_variants(finding, self.tester):
            return None
        vague = replace(self._whole, operators=(), needs={})
        if Identity(ids_by_message(result)).names(finding):
            return Match(finding, vague, result)
        is_placeless = result.outcome.status is Status.ERROR and not result.outcome.frames
        if first.fixed_by and (is_placeless or result.outcome.violation):
            return self._as_a_whole(
                finding, replace(vague, symptom=first.symptom, fixed_by=first.fixed_by)
            )
        return None

    def _as_a_whole(self, finding: Finding | None, signature: Signature) -> Match | None:
        """A wrong value that recurs says too little for that."""
        result, whole = self.result, self._whole
        is_telling = result.outcome.status is Status.ERROR or result.outcome.violation
        if not (is_telling or result.check.culprit) or signature.symptom != whole.symptom:
            return None
        if not _is_fixed_by(signature, result, self.tester):
            return None
        ops = {node.op for node in result.program.operations}
        traits = sighting.traits_of(result.program, result.spec) if signature.needs else {}
        if is_reported(finding):
            shared = tuple(op for op in signature.operators if op in ops)
            wider = signature.widened(traits) if shared else replace(signature, needs={})
            return Match(finding, replace(wider, operators=shared), result)
        seen = replace(whole, fixed_by=signature.fixed_by)
        is_covered = signature.is_like(seen) and signature.admits(traits)
        return (
            Match(finding, signature, result)
            if is_covered and may_absorb(finding, result, self.tester)
            else None
        )

    def _may_explain(self, finding: Finding | None, signature: Signature) -> bool:
        result = self.result
        if not result.check.is_reducible:
            return False
        if len(signature.pattern) > MOST_NODES or not self._switches.issuperset(signature.fixed_by):
            return False
        if result.outcome.status is not Status.ERROR:
            return signature.symptom[0] == result.verdict.kind
        # An error may only be a later node's complaint about a wrong shape or dtype.
        aspect = finding.evidence.get("aspect") if finding else Aspect.SHAPE
        is_mistyped = signature.symptom[0] == Kind.WRONG and aspect in (Aspect.SHAPE, Aspect.DTYPE)
        return is_mistyped or signature.symptom == self._whole.symptom

    def _has_its_message(self, signature: Signature) -> bool:
        is_error = self.result.outcome.status is Status.ERROR
        return is_error and signature.symptom == self._whole.symptom

    def _is_just_that(self, finding: Finding | None, signature: Signature, places: Places) -> bool:
        """It shows the bug, and needs no option that the bug does not."""
        piece, tester = self._test(places), self.tester
        if not (_shows(signature, piece, tester) and may_absorb(finding, piece, tester)):
            return False
        needless = sighting.options_of(piece.spec).keys() - set(signature.options)
        if not needless:
            return True
        return symptom(tester.repeat(piece, spec=piece.spec.without_keys(needless))) == symptom(
            piece
        )

    def _test(self, places: Places) -> Result:
        if places not in self._run:
            self._run[places] = self.tester.repeat(self.result, self._cut[places])
        return self._run[places]

    def _pieces(self, signature: Signature) -> Iterator[tuple[Places, Program]]:
        graph, family = self._graph, set(signature.family)
        ops = particular([op for op, _ in signature.pattern], self.result.program)
        wanted = {op: family if op in family else {op} for op in ops}
        present = {op for _, op in graph.nodes(data="op")}
        if any(map(present.isdisjoint, wanted.values())):
            return
        matcher = nx.isomorphism.DiGraphMatcher(
            graph,
            _graph(signature.pattern),
            lambda ours, its: ours["op"] in wanted.get(its["op"], present),
        )
        for places in map(frozenset, islice(matcher.subgraph_monomorphisms_iter(), MOST_MATCHES)):
            if places not in self._cut:
                self._cut[places] = self._reducer.without([at for at in graph if at not in places])
            if piece := self._cut[places]:
                yield places, piece

    @cached_property
    def _whole(self) -> Signature:
        return sighting.unreduced(self.result, suspect_operator(self.result))

    @cached_property
    def _graph(self) -> nx.DiGraph:
        return _graph(sighting.pattern_of(self.result.program))

    @cached_property
    def _reducer(self) -> Reducer[Program]:
        return reducer_for(self.result.program, bool, self.tester)

    @cached_property
    def _switches(self) -> set[str]:
        spec = self.result.spec
        names = switches_of(spec, self.tester.workers.describe(spec))
        return set(map(compiler_of(spec).pass_family, names))


def has_its_trigger(signature: Signature, result: Result, tester: Tester) -> bool:
    passes = _passes(signature, result, tester)
    return has_trigger(result, Trigger(signature.edits), passes, signature.family, tester)


def _shows(signature: Signature, piece: Result, tester: Tester) -> bool:
    return (
        sighting.full_symptom(piece, bool(signature.fixed_by)) == signature.symptom
        and has_its_trigger(signature, piece, tester)
        and _is_fixed_by(signature, piece, tester)
    )


def _is_fixed_by(signature: Signature, result: Result, tester: Tester) -> bool:
    if not (passes := _passes(signature, result, tester)):
        return not signature.fixed_by
    return not tester.repeat(result, spec=result.spec.without_passes(passes)).is_hit


def _passes(signature: Signature, result: Result, tester: Tester) -> list[str]:
    """Those that fix it, by all the names that they have here."""
    spec = result.spec
    names = switches_of(spec, tester.workers.describe(spec)) if signature.fixed_by else ()
    return [name for name in names if compiler_of(spec).pass_family(name) in signature.fixed_by]


def _graph(pattern: Pattern) -> nx.DiGraph:
    graph = nx.DiGraph()
    for position, (op, producers) in enumerate(pattern):
        graph.add_node(position, op=op)
        graph.add_edges_from((producer, position) for producer in producers)
    return graph
