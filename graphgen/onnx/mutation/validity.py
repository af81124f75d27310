"""Whether a node that no rule made is valid, and solving its rule again if it is not.

ONNX's checker and our kernels accept much that the specification forbids, such as a bias of the
wrong length. A compiler may fail on those, so most operators must also satisfy their rule.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import prod
from random import Random
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.replayed import ReplayedSite
from tensorsmith.graphgen.onnx.building.solved import LARGEST_SIZE
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.cut import Step, recorded
from tensorsmith.graphgen.onnx.dtypes import Array, to_code
from tensorsmith.graphgen.onnx.graph import Node, declared_shape, fits
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.shapes.sizes import Expression, Shape, Term, is_static, resolved
from tensorsmith.graphgen.onnx.shapes.solver import solve_near
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.options import GraphOptions

REPLAYS = 12  # of twenty nodes that some replay matches, nineteen need no more
_MOST_REPLAYS = 60
_REPLAYS_A_SOLVE = 6


def inference_agrees(
    node: Node, operands: Sequence[Value | None], results: Sequence[Array]
) -> bool:
    """Whether ONNX's shape inference, told all structural operands, gives the results' shapes."""
    if node.schema and node.schema.domain:  # it knows no vendor's operator
        return True
    given = {slot: x.array for slot, x in enumerate(operands) if x is not None}
    types = {
        f"x{k}": helper.make_tensor_type_proto(to_code(x.dtype), x.shape) for k, x in given.items()
    }
    data = {f"x{k}": numpy_helper.from_array(given[k]) for k in structural(node) if k in given}
    schema = onnx.defs.get_schema(node.op, node.opset)
    try:
        inferred = shape_inference.infer_node_outputs(schema, node.numbered(), types, data)
    except Exception:  # C++ exceptions arrive under many types
        return False
    for slot, array in enumerate(results):
        sizes = declared_shape(inferred.get(f"y{slot}", onnx.TypeProto()))
        if sizes is not None and not fits(array.shape, sizes):
            return False
    return True


def replays(
    node: Node, values: Mapping[str, Value], shapes: Mapping[str, Shape], rng: Random, tries: int
) -> Iterator[ReplayedSite]:
    """Runs of the node's rule that make a node like it. Their constraints are yet to be solved."""
    builder = Builder(rng, node.opset, GraphOptions())
    for _ in range(tries):
        site = ReplayedSite(builder, Step(node, values), shapes, "u")
        if site.replay() is not None:
            yield site


def rule_admits(
    node: Node,
    values: Mapping[str, Value],
    rng: Random,
    new_values: Sequence[int] = (),  # the slots whose values must lie in the rule's domains
    new_sizes: bool = True,
    tries: int = REPLAYS,
    new_settings: Sequence[int] = (),  # likewise, unless the rule spells their integers out
) -> bool:
    shapes = {name: values[name].array.shape for name in node.inputs if name}
    solves = 0
    for site in replays(node, values, shapes, rng, tries):
        slots = (*new_values, *(slot for slot in new_settings if site.domains.get(slot)))
        domains = ((site.domains.get(slot), values[node.inputs[slot]]) for slot in slots)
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


def valid_operators(case: Case) -> set[str]:
    """Those of the graph's operators whose nodes all satisfy a rule that the checker lacks."""
    verdicts: dict[str, bool] = {}
    with suppress(Unevaluable, Unrunnable):
        for step in filter(None, recorded(case)):
            op = step.node.op
            if lookup(op).rule and not lookup(op).is_self_checking and verdicts.get(op, True):
                verdicts[op] = rule_admits(step.node, step.values, Random(0), tries=_MOST_REPLAYS)
    return {op for op, is_valid in verdicts.items() if is_valid}


def refitted(
    node: Node, values: Mapping[str, Value], free: Sequence[int], rng: Random, budget: int
) -> tuple[dict[str, Any], dict[int, Array]]:
    """New attributes, and new arrays for some of the `free` slots: as like the old as can be."""
    # Each slot gets a name of its own, since one tensor may stand in two.
    operands = {f"x{slot}": values[name] for slot, name in enumerate(node.inputs) if name}
    operands = {name: replace(value, name=name) for name, value in operands.items()}
    inputs = [f"x{slot}" if name else "" for slot, name in enumerate(node.inputs)]
    node = Node(node.op, node.opset, inputs, node.outputs, node.attributes, "", node.result_dtypes)
    shapes: dict[str, Shape] = {name: value.array.shape for name, value in operands.items()}
    sizes: dict[str, int] = {}
    for slot in set(free) - set(structural(node)):
        old = {f"s{slot}a{axis}": size for axis, size in enumerate(shapes[f"x{slot}"])}
        shapes[f"x{slot}"] = [Term(name) if size > 1 else size for name, size in old.items()]
        sizes |= {name: size for name, size in old.items() if size > 1}
    for site in islice(replays(node, operands, shapes, rng, REPLAYS), 1):
        stated = {f"w{number}": pair for number, pair in enumerate(site.as_before)}
        if not (stated or sizes):
            break
        constraints: list[Expression] = [
            *site.constraints,
            *(("=", name, term.expression) for name, (term, _) in stated.items()),
            *(("<=", 1, name, LARGEST_SIZE) for name in sizes),
        ]
        # Wishes are given up from the last, so sizes yield before settings do.
        wishes = {name: number for name, (_, number) in stated.items()} | sizes
        if solution := solve_near([*site.bins, *wishes], constraints, wishes):
            arrays = {}
            for slot, x in enumerate(site.operands):
                if x and x.integers is not None and not is_static(x.integers):
                    arrays[slot] = np.array(resolved(x.integers, solution), x.dtype).reshape(
                        x.shape
                    )
                elif x and not is_static(x.shape):
                    shape = resolved(x.shape, solution)
                    if prod(shape) > budget:
                        raise Reject
                    arrays[slot] = np.resize(operands[f"x{slot}"].array, shape)
            settings = {name: resolved(value, solution) for name, value in site.attributes.items()}
            return node.attributes | settings, arrays
    raise Reject
