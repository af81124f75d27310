# Scan on 10 or more elements
# out[0] is 'été b a CatCata b a Cat', expected 'étéa b a Cat'; 5 of 5 elements wrong
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 22]>
main (string[5] x, string[5] y) => (string[5] out) {
   out, a = Scan(x, y) <body: graph = body8 (string[] d, string[] e) => (string[] b, string[] c) 
      <int64[3] k1 = {5,2,2}>
{
      b = StringConcat(e, d)
      [node_Identity_0] c = Identity (b)
   }, num_scan_inputs = 1>
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            'x': np.array(['', 'cat', ' b  a ', 'cat', 'a'], object).reshape((5,)),
            'y': np.array(['Cat', ' b  a ', 'a', '', '\xe9t\xe9'], object).reshape((5,)),
        },
        [
            ('out', np.array(['\xe9t\xe9a b  a Cat', '\xe9t\xe9a b  a Catcat', '\xe9t\xe9a b  a Cat b  a ', '\xe9t\xe9a b  a Catcat', '\xe9t\xe9a b  a Cata'], object).reshape((5,)), None, None),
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
        wide = np.zeros(actual.shape) if actual.dtype == object else actual.astype(np.float64)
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
