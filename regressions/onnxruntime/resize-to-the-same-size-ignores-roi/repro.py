# Resize(coordinate_transformation_mode=tf_crop_and_resize) on int32
# t10[2] is -1, expected 0; 1 of 3 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 16],
   producer_name: "tensorsmith"
>
main (int32[3] x0) => (int32[3] t10) 
   <float[2] c8 =  {1,2}, int64[1] t10_3 =  {3}>
{
   t10 = Resize <coordinate_transformation_mode: string = "tf_crop_and_resize"> (x0, c8, "", t10_3)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([-5, 0, -1], "int32"),
        },
        [
            (
                "t10",
                np.array([-1, 0, 0], "int32"),
                np.array([-np.inf, np.nan, np.nan], "float64"),
                np.array([np.inf, 0.0, 0.0], "float64"),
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
