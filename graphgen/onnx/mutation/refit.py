"""Solving a node's rule again, after an operand changed its shape."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from math import prod
from random import Random
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.building.solved import LARGEST_SIZE
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.mutation.law import REPLAYS, replays
from tensorsmith.graphgen.onnx.registry import steering
from tensorsmith.graphgen.onnx.shapes.sizes import Expression, Shape, Term, is_static, resolved
from tensorsmith.graphgen.onnx.shapes.solver import solve_near
from tensorsmith.graphgen.onnx.values import Value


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
    for slot in set(free) - set(steering(node)):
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
