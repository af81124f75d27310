"""The nodes that a compiler was only compared with itself on."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.oracles.verdict import Verdict
from tensorsmith.wording import counted

MOST_NAMED = 5


def unchecked_nodes(
    graph: Graph, stand_ins: Mapping[Node, Spec | None], is_own: Callable[[Spec | None], bool]
) -> list[Node]:
    """Those that the build itself stood in for.

    What follows a node that nothing ran alone has only the whole model's stand-in, which is None.
    """
    unchecked, lost = [], set[str]()
    for node in graph.nodes:
        inner = (each for body in node.bodies for each in body.walk())
        specs = [stand_ins[each] for each in (node, *inner) if each in stand_ins]
        if None in specs or not lost.isdisjoint(node.reads()):
            specs = [None]
            lost.update(node.outputs)
        if any(map(is_own, specs)):
            unchecked.append(node)
    return unchecked


def less_unchecked(
    verdict: Verdict, graph: Graph, unchecked: list[Node], sizes: Mapping[str, int]
) -> Verdict:
    """Each output counts by the share of the nodes behind it that were checked."""
    if not unchecked:
        return verdict
    doubted, behind = set(unchecked), (graph.pruned([name]).nodes for name in sizes)
    shares = [1 - len(doubted.intersection(nodes)) / max(len(nodes), 1) for nodes in behind]
    share = np.average(shares, weights=[max(size, 1) for size in sizes.values()])
    names = [f"{node.op} ({next(filter(None, node.outputs), '')})" for node in unchecked]
    listed = ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)
    note = f"{counted(len(names), 'node')} went unchecked, with only this build to go by: {listed}"
    return replace(
        verdict,
        note="; ".join(filter(None, [verdict.note, note])),
        judged=verdict.share_judged * float(share),
    )
