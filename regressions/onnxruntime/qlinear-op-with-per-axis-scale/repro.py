# QDQSelectorActionTransformer: QuantizeLinear → DequantizeLinear → Softmax → QuantizeLinear on float32
# t11[0, 1, 0] is 5, expected 9; allowed 8 to 10; 4 of 8 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (float[2,2,2] x0) => (uint8[2,2,2] t11) 
   <float c1 =  {1}, float c4 =  {1}, float[2] c10 =  {0.04894216,0.029097516}>
{
   t3 = QuantizeLinear (x0, c1)
   t6 = DequantizeLinear (t3, c4)
   t7 = Softmax (t6)
   t11 = QuantizeLinear (t7, c10)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
        },
        [
            (
                "t11",
                np.array([5, 15, 9, 25, 5, 15, 9, 25], "uint8").reshape(2, 2, 2),
                np.array([4.0, 14.0, 8.0, 24.0, 4.0, 14.0, 8.0, 24.0], "float64").reshape(2, 2, 2),
                np.array([6.0, 16.0, 10.0, 26.0, 6.0, 16.0, 10.0, 26.0], "float64").reshape(
                    2, 2, 2
                ),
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
