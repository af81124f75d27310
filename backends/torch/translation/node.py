"""A node, as a rule sees it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import onnx

from tensorsmith.backends.torch.translation.values import Variable, shortest
from tensorsmith.graphgen.onnx.schemas import plain_value


@dataclass
class OnnxNode:
    op_type: str
    inputs: list[Variable | None]
    outputs: list[Variable]
    attributes: dict[str, Any]  # with the schema's defaults
    define: Callable[[onnx.GraphProto], str]  # writes a sub-graph as a function, and names it
    spelling: Collection[str] = ()

    def __getitem__(self, index: int) -> Variable:
        value = self.inputs[index]
        assert value is not None
        return value

    def optional(self, index: int) -> Variable | None:
        return self.inputs[index] if index < len(self.inputs) else None

    @property
    def operands(self) -> list[Variable]:
        return [value for value in self.inputs if value is not None]

    @property
    def result(self) -> Variable:
        return self.outputs[0]


def attributes_of(node: onnx.NodeProto, schema: onnx.defs.OpSchema, exact: bool) -> dict[str, Any]:
    """Its attributes and defaults. Unless `exact`, floats are short: 1e-05, not 9.99999974e-06."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [plain(item) for item in value]
        return shortest(value) if isinstance(value, float) and not exact else value

    defaults = [a.default_value for a in schema.attributes.values() if a.default_value.name]
    return {a.name: plain(plain_value(a)) for a in [*defaults, *node.attribute]}
