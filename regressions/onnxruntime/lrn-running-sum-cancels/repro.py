# LRN(beta) on float32
# t11[0, 1, 2, 1] is inf, expected 0.99989998; allowed -0.999956616 to 2.99975658; 2 of 18 elements outside; precision=float16 would explain it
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
main (float[1,3,3,2] t10) => (float[1,3,3,2] t11) {
   t11 = LRN <size: int = 1, beta: float = 1> (t10)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t10": np.array(
                [
                    1.0,
                    -1.0,
                    -1.0,
                    -1.0,
                    -1.0,
                    4.3167204e07,
                    -1.0,
                    1.0,
                    1.0,
                    -1.0,
                    -1.0,
                    1.0,
                    -1.0,
                    1.0,
                    1.0,
                    659.0,
                    -1.0,
                    -1.0,
                ],
                "float32",
            ).reshape(1, 3, 3, 2),
        },
        [
            (
                "t11",
                np.array(
                    [
                        0.9999,
                        -0.9999,
                        -0.9999,
                        -0.9999,
                        -0.9999,
                        0.00023165735,
                        -0.9999,
                        0.9999,
                        0.9999,
                        -0.9999,
                        -0.9999,
                        0.9999,
                        -0.9999,
                        0.9999,
                        0.9999,
                        14.832955,
                        -0.9999,
                        -0.9999,
                    ],
                    "float32",
                ).reshape(1, 3, 3, 2),
                np.array(
                    [
                        0.9998968117542333,
                        -0.9999032543285955,
                        -0.9999028631665954,
                        -0.9999289594856247,
                        -0.9999028179067817,
                        0.00023165665530274816,
                        -0.9999029308325496,
                        0.9998968117542333,
                        0.9998968117542333,
                        -0.9999307329062446,
                        -0.9999028179067817,
                        -0.999956616358078,
                        -0.9999030191378502,
                        0.9998968117542333,
                        0.9998968117542333,
                        14.832904618405923,
                        -0.9999031498313882,
                        -2.9997632367078113,
                    ],
                    "float64",
                ).reshape(1, 3, 3, 2),
                np.array(
                    [
                        0.9999031550579005,
                        -0.9998967124835383,
                        -0.9998971036455384,
                        -0.9998710073265091,
                        -0.9998971489053521,
                        0.00023165804836292557,
                        -0.9998970359795842,
                        0.9999031550579005,
                        0.9999031550579005,
                        -0.9998692339058892,
                        -0.9998971489053521,
                        2.9997565831702118,
                        -0.9998969476742836,
                        0.9999031550579005,
                        0.9999031550579005,
                        14.833006102419272,
                        -0.9998968169807456,
                        0.9999632698956773,
                    ],
                    "float64",
                ).reshape(1, 3, 3, 2),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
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
