# GatherSliceToSplitFusion: Gather, Slice → Slice, Slice on float32
# [ONNXRuntimeError] : 1 : FAIL : This is an invalid model. Error: two nodes with same node name (/GatherSliceToSplitFusion/).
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
main (float[3,3,3] t7) => (float[3,1,3] t9, float[3,1,3] rewritten_8, float[3,1,3] rewritten_3) 
   <int64[1] c8 =  {0}, int64[1] c12 =  {1}, int64[1] rewritten_2 =  {1}, int64[1] rewritten_7 =  {1}, int64[1] t13_1 =  {1}, int64[1] t13_2 =  {3}, int64[1] rewritten_3_1 =  {0}, int64[1] rewritten_3_2 =  {1}, int64[1] rewritten_8_1 =  {1}, int64[1] rewritten_8_2 =  {2}>
{
   t9 = Gather <axis: int = 1> (t7, c8)
   t13 = Slice (t7, t13_1, t13_2, c12)
   rewritten_3 = Slice (t13, rewritten_3_1, rewritten_3_2, rewritten_2)
   rewritten_8 = Slice (t13, rewritten_8_1, rewritten_8_2, rewritten_7)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t7": np.array(
                [
                    1.0,
                    2.0,
                    3.0,
                    4.0,
                    5.0,
                    6.0,
                    7.0,
                    8.0,
                    9.0,
                    1.0,
                    2.0,
                    3.0,
                    4.0,
                    5.0,
                    6.0,
                    7.0,
                    8.0,
                    9.0,
                    1.0,
                    2.0,
                    3.0,
                    4.0,
                    5.0,
                    6.0,
                    7.0,
                    8.0,
                    9.0,
                ],
                "float32",
            ).reshape(3, 3, 3),
        },
        [
            (
                "t9",
                np.array([1.0, 2.0, 3.0, 1.0, 2.0, 3.0, 1.0, 2.0, 3.0], "float32").reshape(3, 1, 3),
                np.array(
                    [
                        0.9999995231628418,
                        1.9999990463256836,
                        2.9999985694885254,
                        0.9999995231628418,
                        1.9999990463256836,
                        2.9999985694885254,
                        0.9999995231628418,
                        1.9999990463256836,
                        2.9999985694885254,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
                np.array(
                    [
                        1.0000004768371582,
                        2.0000009536743164,
                        3.0000014305114746,
                        1.0000004768371582,
                        2.0000009536743164,
                        3.0000014305114746,
                        1.0000004768371582,
                        2.0000009536743164,
                        3.0000014305114746,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
            ),
            (
                "rewritten_8",
                np.array([7.0, 8.0, 9.0, 7.0, 8.0, 9.0, 7.0, 8.0, 9.0], "float32").reshape(3, 1, 3),
                np.array(
                    [
                        6.999996662139893,
                        7.999996185302734,
                        8.999995708465576,
                        6.999996662139893,
                        7.999996185302734,
                        8.999995708465576,
                        6.999996662139893,
                        7.999996185302734,
                        8.999995708465576,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
                np.array(
                    [
                        7.000003337860107,
                        8.000003814697266,
                        9.000004291534424,
                        7.000003337860107,
                        8.000003814697266,
                        9.000004291534424,
                        7.000003337860107,
                        8.000003814697266,
                        9.000004291534424,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
            ),
            (
                "rewritten_3",
                np.array([4.0, 5.0, 6.0, 4.0, 5.0, 6.0, 4.0, 5.0, 6.0], "float32").reshape(3, 1, 3),
                np.array(
                    [
                        3.999998092651367,
                        4.999997615814209,
                        5.999997138977051,
                        3.999998092651367,
                        4.999997615814209,
                        5.999997138977051,
                        3.999998092651367,
                        4.999997615814209,
                        5.999997138977051,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
                np.array(
                    [
                        4.000001907348633,
                        5.000002384185791,
                        6.000002861022949,
                        4.000001907348633,
                        5.000002384185791,
                        6.000002861022949,
                        4.000001907348633,
                        5.000002384185791,
                        6.000002861022949,
                    ],
                    "float64",
                ).reshape(3, 1, 3),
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
        # The bug is gone with: disabled_optimizers=['GatherSliceToSplitFusion'],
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
