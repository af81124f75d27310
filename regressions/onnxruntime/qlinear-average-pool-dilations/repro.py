# QDQSelectorActionTransformer: DequantizeLinear → AveragePool(dilations) → QuantizeLinear on uint8
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. In Node, ("", QLinearAveragePool, "com.microsoft", -1) : ("t6": tensor(uint8),"c9": tensor(float),"init_optional_zero_point_uint8_b3
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 19],
   producer_name: "tensorsmith"
>
main (uint8[1,1,1,1] t6) => (uint8[1,1,1,1] t10) 
   <float c4 =  {1}, float c9 =  {1}>
{
   t7 = DequantizeLinear (t6, c4)
   t8 = AveragePool <dilations: ints = [1, 2], kernel_shape: ints = [1, 1]> (t7)
   t10 = QuantizeLinear (t8, c9)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t6": np.array([1], "uint8").reshape(1, 1, 1, 1),
        },
        [
            (
                "t10",
                np.array([1], "uint8").reshape(1, 1, 1, 1),
                np.array([0.0], "float64").reshape(1, 1, 1, 1),
                np.array([2.0], "float64").reshape(1, 1, 1, 1),
            ),
        ],
    ),
]


def session_options(level):
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    return options


def compile_model():
    providers = [("CPUExecutionProvider", {})]
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer'],
    )
    return lambda inputs: session.run(None, inputs)


def is_right(name, actual, expected, low, high):
    print(f"{name} actual   {actual.dtype}{list(actual.shape)} {actual.ravel()}")
    print(f"{name} expected {expected.dtype}{list(expected.shape)} {expected.ravel()}")
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    right = (actual == expected) | ((actual != actual) & (expected != expected))
    if low is not None:
        wide = actual.astype(np.float64)
        right |= ((low <= wide) & (wide <= high)) | (np.isneginf(low) & np.isposinf(high))
    for index in map(tuple, np.argwhere(~right)[:5].tolist()):
        print(f"{name}{list(index)} is {actual[index]}, expected {expected[index]}")
    return bool(right.all())


def test():
    run = compile_model()
    right = True
    for inputs, outputs in CALLS:
        given = {name: array.copy() for name, array in inputs.items()}
        results = run(given)
        right &= len(results) == len(outputs)
        for result, (name, *wanted) in zip(results, outputs):
            right &= is_right(name, np.asarray(result), *wanted)
    return right


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
