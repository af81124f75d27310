"""Running one node: on our kernel where there is one, otherwise on onnx.reference's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, shape_inference

from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.accuracy import Call, Masks, Reach, Results, normwise
from tensorsmith.graphgen.onnx.arithmetic import PLAIN, Arithmetic, WholeNumbers
from tensorsmith.graphgen.onnx.definition import Operator
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT64,
    FLOATS,
    GENERATED,
    Array,
    DType,
    from_code,
    is_float,
    is_integer,
    limits,
    to_code,
)
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.registry import structural

INFERENCE_ERRORS = (
    shape_inference.InferenceError,
    onnx.checker.ValidationError,
    onnx.defs.SchemaError,
)


def result_dtypes(node: Node, dtypes: Sequence[DType | None]) -> list[DType]:
    if node.result_dtypes is None:
        schema = node.schema
        assert schema is not None
        bound = schema.sole | {
            schema.input_type(slot): dtype for slot, dtype in enumerate(dtypes) if dtype is not None
        }
        parameters = [schema.output_type(slot) for slot in range(len(node.outputs))]
        if all(parameter in bound for parameter in parameters):
            node.result_dtypes = [bound[parameter] for parameter in parameters]
        else:
            node.result_dtypes = _inferred_dtypes(node, dtypes)
    return node.result_dtypes


def _inferred_dtypes(node: Node, dtypes: Sequence[DType | None]) -> list[DType]:
    proto = node.numbered()
    types = {
        f"x{slot}": helper.make_tensor_type_proto(to_code(dtype), None)
        for slot, dtype in enumerate(dtypes)
        if dtype is not None
    }
    try:
        inferred = shape_inference.infer_node_outputs(node.definition(), proto, types)
        return [from_code(inferred[name].tensor_type.elem_type) for name in proto.output]
    except (*INFERENCE_ERRORS, KeyError) as error:
        raise Unevaluable(f"the result type of {node.op} is unknown") from error


def _keywords(entry: Operator, node: Node) -> dict[str, Any] | None:
    """The attributes to pass, or None if the node states one that our kernel does not know."""
    if entry.kernel is None or not entry.understood.issuperset(node.attributes):
        return None
    values = (node.schema.defaults if node.schema else {}) | node.attributes
    return {name: value for name, value in values.items() if name in entry.keywords}


def _run(entry: Operator, call: Call, fp: Arithmetic = PLAIN) -> Results:
    node = call.node
    if "keywords" not in node.cache:
        node.cache["keywords"] = _keywords(entry, node)
    keywords = node.cache["keywords"]
    if keywords is None or entry.kernel is None:
        return _run_borrowed(entry, call, fp)
    if "fp" in entry.keywords:
        keywords = keywords | {"fp": fp}
    if "call" in entry.keywords:
        keywords = keywords | {"call": call}
    try:
        results = entry.kernel(*call.operands, **keywords)
    except NotImplementedError:
        return _run_borrowed(entry, call, fp)
    except MemoryError as error:
        raise Unevaluable(f"{node.op} that gives {node.outputs[0]!r} is too large") from error
    except (ValueError, IndexError, ZeroDivisionError) as error:
        raise Unrunnable(f"{node.op} that gives {node.outputs[0]!r}: {error}") from error
    if isinstance(results, tuple | list):
        return tuple(map(np.asarray, results[: len(node.outputs)]))
    return (np.asarray(results),)


def _run_borrowed(entry: Operator, call: Call, fp: Arithmetic) -> Results:
    """onnx.reference names no inexact steps, so an inexact operator gets the loosest bound."""
    results, accuracy = run_on_onnx_reference(call), entry.accuracy
    if accuracy.exact or accuracy.staircase or call.result_dtypes[0] not in GENERATED:
        return results
    return tuple(normwise(fp, y, call) if y.dtype == FLOAT64 else y for y in results)


def compute(entry: Operator, call: Call, fp: Arithmetic = PLAIN) -> Results:
    """The node's results, not yet rounded to their dtypes."""
    results = _run(entry, call, fp)
    disturb = entry.accuracy.disturb
    if fp is PLAIN or disturb is None or results[0].dtype != FLOAT64:
        return results
    return np.asarray(disturb(fp, results[0], call, lambda other: _run(entry, other))), *results[1:]


