# MatMulIntegerToFloatFusion: MatMulInteger → Cast, Mul → Mul → Add on uint8
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running MatMulIntegerToFloat node. Name:'' Status Message: dynamic_quantize_matmul.cc:84 ComputeCommon bias tensor's element count m
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 19],
   producer_name: "tensorsmith"
>
main (uint8[2] x27, uint8[2,2] t24, float t25) => (float[2] t35) 
   <float[2] c34 =  {1,2}>
{
   t30 = MatMulInteger (t24, x27)
   t31 = Cast <to: int = 1> (t30)
   t32 = Mul (t25, t25)
   t33 = Mul (t31, t32)
   t35 = Add (t33, c34)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x27": np.array([0, 7], "uint8"),
            "t24": np.array([1, 2, 3, 4], "uint8").reshape(2, 2),
            "t25": np.array(1.0, "float32"),
        },
        [
            (
                "t35",
                np.array([15.0, 30.0], "float32"),
                np.array([14.999992847442627, 29.999985694885254], "float64"),
                np.array([15.000007152557373, 30.000014305114746], "float64"),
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
        # The bug is gone with: disabled_optimizers=['MatMulIntegerToFloatFusion'],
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
