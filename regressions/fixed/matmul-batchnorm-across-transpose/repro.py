# MatMul_BatchNormalization_Fusion: MatMul → Transpose → BatchNormalization on float32
# t10[1, 0] is 13.31368, expected 9.9999552; allowed 9.99991526 to 9.99999509; 2 of 4 elements outside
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
main (float[2,2] x0) => (float[2,2] t10) 
   <float[2,2] c1 =  {1,2,3,4}, float[2] c6 =  {1,2}, float[2] c7 =  {1,2}, float[2] c9 =  {1,2}, float[2] c8 =  {1,2}>
{
   t2 = MatMul (x0, c1)
   t3 = Transpose (t2)
   t10 = BatchNormalization (t3, c6, c8, c7, c9)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2),
        },
        [
            (
                "t10",
                np.array([6.99997, 20.384731, 9.999955, 30.2842], "float32").reshape(2, 2),
                np.array(
                    [6.999942350633411, 20.38464712387315, 9.999915260118652, 30.284078405454174],
                    "float64",
                ).reshape(2, 2),
                np.array(
                    [6.999997567884655, 20.384815461576068, 9.999995094495606, 30.284322931215748],
                    "float64",
                ).reshape(2, 2),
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
        # The bug is gone with: disabled_optimizers=['MatMul_BatchNormalization_Fusion'],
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
