# FastGeluFusion: Pow … Neg on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 't12' is not a graph input, initializer, or output of a previous node.
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 10,
   opset_import: ["" : 22],
   producer_name: "tensorsmith"
>
main (float[1] x0) => (float[1] t14, float[1] t18) 
   <float c1 =  {3}, float c3 =  {0.044715}, float c6 =  {0.7978846}, float c9 =  {1}, float c11 =  {0.5}>
{
   t2 = Pow (x0, c1)
   t4 = Mul (t2, c3)
   t5 = Add (x0, t4)
   t7 = Mul (t5, c6)
   t8 = Tanh (t7)
   t10 = Add (t8, c9)
   t12 = Mul (x0, c11)
   t13 = Mul (t12, t10)
   t14 = Neg (t12)
   t18 = Neg (t13)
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
                "t14",
                np.array([-0.5], "float32"),
                np.array([-0.5000004768371582], "float64"),
                np.array([-0.4999995231628418], "float64"),
            ),
            (
                "t18",
                np.array([-0.841192], "float32"),
                np.array([-0.8411956124535622], "float64"),
                np.array([-0.8411884016760764], "float64"),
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
        # The bug is gone with: disabled_optimizers=['FastGeluFusion'],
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
