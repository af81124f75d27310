"""The one walk over a graph, whatever stands for a tensor: a value, or a value with its error."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import Any, Generic, TypeVar

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.dtypes import Array, DType
from tensorsmith.graphgen.onnx.graph import Graph, Node, Weights
from tensorsmith.graphgen.onnx.reference import control, sequences
from tensorsmith.graphgen.onnx.reference.functions import expand
from tensorsmith.graphgen.onnx.registry import Operator, operators

T = TypeVar("T")

STRUCTURAL = control.OPERATORS | sequences.OPERATORS


class _OnDemand(dict[str, Any]):
    def __init__(self, make: Callable[[str], Any]) -> None:
        self.make = make

    def __missing__(self, name: str) -> Any:
        return self.make(name)


class Walker(ABC, Generic[T]):
    """Besides tensors, a value may be a list of them (a sequence), or None (an empty optional)."""

    @abstractmethod
    def constant(self, array: Array) -> T: ...

    @abstractmethod
    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Sequence[T]: ...

    @abstractmethod
    def decide(self, tensor: T) -> Array:
        """The value of a condition, count or position, on which the walk itself depends."""

    @abstractmethod
    def describe(self, tensor: T) -> tuple[DType, tuple[int, ...]]: ...

    def run(
        self, graph: Graph, inputs: Mapping[str, Any], outer: Mapping[str, Any] | None = None
    ) -> list[Any]:
        """The graph's outputs. Other values are dropped after their last use."""
        values = self._start(graph, inputs, outer)
        last_reader = {name: node for node in graph.nodes for name in node.reads()}
        for node in graph.nodes:
            self._store(node, values)
            for name in node.reads():
                if last_reader[name] is node and name not in graph.outputs:
                    values.pop(name, None)
        return [values[name] for name in graph.outputs]

    def trace(self, graph: Graph, inputs: Mapping[str, Any]) -> Mapping[str, Any]:
        """Every top-level value."""
        values = self._start(graph, inputs, None)
        for node in graph.nodes:
            self._store(node, values)
        return values

    def step(self, node: Node, operands: Sequence[Any], scope: Mapping[str, Any]) -> Sequence[Any]:
        if node.schema is None:
            raise Unevaluable(f"{node.domain or 'ai.onnx'}.{node.op} is not a standard operator")
        if node.op in STRUCTURAL:
            return STRUCTURAL[node.op](self, node, operands, scope)
        if node.op == "Identity":
            return operands
        entry = operators().get(node.op)
        if entry is not None:
            return self.apply(entry, node, operands)
        if not node.schema.has_body:
            raise Unevaluable(f"there is no reference for {node.op}")
        body = expand(node, [x if x is None else self.describe(x) for x in operands])
        given = [operand for operand in operands if operand is not None]
        results = iter(self.run(body, dict(zip(body.inputs, given, strict=True))))
        return [next(results) if name else None for name in node.outputs]

    def do(self, op: str, *operands: T, **attributes: Any) -> T:
        """One operator that is not in the graph, in its form of opset 11: axes are attributes."""
        node = Node(op, 11, [f"x{slot}" for slot in range(len(operands))], [op], attributes)
        return self.step(node, operands, {})[0]

    def _start(
        self, graph: Graph, inputs: Mapping[str, Any], outer: Mapping[str, Any] | None
    ) -> MutableMapping[str, Any]:
        constants = graph.constants
        if isinstance(constants, Weights):
            values: dict[str, Any] = _OnDemand(lambda name: self.constant(constants[name]))
        else:
            values = {name: self.constant(array) for name, array in constants.items()}
        values.update(inputs)
        for name in graph.inputs:
            if name not in values and name not in constants:
                raise Unrunnable(f"no value was given for the input {name!r}")
        return values if outer is None else ChainMap(values, outer)  # type: ignore[arg-type]

    def _store(self, node: Node, values: MutableMapping[str, Any]) -> None:
        operands = [values[name] if name else None for name in node.inputs]
        values.update(zip(node.outputs, self.step(node, operands, values), strict=False))
