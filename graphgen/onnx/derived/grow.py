"""The same graph with sizes more like those of a real model."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import product
from math import prod
from operator import itemgetter

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.derived.size_problem import SizeProblem, Solution
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.registry import structural_names
from tensorsmith.graphgen.onnx.shapes.sizes import Term
from tensorsmith.graphgen.onnx.values import Value

ORDINARY = 32  # the fewest elements of the largest input or constant
LONGEST = 256  # that an axis may grow to
LENGTHS = (64, 64, 16, 6, 4)  # of every axis, by the highest rank in the graph
STEPS = range(5)  # that are added to the length, one for each axis in turn
# Whose axes of 1 stay, since they may be there to be broadcast.
KEPT_ONES: tuple[Callable[[Value], bool], ...] = (
    lambda _: False,
    lambda value: value.literal,
    lambda _: True,
)


def larger_shapes(case: Case) -> Iterator[Case]:
    """Valid cases of ordinary sizes: with every axis longer, then with one axis at a time."""
    if len(case.input_sets) > 1:  # all but the first would be lost
        return
    positions = structural_names(read_model(case.model).nodes)
    pose = cache(lambda kept: SizeProblem.of(case, partial(_bounds, positions, kept)))
    least, seen = max(ORDINARY, most_elements(case) + 1), set[tuple[bytes, bytes]]()
    for wishes, kept in product((_every_axis, _one_axis), KEPT_ONES):
        for larger in problem.cases(wishes(problem)) if (problem := pose(kept)) else ():
            if most_elements(larger) >= least and larger.pack() not in seen:
                seen.add(larger.pack())
                yield larger


def most_elements(case: Case) -> int:
    """Of an input or a constant."""
    constants = (prod(tensor.dims) for tensor in case.model.graph.initializer)
    return max([0, *constants, *(array.size for array in case.input_sets[0].values())])


def _bounds(
    positions: Collection[str], keeps_ones: Callable[[Value], bool], value: Value, size: int
) -> tuple[int, int]:
    is_fixed = value.name in positions or size == 0 or (size == 1 and keeps_ones(value))
    return size, size if is_fixed else LONGEST


def _every_axis(problem: SizeProblem) -> Iterator[Solution]:
    """With rising, falling and equal lengths. A mix-up of axes makes a buffer too small in one of
    the first two, and raises no error in the last."""
    rank = max(map(len, problem.shapes.values()))
    length = LENGTHS[min(rank, len(LENGTHS) - 1)]
    # The last wishes are given up first, and a large size is often a multiple of a small one.
    sizes = list(enumerate(sorted(_given_sizes(problem).items(), key=itemgetter(1))))
    for steps in (STEPS, STEPS[::-1], STEPS[:1]):
        yield {name: max(size, length + steps[at % len(steps)]) for at, (name, size) in sizes}


def _one_axis(problem: SizeProblem) -> Iterator[Solution]:
    given = _given_sizes(problem)
    for name in given:
        yield {name: ORDINARY} | {other: size for other, size in given.items() if other != name}


def _given_sizes(problem: SizeProblem) -> Solution:
    """Those of inputs and constants. A wish for a result's would change the nodes' settings."""
    constants = [name for name, value in problem.values.items() if value.literal]
    dims = (dim for name in (*problem.case.input_names, *constants) for dim in problem.shapes[name])
    unknowns = (str(dim.expression) for dim in dims if isinstance(dim, Term))
    return {name: problem.original[name] for name in unknowns}
