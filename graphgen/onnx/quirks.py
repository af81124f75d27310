"""The ways in which a file that runtimes load may differ from the model that we reason about."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import onnx
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto
from onnx.numpy_helper import from_array, to_array

from tensorsmith.graphgen.onnx.graph import all_graphs, all_nodes, densified, opsets_of

FREE_INITIALIZERS = 4  # the IR version from which an initializer need not be an input too
STANDARD = "ai.onnx"  # another name for the empty domain
UNNAMED = "unnamed"
STALE_SHAPES = "existing shape differ"


class Quirk(NamedTuple):
    words: str
    remove: Callable[[ModelProto], bool]  # in place; says whether the model had it
    restore: Callable[[ModelProto, ModelProto], None]  # to an edited model, from the file
    is_valid: bool = False  # ONNX allows it, so a compiler has to take it


def _declared(model: ModelProto) -> Iterator[ValueInfoProto]:
    for graph in all_graphs(model.graph):
        yield from (*graph.input, *graph.output, *graph.value_info)


def _open_negative_sizes(model: ModelProto) -> bool:
    """ONNX's shape inference would take them literally."""
    dims = [d for x in _declared(model) for d in x.type.tensor_type.shape.dim if d.dim_value < 0]
    for dim in dims:
        dim.ClearField("dim_value")
    return bool(dims)


def _write_minus_one(model: ModelProto, file: ModelProto) -> None:
    for dim in (dim for value in _declared(model) for dim in value.type.tensor_type.shape.dim):
        if not dim.WhichOneof("value"):
            dim.dim_value = -1


def _needs(node: NodeProto) -> set[str]:
    """Its operands, and what its bodies take from outside."""
    names = set(node.input)
    for body in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
        own = {x.name for x in body.input} | {x.name for x in body.initializer}
        own.update(name for inner in body.node for name in inner.output)
        names |= {y.name for y in body.output}.union(*map(_needs, body.node)) - own
    return names - {""}


def _sort(graph: GraphProto | onnx.FunctionProto) -> bool:
    """Each node stays as early as it can. A cycle is left for the checker to report."""
    producers = {name: at for at, node in enumerate(graph.node) for name in node.output}
    waits = [{producers[name] for name in _needs(n) if name in producers} for n in graph.node]
    if all(earlier < at for at, its in enumerate(waits) for earlier in its):
        return False
    readers = defaultdict(list)
    for at, its in enumerate(waits):
        for producer in its:
            readers[producer].append(at)
    ready, order = [at for at, its in enumerate(waits) if not its], []
    while ready:
        order.append(done := heapq.heappop(ready))
        for at in readers[done]:
            waits[at].remove(done)
            if not waits[at]:
                heapq.heappush(ready, at)
    if len(order) < len(waits):
        return False
    places = {tuple(graph.node[at].output): place for place, at in enumerate(order)}
    graph.node.sort(key=lambda node: places[tuple(node.output)])
    return True


def _sort_nodes(model: ModelProto) -> bool:
    return any([_sort(graph) for graph in [*all_graphs(model.graph), *model.functions][::-1]])  # noqa: C419


def _order_as_before(model: ModelProto, file: ModelProto) -> None:
    places = {name: at for at, node in enumerate(all_nodes(file.graph)) for name in node.output}
    for graph in list(all_graphs(model.graph))[::-1]:
        graph.node.sort(key=lambda node: places.get("".join(node.output[:1]), len(places)))


def _import_opsets(model: ModelProto) -> bool:
    """ONNX Runtime takes the newest version of a domain that is not imported."""
    used = {node.domain.removesuffix(STANDARD) for node in all_nodes(model.graph)}
    newest = {"": onnx.defs.onnx_opset_version(), "ai.onnx.ml": onnx.defs.onnx_ml_opset_version()}
    missing = sorted(used - opsets_of(model).keys()) if model.opset_import else []
    for domain in missing:
        model.opset_import.add(domain=domain, version=newest.get(domain, 1))
    return bool(missing)


def _drop_imports(model: ModelProto, file: ModelProto) -> None:
    imported = opsets_of(file)
    for entry in [e for e in model.opset_import if e.domain.removesuffix(STANDARD) not in imported]:
        model.opset_import.remove(entry)


def _empty_the_domain(model: ModelProto) -> bool:
    nodes = [node for node in all_nodes(model.graph) if node.domain == STANDARD]
    for each in (*nodes, *(e for e in model.opset_import if nodes and e.domain == STANDARD)):
        each.domain = ""
    return bool(nodes)


def _spell_the_domain(model: ModelProto, file: ModelProto) -> None:
    for node in all_nodes(model.graph):
        node.domain = node.domain or STANDARD


