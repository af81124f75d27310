"""Where to cut a network into stretches that can be judged one by one."""

from collections import Counter
from collections.abc import Iterator

from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.registry import lookup

LEAST_WEIGHTS = 64  # elements
BLOCKS = 8


def _variables(graph: Graph) -> set[str]:
    """The tensors that depend on an input's values."""
    names = {name for name in graph.inputs if name not in graph.constants}
    for node in graph.nodes:
        if not (lookup(node.op).measures or names.isdisjoint(node.reads())):
            names.update(filter(None, node.outputs))
    return names


def layers(graph: Graph) -> list[Node]:
    """The nodes that apply a matrix of weights to a variable, and those that are not standard."""
    variables, found = _variables(graph), []
    weights = {name for name in graph.constants if _is_a_matrix(graph.shape_of_constant(name))}
    for node in graph.nodes:
        has_weights = not weights.isdisjoint(node.inputs)
        if variables.isdisjoint(node.outputs):  # such as a Transpose or a DequantizeLinear of them
            weights.update(node.outputs if has_weights and not lookup(node.op).measures else ())
        elif has_weights or node.schema is None:
            found.append(node)
    return found


def _is_a_matrix(shape: tuple[int, ...]) -> bool:
    longest, second, *_ = [*sorted(shape, reverse=True), 1, 1]
    return second > 1 and longest * second >= LEAST_WEIGHTS


def between_blocks(graph: Graph) -> list[str]:
    """The tensors alive at a few places where the fewest are, which leaves most fusions in."""
    last = {name: at for at, node in enumerate(graph.nodes) for name in node.reads()}
    widths, places = list(_widths(graph, last)), set()
    for block in range(1, BLOCKS):
        start, end = (len(widths) * (2 * block + side) // (2 * BLOCKS) for side in (-1, 1))
        places.add(min(range(start, end + 1), key=widths.__getitem__))
    variables = _variables(graph)
    return [
        name
        for at, node in enumerate(graph.nodes)
        for name in node.outputs
        if name in variables and any(at <= place < last.get(name, 0) for place in places)
    ]


def _widths(graph: Graph, last: dict[str, int]) -> Iterator[int]:
    """How many computed variables are alive after each node."""
    variables, ends, width = _variables(graph), Counter[int](), 0
    for at, node in enumerate(graph.nodes):
        made = [name for name in node.outputs if name in variables and name in last]
        ends.update(last[name] for name in made)
        width += len(made) - ends[at]
        yield width


def around_layers(graph: Graph) -> list[str]:
    """What each layer reads and gives."""
    variables = _variables(graph).difference(graph.inputs)
    names = (name for node in layers(graph) for name in (*node.inputs, *node.outputs))
    return [name for name in dict.fromkeys(names) if name in variables]
