"""The reference for a model's first evaluation, which refuses what would be too large or long."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np
from onnx import helper, numpy_helper, shape_inference

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.errors import BadInput, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Results
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.graph import Graph, Node, declared_shape
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.onnx.reference.kernels import INFERENCE_ERRORS
from tensorsmith.graphgen.onnx.walker import Scope

LONGEST_SHAPE = 64  # an operand of more elements states no sizes


class Limited(Reference):
    """Raises BadInput before it computes a tensor, or starts a loop, that is past a limit."""

    def __init__(
        self, *, defined: bool = False, finite: bool = False, most_elements: int | None = None
    ) -> None:
        super().__init__(defined=defined, finite=finite)
        self.most_elements = most_elements or limits.TENSOR_ELEMENTS
        self.steps = self.largest_bytes = 0

    def step(self, node: Node, operands: Sequence[Any], scope: Scope) -> Sequence[Any]:
        self.steps += 1
        if self.steps + (_sure_steps(node, scope) if node.bodies else 0) > limits.STEPS:
            raise BadInput(
                f"the model's loops run more than {limits.STEPS:,} nodes, which is the limit"
            )
        return super().step(node, operands, scope)

    def apply(self, entry: Operator, node: Node, operands: Sequence[Any]) -> Results:
        largest = max((x.size for x in operands if x is not None), default=0)
        if (size := _result_size(node, operands)) > max(self.most_elements, largest):
            raise BadInput(
                f"{node.op} would give {node.outputs[0]!r} {size:,} elements; "
                f"the limit for a computed tensor is {self.most_elements:,}"
            )
        results = super().apply(entry, node, operands)
        self.largest_bytes = max(self.largest_bytes, *(y.nbytes for y in results))
        return results


def largest_tensor(graph: Graph, input_sets: Sequence[Tensors]) -> int:
    """In bytes, of those that the reference can compute."""
    reference = Limited()
    for inputs in input_sets:
        with suppress(Unevaluable, Unrunnable):
            reference.run(graph, inputs)
    return reference.largest_bytes


def _result_size(node: Node, operands: Sequence[Any]) -> int:
    """The elements of its largest result, by ONNX's shape inference; 0 if that cannot tell."""
    given = {f"x{slot}": x for slot, x in enumerate(operands) if x is not None}
    # In a loop the shapes mostly repeat, and inference costs more than a small kernel.
    key = [x.tobytes() if x.dtype.kind == "i" and x.ndim == 1 else x.shape for x in given.values()]
    if node.cache.get("sized") != key or node.op == "Range":
        node.cache.update(sized=key, size=_inferred_size(node, given))
    return int(node.cache["size"])


def _inferred_size(node: Node, given: Tensors) -> int:
    try:
        inferred = shape_inference.infer_node_outputs(
            node.definition(),
            node.numbered(),
            {n: helper.make_tensor_type_proto(to_code(x.dtype), x.shape) for n, x in given.items()},
            {n: numpy_helper.from_array(x) for n, x in given.items() if x.size <= LONGEST_SHAPE},
        )
    except (*INFERENCE_ERRORS, ValueError, TypeError):
        return 0
    shapes = (declared_shape(kind) or [] for kind in inferred.values())
    return max((prod(size or 0 for size in shape) for shape in shapes), default=0)


def _sure_steps(node: Node, known: Mapping[str, Any]) -> int:
    """How many nodes a Loop runs, as far as its counts are known and nothing can end it early."""
    if node.op != "Loop":
        return 0
    count, condition = (_scalar(name, known) for name in [*node.inputs, ""][:2])
    body: Graph = node.attributes["body"]
    passed_on = {n.outputs[0]: n.inputs[0] for n in body.nodes if n.op == "Identity"}
    going = passed_on.get(body.outputs[0], body.outputs[0])
    inner = {name: known[name] for name in body.captures if name in known} | dict(body.constants)
    is_endless = condition and (going == body.inputs[1] or _scalar(going, inner))
    if count is None or not (is_endless or not any(node.inputs[1:2])):
        return 0
    return int(count) * sum(1 + _sure_steps(each, inner) for each in body.nodes)


def _scalar(name: str, known: Mapping[str, Any]) -> Any:
    value = known.get(name)
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else None
