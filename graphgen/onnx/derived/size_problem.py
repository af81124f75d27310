"""The same graph with other sizes. Its nodes' rules are solved again, so it stays valid."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from math import prod
from random import Random
from typing import Any, Self

import numpy as np
from onnx import numpy_helper

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.replayed import ReplayedSite
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import Step, recorded
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.graphgen.onnx.graph import Node, opsets_of, passes_checker
from tensorsmith.graphgen.onnx.reference.evaluate import why_unrunnable
from tensorsmith.graphgen.onnx.registry import lookup
from tensorsmith.graphgen.onnx.shapes.sizes import (
    Expression,
    Shape,
    Term,
    expression,
    resolved,
    value_of,
)
from tensorsmith.graphgen.onnx.shapes.solver import solve
from tensorsmith.graphgen.onnx.values import ANY, Value
from tensorsmith.graphgen.options import GraphOptions

MAX_NODES = 30  # larger graphs first lose nodes, which is cheaper
MOST_ELEMENTS = 1 << 14  # that a tensor may grow to
_REPLAYS = 400

Solution = dict[str, int]
Bounds = Callable[[Value, int], tuple[int, int]]  # the least and the most that a size may become


class SizeProblem:
    """An unknown for every size that may change, and what the nodes require of them."""

    @classmethod
    def of(cls, case: Case, bounds: Bounds) -> Self | None:
        """None if the graph is too large, or the reference cannot follow it."""
        if not 0 < case.node_count <= MAX_NODES or "" not in opsets_of(case.model):
            return None
        try:
            steps = [step for step in recorded(case) if step]
        except (Unevaluable, Unrunnable):
            return None
        return cls(case, steps, bounds) if len(steps) == case.node_count else None

    def __init__(self, case: Case, steps: list[Step], bounds: Bounds) -> None:
        self.case, self.values, self.bounds = case, steps[0].values, bounds
        self.builder = Builder(Random(0), opsets_of(case.model)[""], GraphOptions())
        self.original: Solution = {}
        self.constraints: list[Expression] = []
        self.settings: Solution = {}  # the values that attributes and the like have now
        self.own: list[str] = []
        self.shapes = {name: self._unknowns(value) for name, value in self.values.items()}
        self.sites = {step.node: self._replay(step) for step in steps}

    def _unknowns(self, value: Value) -> Shape:
        dims: list[Any] = list(value.array.shape)
        for axis, size in enumerate(value.array.shape):
            least, most = self.bounds(value, size)
            if least < most:
                self.original[name := f"s{len(self.original)}"] = size
                self.constraints.append(("<=", least, name, most))
                dims[axis] = Term(name)
        return dims

    def _equate(self, a: Shape, b: Shape) -> list[Expression]:
        return [("=", expression(x), expression(y)) for x, y in zip(a, b, strict=True)]

    def _replay(self, step: Step) -> ReplayedSite | None:
        node, entry = step.node, lookup(step.node.op)
        for _ in range(_REPLAYS if entry.rule and entry.kernel else 0):
            site = ReplayedSite(self.builder, step, self.shapes, f"n{len(self.own)}u")
            if (shapes := site.replay()) is None:
                continue
            pairs = zip(node.outputs, shapes, strict=True)
            results = [(name, dims) for name, dims in pairs if dims is not None]
            if any(len(self.shapes[name]) != len(dims) for name, dims in results):
                continue
            for name, dims in results:
                site.constraints += self._equate(self.shapes[name], dims)
            if self._adopt(site):
                return site
        for name in filter(None, (*node.reads(), *node.outputs)):
            self.constraints += self._equate(self.shapes[name], self.values[name].array.shape)
        return None

    def _adopt(self, site: ReplayedSite) -> bool:
        """Keeps a replay if the node as it stands is one of its solutions."""
        stated = [("=", term.expression, number) for term, number in site.as_before]
        now = [("=", name, size) for name, size in self.original.items()]
        if site.bins:
            fits = solve([*self.original, *site.bins], [*site.constraints, *stated, *now], {})
        else:
            holds = all(value_of(c, self.original) for c in (*site.constraints, *stated))
            fits = {} if holds else None
        if fits is not None:
            self.own += site.bins
            self.constraints += site.constraints
            self.settings |= {name: fits[name] for name in site.bins}
        return fits is not None

    def cases(self, wishes: Iterable[Solution]) -> Iterator[Case]:
        """The valid cases that come nearest to each of these sizes."""
        solutions = filter(self._is_affordable, self._solutions(wishes))
        return filter(_is_valid, map(self._rebuilt, solutions))

    def _is_affordable(self, solution: Solution) -> bool:
        return all(
            prod(resolved(shape, solution)) <= max(MOST_ELEMENTS, self.values[name].array.size)
            for name, shape in self.shapes.items()
        )

    def _solutions(self, wishes: Iterable[Solution]) -> Iterator[Solution]:
        seen = [self.original]
        for wish in wishes:
            # Wishes are given up from the last, so settings yield before sizes do.
            bins = {name: (size, size) for name, size in (wish | self.settings).items()}
            solution = solve([*self.original, *self.own], self.constraints, bins)
            if solution and (sizes := {name: solution[name] for name in self.original}) not in seen:
                seen.append(sizes)
                yield solution

    def _rebuilt(self, solution: Solution) -> Case:
        known = partial(resolved, binding=solution)
        leaves: dict[str, Array] = {
            name: _fitted(value, known(self.shapes[name]))
            for name, value in self.values.items()
            if value.literal or name in self.case.input_names
        }
        nodes = []
        for node, site in self.sites.items():
            solved = {name: known(value) for name, value in site.attributes.items()} if site else {}
            inputs, attributes = list(node.inputs), node.attributes | solved
            for slot, x in enumerate(site.operands if site else ()):
                if x and x.integers is not None and not all(isinstance(n, int) for n in x.integers):
                    inputs[slot] = f"{node.outputs[-1]}_{slot}"  # the old one may be shared
                    leaves[inputs[slot]] = np.array(known(x.integers), x.dtype).reshape(x.shape)
                elif x and x.domain is not ANY and inputs[slot] in leaves and x.value:
                    rng, kind = self.builder.data, self.builder.distribution
                    leaves[inputs[slot]] = x.domain.sample(rng, kind, known(x.shape), x.dtype)
            nodes.append(Node(node.op, node.opset, inputs, node.outputs, attributes, node.domain))
        return self._written(nodes, leaves, solution)

    def _written(self, nodes: list[Node], leaves: dict[str, Array], solution: Solution) -> Case:
        model, fed = deepcopy(self.case.model), self.case.input_names
        graph = model.graph
        for field in ("node", "initializer", "value_info"):
            graph.ClearField(field)
        for node in nodes:
            node.write(graph.node.add())
        read = {name for node in nodes for name in node.reads()}
        read |= {value.name for value in (*graph.input, *graph.output)}
        constants = (name for name in leaves if name in read and name not in fed)
        graph.initializer.extend(numpy_helper.from_array(leaves[name], name) for name in constants)
        for info in (*graph.input, *graph.output):
            shape = resolved(self.shapes[info.name], solution)
            for dim, size in zip(info.type.tensor_type.shape.dim, shape, strict=False):
                if dim.HasField("dim_value"):
                    dim.dim_value = size
        return Case(model, ({name: leaves[name] for name in fed},))


def _fitted(value: Value, shape: Sequence[int]) -> Array:
    """Its elements keep their places. New ones are drawn from them, and those of a float input are
    scaled, since equal elements hide a mix-up of positions."""
    kept = np.asarray(value.array[tuple(map(slice, shape))])
    if kept.size == prod(shape):
        return np.array(kept).reshape(shape)
    rng = np.random.default_rng(0)
    array = value.array.reshape(-1)[rng.integers(value.array.size, size=shape)]
    if is_float(value.dtype) and not value.literal:
        array = (array.astype(np.float64) * rng.uniform(0.5, 1, shape)).astype(value.dtype)
    array[tuple(map(slice, kept.shape))] = kept
    return array


def _is_valid(case: Case) -> bool:
    sizes: dict[str, int] = {}
    for info in case.model.graph.input:
        shape = case.input_sets[0][info.name].shape if info.name in case.input_names else ()
        for dim, size in zip(info.type.tensor_type.shape.dim, shape, strict=False):
            if dim.dim_param and sizes.setdefault(dim.dim_param, size) != size:
                return False
    return passes_checker(case.model) and not why_unrunnable(case.model, case.input_sets[0])
