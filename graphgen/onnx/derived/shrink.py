"""The same graph with smaller sizes."""

from collections.abc import Iterator

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.derived.size_problem import SizeProblem, Solution


def smaller_shapes(case: Case) -> Iterator[Case]:
    """Valid cases with smaller sizes. A node that no rule describes keeps its own."""
    if problem := SizeProblem.of(case, lambda _, size: (1, size)):
        yield from problem.cases(_wishes(problem.original))


def _wishes(sizes: Solution) -> Iterator[Solution]:
    """Sizes to try, boldest first: everything small, then one size at a time."""
    for cap in (1, 2, 3):
        yield {name: min(size, cap) for name, size in sizes.items()}
    yield {name: (size + 1) // 2 for name, size in sizes.items()}
    for size in sorted(set(sizes.values()), reverse=True):
        for smaller in sorted({1, (size + 1) // 2}):
            yield {name: smaller if now == size else now for name, now in sizes.items()}
