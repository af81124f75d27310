# SkipLayerNormFusion: Add → LayerNormalization on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running SkipLayerNormalization node. Name:'SkipLayerNormalization' Status Message: Last dimension of beta and input does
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
main (float[1,2,2] x6, float[2] x8, float[1,2,2] t5) => (float[1,2,2] t10) 
   <float[1] c9 =  {1}>
{
   t7 = Add (t5, x6)
   t10 = LayerNormalization (t7, x8, c9)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x6": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
            "x8": np.array([1.0, 2.0], "float32"),
            "t5": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
        },
        [
            (
                "t10",
                np.array([4.9999626e-06, 2.99999, 4.9999626e-06, 2.99999], "float32").reshape(
                    1, 2, 2
                ),
                np.array(
                    [
                        -5.9330266551799475e-06,
                        2.999962096796648,
                        -3.301282412797118e-05,
                        2.9999221176030773,
                    ],
                    "float64",
                ).reshape(1, 2, 2),
                np.array(
                    [
                        1.5932951823993154e-05,
                        3.0000178760427074,
                        4.301274929678438e-05,
                        3.000057855236278,
                    ],
                    "float64",
                ).reshape(1, 2, 2),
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
        # The bug is gone with: disabled_optimizers=['SkipLayerNormFusion'],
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
