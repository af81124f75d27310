"""Generating sequences and optionals: a few nodes that lead from a tensor back to a tensor."""

from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import helper

from tensorsmith.graphgen.onnx.context import Context, Operand, Reject
from tensorsmith.graphgen.onnx.draft import Draft
from tensorsmith.graphgen.onnx.dtypes import BFLOAT16, FLOATS, GENERATED, INT32, INT64, to_code
from tensorsmith.graphgen.onnx.graph import Graph, Node
from tensorsmith.graphgen.onnx.schemas import schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import is_static
from tensorsmith.graphgen.onnx.values import Value

# A chain starts from tensors, passes through any of the middle operators, and ends in a tensor.
_SOURCES = ("SplitToSequence", "SequenceConstruct", "SequenceEmpty")
_MIDDLES = ("SequenceInsert", "SequenceErase", "SequenceMap")
_SINKS = ("ConcatFromSequence", "ConcatFromSequence", "SequenceAt", "SequenceLength")
_OPTIONALS = ("Optional", "OptionalGetElement", "OptionalHasElement")


class _Chain:
    """Nodes that pass a sequence or an optional from one to the next."""

    def __init__(self, context: Context, x: Value) -> None:
        self.context, self.rng, self.x = context, context.rng, x
        self.nodes: list[Node] = []
        self.length, self.rank = 0, len(x.shape)  # of the sequence, and of its tensors
        self.split_axis: int | None = None  # along which their sizes may differ

    def add(self, op: str, *operands: Value, **attributes: Any) -> None:
        if not schema_of(op, self.context.opset):
            raise Reject
        inputs = [*(self.nodes[-1].outputs if self.nodes else ()), *(x.name for x in operands)]
        name = self.context.draft.name("t")
        self.nodes.append(Node(op, self.context.opset, inputs, [name], attributes))

    def constant(self, values: Any) -> Value:
        dtype = self.rng.choice((INT64, INT64, INT32))
        return self.context.draft.add_constant(np.array(values, dtype), as_node=False)

    def alike(self) -> Value:
        """Another tensor that can stand beside those of the sequence."""
        if self.rank < len(self.x.shape):
            raise Reject
        is_same = self.rng.random() < 0.3
        return self.x if is_same else self.context.new_input(Operand(self.x.shape, self.x.dtype))

    def position(self, last: int, is_optional: bool = True) -> list[Value]:
        if last < 0:
            raise Reject
        is_given = not is_optional or self.rng.random() < 0.6
        return [self.constant(self.rng.randint(-self.length, last))] if is_given else []

    def step(self, op: str) -> None:
        rng, x = self.rng, self.x
        if op == "SplitToSequence":
            self.split()
        elif op == "SequenceConstruct":
            self.add(op, x, *(others := [self.alike() for _ in range(rng.randint(0, 2))]))
            self.length = 1 + len(others)
        elif op == "SequenceEmpty":
            self.add(op, dtype=to_code(x.dtype))
            self.add("SequenceInsert", x)
            self.length = 1
        elif op == "SequenceInsert":
            self.add(op, self.alike(), *self.position(self.length))
            self.length += 1
        elif op == "SequenceErase":
            self.length, at = self.length - 1, self.position(self.length - 1)
            self.add(op, *at)
        elif op == "SequenceMap":
            self.add(op, body=self.body())
        elif op == "SequenceAt":
            self.add(op, *self.position(self.length - 1, is_optional=False))
        elif op == "ConcatFromSequence":
            self.concatenate()
        else:
            self.add(op, *[x] * (not self.nodes))

    def split(self) -> None:
        axis = self.rng.randrange(self.rank)
        self.length = size = self.x.shape[axis]
        attributes, sizes = {"axis": axis - self.rank * self.rng.randint(0, 1)}, []
        if self.rng.random() < 0.6:
            part = self.rng.randint(1, size)
            sizes = [self.constant(self.rng.choice((part, [part, size - part])))]
            self.length = 2 if sizes[0].shape else -(-size // part)
        if self.rng.random() < 0.5:
            attributes["keepdims"] = self.rng.randint(0, 1)  # ignored if there are sizes
        is_dropped = not sizes and not attributes.get("keepdims", 1)
        self.rank, self.split_axis = self.rank - is_dropped, None if is_dropped else axis
        self.add("SplitToSequence", self.x, *sizes, **attributes)

    def concatenate(self) -> None:
        stacks = self.split_axis is None and (not self.rank or self.rng.random() < 0.5)
        rank = self.rank + stacks
        axis = self.rng.randrange(rank) if self.split_axis is None else self.split_axis
        if not self.length:
            raise Reject
        axis -= rank * self.rng.randint(0, 1)
        self.add("ConcatFromSequence", axis=axis, **{"new_axis": 1} if stacks else {})

    def body(self) -> Graph:
        draft, op = Draft(self.context.draft), "Add" if self.x.dtype in FLOATS else "Identity"
        item, result = draft.name("x"), draft.name("t")
        draft.nodes.append(Node(op, self.context.opset, [item] * (1 + (op == "Add")), [result], {}))
        declared = partial(
            helper.make_tensor_value_info, elem_type=to_code(self.x.dtype), shape=[None] * self.rank
        )
        nodes = [draft.nodes[0].write(onnx.NodeProto())]
        proto = helper.make_graph(nodes, draft.name("body"), [declared(item)], [declared(result)])
        return Graph([item], [result], draft.nodes, {}, proto)


def grow_chain(op: str, context: Context) -> Value:
    """The operator comes with those that it needs on either side, whatever `--ops` says."""
    rng, dtypes = context.rng, [d for d in context.dtypes if d in GENERATED and d != BFLOAT16]
    fitting = (x for x in context.candidates if x.dtype in dtypes and is_static(x.shape))
    x = next((x for x in fitting if x.shape and x.array.size), None)
    if context.depth or not (x or context.may_start_branch()):
        raise Reject
    x = x or context.new_input(Operand([rng.randint(1, 5), 3], context.random_dtype(dtypes)))
    if op in _OPTIONALS:
        plan = ["Optional", rng.choice(_OPTIONALS[1:]) if op == "Optional" else op]
    else:
        stages = _SOURCES, *[_MIDDLES] * rng.randint(op in _MIDDLES, 2), _SINKS
        plan = [op if op in stage else rng.choice(stage) for stage in stages]
    chain = _Chain(context, x)
    for name in plan:
        chain.step(name)
    return context.add_chain(chain.nodes, x)
