"""One node run on onnx.reference, where we have no kernel for it."""

import numpy as np
from onnx import helper

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.accuracy import Call, Results
from tensorsmith.graphgen.onnx.dtypes import FLOAT64, is_float


def run_on_onnx_reference(call: Call) -> Results:
    from onnx.reference import ReferenceEvaluator  # slow to import, and rarely needed

    node, schema = call.node, call.node.schema
    assert schema is not None
    feeds = {}
    for slot, (operand, dtype) in enumerate(zip(call.operands, call.dtypes, strict=True)):
        if operand is not None:
            stays_wide = dtype in schema.allowed[schema.input_type(slot)] and (
                is_float(dtype) and FLOAT64 in schema.allowed[schema.input_type(slot)]
            )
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
            node.cache["reference"] = ReferenceEvaluator(graph, opsets={node.domain: node.opset})
        results = [np.asarray(result) for result in node.cache["reference"].run(None, feeds)]
    except Exception as error:  # its kernels raise all sorts, also where they are incomplete
        raise Unevaluable(f"onnx.reference cannot run this {node.op}: {error}") from error
    return tuple(y.astype(FLOAT64) if is_float(y.dtype) else y for y in results)
