"""Graphs with one constraint broken on purpose. A compiler must refuse them, and not crash."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from random import Random
from typing import NamedTuple

import numpy as np
import onnx
from onnx import AttributeProto, numpy_helper

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, INT64, Array, is_float, is_integer
from tensorsmith.graphgen.onnx.graph import passes_checker
from tensorsmith.graphgen.onnx.reference.evaluate import trace, why_unrunnable

_TRIES = 40


class Broken(NamedTuple):
    case: Case
    description: str


def _attribute(node: onnx.NodeProto, rng: Random) -> str | None:
    kinds = (AttributeProto.INT, AttributeProto.INTS, AttributeProto.STRING)
    attributes = [a for a in node.attribute if a.type in kinds]
    if not attributes:
        return None
    attribute, wild = rng.choice(attributes), rng.choice((0, -1, -9, 9, 100))
    if attribute.type == AttributeProto.STRING:
        attribute.s = attribute.s[:-1]
        return f"{attribute.name} cut to {attribute.s.decode()!r}"
    if attribute.type == AttributeProto.INT:
        attribute.i = wild
    elif attribute.ints and rng.random() < 0.6:
        attribute.ints[rng.randrange(len(attribute.ints))] = wild
    else:
        attribute.ints[:] = attribute.ints[:-1] if rng.random() < 0.5 else [*attribute.ints, 1]
    return f"{attribute.name} set to {onnx.helper.get_attribute_value(attribute)}"


def _other_size(x: Array, rng: Random) -> Array | None:
    if not x.ndim:
        return None
    shape = list(x.shape)
    axis = rng.randrange(x.ndim)
    shape[axis] = rng.choice((0, shape[axis] + 1, shape[axis] + 2, max(shape[axis] - 1, 0)))
    return np.resize(x, shape)


def _other_rank(x: Array, rng: Random) -> Array | None:
    return np.resize(x, x.shape[1:] if x.ndim and rng.random() < 0.6 else (2, *x.shape))


def _other_dtype(x: Array, rng: Random) -> Array | None:
    return x.astype(INT64 if is_float(x.dtype) else FLOAT32)


def _out_of_range(x: Array, rng: Random) -> Array | None:
    if not is_integer(x.dtype) or not x.size:
        return None
    changed = x.copy()
    changed.flat[rng.randrange(x.size)] = np.array(rng.choice((0, -2, -100, 100))).astype(x.dtype)
    return changed


_OPERAND_FAULTS: dict[str, Callable[[Array, Random], Array | None]] = {
    "another size": _other_size,
    "another rank": _other_rank,
    "another dtype": _other_dtype,
    "a value out of range": _out_of_range,
}


def _is_invalid(case: Case) -> bool:
    with suppress(ValueError, TypeError, KeyError, MemoryError):  # they prove nothing
        return not passes_checker(case.model) or bool(
            why_unrunnable(case.model, case.input_sets[0])
        )
    return False


def break_one_constraint(case: Case, seed: int) -> Broken | None:
    """The case with one change that ONNX's checker or the reference confirms to be invalid."""
    rng = Random(f"break/{seed}")
    values = trace(case.model, case.input_sets[0])
    places = [k for k, node in enumerate(case.model.graph.node) if any(node.input)]
    for _ in range(_TRIES if places else 0):
        model = deepcopy(case.model)
        node = model.graph.node[rng.choice(places)]
        if rng.random() < 0.35:
            fault = _attribute(node, rng)
        else:
            slot = rng.choice([slot for slot, name in enumerate(node.input) if name])
            if not hasattr(values[node.input[slot]], "shape"):  # a sequence
                continue
            kind = rng.choice(list(_OPERAND_FAULTS))
            with np.errstate(all="ignore"):
                operand = _OPERAND_FAULTS[kind](values[node.input[slot]], rng)
            if operand is None:
                continue
            node.input[slot], fault = "broken_operand", f"{kind} in operand {slot}"
            model.graph.initializer.append(numpy_helper.from_array(operand, node.input[slot]))
        if fault and _is_invalid(broken := Case(model, case.input_sets[:1])):
            return Broken(broken, f"{node.op_type} with {fault}")
    return None
