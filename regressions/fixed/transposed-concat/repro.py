# TransposeOptimizer: Transpose(perm), Transpose(perm) → Concat on float32
# killed by SIGFPE
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 19],
   producer_name: "tensorsmith"
>
main (float[2,2] x0, float[2,2] x2) => (float[2,6] t6) 
   <float[2,2] c4 =  {1,2,3,4}, float[2,0] c5 =  {}>
{
   t1 = Transpose <perm: ints = [1, 0]> (x0)
   t3 = Transpose <perm: ints = [1, 0]> (x2)
   t6 = Concat <axis: int = 1> (c4, c5, t3, t1)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([-3.0, -1.0, -2.0, -3.0], "float32").reshape(2, 2),
            "x2": np.array([2.0, 0.0, 1.0, -3.0], "float32").reshape(2, 2),
        },
        [
            (
                "t6",
                np.array(
                    [1.0, 2.0, 2.0, 1.0, -3.0, -2.0, 3.0, 4.0, 0.0, -3.0, -1.0, -3.0], "float32"
                ).reshape(2, 6),
                np.array(
                    [
                        0.9999995231628418,
                        1.9999990463256836,
                        1.9999990463256836,
                        0.9999995231628418,
                        -3.0000014305114746,
                        -2.0000009536743164,
                        2.9999985694885254,
                        3.999998092651367,
                        0.0,
                        -3.0000014305114746,
                        -1.0000004768371582,
                        -3.0000014305114746,
                    ],
                    "float64",
                ).reshape(2, 6),
                np.array(
                    [
                        1.0000004768371582,
                        2.0000009536743164,
                        2.0000009536743164,
                        1.0000004768371582,
                        -2.9999985694885254,
                        -1.9999990463256836,
                        3.0000014305114746,
                        4.000001907348633,
                        0.0,
                        -2.9999985694885254,
                        -0.9999995231628418,
                        -2.9999985694885254,
                    ],
                    "float64",
                ).reshape(2, 6),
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
        # The bug is gone with: disabled_optimizers=['TransposeOptimizer'],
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


def test_in_a_child():
    child = subprocess.Popen([sys.executable, __file__, "--child"], start_new_session=True)
    deadline = time.monotonic() + 33
    try:
        while child.poll() is None:
            if time.monotonic() > deadline:
                sys.exit("no answer within 33 s")
            time.sleep(0.05)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    print("the child ended with status", child.returncode)
    return child.returncode == 0


if __name__ == "__main__":
    sys.exit(0 if (test() if "--child" in sys.argv else test_in_a_child()) else 1)
