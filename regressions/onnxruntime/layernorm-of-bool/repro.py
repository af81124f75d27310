# LayerNormFusionL2: Cast … Add on bool
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : This is an invalid model. Type Error: Type 'tensor(bool)' of input parameter (t6) of operator (LayerNormalization) in node (/LayerNormFusion/) is invalid.
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 7,
   opset_import: ["" : 14],
   producer_name: "tensorsmith"
>
main (bool[1,1,1] t6) => (float[1,1,1] t23) 
   <float c13 =  {2}, float[1] c20 =  {3}, float[1] c22 =  {-4}, float c16 =  {1}>
{
   t8 = Cast <to: int = 1> (t6)
   t9 = ReduceMean <axes: ints = [2]> (t8)
   t11 = Cast <to: int = 1> (t6)
   t12 = Sub (t11, t9)
   t14 = Pow (t12, c13)
   t15 = ReduceMean <axes: ints = [2]> (t14)
   t17 = Add (t15, c16)
   t18 = Sqrt (t17)
   t19 = Div (t12, t18)
   t21 = Mul (t19, c20)
   t23 = Add (t21, c22)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t6": np.array([False], "bool").reshape(1, 1, 1),
        },
        [
            (
                "t23",
                np.array([-4.0], "float32").reshape(1, 1, 1),
                np.array([-4.000004291534424], "float64").reshape(1, 1, 1),
                np.array([-3.999995708465576], "float64").reshape(1, 1, 1),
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
        # The bug is gone with: disabled_optimizers=['LayerNormFusionL2'],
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
