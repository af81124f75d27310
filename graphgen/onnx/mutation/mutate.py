"""The table of mutations, and applying one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

from tensorsmith.graphgen.onnx.building.builder import Builder, Stuck
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.mutation import constants, graphs, nodes
from tensorsmith.graphgen.onnx.mutation.rebuilder import Action, Rebuilder
from tensorsmith.graphgen.onnx.registry import structural

NewBuilder = Callable[[int | None], Builder]  # at this opset, or at any that is allowed
Mutation = Callable[[NewBuilder, Traced, Sequence[Traced]], Traced]
_ATTEMPTS = 12
_TRIES = 4  # of one mutation of a node


def _literals(node: Node, parent: Traced) -> set[int]:
    values = parent.draft.values
    return {slot for slot, name in enumerate(node.inputs) if name and values[name].literal}


# Where a mutation is worth trying.
_PLACES: dict[Action, Callable[[Node, Traced], object]] = {
    constants.constant_value: lambda node, parent: _literals(node, parent) - {*structural(node)},
    constants.constant_shape: lambda node, parent: _literals(node, parent) - {*structural(node)},
    constants.setting_value: lambda node, parent: _literals(node, parent) & {*structural(node)},
    constants.setting_within_its_rule: lambda node, parent: (
        _literals(node, parent) & {*structural(node)}
    ),
    nodes.attribute: lambda node, _: node.schema and node.schema.attributes,
    nodes.swapped_operands: lambda node, _: len(node.inputs) - len(structural(node)) > 1,
    nodes.rearranged_operands: lambda node, _: node.op in nodes.VARIADIC,
    nodes.further_results: lambda node, _: node.schema and node.schema.output_types[1:],
}


def suits(action: Action, node: Node, parent: Traced) -> bool:
    return action not in _PLACES or bool(_PLACES[action](node, parent))


def _of_a_node(action: Action, new_builder: NewBuilder, parent: Traced, donors: object) -> Traced:
    places = [node for node in parent.draft.nodes if suits(action, node, parent)]
    for _ in range(_TRIES if places else 0):
        g = Rebuilder(new_builder(parent.opset), parent)
        with suppress(Reject):
            return g.rebuild(action, at=g.choice(*places))
    raise Reject


def _of_the_graph(change: Callable[[Rebuilder], Traced]) -> Mutation:
    return lambda new_builder, parent, donors: change(Rebuilder(new_builder(parent.opset), parent))


def other_opset(new_builder: NewBuilder, parent: Traced, donors: Sequence[Traced]) -> Traced:
    g = Rebuilder(new_builder(None), parent)
    g.require(g.opset != parent.opset)
    return g.rebuild(graphs.at_the_builders_opset)


def spliced(new_builder: NewBuilder, parent: Traced, donors: Sequence[Traced]) -> Traced:
    """Another graph goes on from one of this graph's results."""
    g = Rebuilder(new_builder(parent.opset), parent)
    donor = g.choice(*donors)
    joint = g.choice(*donor.draft.used_inputs())
    shown = g.rebuild().outputs
    alike = [x for x in g.builder.values if x.dtype == joint.dtype and x.varied]
    same_rank = [x for x in alike if x.array.ndim == joint.array.ndim]
    host = g.choice(*(same_rank or alike))
    g.parent, g.counterparts = donor, {joint.name: host}
    g.shown = [y for y in shown if y is not host]
    return g.rebuild(graphs.at_the_builders_opset)


_NODE_WEIGHTS: dict[Action, float] = {
    constants.constant_value: 4,
    constants.constant_shape: 5,
    constants.setting_value: 3,
    constants.setting_within_its_rule: 1.5,
    constants.constant_or_input: 2,
    nodes.attribute: 4,
    nodes.randomised: 2,
    nodes.swapped_operands: 3,
    nodes.rearranged_operands: 2,
    nodes.other_operand: 3,
    nodes.other_operator: 2,
    nodes.inserted_node: 2,
    nodes.removed_node: 1,
    nodes.exposed_result: 2,
    nodes.further_results: 0.5,
    nodes.added_consumer: 1.5,
    nodes.consumer_by_another_slot: 1.5,
    nodes.twin: 1,
}
_GRAPH_WEIGHTS = {
    graphs.other_dtype: 2,
    graphs.other_size: 1.5,
    graphs.other_input_shape: 1.5,
    graphs.other_values: 1,
}
MUTATIONS: dict[str, tuple[Mutation, float]] = {
    **{f.__name__: (partial(_of_a_node, f), weight) for f, weight in _NODE_WEIGHTS.items()},
    **{f.__name__: (_of_the_graph(f), weight) for f, weight in _GRAPH_WEIGHTS.items()},
    "other_opset": (other_opset, 0.7),
    "spliced": (spliced, 1),
}
# These seldom add or remove a node.
IN_PLACE = (
    *("constant_value", "constant_shape", "setting_value", "attribute", "randomised"),
    *("swapped_operands", "rearranged_operands", "other_operand", "other_operator"),
    *("further_results", "other_dtype", "other_size", "other_values"),
)


def mutated(
    new_builder: NewBuilder,
    parent: Traced,
    rng: Random,
    donors: Sequence[Traced] = (),
    names: Sequence[str] = (),
) -> Traced:
    """The graph after one of these mutations, or of any. Raises Reject if none gave a valid one."""
    names = names or list(MUTATIONS)
    for name in rng.choices(names, [MUTATIONS[name][1] for name in names], k=_ATTEMPTS):
        with suppress(Reject, Stuck):
            child = MUTATIONS[name][0](new_builder, parent, donors)
            return replace(child, story=(*parent.story, name))
    raise Reject
