"""Where ONNX Runtime does not keep to a model's letter, on purpose.

It reads Quantize and Dequantize nodes as a request for integer kernels.
"""

from typing import Any

import numpy as np

from tensorsmith.backends.allowances import LAYERS, merged_grids, overflowing_bias
from tensorsmith.graphgen.onnx.allowance import Allowance, NodeContext
from tensorsmith.graphgen.onnx.dtypes import is_integer
from tensorsmith.graphgen.onnx.reference.kernels import compute

PASSES = "onnxruntime/core/optimizer"
SELECTORS = f"{PASSES}/qdq_transformer/selectors_actions/qdq_selector_action_transformer.cc"
INTEGER_KERNELS = {
    *("Add", "Mul", "AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax"),
    *("MatMul", *LAYERS),
}
# What it removes, folds into a layer, or moves a QuantizeLinear across.
ON_THE_WAY = (
    *("Relu", "Clip", "Identity", "Dropout", "Cast", "Expand", "Slice", "Transpose", "Reshape"),
    *("Squeeze", "Unsqueeze", "MaxPool", "Add", "Sub", "Mul", "Div", "BatchNormalization"),
)


def _integer_kernel(context: NodeContext) -> Any:
    origin = context.dequantised[0]
    is_fused = origin and origin.since and origin.since <= INTEGER_KERNELS
    return 1 if is_fused and is_integer(context.call.result_dtypes[0]) else None


def _quantised_weights(context: NodeContext) -> Any:
    """Each weight is rounded to one of 256 values, and the bias to the product of two steps."""
    call, (of_x, of_weights, *of_bias) = context.call, context.dequantised
    readers = context.wiring.after(call.node, through=ON_THE_WAY)
    if not of_x or not any(node.op == "QuantizeLinear" for node in readers):
        return None
    x, weights, bias = map(call.operand, range(3))
    span = weights.max(initial=0) - weights.min(initial=0)
    step = of_weights.step if of_weights else span / 255 if span else 1.0

    def spread(*operands: Any) -> Any:
        return np.abs(compute(context.operator, call.on(operands))[0])

    error = 0 if of_weights else spread(np.abs(x), np.full_like(weights, step / 2))
    if bias is None or any(of_bias):
        return error
    if np.abs(bias).max(initial=0) > 2**30 * of_x.step * step:
        return np.inf
    return error + spread(np.zeros_like(x), weights, np.full_like(bias, of_x.step * step / 2))


ALLOWANCES = (
    Allowance(
        ("QuantizeLinear",),
        _integer_kernel,
        "an operator between a DequantizeLinear and this node may become an integer kernel",
        SELECTORS,
    ),
    Allowance(
        ("QuantizeLinear",),
        merged_grids,
        "two grids in a row may become one",
        f"{PASSES}/double_qdq_pairs_remover.cc",
    ),
    Allowance(
        LAYERS,
        _quantised_weights,
        "float weights and biases between a DequantizeLinear and a QuantizeLinear are quantised",
        f"{PASSES}/qdq_transformer/weight_bias_quantization.cc",
    ),
    Allowance(LAYERS, overflowing_bias, "an integer kernel sums in 32 bits", SELECTORS),
)
