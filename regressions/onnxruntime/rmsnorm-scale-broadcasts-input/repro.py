# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running SimplifiedLayerNormalization node. Name:'/SimplifiedLayerNormFusion/' Status Message: Scale and (optional) bias
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 12,
   opset_import: ["" : 24],
   producer_name: "tensorsmith"
>
main (float[2,2,1] t6) => (float[2,2,2] t30) 
   <float c21 =  {2}, int64[1] c23 =  {-1}, float c25 =  {1}, float[2] c29 =  {1,2}>
{
   t22 = Pow (t6, c21)
   t24 = ReduceMean (t22, c23)
   t26 = Add (t24, c25)
   t27 = Sqrt (t26)
   t28 = Div (t6, t27)
   t30 = Mul (t28, c29)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t6": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2, 1),
        },
        [
            (
                "t30",
                np.array(
                    [
                        0.70710677,
                        1.4142135,
                        0.8944272,
                        1.7888544,
                        0.94868326,
                        1.8973665,
                        0.97014254,
                        1.9402851,
                    ],
                    "float32",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.7071046796112113,
                        1.4142099455442092,
                        0.8944243847832314,
                        1.7888487875062333,
                        0.9486802100952219,
                        1.8973604289969246,
                        0.9701384664989623,
                        1.9402784492441922,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.7071088585586496,
                        1.4142171307955125,
                        0.894429975797213,
                        1.7888599336546553,
                        0.9486863136474539,
                        1.897372618488427,
                        0.9701466201328126,
                        1.9402917240193576,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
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
        # The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion'],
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
