# GatherToSliceFusion: Range → Gather on int64
# t5 has shape [1], expected [5]
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 20],
   producer_name: "tensorsmith"
>
main (int64 x1, float[4] x4) => (float[5] t5) 
   <int64 c0 =  {0}, int64 c2 =  {-1}>
{
   t3 = Range (c0, x1, c2)
   t5 = Gather (x4, t3)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x1": np.array(-5, "int64"),
            "x4": np.array([1.0, 2.0, 3.0, 4.0], "float32"),
        },
        [
            (
                "t5",
                np.array([1.0, 4.0, 3.0, 2.0, 1.0], "float32"),
                np.array(
                    [
                        0.9999995231628418,
                        3.999998092651367,
                        2.9999985694885254,
                        1.9999990463256836,
                        0.9999995231628418,
                    ],
                    "float64",
                ),
                np.array(
                    [
                        1.0000004768371582,
                        4.000001907348633,
                        3.0000014305114746,
                        2.0000009536743164,
                        1.0000004768371582,
                    ],
                    "float64",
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
        # The bug is gone with: disabled_optimizers=['GatherToSliceFusion'],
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
