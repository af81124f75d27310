"""Recognising a known bug in a new graph, for a compile or two instead of a reduction."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import networkx as nx

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.trial import Result
from tensorsmith.finding import Finding, Mark
from tensorsmith.formats.onnx.edits.editor import Draft, Impossible
from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.models import flaw
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.blame import switches_of
from tensorsmith.triage.dedup.signature import family, id_by_message, ids_of_kin, particular
from tensorsmith.triage.lab import Lab

Pattern = tuple[tuple[str, tuple[int, ...]], ...]
MOST_MATCHES = 3
MOST_NODES = 16


def pattern_of(case: Case) -> Pattern:
    nodes = [node for node in case.model.graph.node if node.op_type != "Constant"]
    producers = {name: at for at, node in enumerate(nodes) for name in node.output if name}
    return tuple(
        (node.op_type, tuple(producers[name] for name in node.input if name in producers))
        for node in nodes
    )


def recognise(result: Result, known: Iterable[Finding], lab: Lab) -> Finding | None:
    """The known finding whose graph lies in this one and, cut out of it, fails as it did."""
    known = [finding for finding in known if finding.compiler == result.spec.compiler]
    message_id = id_by_message(result)
    if same := next((finding for finding in known if finding.id == message_id), None):
        return same
    if result.flaw:
        return None
    if (message_id and not result.outcome.frames) or result.outcome.misconduct:
        cured = (finding for finding in known if finding.cure)
        if same := next((finding for finding in cured if _shows(finding, result, lab)), None):
            return same
    graph, recording = _graph(pattern_of(result.case)), Recording(result.case)
    switches = set(switches_of(result.spec, lab.workers.describe(result.spec)))
    for finding in sorted(known, key=lambda finding: -finding.count):
        if _may_explain(finding, result) and switches.issuperset(finding.cure):
            for piece in _pieces(recording, graph, finding):
                if _shows(finding, lab.repeat(result, piece), lab):
                    return finding
    return None


def cause_upstream(result: Result, cure: Sequence[str], lab: Lab) -> Result | None:
    """An error may only be the last node's complaint about what the others gave it."""
    if result.outcome.status is not Status.ERROR or result.case.node_count > MOST_NODES:
        return None
    producers = _without(Recording(result.case), [result.case.node_count - 1])
    if producers is None or not producers.node_count:
        return None
    upstream = lab.repeat(result, producers)
    evidence = upstream.verdict.evidence
    if evidence and evidence.aspect in (Aspect.SHAPE, Aspect.DTYPE):
        return upstream
    if not upstream.verdict.kind.is_finding or (evidence and result.outcome.stage != "run"):
        return None  # no value is known while a model compiles
    # Without its last node, a pattern may fall to another pass, with a bug of its own.
    newly_fired = set(upstream.outcome.rewrites).difference(result.outcome.rewrites, cure)
    switches = switches_of(result.spec, lab.workers.describe(result.spec))
    return upstream if newly_fired.isdisjoint(switches) else None


def _may_explain(finding: Finding, result: Result) -> bool:
    if Mark.UNREDUCED in finding.marks or not 0 < len(finding.pattern) <= MOST_NODES:
        return False
    if result.outcome.status is Status.ERROR:
        return finding.evidence.get("aspect") in (Aspect.SHAPE, Aspect.DTYPE)
    return finding.verdict == result.verdict.kind


def _shows(finding: Finding, piece: Result, lab: Lab) -> bool:
    ops = [op for op, _ in finding.pattern]
    if finding.id not in ids_of_kin(piece, finding.culprit, finding.cure, ops, finding.kin):
        return False
    if not finding.cure:
        return True
    families = set(map(family, finding.cure))
    twins = [name for name in lab.workers.describe(piece.spec).passes if family(name) in families]
    return not lab.repeat(piece, spec=piece.spec.without_passes([*finding.cure, *twins])).is_hit


def _pieces(recording: Recording, graph: nx.DiGraph, finding: Finding) -> Iterator[Case]:
    ops = particular([op for op, _ in finding.pattern])
    wanted = {op: set(finding.kin) if op in finding.kin else {op} for op in ops}
    present = {op for _, op in graph.nodes(data="op")}
    if any(map(present.isdisjoint, wanted.values())):
        return
    matcher = nx.isomorphism.DiGraphMatcher(
        graph,
        _graph(finding.pattern),
        lambda ours, its: ours["op"] in wanted.get(its["op"], present),
    )
    for match in islice(matcher.subgraph_monomorphisms_iter(), MOST_MATCHES):
        if piece := _without(recording, [position for position in graph if position not in match]):
            yield piece


def _without(recording: Recording, positions: list[int]) -> Case | None:
    draft = Draft(recording)
    try:
        draft.remove(positions)
        piece = draft.finish()
    except Impossible:
        return None
    return None if flaw(piece.model) else piece


def _graph(pattern: Pattern) -> nx.DiGraph:
    graph = nx.DiGraph()
    for position, (op, producers) in enumerate(pattern):
        graph.add_node(position, op=op)
        graph.add_edges_from((producer, position) for producer in producers)
    return graph
