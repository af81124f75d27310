# LayerNormFusionL1: ReduceMean … Add on float32
# [ONNXRuntimeError] : 1 : FAIL : Type Error: Type parameter (T) of Optype (LayerNormalization) bound to different types (tensor(float) and tensor(float16) in node (/LayerNormFusion/).
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 20],
   producer_name: "tensorsmith"
>
main (float[1,1,1,1] t3) => (float16[1,1,1,1] t20) 
   <int64[1] c5 =  {3}, float c8 =  {2}, int64[1] c10 =  {3}, float c12 =  {1}, float16[1] c17 =  {16384}, float16[1] c19 =  {15360}>
{
   t6 = ReduceMean (t3, c5)
   t7 = Sub (t3, t6)
   t9 = Pow (t7, c8)
   t11 = ReduceMean (t9, c10)
   t13 = Add (t11, c12)
   t14 = Sqrt (t13)
   t15 = Div (t7, t14)
   t16 = Cast <to: int = 10> (t15)
   t18 = Mul (t16, c17)
   t20 = Add (t18, c19)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t3": np.array([1.0], "float32").reshape(1, 1, 1, 1),
        },
        [
            (
                "t20",
                np.array([1.0], "float16").reshape(1, 1, 1, 1),
                np.array([0.9912114057780794], "float64").reshape(1, 1, 1, 1),
                np.array([1.0087885942219206], "float64").reshape(1, 1, 1, 1),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_BASIC)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['LayerNormFusionL1'],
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
