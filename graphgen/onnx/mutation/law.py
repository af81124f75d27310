"""Whether a node that no rule drew obeys the specification.

ONNX's checker and our kernels accept much that the specification forbids, such as a bias of the
wrong length. A compiler may fail on those, so most operators must also satisfy their rule.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random

import onnx
from onnx import helper, numpy_helper, shape_inference

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.replayed import ReplayedSite
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import Step, recorded
from tensorsmith.graphgen.onnx.dtypes import Array, to_code
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.registry import lookup, operators, steering
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.shapes.solver import solve_near
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.options import GraphOptions

REPLAYS = 12  # of twenty nodes that some replay matches, nineteen need no more
_PATIENT_REPLAYS = 60
_REPLAYS_A_SOLVE = 6


def inference_agrees(
    node: Node, operands: Sequence[Value | None], results: Sequence[Array]
) -> bool:
    """It is told the values that steer the node, even those that a compiler is not told."""
    given = {f"x{slot}": (slot, x.array) for slot, x in enumerate(operands) if x is not None}
    types = {
        name: helper.make_tensor_type_proto(to_code(array.dtype), array.shape)
        for name, (_, array) in given.items()
    }
    slots = steering(node)
    data = {n: numpy_helper.from_array(x) for n, (slot, x) in given.items() if slot in slots}
    schema = onnx.defs.get_schema(node.op, node.opset)
    try:
        inferred = shape_inference.infer_node_outputs(schema, node.numbered(), types, data)
    except Exception:  # C++ exceptions arrive under many types
        return False
    for slot, array in enumerate(results):
        kind = inferred.get(f"y{slot}", onnx.TypeProto()).tensor_type
        sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in kind.shape.dim]
        if kind.HasField("shape") and not (
            len(sizes) == array.ndim
            and all(size in (None, actual) for size, actual in zip(sizes, array.shape, strict=True))
        ):
            return False
    return True


def replays(
    node: Node, values: Mapping[str, Value], shapes: Mapping[str, Shape], rng: Random, tries: int
) -> Iterator[ReplayedSite]:
    """Runs of the node's rule that make a node like it. Their constraints are yet to be solved."""
    builder, entry = Builder(rng, node.opset, GraphOptions()), operators()[node.op]
    for _ in range(tries if entry.kernel else 0):
        site = ReplayedSite(builder, entry, Step(node, values), shapes, "u")
        if site.replay() is not None:
            yield site


def rule_admits(
    node: Node,
    values: Mapping[str, Value],
    rng: Random,
    new_values: Sequence[int] = (),  # the slots whose values must lie in the rule's domains
    new_sizes: bool = True,
    tries: int = REPLAYS,
) -> bool:
    shapes = {name: values[name].array.shape for name in node.inputs if name}
    solves = 0
    for site in replays(node, values, shapes, rng, tries):
        domains = ((site.domains.get(slot), values[node.inputs[slot]]) for slot in new_values)
        if not all(domain is not None and domain.admits(value) for domain, value in domains):
            continue
        stated = [("=", term.expression, number) for term, number in site.as_before]
        if not (new_sizes and site.bins):
            return True
        if solve_near(list(site.bins), [*site.constraints, *stated], {}) is not None:
            return True
        if (solves := solves + 1) == tries // _REPLAYS_A_SOLVE:
            break
    return False


def lawful_operators(case: Case) -> set[str]:
    """Those of the graph's operators whose nodes all satisfy a rule that the checker lacks."""
    verdicts: dict[str, bool] = {}
    with suppress(Unevaluable, Unrunnable):
        for step in filter(None, recorded(case)):
            op = step.node.op
            if lookup(op).rule and not lookup(op).is_self_checking and verdicts.get(op, True):
                verdicts[op] = rule_admits(
                    step.node, step.values, Random(0), tries=_PATIENT_REPLAYS
                )
    return {op for op, is_lawful in verdicts.items() if is_lawful}