def _free_initializers(model: ModelProto) -> bool:
    if not 0 < model.ir_version < FREE_INITIALIZERS:
        return False
    for graph in all_graphs(model.graph):
        if {x.name for x in graph.initializer} - {x.name for x in graph.input}:
            model.ir_version = FREE_INITIALIZERS
    return model.ir_version == FREE_INITIALIZERS


def _densify_initializers(model: ModelProto) -> bool:
    """ONNX lets no operator read a sparse one. A malformed one is left for the checker."""
    graphs = [graph for graph in all_graphs(model.graph) if graph.sparse_initializer]
    for graph in graphs:
        with suppress(IndexError, KeyError, TypeError, ValueError):
            dense = [from_array(densified(x), x.values.name) for x in graph.sparse_initializer]
            graph.initializer.extend(dense)
            del graph.sparse_initializer[:]
    return bool(graphs)


def _sparse_as_before(model: ModelProto, file: ModelProto) -> None:
    names = {x.values.name for graph in all_graphs(file.graph) for x in graph.sparse_initializer}
    for graph in all_graphs(model.graph):
        for tensor in [tensor for tensor in graph.initializer if tensor.name in names]:
            at = np.flatnonzero(array := to_array(tensor))
            values = from_array(array.ravel()[at], tensor.name)
            graph.sparse_initializer.add(values=values, indices=from_array(at), dims=array.shape)
            graph.initializer.remove(tensor)


def _newest_ir_version(model: ModelProto) -> bool:
    model.ir_version = onnx.IR_VERSION
    return True


def _old_ir_version(model: ModelProto, file: ModelProto) -> None:
    model.ir_version = file.ir_version


def _name_graphs(model: ModelProto) -> bool:
    graphs = [graph for graph in all_graphs(model.graph) if not graph.name]
    for graph in graphs:
        graph.name = UNNAMED
    return bool(graphs)


def _unname_graphs(model: ModelProto, file: ModelProto) -> None:
    for graph in (graph for graph in all_graphs(model.graph) if graph.name == UNNAMED):
        graph.ClearField("name")


def _unname_namesakes(model: ModelProto) -> bool:
    """The first node of each name keeps it."""
    found = False
    for graph in all_graphs(model.graph):
        seen = set[str]()
        for node in (node for node in graph.node if node.name):
            if node.name in seen:
                node.ClearField("name")
                found = True
            seen.add(node.name)
    return found


def _name_as_before(model: ModelProto, file: ModelProto) -> None:
    names = {y: node.name for node in all_nodes(file.graph) for y in node.output if y and node.name}
    for node in (node for node in all_nodes(model.graph) if max(node.output, default="") in names):
        node.name = names[max(node.output)]


def _forget_shapes(model: ModelProto) -> bool:
    for graph in all_graphs(model.graph):
        del graph.value_info[:]
        for value in (value for value in graph.output if value.type.HasField("tensor_type")):
            value.type.tensor_type.ClearField("shape")
    return True


def _state_shapes(model: ModelProto, file: ModelProto) -> None:
    stated = {value.name: value for value in _declared(file)}
    for graph in all_graphs(model.graph):
        outputs = {value.name: value for value in graph.output}
        for name in (name for node in graph.node for name in node.output if name in stated):
            (outputs.get(name) or graph.value_info.add()).CopyFrom(stated[name])


# Each is looked for in every file. Stored cases name them by these keys.
EVIDENT = {
    "minus one": Quirk("-1 for an open size", _open_negative_sizes, _write_minus_one, True),
    "order": Quirk("nodes out of order", _sort_nodes, _order_as_before),
    "domain": Quirk(f"nodes of the domain {STANDARD}", _empty_the_domain, _spell_the_domain, True),
    "imports": Quirk("a domain that it does not import", _import_opsets, _drop_imports),
    "initializers": Quirk(
        "initializers that its IR version wants as inputs", _free_initializers, _old_ir_version
    ),
    "sparse": Quirk("sparse initializers", _densify_initializers, _sparse_as_before),
    "name": Quirk("a graph without a name", _name_graphs, _unname_graphs),
    "shared names": Quirk("nodes that share a name", _unname_namesakes, _name_as_before),
}
# Only ONNX's checker can tell of these, and each key is in its complaint.
REPORTED = {
    "requires IR version": Quirk(
        "a dtype that is newer than its IR version", _newest_ir_version, _old_ir_version
    ),
    STALE_SHAPES: Quirk("a stated shape that is not the real one", _forget_shapes, _state_shapes),
}
QUIRKS = EVIDENT | REPORTED
