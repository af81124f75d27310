"""Copying a traced node by node, and repairing each node that a change upstream has upset."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.dtypes import (
    GENERATED,
    INT32,
    INT64,
    Array,
    DType,
    is_float,
    to_code,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.mutation.validity import inference_agrees, refitted, rule_admits
from tensorsmith.graphgen.onnx.reference.kernels import result_dtypes
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.values import Value


@dataclass(frozen=True)
class NodeCopy:
    """A node of the parent, as it is about to stand in the new graph."""

    original: Node
    before: list[Value | None]  # its operands in the parent
    op: str
    operands: list[Value | None]
    attributes: dict[str, Any]

    @property
    def wanted(self) -> list[bool]:
        return [bool(name) for name in self.original.outputs]

    @property
    def changed(self) -> list[int]:
        """The slots that hold something else than they did."""
        before = [*self.before, *[None] * len(self.operands)]
        pairs = enumerate(zip(self.operands, before, strict=False))
        return [slot for slot, (x, old) in pairs if x and not (old and old.array is x.array)]

    @property
    def has_only_new_data(self) -> bool:
        """Whether what has changed is floats of the same type, that are no setting."""
        pairs = [(self.operands[slot], self.before[slot]) for slot in self.changed]
        is_as_full = [*map(bool, self.operands)] == [*map(bool, self.before)]
        return (
            is_as_full
            and set(self.changed).isdisjoint(structural(self.original))
            and all(
                x
                and old
                and is_float(x.dtype)
                and (x.dtype, x.shape) == (old.dtype, old.array.shape)
                for x, old in pairs
            )
        )

    def with_operand(self, slot: int, value: Value | None) -> "NodeCopy":
        return replace(self, operands=[*self.operands[:slot], value, *self.operands[slot + 1 :]])


Action = Callable[["Rebuilder", NodeCopy], Sequence[Value]]


class Rebuilder(Composer):
    def __init__(self, builder: Builder, parent: Traced, repairs: bool = True) -> None:
        super().__init__(builder)
        self.parent, self.story = parent, list(parent.story)
        self.shown: list[Value] = []  # outputs besides the parent's
        self.edit_leaf: Callable[[Value], Array] = lambda leaf: leaf.array
        self.repairs = repairs
        self.counterparts: dict[str, Value] = {}  # by the parent's names

    def rebuild(self, action: Action | None = None, at: Node | None = None) -> Traced:
        """Copies the parent. `action` replaces the copying of the node `at`, or of every node."""
        for node in self.parent.draft.nodes:
            before = [self.parent.draft.values[name] if name else None for name in node.inputs]
            operands = [x and self.counterpart(x) for x in before]
            copy = NodeCopy(node, before, node.op, operands, node.attributes)
            self.dtype = next((x.dtype for x in operands if x), self.dtype)
            results = action(self, copy) if action and at in (None, node) else self.carry(copy)
            self.counterparts.update(zip(filter(None, node.outputs), results, strict=False))
        outputs = (self.counterparts.get(y.name) for y in self.parent.outputs)
        return Traced.of(self, [*filter(None, outputs), *self.shown])

    def counterpart(self, old: Value) -> Value:
        if old.name not in self.counterparts:
            self.require(old.literal or old in self.parent.draft.inputs)
            as_node = self.parent.draft.constants.get(old.name, False)
            self.counterparts[old.name] = self.leaf(self.edit_leaf(old), old.literal, as_node)
        return self.counterparts[old.name]

    def leaf(self, array: Array, literal: bool, as_node: bool = False) -> Value:
        draft = self.builder.draft
        if literal:
            return draft.add_constant(array, as_node)
        return draft.add_input(array, array.shape, None)

    def is_leaf(self, value: Value) -> bool:
        return value.literal or value in self.builder.draft.inputs

    def carry(self, copy: NodeCopy) -> list[Value]:
        """The node as it is if that is valid; or else with other dtypes, sizes or settings."""
        with suppress(Reject):
            return self.add_valid(copy)
        self.require(self.repairs and copy.changed)
        if (retyped := self._retyped(copy)) is not copy:
            with suppress(Reject):
                return self.add_valid(copy := retyped)
        with suppress(Reject):
            return self._resized(copy)
        operands = [copy.operands[copy.changed[0]], *copy.operands] if copy.changed else []
        self.require(operands)
        return self.from_rule(copy.op, [x for x in operands if x], attempts=4)

    def add_valid(self, copy: NodeCopy) -> list[Value]:
        old, operands, changed = copy.original, copy.operands, copy.changed
        is_alike = (
            (copy.op, len(operands)) == (old.op, len(copy.before))
            and old.schema is not None
            and old.schema.since == self.schema(old.op).since
        )
        if is_alike and not changed and copy.attributes is old.attributes and all(old.outputs):
            return self._repeated(copy)
        if not lookup(copy.op).is_self_checking and lookup(copy.op).rule:
            self.require(self._satisfies_its_rule(copy, is_alike))
        if is_alike and copy.attributes is old.attributes and copy.has_only_new_data:
            return self.add(copy.op, operands, copy.attributes, copy.wanted, self._as_before(old))
        return self._add_checked(copy)

    def _as_before(self, old: Node) -> Callable[..., bool]:
        """Inference has agreed with these results once, and is asked only if a shape differs."""
        shapes = [
            self.parent.draft.values[name].array.shape if name else None for name in old.outputs
        ]
        return lambda node, operands, arrays: (
            [y.shape for y in arrays] == shapes or inference_agrees(node, operands, arrays)
        )

    def add_by_its_rule(self, copy: NodeCopy) -> list[Value]:
        """If the rule could have chosen its integers. Its other operands must be as they were."""
        node, values = self._typed(copy), self.builder.draft.values
        self.require(rule_admits(node, values, self.rng, new_settings=copy.changed))
        return self._add_checked(copy)

    def _add_checked(self, copy: NodeCopy) -> list[Value]:
        return self.add(copy.op, copy.operands, copy.attributes, copy.wanted, inference_agrees)

    def _repeated(self, copy: NodeCopy) -> list[Value]:
        """Copies an unchanged node, with the results and features that it had."""
        builder, old, operands = self.builder, copy.original, copy.operands
        constant = all(x.constant for x in operands if x)
        recorded = [self.parent.draft.values[name] for name in old.outputs]
        results = [y.renamed(builder.draft.name("t"), constant) for y in recorded]
        inputs, outputs = [x.name if x else "" for x in operands], [y.name for y in results]
        dtypes = [y.dtype for y in results]
        node = Node(old.op, self.opset, inputs, outputs, old.attributes, result_dtypes=dtypes)
        self.require_allowed(dtypes)
        pairs = zip(operands, copy.before, strict=True)
        if all((x and x.literal) == (before and before.literal) for x, before in pairs):
            features = old.features = old.features or builder.supported_features(node, operands)
        else:
            features = builder.supported_features(node, operands)
        builder.keep(node, features, results)
        return results

    def _satisfies_its_rule(self, copy: NodeCopy, is_alike: bool) -> bool:
        pairs = [(x, old) for x, old in zip(copy.operands, copy.before, strict=False) if x and old]
        new_sizes = not is_alike or any(x.array.shape != old.array.shape for x, old in pairs)
        new_dtypes = [(x.dtype, old.dtype) for x, old in pairs if x.dtype != old.dtype]
        if not all(is_float(new) and is_float(old) for new, old in new_dtypes):
            return False  # what a rule chooses for integers and for floats differs
        # Where a first operand of data leaves its domain, the result is not finite, and that shows.
        is_index = bool(pairs) and pairs[0][0].dtype in (INT32, INT64)
        new_values = [] if new_dtypes else [slot for slot in copy.changed if slot or is_index]
        if not (new_sizes or new_dtypes or new_values):
            return True
        values = self.builder.draft.values
        return rule_admits(self._typed(copy), values, self.rng, new_values, new_sizes)

    def _typed(self, copy: NodeCopy) -> Node:
        inputs = [x.name if x else "" for x in copy.operands]
        node = Node(copy.op, self.opset, inputs, copy.original.outputs, copy.attributes)
        try:
            result_dtypes(node, [x.dtype if x else None for x in copy.operands])
        except Unevaluable:
            raise Reject from None
        return node

    def _retyped(self, copy: NodeCopy) -> NodeCopy:
        """Operands that must share a dtype follow the one that changed, or it is cast back."""
        schema, wanted = self.schema(copy.op), dict[str, DType]()
        for slot in copy.changed:
            x, old = copy.operands[slot], (copy.before[slot:] or [None])[0]
            if x and old and x.dtype != old.dtype:
                kind = schema.input_type(slot)
                wanted.setdefault(kind, x.dtype if x.dtype in schema.allowed[kind] else old.dtype)
        for slot, x in enumerate(copy.operands):
            if x and (dtype := wanted.get(schema.input_type(slot), x.dtype)) != x.dtype:
                self.require(dtype in GENERATED)
                if self.is_leaf(x):
                    converted = self.leaf(converted_to(x.array, dtype), x.literal)
                else:
                    converted = self.node("Cast", Expression(self, x), to=to_code(dtype)).value
                copy = copy.with_operand(slot, converted)
        return copy

    def _resized(self, copy: NodeCopy) -> list[Value]:
        """z3 finds sizes for the node's own constants and inputs, and settings, that fit again."""
        self.require(self.builder.options.solver and lookup(copy.op).rule)
        pairs = zip(copy.operands, copy.before, strict=False)
        self.require(any(x and old and x.array.shape != old.array.shape for x, old in pairs))
        free = [k for k, x in enumerate(copy.operands) if x and self.is_leaf(x)]
        free = [slot for slot in free if slot not in copy.changed]
        node, values = self._typed(copy), self.builder.draft.values
        attributes, arrays = refitted(node, values, free, self.rng, self.builder.budget)
        for slot, array in arrays.items():
            old = copy.operands[slot]
            copy = copy.with_operand(slot, self.leaf(array, old is None or old.literal))
        return self._add_checked(replace(copy, attributes=attributes))


def converted_to(array: Array, dtype: DType) -> Array:
    """The nearest values that the dtype has, keeping small ones apart from zero."""
    if is_float(array.dtype) and not is_float(dtype):
        wide = np.nan_to_num(array.astype(np.float64)).clip(-100, 100)
        array = np.copysign(np.ceil(np.abs(wide)), wide)
    return np.asarray(np.abs(array) if dtype.kind == "u" else array).astype(dtype)
