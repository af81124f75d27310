"""The nested graphs of If, Loop and Scan."""

from collections.abc import Sequence
from copy import copy

import onnx

from tensorsmith.graphgen.onnx.building.site import Site
from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.values import Value

MAX_DEPTH = 2


class Body:
    """It is grown by a copy of the site's builder, and may capture that one's likeliest values."""

    def __init__(self, site: Site) -> None:
        outer = site.builder
        site.require(outer.depth < MAX_DEPTH and not (outer.depth and site.chance(0.5)))
        self.builder = inner = copy(outer)
        inner.data = outer.data  # one stream of values for both
        inner.draft, inner.depth, inner.fits_owed = Draft(outer.draft), outer.depth + 1, 0
        inner.values, inner.literals = outer.candidates[:6][::-1], list(outer.literals)

    def parameter(self, array: Array, shape: Shape, visible: bool = True) -> Value:
        """An input, with its value in the first iteration."""
        value = self.builder.draft.add_input(array, shape, None)
        if visible:
            self.builder.values.append(value)
        return value

    def copy_of(self, value: Value) -> Value:
        self.builder.remaining = 1
        return self.builder.place(
            "Identity", [value], {}, [value.shape], [value.dtype], plumbing=True
        )[0]

    def grow_like(self, value: Value) -> Value:
        """A short chain of nodes from `value`, each with its shape and dtype."""
        last = value
        for _ in range(self.builder.rng.choice((1, 1, 2, 3))):
            self.builder.remaining = 1
            last = (self.builder.add_node(12, like=last) or [last])[0]
        return self.copy_of(value) if last is value else last

    def finish(self, outputs: Sequence[Value]) -> Graph:
        draft = self.builder.draft
        return draft.finish(draft.inputs, outputs, onnx.GraphProto())
