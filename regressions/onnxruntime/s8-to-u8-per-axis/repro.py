# QDQS8ToU8Transformer: QuantizeLinear → DequantizeLinear(axis) on float32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running DequantizeLinear node. Name:'' Status Message: quantize_linear.cc:120 zero_point_ptr == nullptr || (zero_point_ptr->Shape().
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
main (float[2,1,2,2] t1) => (float[2,1,2,2] t8) 
   <float c2 =  {1}, int8 c3 =  {0}, float[2] c7 =  {1,2}>
{
   t4 = QuantizeLinear (t1, c2, c3)
   t8 = DequantizeLinear <axis: int = -4> (t4, c7)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t1": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 1, 2, 2),
        },
        [
            (
                "t8",
                np.array([1.0, 2.0, 3.0, 4.0, 10.0, 12.0, 14.0, 16.0], "float32").reshape(
                    2, 1, 2, 2
                ),
                np.array(
                    [
                        0.9999995231628418,
                        1.9999990463256836,
                        2.9999985694885254,
                        3.999998092651367,
                        9.999995231628418,
                        11.999994277954102,
                        13.999993324279785,
                        15.999992370605469,
                    ],
                    "float64",
                ).reshape(2, 1, 2, 2),
                np.array(
                    [
                        1.0000004768371582,
                        2.0000009536743164,
                        3.0000014305114746,
                        4.000001907348633,
                        10.000004768371582,
                        12.000005722045898,
                        14.000006675720215,
                        16.00000762939453,
                    ],
                    "float64",
                ).reshape(2, 1, 2, 2),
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
        # The bug is gone with: disabled_optimizers=['QDQS8ToU8Transformer'],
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
