"""Inputs for a model that came without any: a search for sizes and values on which it runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import inf, prod
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.containers import is_packed
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.conformance.survey import ModelSurvey, Trouble, survey
from tensorsmith.graphgen.onnx.dtypes import from_code, is_integer
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.made_up import conventions_of, made_up
from tensorsmith.graphgen.onnx.open_sizes import Sizes
from tensorsmith.graphgen.onnx.protos import innermost
from tensorsmith.graphgen.onnx.values import ANY, Domain, between, exactly

MAX_INPUT_ELEMENTS = 2**28
# Of an input whose sizes are our own idea: at first, and once nothing smaller has run.
MOST_TRIED_ELEMENTS, MOST_NEEDED_ELEMENTS = 2**22, 2**24
# The search ends when its runs have come to either of these.
MOST_NODES, MOST_ELEMENTS = 30_000, 2**28
# For floats and for integers. Integers are often indices, so they narrow toward what any table has.
_DOMAINS = (
    (ANY, between(0, 99)),
    (ANY, between(0, 9)),
    (Domain(0.05, 0.95), between(1, 3)),
    (ANY, between(0, 1)),
    (Domain(1, 3), between(1, 1)),
    (Domain(0.05, 0.95), between(0, 0)),
    (Domain(-0.05, 0.05), between(0, 1)),
)
_SAFEST = _DOMAINS[3]
Domains = tuple[Domain, Domain]
Column = tuple[str, int | None]  # of an input's last axis; None is all of them


@dataclass(frozen=True)
class _Plan:
    sizes: Sizes
    usual: Domains = _DOMAINS[0]
    own: Mapping[str, Domains] = field(default_factory=dict)  # by input
    categories: Mapping[Column, Sequence[Any]] = field(default_factory=dict)

    def giving(self, name: str, domains: Domains) -> "_Plan":
        return replace(self, own={**self.own, name: domains})


@dataclass(frozen=True)
class _Attempt:
    plan: _Plan
    feeds: Tensors
    found: ModelSurvey

    @property
    def merit(self) -> tuple[bool, float, float, bool]:
        """Whether it runs, how far it gets without trouble, and whether all is finite."""
        found = self.found
        failure, oddity = (each.place if each else inf for each in (found.failure, found.oddity))
        return failure == inf, min(failure, oddity), failure, found.is_clean and failure == inf


def make_inputs(
    model: onnx.ModelProto, shapes: Mapping[str, Sequence[int]], seed: int = 0
) -> tuple[Tensors, ...]:
    """The best that a short search finds. Raises Unrunnable if the model runs on none."""
    best = _InputSearch(model, abs(seed)).best(shapes)
    if best.found.failure and best.found.failure.error:
        raise best.found.failure.error
    return (best.feeds,)


class _InputSearch:
    def __init__(self, model: onnx.ModelProto, seed: int) -> None:
        names = set(Case(model, ()).input_names)
        self.inputs = {info.name: info for info in model.graph.input if info.name in names}
        self.model, self.graph, self.seed = model, read_model(model), seed
        self.conventions = conventions_of(self.graph)
        self.integers = [
            name
            for name, info in self.inputs.items()
            if is_integer(from_code(innermost(info.type).elem_type))
        ]
        self.nodes = self.elements = 0
        self.tried: set[str] = set()

    def best(self, shapes: Mapping[str, Sequence[int]]) -> _Attempt:
        plan = _Plan(Sizes.first(list(self.inputs.values()), shapes))
        for name, shape in plan.sizes.shapes().items():
            if prod(shape) > MAX_INPUT_ELEMENTS:
                raise BadInput(f"the input {name!r} has over {MAX_INPUT_ELEMENTS:,} elements")
        best = self._attempt(plan)
        while better := next((a for a in self._tries(best) if a.merit > best.merit), None):
            best = better
        return best if best.found.failure else self._with_fitting_ranges(best)

    def _with_fitting_ranges(self, best: _Attempt) -> _Attempt:
        """One narrow input, such as a token's type, should not hold the others to its range."""
        unvouched = self._unseen_sources(best.found)
        for name in [name for name in self.integers[:8] if name not in best.plan.own]:
            floats, now = best.plan.usual
            wanted = [_SAFEST] if name in unvouched else _DOMAINS[:2]
            for _, integers in takewhile(lambda each: each[1] != now, wanted):  # noqa: B023
                other = self._attempt(best.plan.giving(name, (floats, integers)))
                if other.merit >= best.merit:
                    best = other
                    break
        return best

    def _unseen_sources(self, found: ModelSurvey) -> set[str]:
        """The inputs of nodes that the reference did not run, for which nothing can vouch."""
        return set(self.graph.pruned([y for node in found.unseen for y in node.outputs]).inputs)

    def _attempt(self, plan: _Plan) -> _Attempt:
        shapes, feeds = plan.sizes.shapes(), {}
        for number, (name, info) in enumerate(self.inputs.items()):
            rng = np.random.default_rng([self.seed, number])
            domains = plan.own.get(name, plan.usual)
            feeds[name] = made_up(rng, info, shapes[name], domains, self.conventions)
        for (name, column), items in plan.categories.items():
            part = feeds[name] if column is None else feeds[name][..., column : column + 1]
            part[...] = np.resize(
                np.array(items, str if part.dtype == object else None), part.shape
            )
        self.tried.add(_key(plan))
        found = survey(self.graph, feeds)
        self.nodes += 10 + found.steps
        self.elements += found.elements + sum(x.size for x in feeds.values())
        return _Attempt(plan, feeds, found)

    def _tries(self, start: _Attempt) -> Iterator[_Attempt]:
        now = start.plan.sizes.shapes()

        def is_within(plan: _Plan, most: int) -> bool:
            return all(prod(s) <= max(most, prod(now[n])) for n, s in plan.sizes.shapes().items())

        def affordable() -> Iterator[_Plan]:
            large = []
            for plan in self._neighbours(start):
                if is_within(plan, MOST_TRIED_ELEMENTS):
                    yield plan
                elif start.found.failure and plan.sizes.chosen != start.plan.sizes.chosen:
                    large.append(replace(plan, sizes=replace(plan.sizes, batch=1)))
            yield from (plan for plan in large if is_within(plan, MOST_NEEDED_ELEMENTS))

        for plan in affordable():
            if self.nodes > MOST_NODES or self.elements > MOST_ELEMENTS:
                return
            if _key(plan) not in self.tried:
                yield self._attempt(plan)

    def _neighbours(self, start: _Attempt) -> Iterator[_Plan]:
        plan, found = start.plan, start.found
        values = [replace(plan, usual=domains) for domains in _DOMAINS] if self.inputs else []
        troubles = list(filter(None, [found.oddity, found.failure]))
        yield from self._in_categories(start, found.failure) if found.failure else ()
        yield from values if self.integers and found.failure else ()
        if found.failure and self.integers and plan.usual == _DOMAINS[0]:
            plan = replace(plan, usual=_SAFEST)  # or an index might hide that a size is right
        for trouble in troubles:
            yield from self._as_shapes(plan, trouble)
            others = plan.sizes.others(trouble, self.graph, self.model)
            yield from (replace(plan, sizes=sizes) for sizes in others)
        yield from values if found.failure or not found.is_clean else ()
        for trouble in troubles:
            behind = self.graph.pruned(trouble.node.outputs).inputs
            for name in (name for name in behind if name in self.integers):
                yield from (plan.giving(name, domains) for domains in _DOMAINS)

    def _in_categories(self, start: _Attempt, trouble: Trouble) -> Iterator[_Plan]:
        """An encoder may take only its own categories, from a column that is found by trying."""
        items = trouble.node.get("cats_strings") or trouble.node.get("cats_int64s")
        if trouble.node.op != "OneHotEncoder" or not items:
            return
        for name in self.graph.pruned(trouble.node.outputs).inputs:
            x = start.feeds.get(name)
            if x is None or is_packed(x) or (isinstance(items[0], str) and x.dtype != object):
                continue
            for column in [*range(x.shape[-1] if x.ndim > 1 else 0), None]:
                categories = {**start.plan.categories, (name, column): items}
                yield replace(start.plan, categories=categories)

    def _as_shapes(self, plan: _Plan, trouble: Trouble) -> Iterator[_Plan]:
        """An input that the node reads may be a shape, or a list of axes."""
        shapes = [x.shape for x in trouble.operands if isinstance(x, np.ndarray)]
        for name in (name for name in trouble.node.inputs if name in self.integers):
            if len(dims := plan.sizes.dims(name)) != 1:
                continue
            length = plan.sizes.shapes()[name][0]
            stated = [size or -1 for size in trouble.stated or ()]
            for items in (stated, *shapes, [*[1] * (length - 1), -1], range(length)):
                if len(items) == length:
                    yield plan.giving(name, (ANY, exactly(list(items))))
                elif items and not isinstance(dims[0], int):
                    sizes = plan.sizes.choosing(dims[0], len(items))
                    yield replace(plan, sizes=sizes).giving(name, (ANY, exactly(list(items))))


def _key(plan: _Plan) -> str:
    return repr((plan.sizes.shapes(), plan.usual, plan.own, plan.categories))
