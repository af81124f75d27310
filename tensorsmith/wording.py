"""Graphs and verdicts in a few words."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import onnx

from graphgen.case import Case
from graphgen.dtypes import from_code
from graphgen.program import opsets_of
from oracles.verdict import Aspect, Kind
from tensorsmith.trial import Result

_MOST_OPERATORS, _MOST_DETAILED = 6, 3
_LONGEST_SYMPTOM = 400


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


def gist(message: str) -> str:
    """Its first line, with the next if the first only announces it."""
    first, second, *_ = [*filter(str.strip, message.splitlines()), "", ""]
    return " ".join((f"{first} {second}" if first.rstrip().endswith(":") else first).split())


def symptom_in_words(result: Result) -> str:
    verdict, evidence = result.verdict, result.verdict.evidence
    title = gist(result.outcome.message if verdict.kind is Kind.ERROR else verdict.title)
    parts = [title if len(title) <= _LONGEST_SYMPTOM else title[:_LONGEST_SYMPTOM] + "…"]
    if evidence and evidence.aspect is Aspect.VALUE:
        if evidence.low is not None and evidence.high is not None and evidence.low < evidence.high:
            digits = 9 if f"{evidence.low:.8g}" != f"{evidence.high:.8g}" else 17
            parts.append(f"allowed {evidence.low:.{digits}g} to {evidence.high:.{digits}g}")
        parts.append(f"{evidence.outside} of {evidence.total} elements outside")
    if result.race and result.rewrite:
        parts.append(f"that graph has {result.rewrite}")
    if evidence and len(result.case.input_sets) > 1 and not result.race:
        parts.append(f"input set {evidence.input_set}")
    return "; ".join(filter(None, [*parts, verdict.note]))


def evidence_fields(result: Result) -> dict[str, Any]:
    """For JSON, which has no NaN or infinity: they are strings, as in inputs.json."""
    fields = asdict(result.verdict.evidence) if result.verdict.evidence else {}
    return {
        name: str(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in fields.items()
    }
