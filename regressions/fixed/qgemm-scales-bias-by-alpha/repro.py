# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear, DequantizeLinear → Gemm on uint8
# t15[0, 0] is -97.5, expected -181; allowed -181.000325 to -180.999675; 1 of 1 elements outside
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
main (uint8[1,1] t3) => (float[1,1] t15) 
   <uint8[1,1] c8 =  {2}, float[1] c9 =  {1}, uint8[1] c10 =  {30}, int32[1] c12 =  {-167}, float[1] c13 =  {1}, float c4 =  {1}>
{
   t7 = DequantizeLinear (t3, c4)
   t11 = DequantizeLinear (c8, c9, c10)
   t14 = DequantizeLinear (c12, c13)
   t15 = Gemm <alpha: float = 0.5> (t7, t11, t14)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t3": np.array([1], "uint8").reshape(1, 1),
        },
        [
            (
                "t15",
                np.array([-181.0], "float32").reshape(1, 1),
                np.array([-181.00032466619564], "float64").reshape(1, 1),
                np.array([-180.99967533380436], "float64").reshape(1, 1),
            ),
        ],
    ),
]


def session_options(level):
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")  # float32
    return options


def compile_model():
    providers = [("CPUExecutionProvider", {})]
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer'],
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
