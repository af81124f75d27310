# LayerNormFusionL1: Cast … Add on float16
# t21 has shape [2, 1, 2], expected [2, 2, 2]
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 10,
   opset_import: ["" : 22],
   producer_name: "tensorsmith"
>
main (float16[2,1,2] t4) => (float16[2,2,2] t21) 
   <int64[1] c6 =  {-1}, float c9 =  {2}, int64[1] c11 =  {-1}, float c13 =  {1}, float16[2] c18 =  {15360,16384}, float16[2] c20 =  {15360,16384}>
{
   t5 = Cast <to: int = 1> (t4)
   t7 = ReduceMean <keepdims: int = 0> (t5, c6)
   t8 = Sub (t5, t7)
   t10 = Pow (t8, c9)
   t12 = ReduceMean (t10, c11)
   t14 = Add (t12, c13)
   t15 = Sqrt (t14)
   t16 = Div (t8, t15)
   t17 = Cast <to: int = 10> (t16)
   t19 = Mul (t17, c18)
   t21 = Add (t19, c20)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t4": np.array([1.0, 2.0, 3.0, 4.0], "float16").reshape(2, 1, 2),
        },
        [
            (
                "t21",
                np.array(
                    [0.5527, 2.895, -0.0908, 0.6904, 1.654, 4.18, 0.5527, 2.895], "float16"
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.5407835848186315,
                        2.861896007733102,
                        -0.10849635720395856,
                        0.6633701951175222,
                        1.6339277094304894,
                        4.120918222558366,
                        0.5407842245621957,
                        2.8618972872222663,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        0.5646851651813685,
                        2.927166492266898,
                        -0.07314426779604144,
                        0.7174891798824778,
                        1.6746660405695106,
                        4.238456777441634,
                        0.5646845254378043,
                        2.9271652127777337,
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
