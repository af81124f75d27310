"""The same nodes on the same values, in other surroundings. Nothing is evaluated again.

Each way lists its places, each with a trait that says what a compiler is shown there.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.draft import Draft, declare
from tensorsmith.graphgen.onnx.dtypes import GENERATED, INT64
from tensorsmith.graphgen.onnx.features import features_of
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.registry import structural_names
from tensorsmith.graphgen.onnx.shapes.sizes import Term, is_static
from tensorsmith.graphgen.onnx.values import Value

Places = Iterator[tuple[str, Any]]
FEW_NODES = 4


class Restatement(NamedTuple):
    places: Callable[[Traced], Places]
    make: Callable[[Traced, Any, Random], Case]  # may raise Reject
    is_for_passes: bool = True  # no kernel sees the difference
    adds_nodes: bool = False
    weight: float = 1.0


def _edges(traced: Traced) -> Iterator[tuple[str, Value]]:
    """Each operand that no body reads, with its place: "Conv 1"."""
    draft = traced.draft
    captured = {name for node in draft.nodes for body in node.bodies for name in body.captures}
    for node in draft.nodes:
        for slot, name in enumerate(node.inputs):
            if name and name not in captured and (x := draft.values[name]).is_tensor:
                yield f"{node.op} {slot}", x


def _constants(traced: Traced) -> Places:
    """Compilers may rightly need an axis or a shape to be constant."""
    settings = structural_names(traced.draft.nodes)
    return ((its, x) for its, x in _edges(traced) if x.literal and x.name not in settings)


def _inputs(traced: Traced) -> Places:
    free = {x for x in traced.draft.inputs if is_static(x.shape) and x not in traced.outputs}
    return ((its, x) for its, x in _edges(traced) if x in free)


def _sized_inputs(traced: Traced) -> Places:
    settings = structural_names(traced.draft.nodes)
    sized = ((its, x) for its, x in _inputs(traced) if x.shape and x.array.size)
    return ((its, x) for its, x in sized if x.dtype in GENERATED and x.name not in settings)


def _inner(traced: Traced) -> Places:
    """Intermediates and constants, which a rewrite may take to be its own."""
    shown = {*traced.draft.inputs, *traced.outputs}
    return ((its, x) for its, x in _edges(traced) if x not in shown and x.dtype in GENERATED)


def _intermediates(traced: Traced) -> Places:
    return ((its, x) for its, x in _inner(traced) if not x.literal)


def _initializers(traced: Traced) -> Places:
    return ((its, x) for its, x in _edges(traced) if traced.draft.constants.get(x.name) is False)


def _short_nodes(traced: Traced) -> Places:
    """Those that leave out their last operands or results, and how many they could have."""
    for node in (node for node in traced.draft.nodes if not node.bodies):
        assert node.schema
        most = {"inputs": len(node.schema.inputs), "outputs": len(node.schema.output_types)}
        if node.op == "BatchNormalization":  # their number says whether it is training
            del most["outputs"]
        for side, count in most.items():
            if (given := len(getattr(node, side))) < count:
                yield f"{node.op}@{node.schema.since} {given} {side}", (node, side, count - given)


def _ends(traced: Traced) -> Places:
    """Of a short graph, most of whose nodes touch an input or an output."""
    nodes = traced.draft.nodes
    if len(nodes) <= FEW_NODES and any(_sized_inputs(traced)):
        yield f"{nodes[0].op} {nodes[-1].op}", None


def _bodiless(traced: Traced) -> Places:
    if traced.draft.inputs and not any(node.bodies for node in traced.draft.nodes):
        yield traced.draft.nodes[-1].op, None


def _whole(traced: Traced) -> Places:
    is_static_throughout = all(is_static(y.shape) for y in traced.outputs)
    if is_static_throughout and set(traced.draft.inputs).isdisjoint(traced.outputs):
        yield from (("constants inside", True), ("constants outside", False))


def _copied(traced: Traced) -> Draft:
    old, draft = traced.draft, copy(traced.draft)
    draft.root, draft.values, draft.nodes = draft, dict(old.values), list(old.nodes)
    draft.inputs, draft.constants = list(old.inputs), dict(old.constants)
    draft.prefix = f"{old.prefix}r"
    return draft


def _added(
    draft: Draft, op: str, operands: list[Value], results: list[Value], **attributes: Any
) -> list[Value]:
    """A last node, whose results have the values of these."""
    results = [Value(draft.name("t"), y.array, y.shape) for y in results]
    names = ([value.name for value in values] for values in (operands, results))
    dtypes, opset = [y.dtype for y in results], draft.root.nodes[0].opset
    node = Node(op, opset, next(names), next(names), attributes, result_dtypes=dtypes)
    assert node.schema
    if not {*dtypes} <= {*node.schema.allowed[node.schema.output_type(0)]}:
        raise Reject  # ONNX's checker would not know the dtype after a vendor's operator
    node.features = features_of(node, operands)
    draft.nodes.append(node)
    draft.values.update((y.name, y) for y in results)
    return results


def _with_flipped(traced: Traced, leaf: Value, rng: Random) -> Case:
    """A constant becomes an input, or an input a constant."""
    old, draft = traced.draft, _copied(traced)
    new = draft.values[leaf.name] = replace(
        leaf, constant=not leaf.literal, literal=not leaf.literal
    )
    if leaf.literal:
        del draft.constants[leaf.name]
        draft.inputs.append(new)
    else:
        draft.inputs.remove(leaf)
        draft.constants[leaf.name] = False
    for place, node in enumerate(old.nodes):
        if node.features and leaf.name in node.inputs:
            before = features_of(node, [old.values.get(name) for name in node.inputs])
            now = features_of(node, [draft.values.get(name) for name in node.inputs])
            draft.nodes[place] = replace(node, features=node.features - before | now)
    return replace(traced, draft=draft).case()


def _with_shown(traced: Traced, x: Value, rng: Random) -> Case:
    return replace(traced, outputs=[*traced.outputs, x]).case()


def _row(draft: Draft, x: Value) -> Value:
    row = x.array.reshape(1, x.array.size)
    shape = row.shape if is_static(x.shape) else (1, Term(f"size_of_{x.name}"))
    return _added(draft, "Flatten", [x], [Value("", row, shape)], axis=0)[0]


def _with_a_reader(traced: Traced, x: Value, rng: Random) -> Case:
    draft = _copied(traced)
    return replace(traced, draft=draft, outputs=[*traced.outputs, _row(draft, x)]).case()


def _with_captured(traced: Traced, x: Value, rng: Random) -> Case:
    draft, branches = _copied(traced), {}
    for side in ("then_branch", "else_branch"):
        results = _added(body := Draft(draft), "Identity", [x], [x])
        branches[side] = body.finish([], results, onnx.GraphProto())
    condition = draft.add_input(np.array(rng.random() < 0.5), (), None)
    results = _added(draft, "If", [condition], [x], **branches)
    return replace(traced, draft=draft, outputs=[*traced.outputs, *results]).case()


def _in_a_branch(traced: Traced, takes_constants: bool, rng: Random) -> Case:
    body = Draft(draft := _copied(traced))
    body.nodes = list(draft.nodes)
    if takes_constants:
        body.constants, draft.constants = draft.constants, {}
    other = Draft(draft)
    stored = [(other.add_constant(y.array, as_node=False), y) for y in traced.outputs]
    copies = [_added(other, "Identity", [constant], [y])[0] for constant, y in stored]
    branches = {
        "then_branch": body.finish([], traced.outputs, onnx.GraphProto()),
        "else_branch": other.finish([], copies, onnx.GraphProto()),
    }
    condition = draft.add_input(np.array(True), (), None)
    results = _added(draft, "If", [condition], traced.outputs, **branches)
    draft.nodes[-1].features = draft.nodes[-1].features.union(*(n.features for n in body.nodes))
    del draft.nodes[:-1]
    return replace(traced, draft=draft, outputs=results).case()


def _with_open_sizes(traced: Traced, x: Value, rng: Random) -> Case:
    """One of its sizes is open wherever an input has it, or all of its own are."""
    case, size, is_named = traced.case(), rng.choice(x.array.shape), rng.random() < 0.5
    for info in case.model.graph.input:
        for dim in info.type.tensor_type.shape.dim:
            if is_named and dim.dim_value == size:
                dim.dim_param = "size"
            elif not is_named and info.name == x.name:
                dim.Clear()
    for dim in (dim for y in case.model.graph.output for dim in y.type.tensor_type.shape.dim):
        dim.Clear()
    features = case.features and tuple(
        its and its | {f"{min(its).partition(' ')[0].partition('@')[0]} symbolic"}
        for its in case.features
    )
    return replace(case, features=features)


def _reshaped_first(draft: Draft, x: Value, shape: Value) -> None:
    """The input becomes the result of a first node."""
    draft.inputs.remove(x)
    _added(draft, "Reshape", [draft.add_input(x.array.ravel(), (x.array.size,), None), shape], [x])
    draft.nodes.insert(0, replace(draft.nodes.pop(), outputs=[x.name]))


def _with_unknown_rank(traced: Traced, x: Value, rng: Random) -> Case:
    draft = _copied(traced)
    _reshaped_first(draft, x, draft.add_input(np.array(x.shape, INT64), (Term("rank"),), None))
    return replace(traced, draft=draft).case()


def _enclosed(traced: Traced, _: None, rng: Random) -> Case:
    """Many rewrites leave alone what reads an input or gives an output."""
    draft = _copied(traced)
    for x in dict.fromkeys(x for _, x in _sized_inputs(traced)):
        _reshaped_first(draft, x, draft.add_constant(np.array(x.shape, INT64), as_node=False))
    return replace(traced, draft=draft, outputs=[_row(draft, y) for y in traced.outputs]).case()


def _doubled(traced: Traced, _: None, rng: Random) -> Case:
    """Beside it stands a copy with inputs of its own, and the same constants."""
    draft, twins = _copied(traced), dict[str, str]()
    for x in traced.draft.inputs:
        twins[x.name] = draft.add_input(x.array, x.shape, None).name
    for node in traced.draft.nodes:
        for y in (draft.values[name] for name in node.outputs if name):
            twins[y.name] = name = draft.name("t")
            draft.values[name] = replace(y, name=name)
        inputs, outputs = ([twins.get(n, n) for n in its] for its in (node.inputs, node.outputs))
        draft.nodes.append(replace(node, inputs=inputs, outputs=outputs))
    copies = [draft.values[twins[y.name]] for y in traced.outputs]
    return replace(traced, draft=draft, outputs=[*traced.outputs, *copies]).case()


def _with_a_default(traced: Traced, x: Value, rng: Random) -> Case:
    """The initializer is an input too, which is not fed, and so is no constant."""
    case = traced.case()
    declare(x, case.model.graph.input.add())
    return case


def _with_empty_names(traced: Traced, place: tuple[Node, str, int], rng: Random) -> Case:
    draft, (node, side, most) = _copied(traced), place
    names: Any = {side: getattr(node, side) + [""] * rng.randint(1, most)}
    draft.nodes[draft.nodes.index(node)] = replace(node, **names)
    return replace(traced, draft=draft).case()


RESTATEMENTS = {
    "constant_as_input": Restatement(_constants, _with_flipped, is_for_passes=False, weight=0.4),
    "input_as_constant": Restatement(_inputs, _with_flipped, is_for_passes=False, weight=0.3),
    "empty_names": Restatement(_short_nodes, _with_empty_names, is_for_passes=False),
    "enclosed": Restatement(_ends, _enclosed, is_for_passes=False, adds_nodes=True, weight=0.4),
    "shown_intermediate": Restatement(_intermediates, _with_shown, weight=0.8),
    "default_value": Restatement(_initializers, _with_a_default, weight=0.7),
    "open_sizes": Restatement(_sized_inputs, _with_open_sizes, weight=0.4),
    "unknown_rank": Restatement(_sized_inputs, _with_unknown_rank, adds_nodes=True, weight=0.6),
    "second_reader": Restatement(_inner, _with_a_reader, adds_nodes=True, weight=0.4),
    "captured": Restatement(_inner, _with_captured, adds_nodes=True, weight=0.7),
    "in_a_branch": Restatement(_whole, _in_a_branch, adds_nodes=True, weight=0.6),
    "doubled": Restatement(_bodiless, _doubled, adds_nodes=True, weight=0.3),
}
