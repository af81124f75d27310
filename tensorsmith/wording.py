"""Graphs, builds, counts and times in a few words."""

from collections.abc import Mapping

import onnx

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import from_code
from tensorsmith.graphgen.onnx.graph import opsets_of

_MOST_OPERATORS, _MOST_DETAILED = 6, 3


def graph_in_words(case: Case, is_minimal: bool = False) -> str:
    """Such as "Div → Mul on int32". What a minimal graph still has is what its bug needs."""
    graph = case.model.graph
    nodes = [node for node in graph.node if node.op_type != "Constant"]
    text = ""
    for before, node in zip([None, *nodes], nodes, strict=False):
        joint = "" if before is None else " → " if set(before.output) & set(node.input) else ", "
        options = _options(node, case) if is_minimal and len(nodes) <= _MOST_DETAILED else []
        text += joint + node.op_type + f"({', '.join(options)})" * bool(options)
    if len(nodes) > _MOST_OPERATORS:
        text = f"{nodes[0].op_type} … {nodes[-1].op_type}"
    dtypes = {tensor.name: tensor.data_type for tensor in graph.initializer} | {
        value.name: value.type.tensor_type.elem_type for value in graph.input
    }
    first = next((dtypes[name] for node in nodes for name in node.input if name in dtypes), None)
    is_empty = is_minimal and not all(x.size for x in case.input_sets[0].values())
    return f"{text} on {'empty ' * is_empty}{from_code(first).name}" if first else text


def _options(node: onnx.NodeProto, case: Case) -> list[str]:
    """The attributes that it states, of those that it could leave out."""
    opset = opsets_of(case.model).get("", 0)
    if node.domain or not onnx.defs.has(node.op_type, opset):
        return []
    known = onnx.defs.get_schema(node.op_type, opset).attributes
    stated = (a for a in node.attribute if a.name in known and not known[a.name].required)
    return [a.name + f"={a.s.decode(errors='replace')[:24]}" * bool(a.s) for a in stated][:3]


def builds_in_words(builds: Mapping[str, bool | None]) -> str:
    """Such as "in 1.20.1; not in 1.32.0"."""
    words = {True: "in", False: "not in", None: "could not be tested in"}
    return "; ".join(f"{words[has_it]} {version}" for version, has_it in builds.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes < 60 else "{}h{:02}m".format(*divmod(minutes, 60))
