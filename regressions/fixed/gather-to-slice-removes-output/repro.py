# GatherToSliceFusion: Range → Gather on int64, unless Range's result is no output
# RuntimeError: InferenceSession.run gave None for an output
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64 x, float[4] y) => (int64[2] out, float[2] out1)
   <int64 k1 = {3}, int64 k2 = {-1}> {
   out = Range(k1, x, k2)
   out1 = Gather(y, out)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            'x': np.array(1, "int64"),
            'y': np.array([1.0, 2.0, 3.0, 4.0], "float32"),
        },
        [
            ('out', np.array([3, 2], "int64"), None, None),
            (
                'out1',
                np.array([4.0, 3.0], "float32"),
                np.array([3.999998092651367, 2.9999985694885254], "float64"),
                np.array([4.000001907348633, 3.0000014305114746], "float64"),
            ),
        ],
    ),
]


def compile_model():
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    # The bug is gone with: disabled_optimizers=['GatherToSliceFusion']
    session = ort.InferenceSession(model.SerializeToString(), options)
    run = lambda inputs: session.run(None, inputs)
    return run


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
