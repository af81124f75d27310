# Pad_Fusion: Pad → Conv on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 't2' is not a graph input, initializer, or output of a previous node.
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 10,
   opset_import: ["" : 21],
   producer_name: "tensorsmith"
>
main (float[1,1,1,1,1] x0) => (float[1,1,1,1,1] t4) 
   <float[1,1,1,1,1] c3 =  {1}, int64[10] t2_1 =  {0,0,0,0,0,0,0,0,0,0}>
{
   t2 = Pad (x0, t2_1)
   t4 = Conv (c3, t2)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
        },
        [
            (
                "t4",
                np.array([1.0], "float32").reshape(1, 1, 1, 1, 1),
                np.array([0.9999995231628418], "float64").reshape(1, 1, 1, 1, 1),
                np.array([1.0000004768371582], "float64").reshape(1, 1, 1, 1, 1),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_BASIC)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['Pad_Fusion'],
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
