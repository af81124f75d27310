# BatchNormalization(training_mode) on float32
# input u was modified
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 14]>
main (float[1] x, float[1] y, float[1] z, float[1] u) => (float[1] out)
   <float[1] k1 = {1}> {
   out, a, b = BatchNormalization<training_mode = 1> (x, k1, y, z, u)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            'x': np.array([1.0], "float32"),
            'y': np.array([1.0], "float32"),
            'z': np.array([1.0], "float32"),
            'u': np.array([1.0], "float32"),
        },
        [
            (
                'out',
                np.array([1.0], "float32"),
                np.array([0.9993194465525499], "float64"),
                np.array([1.00068055344745], "float64"),
            ),
        ],
    ),
]


def compile_model():
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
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
