# LayerNormFusionL2: ReduceMean … Add on float32
# t15[0, 0] is 0.55278641, expected 1.4472136; allowed 1.4472092 to 1.4472181; 4 of 4 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 15],
   producer_name: "tensorsmith"
>
main (float[2,2] t1) => (float[2,2] t15) 
   <float c7 =  {1}, float[2] c12 =  {1,2}, float[2] c14 =  {1,2}, float c4 =  {2}>
{
   t2 = ReduceMean <axes: ints = [1]> (t1)
   t3 = Sub (t2, t1)
   t5 = Pow (t3, c4)
   t6 = ReduceMean <axes: ints = [1]> (t5)
   t8 = Add (t6, c7)
   t9 = Sqrt (t8)
   t10 = Div (t3, t9)
   t13 = Mul (t10, c12)
   t15 = Add (t13, c14)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t1": np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(2, 2),
        },
        [
            (
                "t15",
                np.array([1.4472136, 1.1055728, 1.4472136, 1.1055728], "float32").reshape(2, 2),
                np.array(
                    [
                        1.4472092032438706,
                        1.1055618288995426,
                        1.4472051515232556,
                        1.1055537254768595,
                    ],
                    "float64",
                ).reshape(2, 2),
                np.array(
                    [1.4472180962556411, 1.105583810520013, 1.4472221479762561, 1.1055919139426962],
                    "float64",
                ).reshape(2, 2),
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
