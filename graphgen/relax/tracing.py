"""One run of a Relax program, written down as an ONNX graph, which the oracle can judge by."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

import numpy as np
from onnx import NodeProto, helper, numpy_helper

from tensorsmith.graphgen.errors import BadInput, Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import INT64, Array, DType, is_float, to_code
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.reference.limited import Limited
from tensorsmith.graphgen.onnx.schemas import schema_of
from tensorsmith.graphgen.relax.syntax import InvalidRelax, NoMeaning, TooLarge

OPSET = 26
MOST_ELEMENTS = 2**24


def require(condition: object, complaint: str = "its operands do not suit it") -> None:
    if not condition:
        raise InvalidRelax(complaint)


def require_room(elements: float) -> None:
    if elements > MOST_ELEMENTS:
        raise TooLarge(
            f"a tensor is too large: it has {elements:,.0f} elements, and the limit for Relax is "
            f"{MOST_ELEMENTS:,}"
        )


def _arithmetic(op: str) -> Callable[["RelaxTensor", Any], "RelaxTensor"]:
    return lambda x, other: x.g.node(op, x, other)


@dataclass(frozen=True)
class Shape:
    """A shape as a value."""

    sizes: tuple[int, ...]


@dataclass(eq=False)
class RelaxTensor:
    """A value of the graph, with arithmetic that adds nodes."""

    g: "Tracer"
    name: str
    array: Array
    is_exact: bool = True  # no rounding has had a part in it

    def __post_init__(self) -> None:
        self.shape, self.rank, self.dtype = self.array.shape, self.array.ndim, self.array.dtype

    @property
    def elements(self) -> Array:
        """For an operand that decides a shape, or where elements go."""
        if not self.is_exact:
            raise NoMeaning("an index or a size depends on rounding")
        return self.array

    def to(self, dtype: DType | str | None) -> "RelaxTensor":
        wanted = np.dtype(dtype or self.dtype)
        return self if wanted == self.dtype else self.g.Cast(self, to=to_code(wanted))

    def moved(self, function: Callable[[Array], Any]) -> "RelaxTensor":
        """The result of a numpy function that only moves elements."""
        return self.g.moved(function, self)

    def transposed(self, layout: str, wanted: str) -> "RelaxTensor":
        order = [layout.index(letter) for letter in wanted]
        require(len(order) == self.rank)
        return self if layout == wanted else self.g.Transpose(self, perm=order)

    __add__, __sub__, __mul__ = _arithmetic("Add"), _arithmetic("Sub"), _arithmetic("Mul")
    __truediv__, __matmul__ = _arithmetic("Div"), _arithmetic("MatMul")


class Tracer:
    """`g.Add(x, 1)` adds a node and evaluates it. A strict one admits no undefined result."""

    def __init__(self, is_strict: bool = False) -> None:
        self.reference = Reference(defined=True, finite=True) if is_strict else Limited()
        self.nodes: list[Node] = []
        self.inputs: list[RelaxTensor] = []
        self.constants: list[RelaxTensor] = []

    def input(self, array: Array) -> RelaxTensor:
        self.inputs.append(RelaxTensor(self, f"input {len(self.inputs)}", array))
        return self.inputs[-1]

    def constant(self, values: Any, dtype: DType | str = INT64) -> RelaxTensor:
        array = np.array(values, dtype)
        self.constants.append(RelaxTensor(self, f"constant {len(self.constants)}", array))
        return self.constants[-1]

    def filled(self, shape: Sequence[int], value: Any, dtype: DType | str) -> RelaxTensor:
        require_room(prod(shape))
        return self.constant(np.full(shape, value), dtype)

    def __getattr__(self, op: str) -> Callable[..., RelaxTensor]:
        if not op[0].isupper():
            raise AttributeError(op)
        return partial(self.node, op)

    def node(self, op: str, *operands: Any, **attributes: Any) -> RelaxTensor:
        """A number is a constant of the first tensor's dtype, and a list is one of int64."""
        return self.several(op, 1, *operands, **attributes)[0]

    def several(self, op: str, count: int, *operands: Any, **attributes: Any) -> list[RelaxTensor]:
        dtype = next(x.dtype for x in operands if isinstance(x, RelaxTensor))
        given = [self._operand(x, dtype) for x in operands]
        schema, bound = schema_of(op, OPSET), dict[str, DType]()
        assert schema
        for slot, x in enumerate(given):
            kind = schema.input_type(slot)
            require(not x or bound.setdefault(kind, x.dtype) == x.dtype, "its dtypes differ")
        names = [f"result {len(self.nodes)}.{number}" for number in range(count)]
        node = Node(op, OPSET, [x.name if x else "" for x in given], names, attributes)
        try:
            arrays = self.reference.step(node, [x and x.array for x in given], {})
        except BadInput as error:
            raise TooLarge(f"a tensor is too large: {error}") from None
        except Unevaluable as error:
            raise NoMeaning(str(error)) from None
        except (Undefined, Unrunnable) as error:
            raise InvalidRelax(str(error)) from None
        self.nodes.append(node)
        is_exact = all(x.is_exact and not is_float(x.dtype) for x in given if x)
        return [RelaxTensor(self, *pair, is_exact) for pair in zip(names, arrays, strict=True)]

    def _operand(self, x: Any, dtype: DType) -> RelaxTensor | None:
        if x is None or isinstance(x, RelaxTensor):
            return x
        return self.constant(x, dtype if isinstance(x, int | float) else INT64)

    def moved(self, function: Callable[..., Any], *tensors: RelaxTensor) -> RelaxTensor:
        """The function is run on the elements' positions, and the graph gathers by its result."""
        ends = np.cumsum([x.array.size for x in tensors])
        positions = (
            np.arange(end - x.array.size, end).reshape(x.shape)
            for x, end in zip(tensors, ends, strict=True)
        )
        wanted = np.asarray(function(*positions))
        require_room(wanted.size)
        flat = self.Concat(*(self.Reshape(x, [-1]) for x in tensors), axis=0)
        result = self.Gather(flat, wanted)
        result.is_exact = all(x.is_exact for x in tensors)
        return result

    def case(self, outputs: Mapping[str, RelaxTensor]) -> Case:
        def described(name: str, x: RelaxTensor) -> Any:
            return helper.make_tensor_value_info(name, to_code(x.dtype), x.shape)

        nodes = [node.write(NodeProto()) for node in self.nodes]
        nodes += [helper.make_node("Identity", [y.name], [name]) for name, y in outputs.items()]
        graph = helper.make_graph(
            nodes,
            "main",
            [described(x.name, x) for x in self.inputs],
            [described(*pair) for pair in outputs.items()],
            [numpy_helper.from_array(x.array, x.name) for x in self.constants],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])
        return Case(model, ({x.name: x.array for x in self.inputs},))