def as_floats(call: Call) -> list[Any]:
    """The operands, with all but the structural ones as float64."""
    kept, operands = structural(call.node), enumerate(call.operands)
    return [x if x is None or slot in kept else x.astype(FLOAT64) for slot, x in operands]


def per_result(masks: Masks, results: Results) -> list[Array | None]:
    """A hook's answer as one full mask for each result, or None where it marks nothing."""
    each = masks[: len(results)] if isinstance(masks, tuple) else [masks] * len(results)
    return [
        np.broadcast_to(mask, y.shape) if mask is not None and y.size and np.any(mask) else None
        for mask, y in zip(each, results, strict=True)
    ]


def undefined_elements(entry: Operator, call: Call, results: Results) -> list[Array | None]:
    """For each result, where the specification does not say what it is."""
    accuracy = entry.accuracy
    masks: list[Array | None] = [None] * len(results)
    if accuracy.undefined is not None:
        masks = per_result(accuracy.undefined(call), results)
    if is_integer(call.result_dtypes[0]):
        (undefined,) = per_result(_undefined_integers(entry, call, results[0]), results[:1])
        if undefined is not None:
            masks[0] = undefined if masks[0] is None else masks[0] | undefined
    return masks


def _undefined_integers(entry: Operator, call: Call, result: Array) -> Array | None:
    """ONNX says neither how integer arithmetic overflows, nor how it rounds a fraction."""
    accuracy = entry.accuracy
    lowest, highest = limits(call.result_dtypes[0])
    undefined = None
    if result.dtype == FLOAT64:  # it was computed in floats
        held = (result >= max(lowest, -(2**53))) & (result <= min(highest, 2**53 - 1))
        undefined = ~held | (result != np.trunc(result))
    if not accuracy.overflows or entry.kernel is None:
        return undefined
    fp = PLAIN if accuracy.reach is Reach.ELEMENTWISE else WholeNumbers(highest)
    shadow = compute(entry, call.on(as_floats(call)), fp)[0]
    # A result that wrapped is off by the dtype's whole range, which float64 cannot miss.
    wrapped = ~(np.abs(shadow - result.astype(call.result_dtypes[0])) < highest / 2)
    return wrapped if undefined is None else undefined | wrapped


def run_on_onnx_reference(call: Call) -> Results:
    from onnx.reference import ReferenceEvaluator  # slow to import, and rarely needed

    node, schema = call.node, call.node.schema
    assert schema is not None
    feeds = {}
    for slot, (operand, dtype) in enumerate(zip(call.operands, call.dtypes, strict=True)):
        if operand is not None:
            stays_wide = dtype in FLOATS and {dtype, FLOAT64} <= {
                *schema.allowed[schema.input_type(slot)]
            }
            feeds[f"x{slot}"] = operand if stays_wide else operand.astype(dtype)
    try:
        if "reference" not in node.cache:
            proto = node.numbered()
            graph = helper.make_graph(
                [proto],
                node.op,
                [helper.make_empty_tensor_value_info(name) for name in feeds],
                [helper.make_empty_tensor_value_info(name) for name in proto.output],
            )
            version = schema.since if schema.domain else node.opset
            node.cache["reference"] = ReferenceEvaluator(graph, opsets={schema.domain: version})
        results = [np.asarray(result) for result in node.cache["reference"].run(None, feeds)]
    except Exception as error:  # its kernels raise all sorts, also where they are incomplete
        raise Unevaluable(f"onnx.reference cannot run this {node.op}: {error}") from error
    return tuple(y.astype(FLOAT64) if is_float(y.dtype) else y for y in results)
