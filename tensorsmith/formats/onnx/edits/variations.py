"""Edits that give one trait of a reduced graph its other values, to learn which a bug needs."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import onnx_ir as ir

from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.nodes import Edit, drop_attributes
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import DType, name_of
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import Graph, Node, read_model
from tensorsmith.graphgen.onnx.registry import (
    domain_of,
    fewest_nodes,
    generated_operators,
    structural_names,
)
from tensorsmith.graphgen.onnx.traits import attribute_value, dtype_trait, traits_of
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.triage.reduce.search import Impossible

SAMPLED_NODES = 24  # from which an operator's attributes get their values
MOST_VALUES = 6  # of one attribute
Variations = Iterator[tuple[str, list[Edit]]]  # a trait, and an edit for each other value


def _nodes(graph: Graph, ops: Collection[str]) -> Iterator[tuple[int, Node]]:
    """The first of each operator, with its position."""
    seen = set()
    for position, node in enumerate(graph.nodes):
        if node.op in ops and node.op not in seen and node.schema:
            seen.add(node.op)
            yield position, node


@np.errstate(all="ignore")
def convert(editor: Editor, old: str, new: DType) -> None:
    """All the tensors of one dtype; those that only say where, if no other has it."""
    editor.input_sets = editor.input_sets[:1]
    positions = structural_names(read_model(editor.recording.case.model).nodes)
    leaves = {leaf: x for leaf, x in editor.leaves().items() if name_of(x.dtype) == old}
    for leaf in [leaf for leaf in leaves if leaf.name not in positions] or leaves:
        x = np.vectorize(len, [int])(leaves[leaf]) if old == "string" else leaves[leaf]
        editor.assign(leaf, x.astype(np.float64).astype(new))
    editor.results_change()


def other_dtypes(case: Case, ops: Collection[str]) -> Variations:
    graph, traits, seen = read_model(case.model), traits_of(case), set[str]()
    for _, node in _nodes(graph, ops):
        for slot in range(len(node.inputs)):
            assert node.schema
            old = traits.get(trait := dtype_trait(node.op, slot))
            if old and old not in seen:
                seen.add(old)
                allowed = node.schema.allowed[node.schema.input_type(slot)]
                yield trait, [partial(convert, old=old, new=d) for d in allowed if d.name != old]


def other_attributes(case: Case, ops: Collection[str]) -> Variations:
    def give(editor: Editor, position: int, name: str, value: Any) -> None:
        editor.nodes[position].attributes[name] = ir.convenience.convert_attribute(name, value)
        editor.results_change()

    for position, node in _nodes(read_model(case.model), ops):
        for name in node.schema.attributes if node.schema else ():
            own, values = attribute_value(name, node.get(name)), _generated(node.op).get(name, {})
            others = [value for words, value in values.items() if words != own][:MOST_VALUES]
            edits: list[Edit] = [
                partial(give, position=position, name=name, value=v) for v in others
            ]
            if name in node.attributes:
                edits.append(partial(drop_attributes, position=position, names=[name]))
            yield f"{node.op}.{name}", edits


@cache
def _generated(op: str) -> dict[str, dict[str, Any]]:
    """The values that campaigns give each of the operator's attributes, by their words."""
    values: dict[str, dict[str, Any]] = {}
    options = GraphOptions(fewest_nodes(op), (op,), domains=(domain_of(op),))
    with suppress(BadInput):  # it may need other operators beside it
        for index in range(SAMPLED_NODES if op in generated_operators() else 0):
            for node in read_model(generate(0, index, options).model).nodes:
                for name, value in node.attributes.items() if node.op == op else ():
                    if isinstance(value, int | float | str | list) and value != []:
                        values.setdefault(name, {}).setdefault(attribute_value(name, value), value)
    return values


def main_shape(case: Case) -> tuple[int, ...] | None:
    """Of the largest input, or else constant, that holds data."""
    graph = read_model(case.model)
    positions = structural_names(graph.nodes)
    for leaves in (case.input_sets[0], graph.constants):
        if data := [x for name, x in leaves.items() if name not in positions]:
            return max(data, key=np.size).shape
    return None


def reshape(editor: Editor, old: Sequence[int], new: Sequence[int]) -> None:
    """Each tensor of that shape repeats its elements, or loses its last."""
    editor.input_sets = editor.input_sets[:1]
    positions = structural_names(read_model(editor.recording.case.model).nodes)
    leaves = {
        x: a for x, a in editor.leaves().items() if a.shape == old and x.name not in positions
    }
    if not leaves:
        raise Impossible
    for leaf, array in leaves.items():
        editor.assign(leaf, np.resize(array, new))
