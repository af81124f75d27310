"""Small cases out of a user's models, for mutations to start from."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

import numpy as np
import onnx
import onnx.version_converter

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.building.builder import Stuck
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import ELEMENT_BUDGET, Reject
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.generate import OLDEST_USUAL_OPSET
from tensorsmith.graphgen.onnx.graph import Graph, read_model, upgraded
from tensorsmith.graphgen.onnx.mutation.graphs import with_sizes
from tensorsmith.graphgen.onnx.mutation.rebuilder import Rebuilder
from tensorsmith.graphgen.onnx.reference.evaluate import Reference, StandIn
from tensorsmith.graphgen.options import GraphOptions

SMALL_NODES, SMALL_BYTES = 40, 1 << 20  # a model within both is a seed as it stands
PIECE_NODES = (2, 3, 4, 6, 9, 14)
MOST_PIECES = 300  # of one model
_KEPT_SIZE = 6  # larger sizes give way to those below
_SMALLER_SIZES = (7, 8, 9, 10, 11, 12, 13, 14, 15, 16)


def is_small(case: Case) -> bool:
    fed = sum(array.nbytes for inputs in case.input_sets for array in inputs.values())
    return len(case.model.graph.node) <= 3 * SMALL_NODES and (
        case.node_count <= SMALL_NODES and case.model.ByteSize() + fed <= SMALL_BYTES
    )


def pieces_of(
    case: Case, seen: set[tuple[str, ...]] | None = None, stand_in: StandIn | None = None
) -> Iterator[Case]:
    """Connected sub-graphs with their recorded values, no two with the same operators.

    A small model is one piece. A node that the reference lacks is run by `stand_in`, and left
    out. Models that share `seen` give each sequence of operators once between them.
    """
    try:
        graph = read_model(upgraded(case.model, OLDEST_USUAL_OPSET))
        arrays = Reference(stand_in=stand_in).trace(graph, case.input_sets[0])
    except (Unevaluable, Unrunnable, RuntimeError, onnx.version_converter.ConvertError):
        return
    rng = Random(len(graph.nodes))
    whole = [list(range(len(graph.nodes)))]
    parts = _neighbourhoods(graph, rng, set() if seen is None else seen)
    for positions in whole if len(graph.nodes) <= SMALL_NODES else parts:
        traced = Traced.cut(graph, arrays, positions)
        if traced.draft.nodes:
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                yield _affordable(traced, rng).case()


def _neighbourhoods(graph: Graph, rng: Random, seen: set[tuple[str, ...]]) -> Iterator[list[int]]:
    producers = {name: at for at, node in enumerate(graph.nodes) for name in node.outputs if name}
    neighbours: list[list[int]] = [[] for _ in graph.nodes]
    for at, node in enumerate(graph.nodes):
        for producer in (producers[name] for name in node.inputs if name in producers):
            neighbours[at].append(producer)
            neighbours[producer].append(at)
    most = len(seen) + min(MOST_PIECES, len(graph.nodes) // 2)
    for _ in range(4 * (most - len(seen))):
        chosen = [rng.randrange(len(graph.nodes))]
        for _ in range(rng.choice(PIECE_NODES) - 1):
            if border := [n for at in chosen for n in neighbours[at][:8] if n not in chosen]:
                chosen.append(rng.choice(border))
        operators = tuple(graph.nodes[at].op for at in sorted(chosen))
        if operators not in seen and len(seen) < most:
            seen.add(operators)
            yield sorted(chosen)


def _affordable(traced: Traced, rng: Random) -> Traced:
    """The graph with its large sizes cut down, since real weights make tests slow."""
    g = Rebuilder(DirectedGenerator(rng, GraphOptions()).builder(traced.opset), traced)
    arrays = [value.array for value in traced.draft.values.values()]
    if all(array.size <= 4 * ELEMENT_BUDGET for array in arrays):
        return g.rebuild()
    large = sorted({size for array in arrays for size in array.shape if size > _KEPT_SIZE})
    smaller = with_sizes(g, dict(zip(large, _SMALLER_SIZES, strict=False)))
    g.require(all(x.array.size <= 4 * ELEMENT_BUDGET for x in smaller.draft.values.values()))
    return smaller
