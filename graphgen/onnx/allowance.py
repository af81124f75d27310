"""An allowance: a liberty that one compiler takes on purpose, with the node that it takes it at."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tensorsmith.graphgen.onnx.accuracy import Call, Results
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Graph, Node


class Dequantised(NamedTuple):
    """What is known of a float tensor that descends from a DequantizeLinear."""

    step: float  # of the grid that it was on
    largest: float  # of the integers
    since: frozenset[str] = frozenset()  # the inexact operators that it has been through


class Wiring:
    """Which node makes and which nodes read each tensor of a graph, in its bodies too."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def _makers(self) -> dict[str, Node]:
        return {name: node for node in self._graph.walk() for name in node.outputs if name}

    @cached_property
    def _readers(self) -> dict[str, list[Node]]:
        readers: dict[str, list[Node]] = {}
        for node in self._graph.walk():
            for name in filter(None, node.inputs):
                readers.setdefault(name, []).append(node)
        return readers

    @cached_property
    def _holders(self) -> dict[str, Graph]:
        graphs = [self._graph, *(body for node in self._graph.walk() for body in node.bodies)]
        return {name: graph for graph in graphs for name in graph.constants}

    def constants(self, node: Node) -> list[Array]:
        """Those among its operands."""
        return [self._holders[x].constants[x] for x in node.inputs if x in self._holders]

    def before(self, node: Node, through: Collection[str]) -> Iterator[Node]:
        """The nodes that it reads from, and those that any of these operators read from."""
        return _spread(node, through, lambda n: filter(None, map(self._makers.get, n.inputs)))

    def after(self, node: Node, through: Collection[str]) -> Iterator[Node]:
        """The nodes that read it, and those that read any of these operators."""
        return _spread(
            node, through, lambda n: (r for y in n.outputs for r in self._readers.get(y, ()))
        )


def _spread(
    start: Node, through: Collection[str], neighbours: Callable[[Node], Iterator[Node]]
) -> Iterator[Node]:
    seen, waiting = {start}, [start]
    while waiting:
        for node in neighbours(waiting.pop()):
            if node not in seen:
                seen.add(node)
                waiting += [node] * (node.op in through)
                yield node


@dataclass(frozen=True)
class NodeContext:
    """A node where it stands, with the reference's operands and results in their wide form."""

    operator: Operator
    call: Call
    results: Results
    wiring: Wiring
    dequantised: Sequence[Dequantised | None]  # for each operand


@dataclass(frozen=True)
class Allowance:
    ops: tuple[str, ...]  # that it is asked about; none for all
    # How much further each element of the first result may be off, or in a tuple those of each
    # result. An infinity leaves the element unjudged, and None allows nothing.
    error: Callable[[NodeContext], Any]
    reason: str
    source: str  # where the compiler, or the specification, shows that it means it
