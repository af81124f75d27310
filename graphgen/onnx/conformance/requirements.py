"""Which rule a node breaks, if any."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference

from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.onnx.conformance.patterns import mismatch
from tensorsmith.graphgen.onnx.conformance.settings import CONDITIONS, wrong_attributes
from tensorsmith.graphgen.onnx.conformance.shapes import SHAPES
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.limited import LONGEST_SHAPE

_CONVOLUTIONS = ("Conv", "ConvInteger", "ConvTranspose", "FusedConv", "QLinearConv")


def has_rules(op_type: str) -> bool:
    """About its operands. A vendor's operator of a standard name has them if the other does."""
    return op_type in SHAPES or op_type in CONDITIONS


def broken_rule(node: Node, operands: Sequence[Any]) -> str | None:
    if node.schema is None:
        return None
    if reason := next(wrong_attributes(node, operands), None):
        return reason
    if not node.bodies:
        if not all(x is None or isinstance(x, np.ndarray) for x in operands):
            return None
        if reason := _inference_error(node, operands) or _wrong_shape(node, operands):
            return reason
    words, holds = CONDITIONS.get(node.op, ("", None))
    return words if holds and not holds(node, *operands) else None


def wrong_result(node: Node, operands: Sequence[Any], results: Sequence[Any]) -> str | None:
    """A rule that is easiest to tell from what the kernel gave."""
    if node.op not in _CONVOLUTIONS:
        return None
    x, y = operands[0], results[0]
    if x.size and 0 in y.shape[2:]:
        return f"its operand, of shape {list(x.shape)}, is too small for its window and pads"
    if node.op == "FusedConv" and any(z.shape != y.shape for z in operands[3:] if z is not None):
        return f"its Z must have its result's shape, {list(y.shape)}"
    return None


def _wrong_shape(node: Node, operands: Sequence[Any]) -> str | None:
    if not (pattern := SHAPES.get(node.op)):
        return None
    shapes = [None if x is None else x.shape for x in operands]
    written = pattern if isinstance(pattern, str) else pattern(node, *operands)
    if not (found := mismatch(written, shapes)):
        return None
    assert node.schema
    slot, wanted = found
    what = f"{node.schema.inputs[: slot + 1][-1]}, {node.inputs[slot]!r},"  # the last may repeat
    return f"its {what} has shape {list(operands[slot].shape)}, but must have {wanted}"


def _inference_error(node: Node, operands: Sequence[Any]) -> str | None:
    """The checker has seen only the sizes and values that the file states."""
    given = {f"x{slot}": x for slot, x in enumerate(operands) if x is not None}
    known = {n: x for n, x in given.items() if x.size <= LONGEST_SHAPE and x.dtype.kind == "i"}
    key = [x.tobytes() if name in known and x.ndim else x.shape for name, x in given.items()]
    if node.cache.get("inferred") == key:
        return None
    proto = node.numbered()
    proto.output[:] = [name and y for name, y in zip(node.outputs, proto.output, strict=True)]
    try:
        shape_inference.infer_node_outputs(
            node.definition(),
            proto,
            {n: helper.make_tensor_type_proto(to_code(x.dtype), x.shape) for n, x in given.items()},
            {name: numpy_helper.from_array(x) for name, x in known.items()},
        )
    except shape_inference.InferenceError as error:
        if "[ShapeInferenceError]" in str(error):
            return one_line(error).removeprefix("[ShapeInferenceError] ")
    except (onnx.defs.SchemaError, onnx.checker.ValidationError, ValueError):
        pass  # a vendor's operator, or a form of one that only the checker has to answer for
    node.cache["inferred"] = key
    return None
