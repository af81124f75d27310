"""A site that runs a rule against a node that exists, to learn what it requires of its sizes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.building.solved import SolvedSite
from tensorsmith.graphgen.onnx.context import Context, Operand, Reject
from tensorsmith.graphgen.onnx.cut import Step
from tensorsmith.graphgen.onnx.dtypes import DType
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.shapes.sizes import Dim, Shape, Term, is_static, same
from tensorsmith.graphgen.onnx.site import ANY_RANK, Wanted, broadcast
from tensorsmith.graphgen.onnx.values import ANY, Custom, Domain, Value


class ReplayedSite(SolvedSite):
    """A site that reads named choices from a node. The rule's other choices must match by luck."""

    def __init__(
        self, context: Context, step: Step, shapes: Mapping[str, Shape], prefix: str
    ) -> None:
        assert step.node.schema is not None
        super().__init__(context, step.node.schema)
        self.entry, self.node, self.recorded = lookup(step.node.op), step.node, step.operands
        self.shapes, self.prefix = shapes, prefix
        self.structural = structural(step.node)
        self.domains: dict[int, Domain] = {}  # what the rule allows in each operand
        self.as_before: list[tuple[Term, int]] = []  # sizes that the node states, and their values
        for slot, dtype in enumerate(step.node.result_dtypes or ()):
            self.types[self.schema.output_type(slot)] = dtype

    def replay(self) -> Sequence[Shape | None] | None:
        """The shapes of the results, if this run of the rule made a node like the one given."""
        try:
            shapes = self.entry.shapes(self)
            return shapes if self._matches(shapes) and not self.context.symbols.binding else None
        except (Reject, ValueError, LookupError, TypeError, ZeroDivisionError):
            return None  # all but the first: a node that the rule does not foresee
        finally:
            self.context.symbols.binding.clear()

    def _matches(self, shapes: Sequence[Shape | None]) -> bool:
        """Whether the rule made all that the node has, once it has run."""
        given = [slot for slot, x in enumerate(self.operands) if x]
        return (
            given == [slot for slot, name in enumerate(self.node.inputs) if name]
            and [shape is not None for shape in shapes] == [bool(y) for y in self.node.outputs]
            and all(
                name in self.attributes
                for name, value in self.node.attributes.items()
                if isinstance(value, list) or self._is_unusual(name, value)
            )
        )

    def _is_unusual(self, name: str, value: object) -> bool:
        """Whether it differs from the default, on which a run that skipped it relied."""
        return isinstance(value, int | str) and value != self.schema.defaults.get(name, value)

    def at_most(self, dim: Dim) -> int:
        return 1

    def fixed(self, dim: Dim) -> int:
        self.require(not isinstance(dim, Term))
        return int(dim)

    def divisor_of(self, dim: Dim) -> int:
        stated = [value for value in self.node.attributes.values() if isinstance(value, int)]
        divisor = self.choice([1, *(value for value in stated if value > 1)])
        self.require(dim % divisor == 0)
        return divisor

    def maybe(self, name: str, probability: float = 0.5) -> bool:
        if name in self.schema.inputs:
            return any(self.node.inputs[self._slot(name) :][:1])
        return name in self.node.attributes

    def option(self, name: str, *values: Any) -> Any:
        if name in self.node.attributes:
            self.attributes[name] = self.node.attributes[name]
        return self.node.get(name)

    def axis(self, rank: int, name: str = "axis") -> int:
        axis = self.node.get(name)
        self.require(axis is not None and -rank <= axis < rank)
        self.option(name)
        return int(axis % rank)

    def attribute(self, name: str, value: Any) -> Any:
        self.require(name in self.node.attributes)
        actual = self.node.attributes[name]
        if isinstance(value, Term):
            self.as_before.append((value, actual))
        elif isinstance(value, list) and not is_static(value):
            self._compare(value, actual)
        else:
            value = actual
        self.attributes[name] = value
        return value

    def some_axes(self, rank: int, fewest: int = 1) -> list[int]:
        axes = self._stated("axes") if self.maybe("axes") else None
        if axes and len(axes) <= rank and self.chance(0.7):
            return [axis % rank for axis in axes]
        return super().some_axes(rank, fewest)

    def axes(self, axes: Sequence[int], rank: int) -> None:
        actual = self._stated("axes")
        self.require([axis % rank for axis in actual] == list(axes))
        self.integers("axes", actual)

    def integers(self, name: str, values: Dim | Sequence[Dim]) -> None:
        if name in self.schema.attributes:
            self.attribute(name, values)
            return
        items = list(values) if isinstance(values, Sequence) else [values]
        self._compare(items, self._stated(name))
        value = self._value(self._slot(name))
        self._place(self._slot(name), Operand(value.array.shape, value.dtype, integers=items))

    def setting(self, name: str, shape: Shape, domain: Domain, dtype: DType | None = None) -> None:
        value = self._value(self._slot(name))
        if self._slot(name) in self.structural:  # the rule's own value went into the result's shape
            self.require(isinstance(domain, Custom) and is_static(shape))
            sampled = domain.sample(
                self.context.data, self.context.distribution, shape, value.dtype
            )
            self.require(np.array_equal(sampled, value.array))
        self.operand(name, shape=shape, dtype=dtype)
        self.domains[self._slot(name)] = domain

    def operand(self, name: str | None = None, **wanted: Any) -> Operand:
        slot, shape, dtype = self._slot(name), wanted.get("shape"), wanted.get("dtype")
        value, domain = self._value(slot), wanted.get("domain", ANY)
        dims, self.domains[slot] = self.shapes[value.name], domain
        self.require(wanted.get("empty") or shape is not None or value.array.size > 0)
        if dtype is not None:
            self.require(value.dtype in ([dtype] if isinstance(dtype, np.dtype) else dtype))
        self.require(len(dims) in (wanted.get("rank", ANY_RANK) if shape is None else [len(shape)]))
        for dim, size in zip(dims, shape or (), strict=False):
            self.require(size is None or dim == size)
        positions = slot in self.structural and domain is not ANY
        return self._place(slot, Operand(dims, value.dtype, value, domain if positions else ANY))

    def broadcast_operand(
        self, shape: Shape, name: str | None = None, *, grows: bool = True, **wanted: Any
    ) -> Shape:
        ranks = ANY_RANK if grows else range(len(shape) + 1)
        dims = self.operand(name, rank=ranks, empty=True, **wanted).shape
        for a, b in zip(reversed(shape), reversed(dims), strict=False):
            self.require((grows and same(a, 1)) or same(b, 1) or a == b)
        return broadcast(shape, dims)

    def _free_operand(self, wanted: Wanted) -> Operand:
        raise Reject

    def _value(self, slot: int) -> Value:
        value = self.recorded[slot] if slot < len(self.recorded) else None
        if value is None:
            raise Reject
        return value

    def _stated(self, name: str) -> list[int]:
        if name in self.schema.attributes:
            return list(self.node.get(name, []))
        value = self._value(self._slot(name))
        self.require(value.literal)
        return list(value.array.reshape(-1).tolist())

    def _compare(self, made: Sequence[Dim], actual: Sequence[int]) -> None:
        self.require(len(made) == len(actual))
        for dim, number in zip(made, actual, strict=True):
            if isinstance(dim, Term):
                self.as_before.append((dim, number))
            else:
                self.require(dim == number)
