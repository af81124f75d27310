# Attention(is_causal) on float32
# t33[0, 0, 0, 0] is 3.8150682, expected 1.1173104; allowed 1.11730654 to 1.11731427; 1 of 1 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 12,
   opset_import: ["" : 24],
   producer_name: "tensorsmith"
>
main (float[1,1,7,1] x29, float[1,9] x30, float[1,1,2,1] x32, float[1,1,1,1] t26) => (float[1,1,1,1] t33) 
   <float[1,1,7,1] c28 =  {1,2,3,4,5,6,7}, float[1,1,2,1] c31 =  {1,2}>
{
   t33, t34, t35 = Attention <is_causal: int = 1> (t26, c28, x29, x30, c31, x32)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x29": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], "float32").reshape(1, 1, 7, 1),
            "x30": np.array([1.0, -1.0, -3.0, 3.0, 0.0, 1.0, 0.0, 3.0, -3.0], "float32").reshape(
                1, 9
            ),
            "x32": np.array([1.0, 2.0], "float32").reshape(1, 1, 2, 1),
            "t26": np.array([0.0], "float32").reshape(1, 1, 1, 1),
        },
        [
            (
                "t33",
                np.array([1.1173104], "float32").reshape(1, 1, 1, 1),
                np.array([1.1173065367967157], "float64").reshape(1, 1, 1, 1),
                np.array([1.117314272758338], "float64").reshape(1, 1, 1, 1),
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
