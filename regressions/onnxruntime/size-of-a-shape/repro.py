# Shape → Size → Range → MatMul on float32
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (MatMul) [ShapeInferenceError] Incompatible dimensions for matrix multiplication
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 13,
   opset_import: ["" : 25],
   producer_name: "tensorsmith"
>
main (float[1,1,1] x0) => (int64 t12) 
   <int64 c9 =  {1}, int64[3] c11 =  {3,-7,5}, int64 t8 =  {0}>
{
   t5 = Shape (x0)
   t6 = Size (t5)
   t10 = Range (t8, t6, c9)
   t12 = MatMul (c11, t10)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([0.0], "float32").reshape(1, 1, 1),
        },
        [
            ("t12", np.array(3, "int64"), None, None),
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
