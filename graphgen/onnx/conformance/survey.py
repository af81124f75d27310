"""A user's model, run once on the reference with every node held to its operator's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import onnx

from tensorsmith.graphgen.errors import BadInput, Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.conformance.requirements import broken_rule, has_rules, wrong_result
from tensorsmith.graphgen.onnx.dtypes import is_float
from tensorsmith.graphgen.onnx.graph import Graph, Node, all_nodes, declared_shape, fits, read_model
from tensorsmith.graphgen.onnx.reference.limited import Limited
from tensorsmith.graphgen.onnx.walker import Scope


class _BrokenRule(Unrunnable):
    pass


class Strict(Limited):
    """Raises Unrunnable at a node that breaks a rule, and notes an undefined or infinite result."""

    def __init__(self) -> None:
        super().__init__(defined=True, finite=True)

    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        _require(node, broken_rule(node, operands))
        try:
            results = super().step(node, operands, scope)
        except Undefined:
            self.defined = self.finite = False
            results = super().step(node, operands, scope)
        _require(node, wrong_result(node, operands, results))
        return results


def _require(node: Node, reason: str | None) -> None:
    if reason:
        raise _BrokenRule(f"{node.op} that gives {node.outputs[0]!r}: {reason}")


class Trouble(NamedTuple):
    """A top-level node that fails, or whose result is empty, doubtful or not as the file states."""

    place: int
    node: Node
    operands: list[Any]
    stated: list[int | None] | None  # the shape of its first result
    error: Unrunnable | BadInput | None = None  # the latter: it is past a limit


@dataclass
class ModelSurvey:
    failure: Trouble | None = None
    oddity: Trouble | None = None  # the first
    is_clean: bool = True  # every result is finite and defined
    unseen: list[Node] = field(default_factory=list)  # the reference lacks it, or its operands
    steps: int = 0  # nodes that were run
    elements: int = 0  # that they gave


@np.errstate(all="ignore")
def survey(graph: Graph, inputs: Tensors) -> ModelSurvey:
    """Goes on past a node that the reference lacks, with all that does not depend on it."""
    walker, found, lost = Strict(), ModelSurvey(), set[str]()
    values, stated = walker.start(graph, inputs), _stated_shapes(graph, inputs)
    last_reader = {name: node for node in graph.nodes for name in node.reads()}
    for place, node in enumerate(graph.nodes):
        if not lost.isdisjoint(node.reads()):
            lost.update(node.outputs)
            found.unseen.append(node)
            continue
        operands = [values[name] if name else None for name in node.inputs]
        here = Trouble(place, node, operands, stated.get(node.outputs[0]) if node.outputs else None)
        try:
            results = dict(zip(node.outputs, walker.step(node, operands, values), strict=False))
        except Unevaluable:
            lost.update(node.outputs)
            found.unseen.append(node)
            continue
        except (Unrunnable, BadInput) as error:
            found.failure = here._replace(error=error)
            break
        for name, y in results.items():
            found.elements += np.size(y) if isinstance(y, np.ndarray) else 0
            if (
                not found.oddity
                and isinstance(y, np.ndarray)
                and _is_odd(y, stated.get(name), here)
            ):
                found.oddity = here
        values.update(results)
        for name in (name for name in node.reads() if last_reader[name] is node):
            values.pop(name, None)
    found.is_clean, found.steps = walker.finite, walker.steps
    return found


def rule_broken_by(case: Case) -> str | None:
    """One that neither the checker nor a kernel would mind."""
    if not any(has_rules(node.op_type) for node in all_nodes(case.model.graph)):
        return None
    failure = survey(read_model(case.model), case.input_sets[0]).failure
    return str(failure.error) if failure and isinstance(failure.error, _BrokenRule) else None


def _is_odd(y: np.ndarray, stated: list[int | None] | None, at: Trouble) -> bool:
    if stated is not None and not fits(y.shape, stated):
        return True
    if at.node.op == "Pad" and at.node.get("mode") == "reflect" and _reflects_twice(at):
        return True
    is_data = y.ndim > 1 or is_float(y.dtype)  # an empty list of sizes is usual
    had_elements = all(x.size for x in at.operands[:1] if isinstance(x, np.ndarray))
    return is_data and not y.size and had_elements


def _reflects_twice(pad: Trouble) -> bool:
    """The specification does not say whether it may, and runtimes refuse."""
    x, (pads, _, axes) = pad.operands[0], [*pad.operands[1:], None, None, None][:3]
    sides = np.reshape(pad.node.get("pads") if pads is None else pads, (2, -1))
    sizes = np.take(x.shape, range(x.ndim) if axes is None else axes)
    return bool(np.any((sides > 0) & (sides >= sizes)))


def _stated_shapes(graph: Graph, inputs: Tensors) -> dict[str, list[int | None]]:
    """A name that an input gives a size has that size everywhere."""
    proto, sizes, shapes = graph.proto or onnx.GraphProto(), dict[str, int](), {}
    for value in (value for value in proto.input if value.name in inputs):
        names = [dim.dim_param for dim in value.type.tensor_type.shape.dim]
        sizes |= {n: size for n, size in zip(names, inputs[value.name].shape, strict=False) if n}
    for value in (*proto.value_info, *proto.output):
        is_optional = value.type.HasField("optional_type")
        kind = value.type.optional_type.elem_type if is_optional else value.type
        if (shape := declared_shape(kind)) is not None:
            dims = zip(kind.tensor_type.shape.dim, shape, strict=True)
            shapes[value.name] = [sizes.get(dim.dim_param, size) for dim, size in dims]
    return shapes
