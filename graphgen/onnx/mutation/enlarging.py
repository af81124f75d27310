"""Growing a small graph's tensors until a call is worth timing."""

import math
from collections.abc import Callable

from tensorsmith.graphgen.onnx.building.sketch import Sketch
from tensorsmith.graphgen.onnx.mutation.graphs import with_sizes
from tensorsmith.graphgen.onnx.mutation.rebuilder import Rebuilder
from tensorsmith.graphgen.onnx.registry import lookup

TARGET_ELEMENTS = (2**16, 2**17, 2**18, 2**19)  # in the largest tensor
LARGEST_SIZE = 1024  # some operators hold a size's square inside them


def enlarged(new_rebuilder: Callable[[], Rebuilder]) -> Sketch:
    """One or two sizes of an input grow, mostly its last. Doubling them shows how fast."""
    g = new_rebuilder()
    shape = g.choice(*g.parent.draft.used_inputs()).array.shape
    sizes = {*shape[-2:]} if g.chance(0.6) else {g.choice(*shape), g.choice(*shape)}
    sizes -= {0, 1, *_window_sizes(g.parent)}
    g.require(sizes)
    g.mends = False
    with_sizes(g, {size: 2 * size for size in sizes})
    target, factor = g.choice(*TARGET_ELEMENTS), LARGEST_SIZE / max(sizes)
    for name, doubled in g.counterparts.items():
        before = g.parent.draft.values[name].array.size
        if 0 < before < doubled.array.size:
            power = math.ceil(math.log2(doubled.array.size / before) - 0.01)
            factor = min(factor, (target / before) ** (1 / max(power, 1)))
    g.require(factor >= 2)
    g = new_rebuilder()
    g.mends = False
    return with_sizes(g, {size: int(size * factor) for size in sizes})


def _window_sizes(sketch: Sketch) -> set[int]:
    """A window as large as its image would take for ever."""
    slots = {node: lookup(node.op).window_operand for node in sketch.draft.nodes}
    weights = (sketch.draft.values[node.inputs[slot]] for node, slot in slots.items() if slot)
    return {size for weight in weights for size in weight.array.shape[2:]}
