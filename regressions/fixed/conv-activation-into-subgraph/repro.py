# ConvActivationFusion: Conv, Neg, If on float32
# killed by SIGABRT: Assertion '__n < this->size()' failed
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

STORED = np.load(Path(__file__).with_name("arrays.npz"))
MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 20],
   producer_name: "tensorsmith"
>
main (int64[2] x38, int64[4] x40, bool[1] x43, float[4,1,4,6] t18, float[4,3] t29_in) => (float[4,3,4,6] t45) 
   <float[3,1,1,1] c20 =  {0,1,0}>
{
   t21 = Conv (t18, c20)
   t29 = Neg (t29_in)
   t44, t45 = If (x43) <then_branch: graph = body37 () => (float[4,3] t35, float[4,3,4,6] t36) {
      t33 = Sin (t29)
      t34 = Asin (t33)
      t35 = Celu <alpha: float = 1> (t34)
      t36 = Round (t21)
   }, else_branch: graph = body42 () => (float[4,3] t39, float[4,3,4,6] t41) {
      t39 = Reshape (t29, x38)
      t41 = ReverseSequence <time_axis: int = 1, batch_axis: int = 0> (t21, x40)
   }>
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x38": np.array([4, 3], "int64"),
            "x40": np.array([1, 1, 1, 3], "int64"),
            "x43": np.array([True], "bool"),
            "t18": STORED["a0"],
            "t29_in": np.array(
                [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0], "float32"
            ).reshape(4, 3),
        },
        [
            (
                "t45",
                STORED["a3"],
                STORED["a1"],
                STORED["a2"],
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
        # The bug is gone with: disabled_optimizers=['ConvActivationFusion'],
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
