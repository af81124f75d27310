# BatchNormalization(training_mode) on float32
# input x4 was modified
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 16],
   producer_name: "tensorsmith"
>
main (float[1] x0, float[1] x2, float[1] x3, float[1] x4) => (float[1] t5) 
   <float[1] c1 =  {1}>
{
   t5, t6, t7 = BatchNormalization <training_mode: int = 1> (x0, c1, x2, x3, x4)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0], "float32"),
            "x2": np.array([1.0], "float32"),
            "x3": np.array([1.0], "float32"),
            "x4": np.array([1.0], "float32"),
        },
        [
            (
                "t5",
                np.array([1.0], "float32"),
                np.array([0.99936578795307], "float64"),
                np.array([1.00063421204693], "float64"),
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
    returned = []
    for inputs, outputs in CALLS:
        given = {name: array.copy() for name, array in inputs.items()}
        results = run(given)
        right &= len(results) == len(outputs)
        for result, (name, *wanted) in zip(results, outputs):
            right &= is_right(name, np.asarray(result), *wanted)
        returned += [(name, given[name], inputs[name]) for name in inputs]
        returned += [(output[0], r, np.array(r)) for output, r in zip(outputs, results)]
    for name, now, before in returned:
        if np.asarray(now).tobytes() != before.tobytes():
            print(f"{name} was changed behind the caller's back: {before} became {now}")
            right = False
    return right


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
