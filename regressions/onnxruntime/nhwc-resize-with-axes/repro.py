# NhwcTransformer: QLinearConv → Resize(axes) → Transpose on int8
# [ONNXRuntimeError] : 1 : FAIL : Node () Op (Resize) [ShapeInferenceError] Number of elements of input 'sizes' (0) does not match the number of axes (2).
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 18],
   producer_name: "tensorsmith"
>
main (int8[2,2,2,2] x0) => (int8[2,2,2,2] t31) 
   <float c1 =  {1}, int8[2,2,2,1] c3 =  {7,4,-2,8,0,-1,0,9}, float c4 =  {1}, int8 c5 =  {1}, float c6 =  {1}, int8 c7 =  {1}, int8 c2 =  {0}, int64[2] t11_3 =  {2,2}>
{
   t9 = QLinearConv (x0, c1, c2, c3, c4, c5, c6, c7)
   t11 = Resize <axes: ints = [3, 2]> (t9, "", "", t11_3)
   t31 = Transpose (t11)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array(
                [6, -3, 2, 5, -9, -3, 4, -9, -7, -3, 8, -5, -1, -1, 0, -2], "int8"
            ).reshape(2, 2, 2, 2),
        },
        [
            (
                "t31",
                np.array(
                    [98, -14, 32, -7, 98, -14, 32, -7, -56, -43, -75, -1, -56, -43, -75, -1], "int8"
                ).reshape(2, 2, 2, 2),
                None,
                None,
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
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_LAYOUT)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['NhwcTransformer'],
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
