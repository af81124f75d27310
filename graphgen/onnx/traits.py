"""The dtypes, attributes and sizes of a small case, any of which a bug may need."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, name_of
from tensorsmith.graphgen.onnx.features import attribute_feature
from tensorsmith.graphgen.onnx.graph import Graph, read_model
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.registry import structural


def traits_of(case: Case) -> dict[str, str]:
    """Each operator goes by its first node, and sizes by the largest tensor."""
    graph, traits = read_model(case.model), dict[str, str]()
    values, data = _values(graph, case), list[Array]()
    for node in graph.nodes:
        own = {}
        for slot, name in enumerate(node.inputs):
            if name in values:
                own[dtype_trait(node.op, slot)] = name_of(values[name].dtype)
                data += [values[name]] * (slot not in structural(node))
        data += [values[name] for name in node.outputs if name in values]
        for name in node.schema.attributes if node.schema else node.attributes:
            own[f"{node.op}.{name}"] = attribute_value(name, node.get(name))
        traits = own | traits
    shape = max(data, key=np.size).shape if data else ()
    sizes = {"elements": prod(shape), "rank": len(shape)}
    if shape:
        sizes |= {"last axis": shape[-1], "longest axis": max(shape), "first axis": shape[0]}
    return traits | {name: str(size) for name, size in sizes.items()}


def dtype_trait(op: str, slot: int) -> str:
    return f"{op}.dtype{slot or ''}"


def attribute_value(name: str, value: Any) -> str:
    """A number or a word as it is; a list by its class, since its length goes with the rank."""
    if value is None:
        return "none"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, int | str) and name != "equation":
        return str(value)
    return attribute_feature(name, value).removeprefix(name).strip() or "given"


def _values(graph: Graph, case: Case) -> Mapping[str, Array]:
    inputs = case.input_sets[0]
    try:
        values = Reference().trace(graph, inputs)
    except (Unevaluable, Unrunnable):
        values = {**graph.constants, **inputs}
    return {name: x for name, x in values.items() if name and isinstance(x, np.ndarray)}
