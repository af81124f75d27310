# LayerNormalization on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running LayerNormalization node. Name:'' Status Message: Size of X.shape()[axis:] == 1. Size of scale and bias (if provi
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 18],
   producer_name: "tensorsmith"
>
main (float[2,2,1] x0) => (float[2,2,1] t9) 
   <float[2,1] c6 =  {1,2}>
{
   t7, t8, t9 = LayerNormalization (x0, c6)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1),
        },
        [
            (
                "t9",
                np.array([316.22778, 316.22778, 316.22778, 316.22778], "float32").reshape(2, 2, 1),
                np.array(
                    [
                        302.75066140043236,
                        256.48018421257484,
                        150.8144653994151,
                        -137.12582465665582,
                    ],
                    "float64",
                ).reshape(2, 2, 1),
                np.array(
                    [329.70490500581764, 375.97538219367516, 481.6411010068349, 769.5813910629058],
                    "float64",
                ).reshape(2, 2, 1),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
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
