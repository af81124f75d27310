# SkipLayerNormFusion: Add → LayerNormalization(axis) on float32
# t8[0, 0, 1] is 1.99999, expected -0.89442629; allowed -0.89443851 to -0.894414063; 4 of 4 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 17],
   producer_name: "tensorsmith"
>
main (float[1,2,2] x6, float[1,2,2] t5) => (float[1,2,2] t8) 
   <float[2] c3 =  {1,2}>
{
   t7 = Add (t5, x6)
   t8 = LayerNormalization <axis: int = 1> (t7, c3)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x6": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
            "t5": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
        },
        [
            (
                "t8",
                np.array([-1.3416394, -0.8944263, 0.44721314, 2.6832788], "float32").reshape(
                    1, 2, 2
                ),
                np.array(
                    [
                        -1.3416497272958887,
                        -0.8944385098934413,
                        0.44720623353800515,
                        2.6832535389268513,
                    ],
                    "float64",
                ).reshape(1, 2, 2),
                np.array(
                    [
                        -1.3416290717611181,
                        -0.8944140625476598,
                        0.4472200526825454,
                        2.6833040591871624,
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
