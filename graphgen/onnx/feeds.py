"""Inputs for a model that came without any."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod

import numpy as np
import onnx

from tensorsmith.graphgen.errors import BadInput, Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import Array, is_integer
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.made_up import made_up, words_of
from tensorsmith.graphgen.onnx.protos import innermost
from tensorsmith.graphgen.onnx.reference.limited import Limited
from tensorsmith.graphgen.onnx.values import ANY, Domain, between

MAX_INPUT_ELEMENTS = 2**28
_BATCH_SIZE, _OTHER_SIZE = 2, 8
# For floats and for integers. Integers are often indices, so they narrow toward what any table has.
_DOMAINS = (
    (ANY, between(0, 99)),
    (ANY, between(0, 9)),
    (Domain(0.05, 0.95), between(1, 3)),
    (ANY, between(0, 1)),
    (Domain(1, 3), between(1, 1)),
    (Domain(0.05, 0.95), between(0, 0)),
)
_SAFEST = 3


def _shapes(
    inputs: Sequence[onnx.ValueInfoProto], asked: Mapping[str, Sequence[int]], open_size: int | None
) -> dict[str, list[int]]:
    symbols: dict[str, int] = {}
    for info in inputs:
        if info.name in asked:
            dims = zip(innermost(info.type).shape.dim, asked[info.name], strict=False)
            symbols |= {dim.dim_param: size for dim, size in dims if dim.dim_param}
    shapes = {}
    for info in inputs:
        shape = []
        for axis, dim in enumerate(innermost(info.type).shape.dim):
            size = open_size or (_OTHER_SIZE if axis else _BATCH_SIZE)
            if dim.HasField("dim_value") and dim.dim_value >= 0:
                size = dim.dim_value
            shape.append(symbols.setdefault(dim.dim_param, size) if dim.dim_param else size)
        shapes[info.name] = list(asked.get(info.name, shape))
        if prod(shapes[info.name]) > MAX_INPUT_ELEMENTS:
            raise BadInput(f"the input {info.name!r} has over {MAX_INPUT_ELEMENTS:,} elements")
    return shapes


def make_inputs(
    model: onnx.ModelProto, shapes: Mapping[str, Sequence[int]], seed: int = 0
) -> tuple[Tensors, ...]:
    """The first of several kinds of input on which every result is finite and defined.

    Failing that, the first on which the model runs at all. Raises Unrunnable if there is none.
    """
    names = set(Case(model, ()).input_names)
    inputs = [info for info in model.graph.input if info.name in names]
    graph, rng = read_model(model), np.random.default_rng(abs(seed))
    words = words_of(graph)
    failures: list[Unrunnable] = []

    def quality(feeds: Tensors) -> int:
        """2 if every result is finite and defined, 1 if the model merely runs, else 0."""
        for level, reference in ((2, Limited(defined=True, finite=True)), (1, Limited())):
            try:
                reference.run(graph, feeds)
            except Undefined:
                continue
            except Unrunnable as error:
                failures.append(error)
                break
            return level
        return 0

    for open_size in (None, 1, _OTHER_SIZE):
        sizes = _shapes(inputs, shapes, open_size)
        candidates = (
            {x.name: made_up(rng, x, sizes[x.name], kind, words) for x in inputs}
            for kind in _DOMAINS
        )
        try:
            if (feeds := _best(candidates, quality)) is not None:
                return (feeds,)
        except Unevaluable:  # nothing can vouch for them, so take the safest integers
            return (
                {x.name: made_up(rng, x, sizes[x.name], _DOMAINS[_SAFEST], words) for x in inputs},
            )
    raise failures[0]


def _best(candidates: Iterator[Tensors], quality: Callable[[Tensors], int]) -> Tensors | None:
    best, feeds, widest = 0, None, dict[str, Array]()
    for number, candidate in enumerate(candidates):
        if not number:
            widest = {n: x for n, x in list(candidate.items())[:8] if is_integer(x.dtype)}
        if (level := quality(candidate)) > best:
            best, feeds = level, candidate
        if best == 2:
            break
    # One narrow input, such as a token's type, should not hold the others to its range.
    for name, array in widest.items():
        if feeds and feeds[name] is not array and quality({**feeds, name: array}) == best:
            feeds = {**feeds, name: array}
    return feeds
