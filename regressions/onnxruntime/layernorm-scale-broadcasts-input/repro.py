# LayerNormFusionL1: ReduceMean … Add on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running LayerNormalization node. Name:'/LayerNormFusion/' Status Message: Scale and (optional) bias must match X.shape[a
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
main (float[1] x0) => (float[2] t15) 
   <int64[1] c1 =  {-1}, float c4 =  {2}, int64[1] c6 =  {-1}, float c8 =  {1}, float[2] c12 =  {1,2}, float[2] c14 =  {1,2}>
{
   t2 = ReduceMean (x0, c1)
   t3 = Sub (x0, t2)
   t5 = Pow (t3, c4)
   t7 = ReduceMean (t5, c6)
   t9 = Add (t7, c8)
   t10 = Sqrt (t9)
   t11 = Div (t3, t10)
   t13 = Mul (t11, c12)
   t15 = Add (t13, c14)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0], "float32"),
        },
        [
            (
                "t15",
                np.array([1.0, 2.0], "float32"),
                np.array([0.9999976216134501, 1.9999942940659277], "float64"),
                np.array([1.00000237838655, 2.0000057059340723], "float64"),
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
        # The bug is gone with: disabled_optimizers=['LayerNormFusionL1'],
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
