# SkipLayerNormFusion: Add → LayerNormalization on float32
# RuntimeError: InferenceSession.run gave None for an output
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["" : 17]>
main (float[1,1,1] x, float[1,1,1] y) => (float[1,1,1] out)
   <float[1] k1 = {1}> {
   a = Add(y, x)
   b, out = LayerNormalization(a, k1)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            'x': np.array([1.0], "float32").reshape(1, 1, 1),
            'y': np.array([1.0], "float32").reshape(1, 1, 1),
        },
        [
            (
                'out',
                np.array([2.0], "float32").reshape(1, 1, 1),
                np.array([1.9999966706987342], "float64").reshape(1, 1, 1),
                np.array([2.000003329301266], "float64").reshape(1, 1, 1),
            ),
        ],
    ),
]


def compile_model():
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    # The bug is gone with: disabled_optimizers=['SkipLayerNormFusion']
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
