"""Walk a model's graphs, writing one statement for each node."""

import itertools
from collections import ChainMap
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import onnx
import onnx.inliner
import onnx.version_converter
from onnx import numpy_helper

from tensorsmith.backends.torch.translation.idioms import IDIOMS
from tensorsmith.backends.torch.translation.node import OnnxNode, attributes_of
from tensorsmith.backends.torch.translation.rules import RULES, helper_sources, widen
from tensorsmith.backends.torch.translation.sizes import known_items
from tensorsmith.backends.torch.translation.spelling import LAYOUTS, respell
from tensorsmith.backends.torch.translation.values import (
    HALVES,
    Untranslatable,
    Variable,
    dtype_name,
    elements,
    literal,
    tensor_literal,
    typed_value,
)
from tensorsmith.graphgen.modules import import_all
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.graph import constant_value, opsets_of, read_node, upgraded

import_all(f"{__package__}.operators")  # fills RULES

OLDEST_OPSET, NEWEST_OPSET = 13, 28
STANDARD_DOMAINS = ("", "ai.onnx")
MAX_SPELLED_ELEMENTS = 64
INDENT = "    "
IMPORTS = """\
from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import Tensor"""


@dataclass(frozen=True)
class Translation:
    """A model as torch source, which defines `forward` from the inputs to a tuple of outputs.

    If it defines `lay_out`, each input is to go through that first, outside the compiler.
    """

    source: str
    # Those too large to spell out. The source expects them as tensors in a global `constants`.
    constants: tuple[np.ndarray, ...]


def translate(model: onnx.ModelProto, spelling: Collection[str] = ()) -> Translation:
    """The model in these spellings. Raises Untranslatable."""
    if model.functions:
        model = onnx.inliner.inline_local_functions(model, convert_version=True)
    try:
        model = upgraded(model, OLDEST_OPSET)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        raise Untranslatable(f"opset {opsets_of(model)['']} is not supported: {error}") from error
    writer = SourceWriter(opsets_of(model).get("", 0), spelling)
    writer.function("forward", onnx.shape_inference.infer_shapes(model, data_prop=True).graph)
    forward = respell(writer.text(), writer.values, spelling)
    if layout := next((name for name in LAYOUTS if name in spelling), None):
        forward = f"def lay_out(x):\n{INDENT}return {layout}(x)\n\n\n{forward}"
    source = "\n\n\n".join([IMPORTS, *helper_sources(forward), forward]) + "\n"
    return Translation(source, tuple(writer.constants))


class SourceWriter:
    def __init__(self, opset: int, spelling: Collection[str]) -> None:
        self.opset, self.spelling = opset, spelling
        self.values: dict[str, Variable] = {}  # by their names in the program
        self.constants: list[np.ndarray] = []
        self.lines: list[tuple[str, Variable | None]] = []  # with the constant that each defines
        self.scope: ChainMap[str, Variable] = ChainMap()
        self.types: ChainMap[str, onnx.TypeProto] = ChainMap()
        self.numbers = itertools.count()

    def text(self) -> str:
        return "\n".join(line for line, defined in self.lines if not defined or defined.is_read)

    def write(self, line: str, defined: Variable | None = None) -> None:
        self.lines.append((INDENT * (len(self.scope.maps) - 1) + line, defined))

    def declare(self, prefix: str, onnx_name: str) -> Variable:
        value = typed_value(f"{prefix}{next(self.numbers)}", self.types.get(onnx_name))
        self.scope[onnx_name] = self.values[value.name] = value
        return value

    def function(self, name: str, graph: onnx.GraphProto) -> str:
        if graph.sparse_initializer:
            raise Untranslatable("sparse tensors are not supported")
        indent = INDENT * (len(self.scope.maps) - 1)
        declared = [*graph.output, *graph.value_info, *graph.input]
        self.types = self.types.new_child({value.name: value.type for value in declared})
        self.scope = self.scope.new_child()
        with_default = {tensor.name for tensor in graph.initializer}
        inputs = [self.declare("x", v.name).name for v in graph.input if v.name not in with_default]
        self.lines.append((f"{indent}def {name}({', '.join(inputs)}):", None))
        for tensor in graph.initializer:
            self.constant(tensor.name, numpy_helper.to_array(tensor))
        for node in graph.node:
            self.node(node)
        outputs = [str(self.scope[value.name]) for value in graph.output]
        self.write(f"return {', '.join(outputs) if outputs[1:] else f'({outputs[0]},)'}")
        self.scope, self.types = self.scope.parents, self.types.parents
        return name

    def constant(self, onnx_name: str, array: np.ndarray) -> None:
        dtype = dtype_name(to_code(array.dtype))
        value = self.scope[onnx_name] = Variable(
            f"c{next(self.numbers)}", dtype, array.shape, array
        )
        self.values[value.name] = value
        if array.size <= MAX_SPELLED_ELEMENTS:
            value.items = [literal(element) for element in elements(array)]
        if value.items is not None and "globals" not in self.spelling:
            self.write(f"{value.name} = {tensor_literal(array, dtype)}", value)
        else:
            self.write(f"{value.name} = constants[{len(self.constants)}]", value)
            self.constants.append(array)

    def node(self, proto: onnx.NodeProto) -> None:
        op_type = proto.op_type
        if proto.domain not in STANDARD_DOMAINS or (op_type not in RULES and op_type != "Constant"):
            raise Untranslatable(f"the operator {op_type} is not supported")
        if op_type == "Constant":
            self.constant(proto.output[0], constant_value(read_node(proto, {})))
            return
        schema = onnx.defs.get_schema(op_type, self.opset)
        if schema.since_version > NEWEST_OPSET:
            raise Untranslatable(f"{op_type} of opset {schema.since_version} is not supported")
        inputs = [self.scope[name] if name else None for name in proto.input]
        while inputs and inputs[-1] is None:
            inputs.pop()
        outputs = [self.declare("v", name) if name else Variable("_") for name in proto.output]
        exact = any(value and value.known_dtype == "float64" for value in [*inputs, *outputs])
        attributes = attributes_of(proto, schema, exact)
        node = OnnxNode(op_type, inputs, outputs, attributes, self.subgraph, self.spelling)
        rule = RULES[op_type]
        code = IDIOMS[op_type](node) if "idioms" in self.spelling and op_type in IDIOMS else None
        code = code or rule.spell(
            replace(node, inputs=list(map(widen, inputs))) if rule.widened else node
        )
        self.assign(outputs, code, is_sequence=schema.max_output > 1, narrow=rule.widened)
        node.result.items = known_items(node)

    def subgraph(self, graph: onnx.GraphProto) -> str:
        return self.function(f"graph{next(self.numbers)}", graph)

    def assign(self, outputs: list[Variable], code: str, is_sequence: bool, narrow: bool) -> None:
        halves = [value for value in outputs if narrow and value.known_dtype in HALVES]
        if not is_sequence and halves:
            self.write(f"{outputs[0].name} = ({code}).to(torch.{outputs[0].dtype})")
        elif not is_sequence:
            self.write(f"{outputs[0].name} = {code}")
        else:
            self.write(f"{', '.join(value.name for value in outputs)}, *_ = {code}")
            for value in halves:
                self.write(f"{value.name} = {value.name}.to(torch.{value.dtype})")
