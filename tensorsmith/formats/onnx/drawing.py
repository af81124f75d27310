"""A small graph laid out from top to bottom, for a template to draw."""

import math
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import networkx as nx
import onnx

from tensorsmith.graphgen.onnx.files.signature import dim_in_words
from tensorsmith.graphgen.onnx.graph import names_read

MOST_NODES = 60
LONGEST_LINE = 34
LETTER, LINE, PADDING, GAP_X, GAP_Y = 7, 15, 8, 16, 30  # pixels
SPELLED_ELEMENTS = 4


@dataclass
class Box:
    kind: str  # input, constant, operator, output or wrong
    lines: list[str]
    x: float = 0  # of the middle of its top edge
    y: float = 0

    @property
    def width(self) -> int:
        return LETTER * max(map(len, self.lines)) + 2 * PADDING if self.lines else 4

    @property
    def height(self) -> int:
        return LINE * len(self.lines) + PADDING if self.lines else 0


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    boxes: list[Box]
    paths: list[str]
    line: int = LINE  # its height


def draw(model: onnx.ModelProto, wrong_output: str = "") -> Drawing | None:
    """The graph's layout, or None if it is too large to be taken in."""
    if len(model.graph.node) > MOST_NODES:
        return None
    flow, boxes = _flow(model.graph, wrong_output)
    if not nx.is_directed_acyclic_graph(flow):
        return None
    depth = {at: d for d, layer in enumerate(nx.topological_generations(flow)) for at in layer}
    for at in flow:  # a source stands just above its first reader
        if not flow.in_degree(at) and flow.out_degree(at):
            depth[at] = min(depth[reader] for reader in flow.successors(at)) - 1
    routes = []
    for source, target in list(flow.edges):  # a long edge takes room in each layer that it crosses
        route = [source]
        for level in range(depth[source] + 1, depth[target]):
            route.append(len(boxes))
            depth[len(boxes)] = level
            boxes.append(Box("", []))
        flow.remove_edge(source, target)
        nx.add_path(flow, route := [*route, target])
        routes.append([boxes[at] for at in route])
    layers = [[at for at in flow if depth[at] == level] for level in sorted(set(depth.values()))]
    width, height = _place(layers, flow, boxes)
    return Drawing(width, height, [box for box in boxes if box.lines], list(map(_path, routes)))


def _place(layers: list[list[int]], flow: nx.DiGraph, boxes: list[Box]) -> tuple[float, float]:
    """Each layer is ordered by where its neighbours are, going down and then up."""
    spans = [sum(boxes[at].width + GAP_X for at in layer) for layer in layers]
    width, top = max(spans, default=0), 4.0
    for layer in layers:
        for at in layer:
            boxes[at].y = top
        top += max(boxes[at].height for at in layer) + GAP_Y
    rows = list(zip(layers, spans, strict=True))
    for sweep, neighbours in [(rows, flow.pred), (rows[::-1], flow.succ), (rows, flow.pred)]:
        for layer, span in sweep:
            layer.sort(key=lambda at: fmean([boxes[n].x for n in neighbours[at]] or [boxes[at].x]))
            left = (width - span) / 2
            for box in (boxes[at] for at in layer):
                box.x, left = left + (box.width + GAP_X) / 2, left + box.width + GAP_X
    return width, top - GAP_Y + 4


def _path(route: list[Box]) -> str:
    x, y = route[0].x, route[0].y + route[0].height
    text = f"M{x:.0f} {y:.0f}"
    for box in route[1:]:
        top = box.y - GAP_Y
        middle = top + GAP_Y / 2
        curve = f"C{x:.0f} {middle:.0f} {box.x:.0f} {middle:.0f} {box.x:.0f} {box.y:.0f}"
        text += f" V{top:.0f} {curve}"
        x = box.x
    return text


def _flow(graph: onnx.GraphProto, wrong_output: str) -> tuple[nx.DiGraph, list[Box]]:
    flow, boxes, makers = nx.DiGraph(), list[Box](), dict[str, int]()

    def add(kind: str, lines: list[str], reads: list[str], makes: list[str]) -> None:
        flow.add_node(at := len(boxes))
        boxes.append(Box(kind, [_cut(line) for line in lines]))
        flow.add_edges_from((makers[name], at) for name in reads if name in makers)
        makers.update(dict.fromkeys(filter(None, makes), at))

    constants = {tensor.name for tensor in graph.initializer}
    for value in (value for value in graph.input if value.name not in constants):
        add("input", [value.name, _type(value)], [], [value.name])
    for tensor in graph.initializer:
        add("constant", _constant(tensor), [], [tensor.name])
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute and node.attribute[0].HasField("t"):
            add("constant", _constant(node.attribute[0].t), [], list(node.output))
        else:
            lines = [node.op_type, *map(_attribute, node.attribute)]
            add("operator", lines, names_read(node), list(node.output))
    for value in graph.output:
        kind = "wrong" if value.name == wrong_output else "output"
        add(kind, [value.name, _type(value)], [value.name], [])
    return flow, boxes


def _dtype(code: int) -> str:
    return str(onnx.TensorProto.DataType.Name(code)).lower()


def _type(value: onnx.ValueInfoProto) -> str:
    kind = value.type.tensor_type
    return f"{_dtype(kind.elem_type)}[{','.join(map(dim_in_words, kind.shape.dim))}]"


def _constant(tensor: onnx.TensorProto) -> list[str]:
    lines = [f"{_dtype(tensor.data_type)}[{','.join(map(str, tensor.dims))}]"]
    with suppress(ValueError, TypeError):  # that of an invalid model
        if 0 < math.prod(tensor.dims) <= SPELLED_ELEMENTS:
            lines.insert(0, ", ".join(map(str, onnx.numpy_helper.to_array(tensor).ravel())))
    return lines


def _attribute(attribute: onnx.AttributeProto) -> str:
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.GraphProto):
        value = " ".join(node.op_type for node in value.node)
    elif isinstance(value, onnx.TensorProto):
        value = _constant(value)[0]
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    elif attribute.name == "to":
        value = _dtype(value)
    return f"{attribute.name}={format(value, 'g') if isinstance(value, float) else value}"


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"
