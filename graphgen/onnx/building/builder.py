"""Growing a graph node by node, with every value computed on the way."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate
from math import prod
from random import Random
from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Reach
from tensorsmith.graphgen.onnx.building.operands import realise
from tensorsmith.graphgen.onnx.building.random_site import RandomSite
from tensorsmith.graphgen.onnx.building.solved import SolvedSite
from tensorsmith.graphgen.onnx.context import Context, Operand, Reject
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import STRING, Array, DType, name_of
from tensorsmith.graphgen.onnx.features import features_of
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.registry import operators
from tensorsmith.graphgen.onnx.schemas import Schema, schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, is_static, same_shape
from tensorsmith.graphgen.onnx.site import MAX_RANK, Site
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support

_ATTEMPTS = 600

Menu = tuple[list[tuple[Operator, Schema]], list[float]]


class Stuck(Exception):
    """No operator that is allowed fits anywhere."""


@cache
def menu(
    opset: int,
    ops: tuple[str, ...],
    domains: tuple[str, ...] = (),
    strings: bool = False,
    is_long: bool = False,
) -> Menu:
    """The operators to choose from, with their cumulative weights."""
    pairs = [
        (entry, schema)
        for entry in operators().values()
        if (entry.rule or entry.grow) and (not ops or entry.name in ops)
        if (schema := schema_of(entry.name, opset)) and not schema.is_deprecated
        if ops or (schema.domain in ("", *domains) and (strings or not entry.needs_strings))
        if entry.parallel or not is_long
    ]
    favoured = (strings and entry.takes_strings and bool(schema.textual) for entry, schema in pairs)
    weights = (
        entry.weight * (1 + 3 * its) for (entry, _), its in zip(pairs, favoured, strict=True)
    )
    return pairs, list(accumulate(weights))


class Builder(Context):
    """Adds nodes that the operators' rules describe, and evaluates each."""

    def __init__(
        self, rng: Random, opset: int, options: GraphOptions, support: Support | None = None
    ) -> None:
        super().__init__(rng, opset, options)
        self.support, self.menu = support, menu(opset, options.ops, options.domains)
        self.reference = Reference(
            defined=not options.undefined, finite=not (options.special or options.undefined)
        )
        self._refusals = 0  # by `support`, since the last node

    def _menu(self, is_long: bool) -> Menu:
        return menu(self.opset, self.options.ops, self.options.domains, self.has_strings, is_long)

    def has_parallel_operators(self) -> bool:
        return bool(self._menu(True)[0])

    @np.errstate(all="ignore")
    def grow(self, count: int) -> None:
        self.remaining, self.menu = count, self._menu(self.is_long)
        while self.remaining:
            self.pending_fits += self.options.solver and self.rng.random() < 0.024
            if not self._repeat_a_node() and not self.add_node(_ATTEMPTS) and self.remaining:
                raise Stuck

    def random_operator(self) -> tuple[Operator, Schema]:
        pairs, weights = self.menu
        if not pairs:
            raise Stuck
        for _ in range(_ATTEMPTS):
            entry, schema = self.rng.choices(pairs, cum_weights=weights)[0]
            if self.support is None or self.rng.random() < self.support.chance_of(entry.name):
                return entry, schema
        raise Stuck

    def add_node(self, attempts: int, like: Value | None = None) -> list[Value]:
        for attempt in range(attempts):
            if attempt % 8 == 0:
                self.rank_candidates(like)
            entry, schema = self.random_operator()
            site = RandomSite(self, schema)
            try:
                if entry.grow:
                    site.require(like is None)
                    return [entry.grow(self)]
                shapes = entry.shapes(site)
                if like is not None and not _continues(site, shapes, like):
                    raise Reject
                return self.commit(site, shapes)
            except Reject:
                if not self.remaining:
                    break
        return []

    def _repeat_a_node(self) -> bool:
        if not self.draft.nodes or self.rng.random() > 0.02:
            return False
        twin, known = self.rng.choice(self.draft.nodes), self.draft.values
        if twin.bodies or operators()[twin.op].grow:  # a body's inner names would clash
            return False
        shapes = [known[name].shape if name else None for name in twin.outputs]
        operands = [known.get(name) for name in twin.inputs]
        with suppress(Reject):
            self._place(twin.op, operands, twin.attributes, shapes, twin.result_dtypes or [])
            return True
        return False

    def fit(self, target: Operand, taken: list[Value | None]) -> Value | None:
        """Joins another branch to the target, or else inserts a node backward, on new operands."""
        sources = [
            value
            for value in self.candidates
            if value.dtype == target.dtype and value not in taken and value.varied
            if is_static(value.shape) and not same_shape(value.shape, target.shape)
        ]
        root = self.draft.root
        last_solve = root.solves + 2
        for attempt in range(120):
            entry, schema = self.random_operator()
            if entry.accuracy.reach is Reach.ELEMENTWISE or entry.kernel is None:
                continue
            source = self.rng.choice(sources) if sources and attempt < 80 else None
            try:
                site = SolvedSite(self, schema, target, source)
                shapes = site.solve(entry.shapes(site))
                site.require(result_dtypes(site, 1)[0] == target.dtype)  # a rule may set its own
                value = self.commit(site, shapes)[0]
            except Reject:
                if root.solves < last_solve:
                    continue
                break
            self.pending_fits -= 1
            root.solved += 1
            return value
        return None

    def commit(self, site: Site, shapes: Sequence[Shape | None]) -> list[Value]:
        """Adds the node that a rule has described, or raises Reject."""
        for shape in filter(None, shapes):
            if len(shape) > MAX_RANK or prod(self.symbols.sizes(shape)) > self.budget:
                raise Reject
        operands = realise(site)
        dtypes = result_dtypes(site, len(shapes))
        results = self._place(site.schema.name, operands, site.attributes, shapes, dtypes)
        self.symbols.constraints.update(dict.fromkeys(site.constraints))
        return results

    def add_helper(
        self, op: str, operands: Sequence[Value], shape: Shape, dtype: DType, **attributes: Any
    ) -> Value:
        return self._place(op, operands, attributes, [shape], [dtype], may_degenerate=True)[0]

    def add_chain(self, nodes: Sequence[Node], like: Value) -> Value:
        if len(nodes) > self.remaining or {n.op for n in nodes} & {*self.options.excluded_ops}:
            raise Reject
        known, kind = self.draft.values, name_of(like.dtype)
        features = frozenset(f"{n.op}@{n.schema.since}:{kind}" for n in nodes if n.schema)
        self._require_support(features)
        graph = Graph([], nodes[-1].outputs, list(nodes), {})
        try:
            (array,) = self.reference.run(graph, {x: known[x].array for x in graph.captures})
        except (Undefined, Unrunnable):
            raise Reject from None
        if array.size > self.budget or array.ndim > MAX_RANK:
            raise Reject
        for node in nodes[:-1]:
            known[node.outputs[0]] = Value(node.outputs[0], like.array, (), uses=1, is_tensor=False)
            self.keep(node, features, [])
        self.keep(nodes[-1], features, [result := Value(graph.outputs[0], array, array.shape)])
        return result

    def _place(
        self,
        op: str,
        operands: Sequence[Value | None],
        attributes: dict[str, object],
        shapes: Sequence[Shape | None],
        dtypes: list[DType],
        may_degenerate: bool = False,
    ) -> list[Value]:
        if not self.remaining:  # the nodes that computed its operands were the last
            raise Reject
        draft = self.draft
        outputs = ["" if shape is None else draft.name("t") for shape in shapes]
        inputs = [x.name if x else "" for x in operands]
        node = Node(op, self.opset, inputs, outputs, attributes, result_dtypes=dtypes)
        features = self.supported_features(node, operands)
        results = self._results(node, self.evaluate(node, operands), shapes)
        if not may_degenerate and self._is_degenerate(results[0], self._read_by(node)):
            raise Reject
        self.keep(node, features, results)
        return results

    def supported_features(self, node: Node, operands: Sequence[Value | None]) -> frozenset[str]:
        """The node's features. Mostly raises Reject if the back end is expected to refuse it."""
        features = frozenset[str]()
        if self.support is not None:
            inner = (each.features for body in node.bodies for each in body.nodes)
            features = features_of(node, operands).union(*inner)
            self._require_support(features)
        return features

    def _require_support(self, features: frozenset[str]) -> None:
        if self.support is not None and not self.support.allows(features, self.rng):
            self._refusals += 1
            raise Stuck if self._refusals > 30 + 4 * len(self.menu[0]) else Reject

    def evaluate(self, node: Node, operands: Sequence[Value | None]) -> Sequence[Array]:
        """Every node comes this way, so those that the user has excluded are rejected here."""
        if node.op in self.options.excluded_ops:
            raise Reject
        scope = {x.name: x.array for x in self._read_by(node)}
        dtypes = (*(x.dtype for x in scope.values()), *(node.result_dtypes or ()))
        if STRING in dtypes and not (self.has_strings and operators()[node.op].takes_strings):
            raise Reject
        try:
            results = self.reference.step(node, [x and x.array for x in operands], scope)
        except (Undefined, Unrunnable):
            raise Reject from None
        except Unevaluable:
            if STRING in dtypes:  # what the specification leaves open there changes shapes
                raise Reject from None
            raise
        excluded = self.options.excluded_dtypes
        arrays = (*scope.values(), *results) if excluded else ()
        if any(x is not None and name_of(x.dtype) in excluded for x in arrays):
            raise Reject
        return results

    def keep(self, node: Node, features: frozenset[str], results: Sequence[Value]) -> None:
        draft = self.draft
        draft.nodes.append(node)
        node.features = features
        for value in self._read_by(node):
            if not value.uses:
                self._admit(value)
            value.uses += 1
        draft.values.update((value.name, value) for value in results)
        self.values += results
        self.remaining, self._refusals = self.remaining - 1, 0

    def _read_by(self, node: Node) -> list[Value]:
        return [self.draft.values[name] for name in node.reads()]

    def _admit(self, value: Value) -> None:
        """Lets later nodes use an input or a constant again."""
        if value.literal:
            if value.name in self.draft.constants:
                self.literals = [*self.literals[-5:], value]
        elif self.draft.root.domains.get(value.name) and value not in self.values[-10:]:
            self.values.append(value)

    def _results(
        self, node: Node, arrays: Sequence[Array], shapes: Sequence[Shape | None]
    ) -> list[Value]:
        constant, results = all(value.constant for value in self._read_by(node)), []
        for name, array, shape in zip(node.outputs, arrays, shapes, strict=True):
            if shape is None:
                continue
            if self.symbols.observe(shape, array.shape) and not array.size:
                raise Reject
            if array.shape != self.symbols.sizes(shape):
                raise AssertionError(f"the rule of {node} says {shape}, not {array.shape}")
            results.append(Value(name, array, self.symbols.named(shape), constant))
        return results

    def _is_degenerate(self, result: Value, read: list[Value]) -> bool:
        """Whether to drop a result, as is mostly done if it would hide what came before it."""
        if result.constant and not self.values:
            return self.rng.random() < 0.9
        collapsed = not result.varied and any(x.varied for x in read)
        return collapsed and self.rng.random() < (0.9 if result.array.size > 1 else 0.5)


def result_dtypes(site: Site, count: int) -> list[DType]:
    bound = site.schema.sole | site.types
    return site.result_dtypes or [bound[site.schema.output_type(slot)] for slot in range(count)]


def _continues(site: Site, shapes: Sequence[Shape | None], value: Value) -> bool:
    return (
        shapes[0] is not None
        and same_shape(shapes[0], value.shape)
        and result_dtypes(site, 1)[0] == value.dtype
        and any(operand and operand.value is value for operand in site.operands)
    )
