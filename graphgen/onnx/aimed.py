"""Graphs about the operators that a compiler's changed code names, and small edits of those."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from random import Random

import numpy as np

from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.onnx.building.builder import Stuck
from tensorsmith.graphgen.onnx.building.composer import Composer
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.mutation import constants, graphs, nodes, provenance
from tensorsmith.graphgen.onnx.mutation.mutate import suits
from tensorsmith.graphgen.onnx.mutation.rebuilder import Action, NodeCopy, Rebuilder
from tensorsmith.graphgen.onnx.patterns import patterns
from tensorsmith.graphgen.onnx.registry import generated_operators, lookup, structural
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.options import GraphOptions

LEAST_WEIGHT = 0.1
OF_ONE_NODE = 0.65  # of the edits
_ATTEMPTS = 10
_EDITS: dict[Action, float] = {
    nodes.attribute: 5,
    nodes.randomised: 5,
    nodes.borrowed_setting: 3,
    nodes.swapped_operands: 2,
    nodes.rearranged_operands: 2,
    nodes.other_operand: 2,
    nodes.exposed_result: 2,
    nodes.added_consumer: 1.5,
    nodes.further_results: 1,
    nodes.twin: 1,
    constants.constant_value: 4,
    constants.constant_shape: 5,
    constants.setting_value: 5,
    constants.setting_within_its_rule: 4,
    constants.constant_or_input: 3,
    provenance.all_constant: 1,
    provenance.computed_operand: 2.5,
    provenance.shape_as_data: 1,
    provenance.dropped_operand: 2,
}


def named_operators(clues: Clues, options: GraphOptions) -> dict[str, float]:
    allowed = {*(options.ops or generated_operators())} - {*options.excluded_ops}
    weights = {op: clues.weight(op) for op in sorted(allowed)}
    return {op: weight for op, weight in weights.items() if weight >= LEAST_WEIGHT}


def likeness(ops: Sequence[str], named: Mapping[str, float]) -> float:
    """Of a pattern to what is named. It is best if each has all of the other's operators."""
    weights = [named.get(op, 0) for op in dict.fromkeys(ops)]
    if not any(weights):
        return 0
    covered = sum(w**2 for w in weights) / sum(w**2 for w in named.values())
    return (sum(weights) / len(weights) * max(weights)) ** 0.5 * (0.5 + 0.7 * covered)


@cache
def operators_of_patterns() -> dict[str, list[str]]:
    """Of a few draws of each, since a pattern has several spellings."""
    directed = DirectedGenerator(Random(0), GraphOptions())

    def drawn(name: str) -> Iterator[str]:
        for _ in range(2):
            g = Composer(directed.builder(patterns()[name].newest_opset))
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                patterns()[name].attach(g)
                yield from (node.op for node in g.builder.draft.nodes)

    return {name: sorted(set(drawn(name))) for name in patterns()}


@np.errstate(all="ignore")
def nudged(directed: DirectedGenerator, traced: Traced, clues: Clues) -> Traced:
    """One or two edits away. Raises Reject."""
    traced = traced if traced.opset in directed.opsets else directed.adopt(traced)
    traced = _edited(directed, traced, clues)
    with suppress(Reject):
        return _edited(directed, traced, clues) if directed.rng.random() < 0.4 else traced
    return traced


def _edited(directed: DirectedGenerator, traced: Traced, clues: Clues) -> Traced:
    rng = directed.rng
    if rng.random() > OF_ONE_NODE:
        if clues.numbers and rng.random() < 0.4:
            with suppress(Reject, Stuck):
                return _at_a_number(Rebuilder(directed.builder(traced.opset), traced), clues)
        if rng.random() < 0.15:  # a rule is often written once for each version of an operator
            with suppress(Reject, Stuck):
                g = Rebuilder(directed.builder(rng.choice(sorted({*directed.opsets}))), traced)
                return g.rebuild(graphs.at_the_builders_opset)
        return directed.mutate(traced)
    for action in rng.choices(list(_EDITS), list(_EDITS.values()), k=_ATTEMPTS):
        if places := [node for node in traced.draft.nodes if suits(action, node, traced)]:
            (node,) = rng.choices(places, [0.15 + clues.weight(node.op) for node in places])
            g = Rebuilder(directed.builder(traced.opset), traced)
            g.story.append(action.__name__)
            with suppress(Reject, Stuck):
                return g.rebuild(action, at=node)
    raise Reject


def _at_a_number(g: Rebuilder, clues: Clues) -> Traced:
    """A size or a constant becomes a number that the code compares with, or one beside it."""
    number = g.choice(*clues.numbers) + g.choice(-1, 0, 0, 1)
    g.story.append("named_number")

    def filled(g: Rebuilder, copy: NodeCopy) -> Sequence[Value]:
        slot, old = g.choice(*((k, x) for k, x in enumerate(copy.operands) if x and x.literal))
        g.require(lookup(copy.op).is_self_checking or slot not in structural(copy.original))
        constant = g.constant(np.full(old.array.shape, number), old.dtype)
        return g.add_valid(copy.with_operand(slot, constant.value))

    if g.chance(0.3):
        return g.rebuild(filled, at=g.choice(*g.parent.draft.nodes))
    sizes = [size for x in g.parent.draft.used_inputs() for size in x.array.shape if size]
    return graphs.with_sizes(g, {g.choice(*sizes): number})
