"""The one walk over a graph, whatever stands for a tensor: a value, or a value with its error."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from tensorsmith.graphgen.containers import Packed, mapped, unpacked
from tensorsmith.graphgen.errors import Unrunnable
from tensorsmith.graphgen.onnx.dtypes import Array, DType
from tensorsmith.graphgen.onnx.graph import Graph, Node, Weights

T = TypeVar("T")
Scope = Mapping[str, Any]  # values by name


class _OnDemand(dict[str, Any]):
    def __init__(self, make: Callable[[str], Any]) -> None:
        self.make = make

    def __missing__(self, name: str) -> Any:
        return self.make(name)


class Walker(ABC, Generic[T]):
    """Runs a graph. A value is a tensor, or a container as `graphgen.containers` has them."""

    @abstractmethod
    def constant(self, array: Array) -> T: ...

    @abstractmethod
    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        """One node's results."""

    @abstractmethod
    def decide(self, tensor: T) -> Array:
        """The value of a condition, count or position, on which the walk itself depends."""

    @abstractmethod
    def describe(self, tensor: T) -> tuple[DType, tuple[int, ...]]: ...

    @np.errstate(all="ignore")
    def run(self, graph: Graph, inputs: Scope, outer: Scope | None = None) -> list[Any]:
        """The graph's outputs. Other values are dropped after their last use."""
        values = self.start(graph, inputs, outer)
        last_reader = {name: node for node in graph.nodes for name in node.reads()}
        outputs = set(graph.outputs)
        for node in graph.nodes:
            self.store(node, values)
            for name in node.reads():
                if last_reader[name] is node and name not in outputs:
                    values.pop(name, None)
        return [values[name] for name in graph.outputs]

    @np.errstate(all="ignore")
    def trace(self, graph: Graph, inputs: Scope) -> Scope:
        """Every top-level value."""
        values = self.start(graph, inputs)
        for node in graph.nodes:
            self.store(node, values)
        return values

    def call(self, body: Graph, arguments: Sequence[Any], scope: Scope | None = None) -> list[Any]:
        return self.run(body, dict(zip(body.inputs, arguments, strict=True)), scope)

    def do(self, op: str, *operands: T, **attributes: Any) -> T:
        """One operator that is not in the graph, in its form of opset 11: axes are attributes."""
        node = Node(op, 11, [f"x{slot}" for slot in range(len(operands))], [op], attributes)
        return self.step(node, operands, {})[0]

    def stack(self, tensors: Sequence[T], axis: int) -> T:
        return self.do(
            "Concat", *(self.do("Unsqueeze", x, axes=[axis]) for x in tensors), axis=axis
        )

    def start(
        self, graph: Graph, inputs: Scope, outer: Scope | None = None
    ) -> MutableMapping[str, Any]:
        """The values in scope before the first node."""
        constants = graph.constants
        if isinstance(constants, Weights):
            values: dict[str, Any] = _OnDemand(lambda name: self.constant(constants[name]))
        else:
            values = {name: self.constant(array) for name, array in constants.items()}
        for name, x in inputs.items():
            values[name] = mapped(self.constant, unpacked(x)) if isinstance(x, Packed) else x
        for name in graph.inputs:
            if name not in values and name not in constants:
                raise Unrunnable(f"no value was given for the input {name!r}")
        return values if outer is None else ChainMap(values, outer)  # type: ignore[arg-type]

    def store(self, node: Node, values: MutableMapping[str, Any]) -> None:
        operands = [values[name] if name else None for name in node.inputs]
        values.update(zip(node.outputs, self.step(node, operands, values), strict=False))
