# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear, DequantizeLinear → Gemm on uint8
# t19[0, 0] is -287, expected -36.27861; allowed -36.2787298 to -36.2784907; 1 of 1 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 18],
   producer_name: "tensorsmith"
>
main (uint8[1,1] t3) => (float[1,1] t19) 
   <float c8 =  {1}, uint8 c9 =  {4}, int8[1,1] c11 =  {15}, float c12 =  {1}, int8 c14 =  {3}, int32[1] c16 =  {-251}, float c17 =  {0.00111}>
{
   t10 = DequantizeLinear (t3, c8, c9)
   t15 = DequantizeLinear (c11, c12, c14)
   t18 = DequantizeLinear (c16, c17)
   t19 = Gemm (t10, t15, t18)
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
                "t19",
                np.array([-36.27861], "float32").reshape(1, 1),
                np.array([-36.278729755044665], "float64").reshape(1, 1),
                np.array([-36.27849070393971], "float64").reshape(1, 1),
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
