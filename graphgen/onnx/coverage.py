"""A graph's structural coverage: what it holds that a compiler may not have met yet."""

from collections.abc import Iterator

from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.values import Value

_TINY, _LARGE, _HUGE = 1e-3, 50, 3e4


def coverage_of(draft: Draft) -> Iterator[str]:
    """Each node's features, its neighbours, and the ranges of its operands.

    The range of a condition says which branch was taken.
    """
    producers = {name: node.op for node in draft.nodes for name in node.outputs if name}
    for node in draft.nodes:
        yield from node.features
        for slot, name in enumerate(node.inputs[:3]):
            if name in producers:
                yield f"{producers[name]} feeds {node.op} {slot}"
            if name and draft.values[name].dtype.kind not in "OUSc":
                yield f"{node.op} operand {slot} {_range_of(draft.values[name])}"
        if all(draft.values[name].constant for name in node.reads()):
            yield f"{node.op} of constants"


def _range_of(value: Value) -> str:
    low, high = value.range
    if low == high and low in (0, 1):
        return f"all {low:g}"
    largest = max(-low, high)
    sign = "positive" if low > 0 else "negative" if high < 0 else "mixed" if low < 0 < high else "0"
    size = "huge" if not largest < _HUGE else "large" if largest > _LARGE else ""
    return f"{sign} {'tiny' if largest < _TINY else size}"
