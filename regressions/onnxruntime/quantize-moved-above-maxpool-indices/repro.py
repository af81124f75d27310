# QDQPropagationTransformer: MaxPool → QuantizeLinear on float32
# t2[0, 1, 0, 0] is 4, expected 5; 4 of 8 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 11,
   opset_import: ["" : 23],
   producer_name: "tensorsmith"
>
main (float[2,2,2,2] x0) => (int64[2,2,2,1] t2, uint8[2,2,2,1] t5) 
   <float c3 =  {0.125}>
{
   t1, t2 = MaxPool <kernel_shape: ints = [1, 2]> (x0)
   t5 = QuantizeLinear (t1, c3)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array(
                [
                    46.0,
                    44.0,
                    47.0,
                    46.0,
                    45.0,
                    48.0,
                    46.0,
                    45.0,
                    44.0,
                    48.0,
                    44.0,
                    46.0,
                    45.0,
                    43.0,
                    43.0,
                    46.0,
                ],
                "float32",
            ).reshape(2, 2, 2, 2),
        },
        [
            ("t2", np.array([0, 2, 5, 6, 9, 11, 12, 15], "int64").reshape(2, 2, 2, 1), None, None),
            (
                "t5",
                np.array([255, 255, 255, 255, 255, 255, 255, 255], "uint8").reshape(2, 2, 2, 1),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_BASIC)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['QDQPropagationTransformer'],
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
