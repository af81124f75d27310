"""A generated case as an exporter might have written it. It computes the same."""

from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import replace
from math import prod
from random import Random

import numpy as np
import onnx
from onnx import TensorProto, helper

from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.draft import PRODUCER
from tensorsmith.graphgen.onnx.graph import all_graphs, all_nodes, passes_checker
from tensorsmith.graphgen.onnx.original import Original, move_out
from tensorsmith.graphgen.onnx.quirks import QUIRKS

WEIGHTS_FILE = "model.onnx.data"
MOST_MAPS = 64
# As torch's two exporters, tf2onnx and Paddle name a node, from its operator and its number.
_NODE_NAMES = ("/model/{0}_{1}", "node_{0}_{1}", "net/{0}__{1}", "p2o.{0}.{1}")
# Any two of these become one where a compiler makes identifiers of them.
_TENSOR_NAMES = ("input.{}", "input_{}", "input:{}", "input/{}")


def _name_nodes(case: Case, rng: Random) -> Case:
    """The numbers start again in each body, so a name may be that of an outer node."""
    model, form = deepcopy(case.model), rng.choice((*_NODE_NAMES, None))
    for graph in all_graphs(model.graph):
        for number, node in enumerate(graph.node):
            node.name = form.format(node.op_type, number) if form else max(node.output)
    return replace(case, model=model)


def _name_tensors(case: Case, rng: Random) -> Case:
    model = deepcopy(case.model)
    graphs, nodes = list(all_graphs(model.graph)), list(all_nodes(model.graph))
    items = [x for g in graphs for x in (*g.input, *g.initializer, *g.output)]
    old = dict.fromkeys([*(x.name for x in items), *(y for n in nodes for y in n.output if y)])
    forms = _TENSOR_NAMES if rng.random() < 0.5 else rng.choices(("onnx::Op_{}", "{}", "/m/out_{}"))
    new = {x: forms[at % len(forms)].format(100 + at // len(forms)) for at, x in enumerate(old)}
    for item in items:
        item.name = new[item.name]
    for names in (each for node in nodes for each in (node.input, node.output)):
        names[:] = [name and new[name] for name in names]
    input_sets = tuple({new[name]: x for name, x in its.items()} for its in case.input_sets)
    return replace(case, model=model, input_sets=input_sets)


def _dims(model: onnx.ModelProto) -> list[onnx.TensorShapeProto.Dimension]:
    values = (value for graph in all_graphs(model.graph) for value in (*graph.input, *graph.output))
    return [dim for value in values for dim in value.type.tensor_type.shape.dim]


def _unname_sizes(case: Case, rng: Random) -> Case:
    if not any(
        dim.dim_param for x in case.model.graph.input for dim in x.type.tensor_type.shape.dim
    ):
        return case
    for dim in _dims(model := deepcopy(case.model)):
        dim.ClearField("dim_param")
    return replace(case, model=model) if passes_checker(model) else case


def _zip_scores(case: Case, rng: Random) -> Case:
    """scikit-learn's exporter gives a classifier's scores as a map for each row."""
    last = case.model.graph.node[-1]
    if not (last.op_type.endswith("Classifier") and last.output[1] in case.output_names):
        return case
    at, model = case.output_names.index(last.output[1]), deepcopy(case.model)
    shapes = [outputs[at].shape for outputs in case.reference or ()]
    if not shapes or max(rows for rows, _ in shapes) > MOST_MAPS:
        return case
    numbers, is_named = rng.sample(range(-3, 40), shapes[0][1]), rng.random() < 0.5
    keys = [f"class {number}" if is_named else number for number in numbers]
    labels = {f"classlabels_{'strings' if is_named else 'int64s'}": keys}
    zipped = helper.make_node("ZipMap", [last.output[1]], ["maps"], domain=last.domain, **labels)  # type: ignore[arg-type]
    model.graph.node.append(zipped)
    score = helper.make_tensor_type_proto(TensorProto.FLOAT, None)
    row = helper.make_map_type_proto(TensorProto.STRING if is_named else TensorProto.INT64, score)
    model.graph.output[at].CopyFrom(
        helper.make_value_info("maps", helper.make_sequence_type_proto(row))
    )

    def as_maps(scores: np.ndarray) -> np.ndarray:
        return packed([dict(zip(keys, each, strict=True)) for each in scores])

    reference = tuple((*y[:at], as_maps(y[at]), *y[at + 1 :]) for y in case.reference or ())
    return Case(model, case.input_sets, reference, case.features and (*case.features, frozenset()))


def _share_names(model: onnx.ModelProto, rng: Random) -> None:
    """As when two exported models are joined."""
    is_by_operator = rng.random() < 0.7
    for node in all_nodes(model.graph):
        node.name = f"/model/{node.op_type if is_by_operator else 'layer'}_0"


def _write_minus_one(model: onnx.ModelProto, rng: Random) -> None:
    QUIRKS["minus one"].restore(model, model)


def _move_weights(model: onnx.ModelProto, rng: Random) -> dict[str, bytes]:
    """Most exporters leave small tensors in the model, and some move every one."""
    least = rng.choice((1, 9, 9, 9))
    tensors = (tensor for graph in all_graphs(model.graph) for tensor in graph.initializer)
    names = [tensor.name for tensor in tensors if prod(tensor.dims) >= least]
    is_one_file = rng.random() < 0.7
    files = (WEIGHTS_FILE if is_one_file else f"weight_{at}" for at in range(len(names)))
    return move_out(model, dict(zip(names, files, strict=True)))


# Each with its chance. These change the model that we reason about, and the others only its file.
_HABITS: tuple[tuple[Callable[[Case, Random], Case], float], ...] = (
    (_unname_sizes, 0.4),
    (_name_tensors, 0.04),
    (_name_nodes, 0.08),
)
_QUIRKS = {"minus one": (_write_minus_one, 0.5), "shared names": (_share_names, 0.05)}
_EXTERNAL_SHARE = 0.02


def as_exported(
    case: Case, rng: Random, rejected: Collection[str] = (), may_grow: bool = True
) -> Case:
    """`rejected` names the quirks that the compiler refuses. It `may_grow` by a node."""
    case = _zip_scores(case, rng) if may_grow and rng.random() < 0.3 else case
    for habit, chance in _HABITS:
        case = habit(case, rng) if rng.random() < chance else case
    drawn = [n for n, (_, chance) in _QUIRKS.items() if n not in rejected and rng.random() < chance]
    if "minus one" in drawn and not _has_unnamed_sizes(case):
        drawn.remove("minus one")
    if not ((is_external := rng.random() < _EXTERNAL_SHARE) or drawn):
        return case
    written = deepcopy(case.model)
    for name in drawn:
        _QUIRKS[name][0](written, rng)
    tidy = deepcopy(written)
    quirks = tuple(name for name in drawn if QUIRKS[name].remove(tidy))
    weights = _move_weights(written, rng) if is_external else {}
    original = Original(written.SerializeToString(), quirks, weights) if quirks or weights else None
    return replace(case, model=tidy, original=original)


def _has_unnamed_sizes(case: Case) -> bool:
    dims = (dim for x in case.model.graph.input for dim in x.type.tensor_type.shape.dim)
    return not all(dim.WhichOneof("value") for dim in dims)


def without_node_names(case: Case) -> Case:
    """Of a generated case. A user's names say where in their model a reduced case comes from."""
    if case.model.producer_name != PRODUCER or not any(n.name for n in all_nodes(case.model.graph)):
        return case
    for node in all_nodes((model := deepcopy(case.model)).graph):
        node.ClearField("name")
    return Case(model, case.input_sets)
