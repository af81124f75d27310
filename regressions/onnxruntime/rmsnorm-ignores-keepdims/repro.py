# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float32
# t15[0, 1, 1] is 2.1773243, expected 1.0550088; allowed 1.05500517 to 1.05501237; 6 of 8 elements outside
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
main (float[2,2,2] t6) => (float[2,2,2] t15) 
   <float c7 =  {2}, float c10 =  {1}, float[2] c14 =  {1,2}>
{
   t8 = Pow (t6, c7)
   t9 = ReduceMean <axes: ints = [-1], keepdims: int = 0> (t8)
   t11 = Add (t9, c10)
   t12 = Sqrt (t11)
   t13 = Div (t6, t12)
   t15 = Mul (t13, c14)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t6": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
        },
        [
            (
                "t15",
                np.array(
                    [
                        0.5345225,
                        1.0886621,
                        0.5345225,
                        1.0550088,
                        2.6726124,
                        3.2659862,
                        1.2472192,
                        2.1100175,
                    ],
                    "float32",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.534521195600572,
                        1.088657791472806,
                        0.5345206197078225,
                        1.0550051675333414,
                        2.6726039273520223,
                        3.2659755427589836,
                        1.2472151704657999,
                        2.1100105389977246,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.5345237520236346,
                        1.0886665035711394,
                        0.534524327916384,
                        1.0550123705373373,
                        2.6726209299783,
                        3.265996865535694,
                        1.247223239339498,
                        2.110024537143633,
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
