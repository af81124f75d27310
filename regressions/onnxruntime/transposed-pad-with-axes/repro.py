# NhwcTransformer: QLinearConv → Pad → Transpose on int8
# t34 has shape [7, 1, 6, 3], expected [4, 6, 6, 1]
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

STORED = np.load(Path(__file__).with_name("arrays.npz"))
MODEL = onnx.parser.parse_model("""
<
   ir_version: 11,
   opset_import: ["" : 23],
   producer_name: "tensorsmith"
>
main (int8[1,2,1,2] t14) => (int8[4,6,6,1] t34) 
   <float c15 =  {1}, int8 c16 =  {0}, int8[2,2,1,1] c17 =  {-3,8,7,-8}, float c18 =  {1}, int8 c19 =  {0}, float c20 =  {1}, int8 c21 =  {1}, int64[4] c24 =  {-2,-3,-4,-1}, int64[8] t25_1 =  {3,2,0,1,2,2,0,1}>
{
   t22 = QLinearConv (t14, c15, c16, c17, c18, c19, c20, c21)
   t25 = Pad (t22, t25_1, "", c24)
   t34 = Transpose (t25)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t14": np.array([0, 0, 0, 0], "int8").reshape(1, 2, 1, 2),
        },
        [
            ("t34", STORED["a0"], None, None),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_LAYOUT)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['NhwcTransformer'],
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
