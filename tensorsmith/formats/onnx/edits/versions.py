"""The reducer's last passes: the lowest opset and IR version, and plain names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import chain, count

import numpy as np
import onnx
from onnx import helper, version_converter

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import OLDEST_USUAL_OPSET
from tensorsmith.graphgen.onnx.graph import all_nodes, opsets_of, passes_checker
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate

OLDEST_IR = 4  # before it, each initializer had to be an input too
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_]{0,11}")


def older_opsets(case: Case) -> Iterator[Case]:
    """The oldest first. Each means what the case does, by the reference."""
    current = opsets_of(case.model).get("", 0)
    for opset in range(OLDEST_USUAL_OPSET, current) if not case.model.functions else ():
        for model in _at_opset(case.model, opset):
            if passes_checker(model) and _gives_the_same(model, case):
                yield Case(model, case.input_sets)
                break


def _at_opset(model: onnx.ModelProto, opset: int) -> Iterator[onnx.ModelProto]:
    """As it stands; and with each constant list of axes as an attribute, as it once was."""
    older = deepcopy(model)
    for entry in older.opset_import:
        entry.version = opset if entry.domain in ("", "ai.onnx") else entry.version
    yield older
    with suppress(
        RuntimeError, version_converter.ConvertError, onnx.shape_inference.InferenceError
    ):
        converted = version_converter.convert_version(model, opset)
        del converted.graph.value_info[:]
        read = {name for node in all_nodes(converted.graph) for name in node.input}
        for tensor in [tensor for tensor in converted.graph.initializer if tensor.name not in read]:
            converted.graph.initializer.remove(tensor)
        yield converted


def _gives_the_same(model: onnx.ModelProto, case: Case) -> bool:
    try:
        runs = [(evaluate(model, x), evaluate(case.model, x)) for x in case.input_sets]
    except (Unevaluable, Unrunnable):
        return False
    pairs = (pair for ours, theirs in runs for pair in zip(ours, theirs, strict=True))
    return all(a.shape == b.shape and np.asarray(a).tobytes() == b.tobytes() for a, b in pairs)


def oldest_ir_version(case: Case) -> Case:
    model = deepcopy(case.model)
    used = {"", "ai.onnx", *(node.domain for node in all_nodes(model.graph))}
    for entry in [e for e in model.opset_import if e.domain not in used and not model.functions]:
        model.opset_import.remove(entry)
    needed = helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    model.ir_version = min(model.ir_version, max(needed, 8 if model.functions else OLDEST_IR))
    return Case(model, case.input_sets)


def with_plain_names(case: Case) -> Case:
    """Inputs are x, y and z, results a, b and c, and outputs out. A short word stays as it is."""
    model = deepcopy(case.model)
    model.ClearField("producer_name")
    graph, nodes = model.graph, list(all_nodes(model.graph))
    graphs = [graph, *(a.g for node in nodes for a in node.attribute if a.HasField("g"))]
    constants = [tensor for each in graphs for tensor in each.initializer]
    values = [value for each in graphs for value in (*each.input, *each.output, *each.value_info)]
    results = [name for node in nodes for name in node.output]
    present = [*results, *(item.name for item in chain(values, constants))]
    new = {name: name for name in present if not name or PLAIN_NAME.fullmatch(name)}
    for names, first, stem in (
        (case.input_names, "xyzuv", "x"),
        (case.output_names, ["out"], "out"),
        ([tensor.name for tensor in constants], "", "k"),
        (present, "abcdefghmnpqrs", "t"),
    ):
        supply = chain(first, (f"{stem}{number}" for number in count(1)))
        for name in (name for name in names if name not in new):
            new[name] = next(plain for plain in supply if plain not in new.values())
    for item in chain(values, constants):
        item.name = new[item.name]
    for node in nodes:
        node.input[:], node.output[:] = (
            [new.get(n, n) for n in x] for x in (node.input, node.output)
        )
    return Case(model, tuple({new[n]: x for n, x in inputs.items()} for inputs in case.input_sets))
