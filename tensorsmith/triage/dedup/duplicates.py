"""Recognising a known bug in a new program, for a compile or two instead of a reduction."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import networkx as nx

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec, compiler_of
from tensorsmith.execute.baseline import has_it
from tensorsmith.execute.symptom import gist
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding, Mark, State
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.blame import switches_of
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.dedup.signature import (
    as_first_released,
    ids_by_message,
    ids_in_family,
    particular,
)
from tensorsmith.triage.reduce.reducer import Reducer, reducer_for
from tensorsmith.triage.tester import Tester
from tensorsmith.triage.trigger import Trigger, has_trigger

Pattern = tuple[tuple[str, tuple[int, ...]], ...]
MOST_MATCHES = 3
MOST_NODES = 16


def pattern_of(program: Program) -> Pattern:
    nodes = program.operations
    producers = {name: at for at, node in enumerate(nodes) for name in node.outputs if name}
    return tuple((n.op, tuple(producers[x] for x in n.inputs if x in producers)) for n in nodes)


def duplicate_of(result: Result, known: Iterable[Finding], tester: Tester | None) -> Finding | None:
    """The known finding with this message, or whose graph lies in this one and fails as it did.

    With no tester, nothing is compiled, and only the message can tell.
    """
    known = [finding for finding in known if finding.compiler == result.spec.compiler]
    if culprit := result.check.culprit:
        alike = (f for f in known if (f.culprit, f.verdict) == (culprit, result.verdict.kind))
        return next(alike, None)
    message_id = ids_by_message(result)
    former = ids_by_message(as_first_released(result))[:1]
    same = Identity(message_id, former=former).among(known)
    if same or not (tester and result.check.needs_a_valid_program):
        return same
    if (message_id and not result.outcome.frames) or result.outcome.violation:
        fixable = (finding for finding in known if finding.fixed_by)
        if same := next((finding for finding in fixable if _shows(finding, result, tester)), None):
            return same
    graph, reducer = _graph(pattern_of(result.program)), reducer_for(result.program, bool, tester)
    switches = set(switches_of(result.spec, tester.workers.describe(result.spec)))
    for finding in sorted(known, key=lambda finding: -finding.count):
        if _may_explain(finding, result) and switches.issuperset(finding.fixed_by):
            for piece in _pieces(reducer, graph, finding):
                if _shows(finding, tester.repeat(result, piece), tester):
                    return finding
    return None


def explaining(
    known: Sequence[Finding], result: Result, baseline: Spec | None, trial: Trial
) -> Sequence[Finding]:
    """What the baseline could not run must not hide a failure on something that it gets right."""
    others = [finding for finding in known if finding.state != State.UNTESTABLE]
    is_new = len(others) < len(known) and has_it(result, baseline, trial) is False
    return others if is_new else known


def has_id_and_trigger(
    finding: Finding, former_ids: Iterable[str], result: Result, tester: Tester
) -> bool:
    """Whether a result with one of these ids of scheme 1 is this finding."""
    if set(finding.former_ids or [finding.id]).isdisjoint(former_ids):
        return False
    if result.outcome.status is Status.ERROR:  # scheme 1 may have read only boilerplate
        is_whole = gist(result.outcome.message) == gist(as_first_released(result).outcome.message)
        return is_whole or not finding.former_ids
    trigger = Trigger(finding.edits if result.outcome.status is Status.RAN else ())
    return has_trigger(result, trigger, finding.fixed_by, finding.family, tester)


def _may_explain(finding: Finding, result: Result) -> bool:
    if Mark.UNREDUCED in finding.marks or not 0 < len(finding.pattern) <= MOST_NODES:
        return False
    if result.outcome.status is Status.ERROR:
        return finding.evidence.get("aspect") in (Aspect.SHAPE, Aspect.DTYPE)
    return finding.verdict == result.verdict.kind


def _shows(finding: Finding, piece: Result, tester: Tester) -> bool:
    ops, fixed_by = [op for op, _ in finding.pattern], finding.fixed_by
    ids = ids_in_family(as_first_released(piece), finding.culprit, fixed_by, ops, finding.family)
    if not has_id_and_trigger(finding, ids, piece, tester):
        return False
    if not fixed_by:
        return True
    family = compiler_of(piece.spec).pass_family
    passes = tester.workers.describe(piece.spec).passes
    twins = [name for name in passes if family(name) in map(family, fixed_by)]
    return not tester.repeat(piece, spec=piece.spec.without_passes([*fixed_by, *twins])).is_hit


def _pieces(reducer: Reducer, graph: nx.DiGraph, finding: Finding) -> Iterator[Program]:
    ops = particular([op for op, _ in finding.pattern], reducer.best)
    wanted = {op: set(finding.family) if op in finding.family else {op} for op in ops}
    present = {op for _, op in graph.nodes(data="op")}
    if any(map(present.isdisjoint, wanted.values())):
        return
    matcher = nx.isomorphism.DiGraphMatcher(
        graph,
        _graph(finding.pattern),
        lambda ours, its: ours["op"] in wanted.get(its["op"], present),
    )
    for match in islice(matcher.subgraph_monomorphisms_iter(), MOST_MATCHES):
        if piece := reducer.without([place for place in graph if place not in match]):
            yield piece


def _graph(pattern: Pattern) -> nx.DiGraph:
    graph = nx.DiGraph()
    for position, (op, producers) in enumerate(pattern):
        graph.add_node(position, op=op)
        graph.add_edges_from((producer, position) for producer in producers)
    return graph
